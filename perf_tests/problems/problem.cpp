#include "problems/problem.hpp"

#include <functional>

#include "problems/edge_system.hpp"
#include "problems/hexahedra.hpp"
#include "problems/mesh_system.hpp"
#include "problems/roof_system.hpp"
#include "threads.hpp"
#include "world.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;

using Neighbours = std::function<void(int, std::vector<int>&)>;

/// Calls `use(node, neighbours)` for the share's nodes, counted from 0, with the neighbours renumbered, sorted and
/// distinct.
void for_each_node(const Share& share, const Neighbours& list,
                   const std::function<void(Index, const std::vector<int>&)>& use) {
  in_parallel(share.own.count, [&](int begin, int end) {
    std::vector<int> neighbours;
    for (int node = begin; node < end; ++node) {
      neighbours.clear();
      list(share.original(share.own.first + node), neighbours);
      for (int& other : neighbours) other = share.renumbered(other);
      std::sort(neighbours.begin(), neighbours.end());
      neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
      use(node, neighbours);
    }
  });
}

HostMatrix<double> build_pattern(int nodes, int block, const Share& share, const Neighbours& list) {
  const Index rows = Index(share.own.count) * block;
  const auto offsets = allocate<int, Host>("bench::row_offsets", rows + 1);
  for_each_node(share, list, [&](Index node, const std::vector<int>& neighbours) {
    std::fill_n(&offsets(node * block), block, static_cast<int>(neighbours.size()) * block);
  });
  const Index entries = counts_to_offsets(Host(), offsets);
  require_fits<int>("bench", "the number of entries", entries);
  const auto columns = allocate<int, Host>("bench::columns", entries);
  for_each_node(share, list, [&](Index node, const std::vector<int>& neighbours) {
    int* next = &columns(offsets(node * block));
    for (int r = 0; r < block; ++r) {
      for (const int other : neighbours) {
        for (int c = 0; c < block; ++c) *next++ = other * block + c;
      }
    }
  });
  return {nonzero::unchecked,
          rows,
          Index(nodes) * block,
          offsets,
          columns,
          allocate<double, Host>("bench::values", entries)};
}

using ValueAt = std::function<double(int row, int column)>;

/// Gives a share's rows the values that they have in the problem as given.
struct ValueWriter {
  nonzero::CrsView<double, int, int> a;
  int first;  // the global number of its first row
  Renumbering original;

  void set(const ValueAt& value) const {
    in_parallel(a.rows, [&](int begin, int end) {
      for (int own = begin; own < end; ++own) {
        const int i = original(first + own);
        const auto row = a.row(own);
        for (int k = 0; k < row.size(); ++k) row.value(k) = value(i, original(row.column(k)));
      }
    });
  }

  /// A graph Laplacian with the weights given, plus `shift(i)` on the diagonal.
  void set_laplacian(double (*weight)(int, int), double (*shift)(int)) const {
    set([&](int i, int j) { return i == j ? shift(i) : -weight(i, j); });
    in_parallel(a.rows, [&](int begin, int end) {
      for (int own = begin; own < end; ++own) {
        const auto row = a.row(own);
        const auto diagonal =
            static_cast<int>(std::find(row.columns, row.columns + row.size(), first + own) - row.columns);
        for (int k = 0; k < row.size() && diagonal < row.size(); ++k)
          row.value(diagonal) -= k == diagonal ? 0 : row.value(k);
      }
    });
  }
};

double random_at(int i, int j) { return uniform(std::uint64_t(i) << 32 | std::uint64_t(j)); }

/// Each dof is coupled to the same dof of its neighbours, so it has a `block`th of the stiffness's entries.
HostMatrix<double> mass_matrix(const MeshSystem& system, int block, const HostMatrix<double>& K) {
  const auto stiffness = K.view();
  const auto offsets = allocate<int, Host>("bench::row_offsets", K.rows() + 1);
  const auto columns = allocate<int, Host>("bench::columns", K.nnz() / block);
  const auto values = allocate<double, Host>("bench::values", K.nnz() / block);
  for (int i = 0; i <= K.rows(); ++i) offsets(i) = stiffness.row_offsets[i] / block;
  in_parallel(K.rows(), [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const auto row = stiffness.row(i);
      for (int k = 0; k < row.size() / block; ++k) columns(offsets(i) + k) = row.column(k * block + i % block);
      system.assemble_mass(i / block, {row.columns, std::size_t(row.size())}, &values(offsets(i)));
    }
  });
  return {nonzero::unchecked, K.rows(), K.cols(), offsets, columns, values};
}

void assemble(const MeshSystem& system, const Problem& problem, const HostMatrix<double>& A, Body* body) {
  const int block = problem.block;
  const auto a = A.view();
  std::vector<double> load(a.rows);
  in_parallel(system.nodes(), [&](int begin, int end) {
    for (int node = begin; node < end; ++node) {
      const auto row = a.row(node * block);
      load[node * block + block - 1] = system.assemble(node, {row.columns, std::size_t(row.size())}, row.values);
    }
  });
  if (body == nullptr) return;
  if (body->wants_mass) body->mass = mass_matrix(system, block, A);
  if (problem.family != "mesh") body->load = {a.rows, 1, 1, std::move(load)};
  if (block != 3) return;
  body->coordinates = {system.nodes(), 3};
  for (int node = 0; node < system.nodes(); ++node) {
    for (const double coordinate : system.position(node)) body->coordinates.numbers.push_back(coordinate);
  }
}

