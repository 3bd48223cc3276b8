#include "incidences.hpp"

#include "problems/edge_system.hpp"

namespace bench {
namespace {

using nonzero::detail::join;

WholeMesh mesh_of_problem(const Problem& problem) {
  const mesh::Mesh made = mesh_for_edges(problem);
  const auto nodes = static_cast<int>(made.nodes.size());
  IncidenceRows G{{0}, {}, {}, nodes};
  const mesh::Edges edges(made);
  for (const auto& [from, to] : edges.ends) {
    G.columns.insert(G.columns.end(), {from, to});
    G.values.insert(G.values.end(), {-1, 1});
    G.offsets.push_back(G.offsets.back() + 2);
  }
  Table vertices{nodes, 3};
  for (const auto& node : made.nodes) vertices.numbers.insert(vertices.numbers.end(), node.begin(), node.end());
  return {as_matrix(G), std::nullopt, vertices};
}

/// Collective. `columns` gets those that are this rank's, ascending: the ones that no rank before it uses.
IncidenceRows part_of_incidence(const HostMatrix<double>& whole, const std::vector<int>& rows,
                                std::vector<int>& columns) {
  std::vector<double> ranks_after(whole.cols());  // the first that uses it; one that none uses goes to the last
  for (const int row : rows)
    visit_on_host(whole.view(), row,
                  [&](auto column, double) { ranks_after[column] = world().size - 1 - world().rank; });
  if (world().launched) world().ranks->largest(ranks_after.data(), whole.cols());
  for (int column = 0; column < whole.cols(); ++column) {
    if (ranks_after[column] == world().size - 1 - world().rank) columns.push_back(column);
  }

  const std::vector<int> places = places_in(of_all_ranks(columns));
  const PickedPattern pattern =
      picked(whole.row_offsets().data(), whole.columns().data(), rows, [&](int column) { return places[column]; });
  const auto count = static_cast<int>(columns.size());
  const auto first = static_cast<int>(world().launched ? world().ranks->starts(count)[world().rank] : 0);
  IncidenceRows part{pattern.offsets, pattern.columns, {}, whole.cols(), {first, count}};
  for (const int source : pattern.sources) part.values.push_back(whole.values()(source));
  return part;
}

}  // namespace

WholeMesh whole_mesh(const Problem& problem, const Options& options, int rows) {
  const std::string gradient = options.file_for("gradient"), curl = options.file_for("curl");
  if (problem.family == "maxwell" && gradient.empty() && curl.empty() && options.coordinates.empty())
    return mesh_of_problem(problem);
  if (gradient.empty() || options.coordinates.empty())
    throw nonzero::Error(join("for ", problem.name, ", auxiliary-space needs both --gradient and --coordinates"));
  WholeMesh whole{nonzero::read_matrix_market<double, Host>(gradient), std::nullopt,
                  read_table<double>(options.coordinates)};
  const auto require_rows = [](const std::string& file, int count, int wanted, const std::string& why) {
    if (count != wanted) throw nonzero::Error(join(file, " has ", count, " rows, but needs ", wanted, ": ", why));
  };
  const std::string as_problem = "one for each row of " + problem.name;
  if (!curl.empty()) {
    whole.curl = nonzero::read_matrix_market<double, Host>(curl);
    require_rows(curl, whole.curl->rows(), rows, as_problem);
    require_rows(gradient, whole.gradient.rows(), whole.curl->cols(), "one for each column of " + curl);
  } else {
    require_rows(gradient, whole.gradient.rows(), rows, as_problem + ", unless --curl is given");
  }
  require_rows(options.coordinates, whole.vertices.rows, whole.gradient.cols(), "one for each column of " + gradient);
  return whole;
}

MeshOfRank part_of_mesh(const WholeMesh& whole, const std::vector<int>& rows, std::vector<int>& vertices) {
  MeshOfRank part;
  std::vector<int> edges;
  if (whole.curl) part.curl = part_of_incidence(*whole.curl, rows, edges);
  part.gradient = part_of_incidence(whole.gradient, whole.curl ? edges : rows, vertices);
  part.vertices = picked(whole.vertices, vertices);
  return part;
}

HostMatrix<double> as_matrix(const IncidenceRows& rows) {
  using nonzero::detail::uploaded;
  return {nonzero::unchecked,
          std::ssize(rows.offsets) - 1,
          rows.global_columns,
          uploaded(Host(), "bench::row_offsets", rows.offsets),
          uploaded(Host(), "bench::columns", rows.columns),
          uploaded(Host(), "bench::values", rows.values)};
}

}  // namespace bench
