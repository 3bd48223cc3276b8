#include "problems/problem.hpp"

#include <functional>

#include "problems/hexahedra.hpp"
#include "problems/mesh_system.hpp"
#include "threads.hpp"
#include "world.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;

using Neighbours = std::function<void(int, std::vector<int>&)>;

/// Calls `use(node, neighbours)` for this rank's nodes, counted from 0, with the neighbours sorted and distinct.
void for_each_node(const Span& own, const Neighbours& list,
                   const std::function<void(Index, const std::vector<int>&)>& use) {
  in_parallel(own.count, [&](int begin, int end) {
    std::vector<int> neighbours;
    for (int node = begin; node < end; ++node) {
      neighbours.clear();
      list(own.first + node, neighbours);
      std::sort(neighbours.begin(), neighbours.end());
      neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
      use(node, neighbours);
    }
  });
}

HostMatrix<double> build_pattern(int nodes, int block, const Neighbours& list) {
  const Span own = span_of(nodes, 1);
  const Index rows = Index(own.count) * block;
  const auto offsets = allocate<int, Host>("bench::row_offsets", rows + 1);
  for_each_node(own, list, [&](Index node, const std::vector<int>& neighbours) {
    std::fill_n(&offsets(node * block), block, static_cast<int>(neighbours.size()) * block);
  });
  const Index entries = counts_to_offsets(Host(), offsets);
  require_fits<int>("bench", "the number of entries", entries);
  const auto columns = allocate<int, Host>("bench::columns", entries);
  for_each_node(own, list, [&](Index node, const std::vector<int>& neighbours) {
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

/// `first` is the global number of A's first row.
void set_values(const HostMatrix<double>& A, int first, const ValueAt& value) {
  const auto a = A.view();
  in_parallel(a.rows, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const auto row = a.row(i);
      for (int k = 0; k < row.size(); ++k) row.value(k) = value(first + i, row.column(k));
    }
  });
}

/// A graph Laplacian with the weights given, plus `shift(i)` on the diagonal.
void set_laplacian(const HostMatrix<double>& A, int first, double (*weight)(int, int), double (*shift)(int)) {
  const auto a = A.view();
  set_values(A, first, [&](int i, int j) {
    if (i != j) return -weight(i, j);
    double sum = shift(i);
    const auto row = a.row(i - first);
    for (int k = 0; k < row.size(); ++k) sum += row.column(k) == i ? 0 : weight(i, row.column(k));
    return sum;
  });
}

double random_at(int i, int j) { return uniform(std::uint64_t(i) << 32 | std::uint64_t(j)); }

void assemble(const MeshSystem& system, const Problem& problem, const HostMatrix<double>& A, Body* body) {
  const int block = problem.block;
  const Span own = span_of(system.nodes(), 1);
  const auto a = A.view();
  std::vector<double> load(a.rows);
  in_parallel(own.count, [&](int begin, int end) {
    for (int node = begin; node < end; ++node) {
      const auto row = a.row(node * block);
      load[node * block + block - 1] =
          system.assemble(own.first + node, {row.columns, std::size_t(row.size())}, row.values);
    }
  });
  if (body == nullptr || problem.family == "mesh") return;
  body->load = std::move(load);
  for (int node = 0; node < own.count && block == 3; ++node) {
    for (const double coordinate : system.position(own.first + node)) body->coordinates.push_back(coordinate);
  }
}

std::vector<double> coordinates_of(const Lattice& lattice) {
  const Span own = span_of(lattice.nodes(), 1);
  std::vector<double> coordinates;
  for (int node = own.first; node < own.first + own.count; ++node) {
    for (const double coordinate : lattice.position(node)) coordinates.push_back(coordinate);
  }
  return coordinates;
}

}  // namespace

HostMatrix<double> generate(const Problem& problem, Values values, Body* body) {
  const std::string& family = problem.family;
  const Lattice lattice{problem.size, family == "laplace2d" ? 1 : problem.size};
  HostMatrix<double> A;
  if (!problem.mesh.empty()) {
    const MeshSystem system(problem);
    A = build_pattern(system.nodes(), problem.block,
                      [&](int node, std::vector<int>& neighbours) { system.list_neighbours(node, neighbours); });
    if (values == Values::physical) {
      assemble(system, problem, A, body);
      return A;
    }
  } else if (family == "power-law") {
    A = build_pattern(problem.size, 1, PowerLawGraph{problem.size});
  } else if (family.find("cloud") != std::string::npos) {
    A = build_pattern(lattice.nodes(), problem.block,
                      CloudGraph(lattice, family == "cloud-shuffled", span_of(lattice.nodes(), 1)));
  } else {
    A = build_pattern(lattice.nodes(), problem.block, GridGraph{lattice, family.find("hex") != std::string::npos});
  }

  const int first = span_of(A.cols(), problem.block).first;
  const auto small_shift = [](int i) { return 1e-3 * (1 + random_at(i, i)); };
  if (values == Values::general) {
    set_laplacian(A, first, random_at, small_shift);
  } else if (values == Values::symmetric) {
    set_laplacian(
        A, first, [](int i, int j) { return random_at(std::min(i, j), std::max(i, j)); }, small_shift);
  } else if (family == "laplace2d" || family == "poisson7") {
    set_values(A, first,
               [diagonal = family == "poisson7" ? 6.0 : 4.0](int i, int j) { return i == j ? diagonal : -1.0; });
  } else if (family == "hex27") {
    set_values(A, first, [&](int i, int j) { return hexahedral_laplacian(lattice, true, i, j); });
  } else if (family == "elasticity-hex") {
    set_values(A, first, [&](int i, int j) { return hexahedral_elasticity(lattice, i, j); });
    if (body != nullptr) body->coordinates = coordinates_of(lattice);
  } else {
    // With one shift for all rows, the default right-hand side would be an eigenvector.
    set_laplacian(
        A, first, [](int, int) { return 1.0; }, [](int i) { return 0.01 * (0.5 + random_at(i, i)); });
  }
  return A;
}

}  // namespace bench
