// The matrices that AuxiliarySpace works on: the caller's, and those of its subspaces.
#pragma once

#include "preconditioners/spectrum.hpp"
#include "sparse/diagonal.hpp"
#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// A row's elements of two random vectors.
struct SymmetryProbe {
  double u, v;
};

inline constexpr const char* auxiliary_name = "AuxiliarySpace";

/// Symmetric, in blocks of 1 x 1. A row is *free*, or else nothing couples to it: it is fixed, or has been dropped.
template <class Wide, class Exec>
struct FieldMatrix {
  /// A copy of the caller's, without the couplings of its fixed rows. Those are the rows with next to nothing beside
  /// their diagonal, whether they were eliminated, replaced or given a penalty.
  static FieldMatrix of_callers(Context<Exec>& context, const NodeGraph<Exec>& graph, const Buffer<Wide>& entries) {
    constexpr double most_beside_a_penalty = 1e-8;
    const Index rows = graph.rows.count;
    const FieldMatrix A = on(context, graph);
    const GraphView g = graph.view();
    const Wide* const given = entries.data();
    Wide* const diagonal = A.diagonal.data();
    double* const terms = A.terms.data();
    for_each_row(
        "Nonzero::AuxiliarySpace::measure", context.exec, graph, 1, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
          Wide own = 0;
          double beside = 0;
          for (int e = g.offsets[i] + lanes.own(); e < g.offsets[i + 1]; e += lanes.count()) {
            own += g.columns[e] == i ? given[e] : Wide(0);
            beside += g.columns[e] == i ? 0 : magnitude(given[e]);
          }
          own = lanes.sum(own);
          beside = lanes.sum(beside);
          if (lanes.own() > 0) return;
          diagonal[i] = own;
          terms[i] = !is_finite(beside) ? beside : beside > most_beside_a_penalty * magnitude(own) ? magnitude(own) : 0;
        });
    const Index bad = first_where(
        "Nonzero::AuxiliarySpace::check", context.exec, rows,
        NONZERO_LAMBDA(Index i) { return !has_inverse(diagonal[i]) || !is_finite(terms[i]); });
    if (bad < rows) {
      if (const Wide own = context.download(diagonal + bad, 1)[0]; !has_inverse(own))
        refuse_diagonal(auxiliary_name, graph.rows.first + bad, magnitude(own));
      fail(auxiliary_name, "row ", graph.rows.first + bad, " has an entry that is not finite");
    }
    A.couple_free_rows(context, given);
    A.require_symmetric(context);
    return A;
  }

  /// Nothing is initialized.
  static FieldMatrix on(Context<Exec>& context, const NodeGraph<Exec>& graph) {
    return {graph, context.template take<Wide>(graph.edges(), Life::kept),
            context.template take<Wide>(graph.rows.count),
            context.template take<double>(graph.columns.size(), Life::kept)};
  }

  /// Sets the values from the `diagonal` and from those `given`, which may be its own. The `terms` get their ghosts.
  void couple_free_rows(Context<Exec>& context, const Wide* given) const {
    graph.columns.update(context, terms.data());
    const int* const columns = graph.indices.data();
    const double* const term = terms.data();
    const Wide* const own = diagonal.data();
    Wide* const to = values.data();
    for_each_entry(
        "Nonzero::AuxiliarySpace::couple", context.exec, graph.offsets.view(context.exec), graph.edges(),
        NONZERO_LAMBDA(Index i, Index e) {
          to[e] = columns[e] == i ? own[i] : term[i] > 0 && term[columns[e]] > 0 ? given[e] : Wide(0);
        });
  }

  /// Compares u^T A v with v^T A u for random vectors, on a diagonal of size 1. Mirrors must agree to three digits.
  void require_symmetric(Context<Exec>& context) const {
    constexpr double most_asymmetry = 1e-3;
    const auto probes = context.template take<SymmetryProbe>(graph.columns.size());
    SymmetryProbe* const probe = probes.data();
    const NodeNumbers numbers = graph.columns.numbers();
    const double* const term = terms.data();
    for_each(
        "Nonzero::AuxiliarySpace::probes", context.exec, probes.size(), NONZERO_LAMBDA(Index i) {
          const Index row = numbers.global(static_cast<int>(i));
          const double weight = term[i] > 0 ? 1 / sqrt(term[i]) : 0;
          probe[i] = {weight * noise_at(2 * row), weight * noise_at(2 * row + 1)};
        });
    const GraphView g = graph.view();
    const Wide* const a = values.data();
    const auto difference = sum_over<Dot<Wide>>(
        "Nonzero::AuxiliarySpace::symmetry", context.exec, context.ranks_in_step(), g.rows,
        NONZERO_LAMBDA(Index i, Dot<Wide> & sum) {
          for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e)
            sum.add(probe[i].u * probe[g.columns[e]].v - probe[i].v * probe[g.columns[e]].u, a[e]);
        });
    if (magnitude(difference.value()) <= most_asymmetry * std::sqrt(static_cast<double>(graph.rows.total()))) return;
    fail(auxiliary_name, "A is not symmetric",
         is_complex<Wide> ? "; a complex matrix has to equal its transpose, not its adjoint" : "",
         "; if it is one half of a symmetric matrix, give from_triangle(A)");
  }

  /// On all ranks.
  Index count_free(Context<Exec>& context) const {
    const double* const term = terms.data();
    return context.sum(sum_of(
        "Nonzero::AuxiliarySpace::count", context.exec, graph.rows.count,
        NONZERO_LAMBDA(Index i) { return term[i] > 0 ? 1 : 0; }));
  }

  NodeGraph<Exec> graph;  // connected, with all of its diagonal
  Buffer<Wide> values, diagonal;
  /// For each free row, and each such ghost: the size of the caller's entries that its diagonal one was summed from,
  /// which its rounding errors follow. It is 0 for the others.
  Buffer<double> terms;
};

