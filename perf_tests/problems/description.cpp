#include "problems/description.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cmath>
#include <nonzero/core/detail/memory.hpp>
#include <nonzero/io/detail/text_file.hpp>
#include <nonzero/io/matrix_market_header.hpp>

#include "mesh/mesh.hpp"
#include "world.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;

struct Family {
  std::string_view name;
  int dimensions, block, entries_a_node;
};

constexpr std::array<Family, 10> families = {{{"laplace2d", 2, 1, 5},
                                              {"poisson7", 3, 1, 7},
                                              {"hex27", 3, 1, 27},
                                              {"elasticity-hex", 3, 3, 243},
                                              {"roof", 2, 6, 324},
                                              {"thin-roof", 2, 6, 324},
                                              {"cloud", 3, 1, 15},
                                              {"cloud-shuffled", 3, 1, 15},
                                              {"elasticity-cloud", 3, 3, 135},
                                              {"power-law", 1, 1, 15}}};

struct MeshFamily {
  std::string_view name;
  int order, block;
};

constexpr std::array<MeshFamily, 6> mesh_families = {{{"mesh", 1, 1},
                                                      {"poisson-p1", 1, 1},
                                                      {"poisson-p2", 2, 1},
                                                      {"elasticity-p1", 1, 3},
                                                      {"elasticity-p2", 2, 3},
                                                      {"maxwell", 1, 1}}};

Problem parse_mesh(const std::string& name, const MeshFamily& family, Values values) {
  const std::size_t first = name.find(':'), last = name.rfind(':');
  if (first == last) throw nonzero::Error(join("'", name, "': write ", family.name, ":FILE:REFINEMENTS"));
  const std::string source = name.substr(first + 1, last - first - 1);
  if (!source.starts_with("box:")) const LineReader can_be_read("read_gmsh", source);
  return {.name = name,
          .family = std::string(family.name),
          .size = mesh::parse_count(name.substr(last + 1), "REFINEMENTS"),
          .mesh = source,
          .order = family.order,
          .block = family.block,
          .values = name_of(values)};
}

Problem parse_file(const std::string& name) {
  using Banner = nonzero::MatrixMarketOptions;
  if (name.find(':') != std::string::npos && !std::filesystem::exists(name)) {
    std::string known;
    for (const Family& family : families) known += join(" ", family.name, ":N");
    for (const MeshFamily& family : mesh_families) known += join(" ", family.name, ":FILE:REFINEMENTS");
    throw nonzero::Error(join("'", name, "' is neither a file nor one of", known));
  }
  const auto header = nonzero::read_matrix_market_header(name);
  return {.name = name,
          .family = "",
          .complex = header.field == Banner::Field::complex,
          .square = header.rows == header.cols};
}

}  // namespace

void require_room(const std::string& problem, double rows, double entries, int ranks) {
  const double own = entries / ranks;
  if (std::max(rows, own) > INT_MAX || own * 12 > memory_capacity(true)) {
    throw nonzero::Error(join("'", problem, "' has about ", std::round(entries),
                              " entries, more than 32-bit indices or the memory can hold"));
  }
}

Problem parse_problem(const std::string& name, Values values) {
  const std::string prefix = name.substr(0, name.find(':'));
  if (prefix == name && std::filesystem::exists(name)) return parse_file(name);
  for (const MeshFamily& family : mesh_families) {
    if (family.name == prefix) return parse_mesh(name, family, values);
  }
  const auto* const family =
      std::find_if(families.begin(), families.end(), [&](const Family& f) { return f.name == prefix; });
  if (family == families.end()) return parse_file(name);

  std::int64_t size = 0;
  const char* const end = name.data() + name.size();
  const int least = prefix.ends_with("roof") ? 2 : 1;
  if (std::from_chars(name.data() + std::min(prefix.size() + 1, name.size()), end, size).ptr != end || size < least) {
    throw nonzero::Error(join("'", name, "': write ", prefix, ":N, where N is a whole number from ", least));
  }
  const double entries = std::pow(static_cast<double>(size), family->dimensions) * family->entries_a_node;
  require_room(name, entries / family->entries_a_node * family->block, entries, world().size);
  const bool symmetric_pattern = prefix != "power-law";
  return {.name = name,
          .family = prefix,
          .size = static_cast<int>(size),
          .block = family->block,
          .values = symmetric_pattern || values != Values::symmetric ? name_of(values)
                                                                     : "symmetric (on an unsymmetric pattern)",
          .entries = entries};
}

}  // namespace bench
