// A steel part under its weight, in SI units, whose low end in x is held in three ways: by Constrained, by a penalty
// and by multipliers. Every solver has its default options. The mesh is in mm.
#pragma once

#include <cstdio>

#include "mesh/example.hpp"

namespace supports {

using Vector = Kokkos::View<double*>;
using Matrix = nonzero::CrsMatrix<double>;

constexpr double youngs_modulus = 210e9, poissons_ratio = 0.3, density = 7850, gravity = 9.81;
constexpr double penalty = 1e30, tolerance = 1e-5;

struct System {
  Matrix K;
  Vector f;
  Kokkos::View<double**> modes;
};

/// On ranks other than the first, it is empty.
struct Problem {
  System free, penalized, with_multipliers;
  Vector is_held;
  std::vector<int> held;
};

/// K with more rows, and with an entry of that `value` at each of the `rows` and `columns`.
inline Matrix with_entries(const Matrix& K, int size, const std::vector<int>& rows, const std::vector<int>& columns,
                           double value) {
  const auto own = nonzero::to_coo(K);
  const auto joined = [](const auto& first, const auto& second) {
    const Kokkos::View<typename std::decay_t<decltype(second)>::value_type*> all("all", first.size() + second.size());
    Kokkos::deep_copy(Kokkos::subview(all, std::pair<std::size_t, std::size_t>(0, first.size())), first);
    Kokkos::deep_copy(Kokkos::subview(all, std::pair(first.size(), all.size())), mesh::on_device(second));
    return all;
  };
  const nonzero::TripletAssembler triplets(size, size, joined(own.row_indices(), rows), joined(own.columns(), columns));
  const Matrix sum = triplets.matrix<double>();
  triplets.assemble(joined(own.values(), std::vector<double>(rows.size(), value)), sum);
  return sum;
}

inline Problem assemble(mesh::Mesh part) {
  for (auto& node : part.nodes) {
    for (double& millimetres : node) millimetres /= 1000;
  }
  const mesh::DeviceMesh mesh(part);
  const int n = 3 * mesh.node_count();
  const nonzero::Assembler assembler(mesh::elasticity_dofs(mesh), n);
  const Matrix K = assembler.matrix<double>(), M = assembler.matrix<double>();
  assembler.assemble(mesh::elasticity_matrices(mesh, youngs_modulus, poissons_ratio), K);
  assembler.assemble(mesh::mass_matrices(mesh, 3, density), M);
  const Kokkos::View<double**> modes = nonzero::rigid_body_modes(mesh.nodes);
  const Vector weight("weight", n);
  nonzero::multiply(-gravity, M, Kokkos::subview(modes, Kokkos::ALL, 2), 0, weight);

  const Vector is_held = mesh::marks_of(mesh::dofs_of(mesh::end_nodes(part, mesh::End::low)), n);
  const std::vector<int> held = mesh::marked_rows(is_held);
  const int size = n + static_cast<int>(held.size());
  std::vector<int> rows, columns;  // of B and its transpose
  for (int multiplier = n; multiplier < size; ++multiplier) {
    rows.insert(rows.end(), {multiplier, held[multiplier - n]});
    columns.insert(columns.end(), {held[multiplier - n], multiplier});
  }
  System saddle{with_entries(K, size, rows, columns, 1), weight, modes};
  Kokkos::resize(saddle.f, size);
  Kokkos::resize(saddle.modes, size, modes.extent(1));
  return {{K, weight, modes}, {with_entries(K, n, held, held, penalty), weight, modes}, saddle, is_held, held};
}

/// For the whole part, on the first rank.
struct Answer {
  nonzero::SolveResult result;
  std::vector<double> displacements, reactions = {};
};

// In each of the three ways, `parts` is a Partition, or does what one does.

template <class Parts>
Answer by_constrained(const Problem& whole, const Parts& parts) {
  const std::vector<int> held = mesh::marked_rows(parts.scatter(whole.is_held));
  const nonzero::Constrained A(parts.distribute(whole.free.K), held);
  const Vector f = parts.scatter(whole.free.f), u("u", f.size());
  const nonzero::Cg cg(A, nonzero::Amg(A, {.near_null_space = parts.scatter(whole.free.modes)}));
  Answer answer{cg.solve(f, u, nonzero::fixed_at(0.0)), mesh::on_host(parts.gather(u))};

  const std::vector<double> reactions = mesh::on_host(A.reactions(f, u));
  std::vector<double> of_rows(f.size());
  for (std::size_t k = 0; k < held.size(); ++k) of_rows[held[k]] = reactions[k];
  of_rows = mesh::on_host(parts.gather(mesh::on_device(of_rows)));
  for (const int dof : whole.held) answer.reactions.push_back(of_rows[dof]);
  return answer;
}

template <class Parts>
Answer by_penalty(const Problem& whole, const Parts& parts) {
  const auto A = parts.distribute(whole.penalized.K);
  const Vector f = parts.scatter(whole.penalized.f), u("u", f.size());
  const nonzero::Cg cg(A, nonzero::Amg(A, {.near_null_space = parts.scatter(whole.penalized.modes)}));
  Answer answer{cg.solve(f, u), mesh::on_host(parts.gather(u))};
  for (const int dof : whole.held) answer.reactions.push_back(-penalty * answer.displacements[dof]);
  return answer;
}

template <class Parts>
Answer by_multipliers(const Problem& whole, const Parts& parts) {
  const System& system = whole.with_multipliers;
  const auto A = parts.distribute(system.K);
  const Vector b = parts.scatter(system.f), x("u and multipliers", b.size());
  const nonzero::Gmres gmres(A, nonzero::SaddlePoint(A, {.amg = {.near_null_space = parts.scatter(system.modes)}}));
  Answer answer{gmres.solve(b, x), mesh::on_host(parts.gather(x))};
  const std::size_t n = whole.free.f.size();
  for (std::size_t k = n; k < answer.displacements.size(); ++k) answer.reactions.push_back(-answer.displacements[k]);
  answer.displacements.resize(n);
  return answer;
}

/// The Euclidean norm of a - b, over that of b.
inline double difference(const std::vector<double>& a, const std::vector<double>& b) {
  double apart = 0, size = 0;
  for (std::size_t i = 0; i < b.size(); ++i) {
    apart += (a[i] - b[i]) * (a[i] - b[i]);
    size += b[i] * b[i];
  }
  return std::sqrt(apart / size);
}

/// `divide(K)` gives the parts for a matrix. The rank that holds the problem prints the differences, and judges them.
template <class Divide>
bool compare(const Problem& whole, const Divide& divide) {
  const auto parts = divide(whole.free.K);
  const Answer answers[] = {by_constrained(whole, parts), by_penalty(whole, parts),
                            by_multipliers(whole, divide(whole.with_multipliers.K))};
  if (whole.held.empty()) return true;

  double weight = 0, borne = 0;
  for (const double force : mesh::on_host(whole.free.f)) weight -= force;
  for (std::size_t k = 2; k < whole.held.size(); k += 3) borne += answers[0].reactions[k];
  std::printf("  the part weighs %.7g N, and the supports bear %.7g N\n", weight, borne);
  bool ok = std::abs(borne - weight) <= tolerance * weight;

  const char* const names[] = {"Constrained", "penalty", "multipliers"};
  for (int way = 0; way < 3; ++way) {
    const Answer &own = answers[way], &next = answers[(way + 1) % 3];
    const double displacements = difference(own.displacements, next.displacements),
                 reactions = difference(own.reactions, next.reactions);
    std::printf("  %-11s %s after %3d iterations; against %-11s: displacements %.1e, reactions %.1e\n", names[way],
                to_string(own.result.status), own.result.iterations, names[(way + 1) % 3], displacements, reactions);
    ok = ok && own.result.converged() && displacements <= tolerance && reactions <= tolerance;
  }
  std::printf("they agree to %g: %s\n", tolerance, ok ? "yes" : "no");
  return ok;
}

}  // namespace supports
