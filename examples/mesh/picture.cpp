#include <algorithm>
#include <cmath>
#include <nonzero/io/detail/text_file.hpp>
#include <numeric>

#include "mesh/shell.hpp"

namespace mesh {
namespace {

using nonzero::detail::join;

// In tenths of a pixel, so that whole numbers serve.
constexpr int panel_width = 3200, panel_height = 2300, units_a_foot = 50;

/// To the right, downwards, and towards the eye, which looks at a diaphragm from above and from the side.
Point on_screen(const Point& p) {
  constexpr double turn = 0.95, tilt = 0.45;
  const double x = p[0] - Roof::length / 2, z = p[2] - 0.88 * Roof::radius;
  const double right = x * std::cos(turn) - p[1] * std::sin(turn), away = x * std::sin(turn) + p[1] * std::cos(turn);
  return {panel_width / 2.0 + units_a_foot * right,
          0.47 * panel_height - units_a_foot * (z * std::cos(tilt) + away * std::sin(tilt)),
          z * std::sin(tilt) - away * std::cos(tilt)};
}

/// From blue at 0 through sand to red at 1.
std::string colour(double share) {
  constexpr std::array<Point, 3> stops = {{{70, 115, 180}, {240, 225, 170}, {200, 50, 40}}};
  const int below = share < 0.5 ? 0 : 1;
  std::string text = "#";
  for (int k = 0; k < 3; ++k) {
    const long level = std::lround(std::lerp(stops[below][k], stops[below + 1][k], 2 * share - below));
    text += {"0123456789abcdef"[level / 16], "0123456789abcdef"[level % 16]};
  }
  return text;
}

/// The facets, from the farthest on. The largest displacement is drawn as a tenth of the radius.
std::string drawn(const Roof& roof, const std::vector<double>& u) {
  std::vector<double> sizes;
  for (std::size_t dof = 0; dof < u.size(); dof += 6) sizes.push_back(std::hypot(u[dof], u[dof + 1], u[dof + 2]));
  const double largest = std::max(*std::max_element(sizes.begin(), sizes.end()), 1e-300);
  std::vector<Point> points;
  for (int node = 0; node < roof.nodes(); ++node) {
    Point p = roof.position(node);
    for (int d = 0; d < 3; ++d) p[d] += u[6 * node + d] / largest * Roof::radius / 10;
    points.push_back(on_screen(p));
  }
  std::vector<int> order(roof.elements());
  std::iota(order.begin(), order.end(), 0);
  const auto nearness = [&](int e) { return points[roof.corners(e)[0]][2] + points[roof.corners(e)[2]][2]; };
  std::sort(order.begin(), order.end(), [&](int a, int b) { return nearness(a) < nearness(b); });

  std::string paths;
  for (const int e : order) {
    std::string outline;
    double share = 0;
    for (const int node : roof.corners(e)) {
      outline += join(outline.empty() ? "M" : " ", std::lround(points[node][0]), " ", std::lround(points[node][1]));
      share += sizes[node] / largest / 4;
    }
    paths += join("<path d=\"", outline, "z\" fill=\"", colour(share), "\"/>");
  }
  return paths;
}

}  // namespace

void write_picture(const std::string& path, const Roof& roof, const std::vector<Panel>& panels) {
  const std::size_t width = panel_width * panels.size();
  nonzero::detail::OutputFile file("write_picture", path);
  file.write(join(R"(<svg xmlns="http://www.w3.org/2000/svg" width=")", width / 10, R"(" viewBox="0 0 )", width, " ",
                  panel_height, R"(" font-family="sans-serif" font-size="130" text-anchor="middle">)", "\n",
                  R"(<rect width="100%" height="100%" fill="white"/>)", "\n"));
  for (std::size_t k = 0; k < panels.size(); ++k) {
    file.write(join("<g transform=\"translate(", k * panel_width, ")\"><text x=\"", panel_width / 2, "\" y=\"",
                    panel_height - 90, "\">", panels[k].title, "</text>\n",
                    R"(<g stroke="#333" stroke-opacity=".35" stroke-width="3">)", drawn(roof, panels[k].displacements),
                    "</g></g>\n"));
  }
  file.write("</svg>\n");
  file.commit();
}

}  // namespace mesh