/// The real matrix that stands for a complex one: K + w M for K + i w M, and for K - i w M. Each part gets the sign
/// that it has on most of the diagonal. A real matrix stands for itself.
struct RealTwin {
  template <class Wide, class Exec>
  static RealTwin of([[maybe_unused]] Context<Exec>& context, [[maybe_unused]] const FieldMatrix<Wide, Exec>& A) {
    const RealTwin sums = is_complex<Wide> ? sum_of_phases(context, A) : RealTwin{1, 1};
    return {sums.of_real < 0 ? -1.0 : 1.0, sums.of_imaginary < 0 ? -1.0 : 1.0};
  }

  template <class Wide, class Exec>
  static RealTwin sum_of_phases(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A) {
    const Wide* const diagonal = A.diagonal.data();
    const double* const terms = A.terms.data();
    return sum_over<RealTwin>(
        "Nonzero::AuxiliarySpace::phases", context.exec, context.ranks_in_step(), A.diagonal.size(),
        NONZERO_LAMBDA(Index i, RealTwin & sums) {
          if (terms[i] == 0) return;
          sums.of_real += real_part(diagonal[i]) / magnitude(diagonal[i]);
          sums.of_imaginary += imaginary_part(diagonal[i]) / magnitude(diagonal[i]);
        });
  }

  template <class Wide>
  KOKKOS_FUNCTION double operator()(const Wide& value) const {
    return of_real * real_part(value) + of_imaginary * imaginary_part(value);
  }

  /// The values of A's twin, as a `T`. A row that is not free keeps its own, as far as a `T` can.
  template <class T, class Wide, class Exec>
  Buffer<T> values(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A) const {
    const auto result = context.template take<T>(A.values.size());
    T* const to = result.data();
    const Wide* const from = A.values.data();
    const double* const terms = A.terms.data();
    const RealTwin twin = *this;
    for_each_entry(
        "Nonzero::AuxiliarySpace::twin", context.exec, A.graph.offsets.view(context.exec), result.size(),
        NONZERO_LAMBDA(Index i, Index e) {
          to[e] = terms[i] > 0 ? T(twin(from[e])) : make_scalar<T>(real_part(from[e]), imaginary_part(from[e]));
        });
    return result;
  }

  /// A itself, with the twin's values.
  template <class Wide, class Exec>
  FieldMatrix<Wide, Exec> matrix(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A) const {
    const auto diagonal = context.template take<Wide>(A.diagonal.size());
    Wide* const to = diagonal.data();
    const Wide* const from = A.diagonal.data();
    const double* const terms = A.terms.data();
    const RealTwin twin = *this;
    for_each(
        "Nonzero::AuxiliarySpace::twin", context.exec, diagonal.size(),
        NONZERO_LAMBDA(Index i) { to[i] = terms[i] > 0 ? Wide(twin(from[i])) : from[i]; });
    return {A.graph, values<Wide>(context, A), diagonal, A.terms};
  }

  /// The phase that a row and its column are multiplied with, so that its `diagonal` entry becomes positive. The root
  /// stays away from its cut, where rounding would give neighbours opposite signs.
  template <class Wide>
  KOKKOS_FUNCTION Wide turn([[maybe_unused]] const Wide& diagonal) const {
    if constexpr (is_complex<Wide>) {
      return Kokkos::sqrt(conjugate(diagonal) * (of_real / Kokkos::abs(diagonal))) *
             (of_real < 0 ? Wide(0, 1) : Wide(1));
    } else {
      return 1;
    }
  }

  double of_real, of_imaginary;
};

template <class Wide, class Exec>
FieldMatrix<Wide, Exec> real_twin(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A) {
  return is_complex<Wide> ? RealTwin::of(context, A).matrix(context, A) : A;
}

}  // namespace nonzero::detail
