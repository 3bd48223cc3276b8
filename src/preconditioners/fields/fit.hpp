// Whether a gradient, or a curl, has the numbering and the signs of A.
//
// A column of it is a *star*: the edges at a vertex, or the faces round an edge. That A gives a star energy proves
// nothing, since a mass term does so too. But two things hold whatever the coefficients and the shapes of the cells: A
// couples each member of a star to another, and no other choice of signs takes more than nine tenths of its energy.
#pragma once

#include "preconditioners/fields/subspace.hpp"

namespace nonzero::detail {

/// Of a sample of the stars.
struct StarCounts {
  double members, uncoupled;  // of the free rows
  double stars, turned;       // of those without fixed rows: other signs take nearly all their energy
};

template <class Wide>
struct StarInspector {
  static constexpr int most_members = 48, fewest_free_members = 3;
  /// With less of its diagonal entries' energy, a star is as good as null.
  static constexpr double least_energy = 1e-2, least_kept = 0.05;

  /// Row v has the star, and A the rows of all its members.
  Blocks<const float> R;
  NodeNumbers of_R;
  const double* terms;
  ExtendedBlocks<Wide> A;
  NodeNumbers of_A;

  /// The entry that couples two members, which are given by their places in R. Null if it is not stored.
  KOKKOS_FUNCTION const Wide* entry(int p, int q) const {
    const int row = R.g.columns[p];
    const Index column = of_R.global(R.g.columns[q]);
    const int e = A.own.g.find(row, of_A.local(column));
    return e >= 0 && of_A.global(A.own.g.columns[e]) == column ? A.row(row, 0) + (e - A.own.g.offsets[row]) : nullptr;
  }

  KOKKOS_FUNCTION void inspect(Index v, StarCounts& counts) const {
    if (R.g.degree(v) > most_members) return;
    int members[most_members], count = 0;
    bool has_fixed = false;
    for (int p = R.g.offsets[v]; p < R.g.offsets[v + 1]; ++p) {
      if (R.values[p] == 0) continue;
      has_fixed = has_fixed || terms[R.g.columns[p]] == 0;
      if (terms[R.g.columns[p]] > 0) members[count++] = p;
    }
    if (count < fewest_free_members) return;
    for (int p = 0; p < count; ++p) {
      int q = 0;
      while (q < count && (q == p || entry(members[p], members[q]) == nullptr)) ++q;
      counts.members += 1;
      counts.uncoupled += q == count ? 1 : 0;
    }
    if (has_fixed) return;
    counts.stars += 1;
    counts.turned += has_better_signs(members, count) ? 1 : 0;
  }

  /// It turns the member that gains most, for as long as one does. Energies count along the phase of the diagonal.
  KOKKOS_FUNCTION bool has_better_signs(const int* members, int count) const {
    double u[most_members], Au[most_members], own[most_members], trace = 0, given = 0;
    Wide phase = 0;
    for (int p = 0; p < count; ++p) phase += *entry(members[p], members[p]);
    if (phase == Wide(0)) return false;
    phase /= magnitude(phase);
    const auto coupling = [&](int p, int q) {
      const Wide* const value = entry(members[p], members[q]);
      return value != nullptr ? real_dot(phase, *value) : 0;
    };
    for (int p = 0; p < count; ++p) u[p] = R.values[members[p]];
    for (int p = 0; p < count; ++p) {
      Au[p] = 0;
      for (int q = 0; q < count; ++q) Au[p] += coupling(p, q) * u[q];
      own[p] = u[p] * u[p] * coupling(p, p);
      trace += own[p];
      given += u[p] * Au[p];
    }
    if (given <= least_energy * trace) return false;

    double energy = given;
    for (int turn = 0; turn < count; ++turn) {
      const auto gain = [&](int p) { return 4 * (u[p] * Au[p] - own[p]); };
      int best = 0;
      for (int p = 1; p < count; ++p) best = gain(p) > gain(best) ? p : best;
      if (gain(best) <= 0) break;
      energy -= gain(best);
      for (int p = 0; p < count; ++p) Au[p] -= 2 * coupling(best, p) * u[best];
      u[best] = -u[best];
    }
    return magnitude(energy) < least_kept * given;
  }
};

/// `name` is that of the option that the `kernel` comes from, and `members` says what the rows of A are.
template <class Wide, class Exec>
void require_fit(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A, const Subspace<Wide, Exec>& kernel,
                 const char* name, const char* members) {
  // A few misfits cost a few iterations, and occur where the caller has left the fixed rows out.
  constexpr double most_uncoupled = 0.05, most_turned = 0.01;
  constexpr Index most_samples = 2048;
  const NodeGraph<Exec>& R = kernel.restriction_graph();
  const auto rows = Extension<Exec>::with_rows(context, A.graph, R.columns.ghosts());
  const auto terms = R.columns.with_ghosts(context, A.terms);
  Buffer<Wide> arrived;
  const StarInspector<Wide> inspector{kernel.restriction(), R.columns.numbers(), terms.data(),
                                      rows.fetch(context, blocks_on(A.graph, A.values), arrived),
                                      rows.graph.columns.numbers()};
  const Index stars = R.rows.count, samples = smaller(stars, most_samples);
  const auto found = sum_over<StarCounts>(
      "Nonzero::AuxiliarySpace::fit", context.exec, context.ranks_in_step(), samples,
      NONZERO_LAMBDA(Index s, StarCounts & counts) {
        inspector.inspect(samples == stars ? s : spread(s, stars), counts);
      });
  if (found.uncoupled > most_uncoupled * found.members) {
    fail(auxiliary_name, name, " does not fit A: ", std::ceil(100 * found.uncoupled / found.members), "% of the ",
         members, " that meet in it are not coupled in A. Its rows need the numbering of A's");
  }
  if (found.turned > most_turned * found.stars) {
    fail(auxiliary_name, name, " does not fit A: ", std::ceil(100 * found.turned / found.stars),
         "% of its columns would be null vectors of A with other signs. Its ", members,
         " need the directions that they have in A");
  }
}

}  // namespace nonzero::detail
