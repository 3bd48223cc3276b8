// Reads the nodes and the linear tetrahedra of a Gmsh file. Points, lines and surfaces are passed over.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <nonzero/io/detail/text_file.hpp>
#include <unordered_map>
#include <utility>

#include "mesh/mesh.hpp"

namespace mesh {
namespace {

constexpr int linear_tetrahedron = 4;

/// Gmsh's numbers for the other volume elements, up to the fifth order.
bool is_other_volume(int type) {
  return (type >= 5 && type <= 7) || (type >= 11 && type <= 14) || (type >= 17 && type <= 19) ||
         (type >= 29 && type <= 31) || type == 92 || type == 93;
}

class GmshReader {
 public:
  explicit GmshReader(const std::string& path) : lines_("read_gmsh", path) {}

  Mesh read() {
    read_format();
    while (try_next_line()) {
      const std::string section(word());
      if (!section.starts_with('$')) lines_.fail("expected a section such as $Nodes, found '", section, "'");
      const bool has_nodes = section == "$Nodes" || section == "$ParametricNodes";
      const bool known = has_nodes || section == "$Elements";
      if (has_nodes) version_4_ ? read_node_blocks() : read_node_list();
      if (section == "$Elements") version_4_ ? read_element_blocks() : read_element_list();
      const std::string end = "$End" + section.substr(1);
      for (next_line(); word() != end; next_line()) {
        if (known) lines_.fail("expected ", end, ": the section holds more than it declares");
      }
    }
    if (mesh_.tetrahedra.empty()) {
      lines_.fail(
          "the file has no linear tetrahedra. Mesh in 3D (gmsh -3), and add a physical volume: once there is "
          "a physical group, Gmsh saves only the elements that are in one");
    }
    drop_repeats();
    drop_unused_nodes();
    mesh_.boundary = find_boundary(mesh_);
    return std::move(mesh_);
  }

 private:
  bool try_next_line() {
    while (lines_.next(line_)) {
      if (line_.find_first_not_of(" \t") != std::string_view::npos) return true;
    }
    return false;
  }

  void next_line() {
    if (!try_next_line()) lines_.fail("the file ends inside a section");
  }

  std::string_view word() {
    line_.remove_prefix(std::min(line_.find_first_not_of(" \t"), line_.size()));
    const std::string_view result = line_.substr(0, line_.find_first_of(" \t"));
    line_.remove_prefix(result.size());
    return result;
  }

  template <class Number = long long>
  Number number() {
    const std::string_view text = word();
    Number value = 0;
    const auto [stop, error] =
        std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), text.data() + text.size(), value);
    if (error != std::errc() || stop != text.data() + text.size() || !std::isfinite(static_cast<double>(value))) {
      lines_.fail("expected a number, found '", text.substr(0, 40), "'",
                  text.find(',') == std::string_view::npos ? "" : " (a decimal comma?)");
    }
    return value;
  }

  /// The first `Count` numbers of the next line.
  template <std::size_t Count>
  std::array<long long, Count> header() {
    next_line();
    std::array<long long, Count> numbers{};
    for (long long& n : numbers) n = number();
    return numbers;
  }

  void read_format() {
    if (!try_next_line()) lines_.fail("the file is empty");
    if (word() != "$MeshFormat") lines_.fail("expected $MeshFormat: this is not a Gmsh mesh");
    next_line();
    const auto version = number<double>();
    version_4_ = version == 4.1;
    if (!version_4_ && (version < 2 || version > 2.2))
      lines_.fail("the format is ", version, "; save the mesh as 2.2 or 4.1");
    if (number() != 0) lines_.fail("the file is binary; save the mesh as ASCII");
    next_line();
    if (word() != "$EndMeshFormat") lines_.fail("expected $EndMeshFormat");
  }

  void add_tag(long long tag) {
    if (!node_of_tag_.emplace(tag, static_cast<int>(node_of_tag_.size())).second)
      lines_.fail("node ", tag, " is listed twice");
  }

  /// A parametric node goes on with its place on a curve or a surface, which is of no use here.
  void add_position() { mesh_.nodes.push_back({number<double>(), number<double>(), number<double>()}); }

  void read_node_list() {
    for (long long left = header<1>()[0]; left > 0; --left) {
      add_tag(header<1>()[0]);
      add_position();
    }
  }

