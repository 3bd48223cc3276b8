#include "problems/problem.hpp"

#include <charconv>
#include <functional>
#include <nonzero/io/detail/text_file.hpp>
#include <nonzero/io/matrix_market_stream.hpp>

#include "mesh/mesh.hpp"
#include "problems/hexahedra.hpp"
#include "world.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;

struct Family {
  std::string_view name;
  int dimensions, block, entries_a_node;
};

constexpr std::array<Family, 8> families = {{{"laplace2d", 2, 1, 5},
                                             {"poisson7", 3, 1, 7},
                                             {"hex27", 3, 1, 27},
                                             {"elasticity-hex", 3, 3, 243},
                                             {"cloud", 3, 1, 15},
                                             {"cloud-shuffled", 3, 1, 15},
                                             {"elasticity-cloud", 3, 3, 135},
                                             {"power-law", 1, 1, 15}}};

using Neighbours = std::function<void(int, std::vector<int>&)>;

/// Calls `use(node, neighbours)` for this rank's nodes, counted from 0, with the neighbours sorted and distinct.
template <class Use>
void for_each_node(const Span& own, const Neighbours& list, const Use& use) {
  const Index nodes = own.count;
  constexpr Index chunk = 1024;
  for_each("bench::generate", Host(), divide_up(nodes, chunk), [&](Index c) {
    std::vector<int> neighbours;
    for (Index node = c * chunk; node < smaller<Index>(nodes, (c + 1) * chunk); ++node) {
      neighbours.clear();
      list(own.first + static_cast<int>(node), neighbours);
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
  return {rows, Index(nodes) * block, offsets, columns, allocate<double, Host>("bench::values", entries)};
}

/// `first` is the global number of A's first row.
template <class Value>
void set_values(const HostMatrix<double>& A, int first, const Value& value) {
  const auto a = A.view();
  for_each("bench::values", Host(), a.rows, [&](Index i) {
    const auto row = a.row(static_cast<int>(i));
    for (int k = 0; k < row.size(); ++k) row.value(k) = value(first + static_cast<int>(i), row.column(k));
  });
}

/// A graph Laplacian with the weights given, plus `shift(i)` on the diagonal.
template <class Weight, class Shift>
void set_laplacian(const HostMatrix<double>& A, int first, const Weight& weight, const Shift& shift) {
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

Problem parse_mesh(const std::string& name, Values values) {
  const std::size_t first = name.find(':'), last = name.rfind(':');
  if (first == last) throw nonzero::Error(join("'", name, "': write mesh:FILE:REFINEMENTS"));
  const std::string source = name.substr(first + 1, last - first - 1);
  if (!source.starts_with("box:")) const LineReader can_be_read("read_gmsh", source);
  return {.name = name,
          .family = "mesh",
          .size = mesh::parse_count(name.substr(last + 1), "REFINEMENTS"),
          .mesh = source,

          .values = name_of(values)};
}

Problem parse_file(const std::string& name) {
  using Banner = nonzero::MatrixMarketOptions;
  if (name.find(':') != std::string::npos && !std::filesystem::exists(name)) {
    std::string known;
    for (const Family& family : families) known += join(" ", family.name, ":N");
    throw nonzero::Error(join("'", name, "' is neither a file nor one of", known, " mesh:FILE:REFINEMENTS"));
  }
  const auto header = nonzero::read_matrix_market_header(name);
  return {.name = name, .family = "", .complex = header.field == Banner::Field::complex};
}

}  // namespace

Problem parse_problem(const std::string& name, Values values) {
  if (name.starts_with("mesh:")) return parse_mesh(name, values);
  const std::string prefix = name.substr(0, name.find(':'));
  const auto* const family =
      std::find_if(families.begin(), families.end(), [&](const Family& f) { return f.name == prefix; });
  if (family == families.end() || (prefix == name && std::filesystem::exists(name))) return parse_file(name);

  std::int64_t size = 0;
  const char* const end = name.data() + name.size();
  if (std::from_chars(name.data() + std::min(prefix.size() + 1, name.size()), end, size).ptr != end || size < 1) {
    throw nonzero::Error(join("'", name, "': write ", prefix, ":N, where N is a whole number from 1"));
  }
  const double entries = std::pow(static_cast<double>(size), family->dimensions) * family->entries_a_node;
  const double rows = entries / family->entries_a_node * family->block, own = entries / world().size;
  if (std::max(rows, own) > static_cast<double>(largest_index<int>) || own * 12 > memory_capacity(true)) {
    throw nonzero::Error(
        join("'", name, "' has about ", entries, " entries, more than 32-bit indices or the memory can hold"));
  }
  const bool symmetric_pattern = prefix != "power-law";
  return {.name = name,
          .family = prefix,
          .size = static_cast<int>(size),
          .block = family->block,

          .values = symmetric_pattern || values != Values::symmetric ? name_of(values)
                                                                     : "symmetric (on an unsymmetric pattern)"};
}

HostMatrix<double> generate(const Problem& problem, Values values) {
  const std::string& family = problem.family;
  const Lattice lattice{problem.size, family == "laplace2d" ? 1 : problem.size};
  HostMatrix<double> A;
  if (family == "mesh") {
    A = poisson_on_mesh(problem.mesh, problem.size);
    if (values == Values::physical) return A;
  } else if (family == "power-law") {
    A = build_pattern(problem.size, 1, PowerLawGraph{problem.size});
  } else if (family.find("cloud") != std::string::npos) {
    A = build_pattern(lattice.nodes(), problem.block,
                      CloudGraph(lattice, family == "cloud-shuffled", span_of(lattice.nodes(), 1)));
  } else {
    A = build_pattern(lattice.nodes(), problem.block, GridGraph{lattice, family.find("hex") != std::string::npos});
  }

  const int first = family == "mesh" ? 0 : span_of(A.cols(), problem.block).first;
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
  } else {
    // With one shift for all rows, the default right-hand side would be an eigenvector.
    set_laplacian(
        A, first, [](int, int) { return 1.0; }, [](int i) { return 0.01 * (0.5 + random_at(i, i)); });
  }
  return A;
}

Kokkos::View<double**, Host> lattice_coordinates(const Problem& problem) {
  const Lattice lattice{problem.size, problem.size};
  const Span own = span_of(lattice.nodes(), 1);
  const Kokkos::View<double**, Host> coordinates("bench::coordinates", own.count, 3);
  for (int node = 0; node < own.count; ++node) {
    for (int d = 0; d < 3; ++d) coordinates(node, d) = lattice.position(own.first + node)[d];
  }
  return coordinates;
}

}  // namespace bench