void assemble(const EdgeSystem& system, const HostMatrix<double>& A, Body* body) {
  const auto a = A.view();
  std::vector<double> load(a.rows);
  in_parallel(a.rows, [&](int begin, int end) {
    for (int edge = begin; edge < end; ++edge) {
      const auto row = a.row(edge);
      load[edge] = system.assemble(edge, {row.columns, std::size_t(row.size())}, row.values);
    }
  });
  if (body != nullptr) body->load = {a.rows, 1, 1, std::move(load)};
}

Table coordinates_of(const Lattice& lattice, const Share& share) {
  Table coordinates{share.own.count, 3};
  for (int node = share.own.first; node < share.own.first + share.own.count; ++node) {
    for (const double coordinate : lattice.position(share.original(node))) coordinates.numbers.push_back(coordinate);
  }
  return coordinates;
}

/// The mass is of the whole roof.
void assemble_roof(const Problem& problem, const Share& share, const ValueWriter& writer, Body* body) {
  const mesh::Roof roof{problem.size, problem.family == "thin-roof" ? 1000.0 : 100.0};
  const RoofSystem system(roof);
  writer.set([&](int i, int j) { return system.stiffness(i, j); });
  if (body == nullptr) return;
  body->coordinates = {share.own.count, 3};
  body->has_rotations = true;
  body->load = {6 * share.own.count, 1};
  for (int own = share.own.first; own < share.own.first + share.own.count; ++own) {
    const int node = share.original(own);
    for (const double coordinate : roof.position(node)) body->coordinates.numbers.push_back(coordinate);
    for (int k = 0; k < 6; ++k) body->load.numbers.push_back(system.load(6 * node + k));
  }
  if (!body->wants_mass) return;
  const int rows = 6 * roof.nodes();
  body->mass = build_pattern(rows, 1, {{0, rows}}, [](int row, std::vector<int>& columns) { columns.push_back(row); });
  ValueWriter{body->mass.view(), 0, unchanged}.set([&](int i, int /*same*/) { return system.mass(i); });
}

Neighbours graph_of(const Problem& problem, const Lattice& lattice, const Share& share) {
  const std::string& family = problem.family;
  if (family == "power-law") return PowerLawGraph{problem.size};
  if (problem.is_shell()) return GridGraph{lattice, true};
  if (family.find("cloud") == std::string::npos) return GridGraph{lattice, family.find("hex") != std::string::npos};
  Span around = {0, 0};  // a share's nodes keep their order
  if (const auto [first, count] = share.own; count > 0)
    around = {share.original(first), share.original(first + count - 1) - share.original(first) + 1};
  return CloudGraph(lattice, family == "cloud-shuffled", around);
}

}  // namespace

HostMatrix<double> generate(const Problem& problem, Values values, Body* body, const std::optional<Share>& given) {
  const std::string& family = problem.family;
  const Lattice lattice{problem.size, problem.grid()[2]};
  Share share;
  HostMatrix<double> A;
  if (problem.mesh.empty()) {
    share = given.value_or(Share{{0, problem.nodes()}});
    A = build_pattern(problem.nodes(), problem.block, share, graph_of(problem, lattice, share));
  } else if (family == "maxwell") {
    const EdgeSystem system(problem);
    share.own = {0, system.edges()};
    A = build_pattern(system.edges(), 1, share,
                      [&](int edge, std::vector<int>& neighbours) { system.list_neighbours(edge, neighbours); });
    if (values == Values::physical) {
      assemble(system, A, body);
      return A;
    }
  } else {
    const MeshSystem system(problem);
    share.own = {0, system.nodes()};
    A = build_pattern(system.nodes(), problem.block, share,
                      [&](int node, std::vector<int>& neighbours) { system.list_neighbours(node, neighbours); });
    if (values == Values::physical) {
      assemble(system, problem, A, body);
      return A;
    }
  }

  const ValueWriter writer{A.view(), share.own.first * problem.block, of_rows(share.original, problem.block)};
  const auto small_shift = [](int i) { return 1e-3 * (1 + random_at(i, i)); };
  if (values == Values::general) {
    writer.set_laplacian(random_at, small_shift);
  } else if (values == Values::symmetric) {
    writer.set_laplacian([](int i, int j) { return random_at(std::min(i, j), std::max(i, j)); }, small_shift);
  } else if (family == "laplace2d" || family == "poisson7") {
    writer.set([diagonal = family == "poisson7" ? 6.0 : 4.0](int i, int j) { return i == j ? diagonal : -1.0; });
  } else if (problem.is_shell()) {
    assemble_roof(problem, share, writer, body);
  } else if (family == "hex27") {
    writer.set([&](int i, int j) { return hexahedral_laplacian(lattice, true, i, j); });
  } else if (family == "elasticity-hex") {
    writer.set([&](int i, int j) { return hexahedral_elasticity(lattice, i, j); });
    if (body != nullptr) body->coordinates = coordinates_of(lattice, share);
  } else {
    // With one shift for all rows, the default right-hand side would be an eigenvector.
    writer.set_laplacian([](int, int) { return 1.0; }, [](int i) { return 0.01 * (0.5 + random_at(i, i)); });
  }
  return A;
}

}  // namespace bench