  void read_node_blocks() {
    for (long long blocks = header<4>()[0]; blocks > 0; --blocks) {
      const long long count = header<4>()[3];
      for (long long k = 0; k < count; ++k) add_tag(header<1>()[0]);
      for (long long k = 0; k < count; ++k) {
        next_line();
        add_position();
      }
    }
  }

  void add_element(long long type, bool is_volume) {
    if (type != linear_tetrahedron) {
      if (is_volume) lines_.fail("element type ", type, " is a volume, but not a linear tetrahedron (type 4)");
      return;
    }
    std::array<int, 4> nodes{-1, -1, -1, -1};
    for (int& node : nodes) {
      const long long tag = number();
      const auto found = node_of_tag_.find(tag);
      if (found == node_of_tag_.end()) lines_.fail("the element's node ", tag, " is not among the nodes");
      if (std::count(nodes.begin(), nodes.end(), found->second) > 0)
        lines_.fail("the element has node ", tag, " twice");
      node = found->second;
    }
    if (!word().empty()) lines_.fail("the tetrahedron has more than four nodes");
    if (is_flat(nodes)) lines_.fail("the tetrahedron has no volume");
    mesh_.tetrahedra.push_back(nodes);
  }

  bool is_flat(const std::array<int, 4>& t) const {
    const auto edge = [&](int k, int d) { return mesh_.nodes[t[k]][d % 3] - mesh_.nodes[t[0]][d % 3]; };
    double volume = 0;
    for (int d = 0; d < 3; ++d)
      volume += edge(1, d) * (edge(2, d + 1) * edge(3, d + 2) - edge(2, d + 2) * edge(3, d + 1));
    return volume == 0;
  }

  void read_element_list() {
    for (long long left = header<1>()[0]; left > 0; --left) {
      const auto [tag, type, labels] = header<3>();
      for (long long k = 0; k < labels; ++k) number();
      add_element(type, is_other_volume(static_cast<int>(type)));
    }
  }

  void read_element_blocks() {
    for (long long blocks = header<4>()[0]; blocks > 0; --blocks) {
      const auto [dimension, entity, type, count] = header<4>();
      for (long long k = 0; k < count; ++k) {
        header<1>();
        add_element(type, dimension == 3);
      }
    }
  }

  /// Gmsh lists an element again for each further physical group that it is in, and turns it over for a group with
  /// a negative tag. The first listing stays, in its place.
  void drop_repeats() {
    auto& tetrahedra = mesh_.tetrahedra;
    std::vector<std::pair<std::array<int, 4>, std::size_t>> by_nodes;
    by_nodes.reserve(tetrahedra.size());
    for (auto nodes : tetrahedra) {
      std::sort(nodes.begin(), nodes.end());
      by_nodes.emplace_back(nodes, by_nodes.size());
    }
    std::sort(by_nodes.begin(), by_nodes.end());
    constexpr std::array<int, 4> dropped = {-1, -1, -1, -1};
    for (std::size_t k = 1; k < by_nodes.size(); ++k) {
      if (by_nodes[k].first == by_nodes[k - 1].first) tetrahedra[by_nodes[k].second] = dropped;
    }
    std::erase(tetrahedra, dropped);
  }

  void drop_unused_nodes() {
    std::vector<int> renumbered(mesh_.nodes.size(), -1);
    for (const auto& t : mesh_.tetrahedra) {
      for (const int node : t) renumbered[node] = 0;
    }
    int kept = 0;
    for (std::size_t node = 0; node < renumbered.size(); ++node) {
      if (renumbered[node] < 0) continue;
      mesh_.nodes[kept] = mesh_.nodes[node];
      renumbered[node] = kept++;
    }
    mesh_.nodes.resize(kept);
    for (auto& t : mesh_.tetrahedra) {
      for (int& node : t) node = renumbered[node];
    }
  }

  nonzero::detail::LineReader lines_;
  std::string_view line_;
  bool version_4_ = false;
  std::unordered_map<long long, int> node_of_tag_;
  Mesh mesh_;
};

}  // namespace

Mesh read_gmsh(const std::string& path) {
  return nonzero::detail::read_within_memory("read_gmsh", path, [&] { return GmshReader(path).read(); });
}

}  // namespace mesh
