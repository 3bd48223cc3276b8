#include "problems/mesh_system.hpp"

#include <algorithm>
#include <nonzero/core/error.hpp>
#include <numeric>

#include "problems/tetrahedron.hpp"

namespace bench {
namespace {

template <std::size_t Width>
std::span<const int> end_to_end(const std::vector<std::array<int, Width>>& lists) {
  return {reinterpret_cast<const int*>(lists.data()), Width * lists.size()};
}

/// The block of the element matrix that couples its nodes k and l.
template <int Block, int Order>
Tensor3 stiffness(const Tetrahedron<Order>& element, int k, int l) {
  Tensor3 block{};
  if constexpr (Block == 1) {
    block[0][0] = element.gradient_dot(k, l);
  } else {
    constexpr double poissons_ratio = 0.3, mu = 1 / (2 + 2 * poissons_ratio);
    constexpr double lambda = 2 * mu * poissons_ratio / (1 - 2 * poissons_ratio);
    const Tensor3 products = element.gradient_products(k, l);
    for (int a = 0; a < 3; ++a) {
      for (int b = 0; b < 3; ++b) block[a][b] = lambda * products[a][b] + mu * products[b][a];
      block[a][a] += mu * (products[0][0] + products[1][1] + products[2][2]);
    }
  }
  return block;
}

}  // namespace

MeshSystem::MeshSystem(const Problem& problem)
    : order_(problem.order), block_(problem.block), keeps_fixed_(problem.family == "mesh") {
  read(problem);
  graph_ = NodeGraph(elements_, order_ == 1 ? 4 : 10, keeps_fixed_ ? std::vector<bool>(fixed_.size()) : fixed_);
  if (keeps_fixed_) {
    in_mesh_.resize(positions_.size());
    std::iota(in_mesh_.begin(), in_mesh_.end(), 0);
  } else {
    in_mesh_ = graph_.banded_order(positions_);
  }
  if (in_mesh_.empty()) throw nonzero::Error("'" + problem.name + "' has only fixed nodes; refine it");
  in_system_.assign(positions_.size(), -1);
  for (int node = 0; node < nodes(); ++node) in_system_[in_mesh_[node]] = node;
}

void MeshSystem::read(const Problem& problem) {
  mesh::Mesh linear = mesh::make_mesh(problem.mesh, problem.size, in_parallel);
  // Inside a mesh of tetrahedra, about this many nodes and pairs of nodes fall to each.
  const auto count = static_cast<double>(linear.tetrahedra.size());
  require_room(problem.name, count * (order_ == 1 ? 0.16 : 1.3) * block_,
               count * (order_ == 1 ? 2.3 : 35) * block_ * block_, 1);

  const auto take = [&](auto& source) {
    positions_ = std::move(source.nodes);
    elements_.assign(end_to_end(source.tetrahedra).begin(), end_to_end(source.tetrahedra).end());
    fixed_.resize(positions_.size());
    if (block_ == 3) return clamp_least_x();
    for (const int node : end_to_end(source.boundary)) fixed_[node] = true;
  };
  if (order_ == 1) return take(linear);
  mesh::QuadraticMesh quadratic = mesh::with_midpoints(linear, in_parallel);
  take(quadratic);
}

void MeshSystem::clamp_least_x() {
  double least = HUGE_VAL, most = -HUGE_VAL;
  for (const Vector3& position : positions_) {
    least = std::min(least, position[0]);
    most = std::max(most, position[0]);
  }
  const double reach = 1e-9 * (most - least);  // a mesher's flat face is flat only to rounding
  for (std::size_t node = 0; node < positions_.size(); ++node) fixed_[node] = positions_[node][0] <= least + reach;
}

void MeshSystem::list_neighbours(int node, std::vector<int>& neighbours) const {
  for (const int other : graph_.neighbours_of(in_mesh_[node])) neighbours.push_back(in_system_[other]);
}

template <int Order, class Visit>
void MeshSystem::for_each_element(int node, const Visit& visit) const {
  constexpr std::size_t width = Tetrahedron<Order>::nodes;
  for (const int e : graph_.elements_of(in_mesh_[node])) {
    const int* const at = &elements_[width * e];
    visit(Tetrahedron<Order>({positions_[at[0]], positions_[at[1]], positions_[at[2]], positions_[at[3]]}),
          static_cast<int>(std::find(at, at + width, in_mesh_[node]) - at), at);
  }
}

template <int Order, int Block>
double MeshSystem::add_elements(int node, std::span<const int> columns, double* values) const {
  double integral = 0;
  for_each_element<Order>(node, [&](const Tetrahedron<Order>& element, int k, const int* at) {
    integral += element.integral(k);
    for (int l = 0; l < element.nodes; ++l) {
      if (l != k && (fixed_[at[k]] || fixed_[at[l]])) continue;
      // Both rows of a pair take its terms from the element matrix's upper triangle, in the same order.
      const Tensor3 block = stiffness<Block>(element, std::min(k, l), std::max(k, l));
      const auto place = std::lower_bound(columns.begin(), columns.end(), Block * in_system_[at[l]]) - columns.begin();
      for (int a = 0; a < Block; ++a) {
        for (int b = 0; b < Block; ++b) {
          const bool upper = k == l ? a <= b : k < l;
          values[a * columns.size() + place + b] += upper ? block[a][b] : block[b][a];
        }
      }
    }
  });
  return integral;
}

double MeshSystem::assemble(int node, std::span<const int> columns, double* values) const {
  std::fill_n(values, block_ * columns.size(), 0);
  if (block_ == 1)
    return order_ == 1 ? add_elements<1, 1>(node, columns, values) : add_elements<2, 1>(node, columns, values);
  return order_ == 1 ? add_elements<1, 3>(node, columns, values) : add_elements<2, 3>(node, columns, values);
}

void MeshSystem::assemble_mass(int node, std::span<const int> columns, double* values) const {
  std::fill_n(values, columns.size() / block_, 0);
  const auto add = [&](const auto& element, int k, const int* at) {
    for (int l = 0; l < element.nodes; ++l) {
      if (fixed_[at[k]] || fixed_[at[l]]) continue;
      const auto place = std::lower_bound(columns.begin(), columns.end(), block_ * in_system_[at[l]]) - columns.begin();
      values[place / block_] += element.product(k, l);
    }
  };
  order_ == 1 ? for_each_element<1>(node, add) : for_each_element<2>(node, add);
}

}  // namespace bench
