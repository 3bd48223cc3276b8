// ILU(0). Kokkos Kernels solves with the factors. Its spiluk is not used to find them, because that takes a
// table of (rows) x (rows that do not depend on each other) integers: 30 GB for a grid of 100^3.
#include <nonzero/preconditioners/preconditioner.hpp>

#include "core/instantiate.hpp"
#include "graph/kokkos_kernels/kokkos_kernels.hpp"
#include "graph/structure.hpp"

namespace nonzero::detail {
namespace {

/// Both factors lie in one sorted pattern. A row is factored after those that it has entries of L in.
template <class Exec>
struct IluPattern {
  SumMap<Exec, int, int> merged;
  Graph<Exec> both, lower, upper;  // each triangle has the diagonal
  Array<int, Exec> diagonal;       // the entry of each row in `both`
  RowGroups<Exec> levels;

  void analyse(const Exec& exec, const Pattern<Exec>& pattern, Index first_row) {
    merged = Structure<Exec>::merged(exec, Structure<Exec>::graph_of(exec, "Ilu", pattern));
    both = {static_cast<int>(merged.rows), static_cast<int>(merged.cols), merged.offsets, merged.columns};
    diagonal = allocate<int, Exec>("Nonzero::Ilu::diagonal", both.rows);
    const GraphView g = both.view();
    int* const own = diagonal.data();
    const Index bare = first_where(
        "Nonzero::Ilu::diagonal", exec, g.rows, NONZERO_LAMBDA(Index i) { return (own[i] = g.find(i, i)) < 0; });
    if (bare < g.rows) fail("Ilu", "the diagonal entry of row ", first_row + bare, " is absent");
    lower = select_edges(
        exec, both, NONZERO_LAMBDA(Index i, int e) { return e <= own[i]; });
    upper = select_edges(
        exec, both, NONZERO_LAMBDA(Index i, int e) { return e >= own[i]; });

    const std::vector<int> offsets = downloaded(exec, lower.offsets), columns = downloaded(exec, lower.columns);
    std::vector<int> level(g.rows);
    for (int i = 0; i < g.rows; ++i) {
      for (int e = offsets[i]; e < offsets[i + 1] - 1; ++e) level[i] = std::max(level[i], level[columns[e]] + 1);
    }
    levels = Structure<Exec>::group_rows(exec, uploaded(exec, "Nonzero::Ilu::levels", level));
  }
};

template <class Scalar, class Exec>
class IluInverse final : public Inverse<Scalar, Exec> {
 public:
  explicit IluInverse(Index rows)
      : Inverse<Scalar, Exec>(rows), between_(allocate<Scalar, Exec>("Nonzero::Ilu", rows)) {
    require_kokkos_kernels("Ilu");
  }

  void update(const Exec& exec, const Source<Scalar, Exec>& A) override {
    const bool first = given_.learn_or_require(exec, "Ilu::update_values", pattern_of(A.local));
    if (first) {
      pattern_.analyse(exec, pattern_of(A.local), A.first_row);
      L_ = allocate<Scalar, Exec>("Nonzero::Ilu::L", pattern_.lower.edges());
      U_ = allocate<Scalar, Exec>("Nonzero::Ilu::U", pattern_.upper.edges());
      solve_L_ = triangular_solve(exec, pattern_.lower, L_, true);
      solve_U_ = triangular_solve(exec, pattern_.upper, U_, false);
    }
    const auto factors = allocate<Scalar, Exec>("Nonzero::Ilu::factors", pattern_.both.edges());
    sum_groups(exec, pattern_.merged.sources, 0, A.local.nnz(), Listed<Scalar>{A.local.values().data(), 1},
               factors.data(), 1, false);
    together(A.whole.ranks.get(), [&] { factor(exec, factors.data(), A.first_row); });
    split(exec, factors.data());
    exec.fence();
  }

  void factor(const Exec& exec, Scalar* a, Index first_row) const {
    const GraphView g = pattern_.both.view();
    const int* const diagonal = pattern_.diagonal.data();
    const auto eliminate = NONZERO_LAMBDA(int i) {
      for (int e = g.offsets[i]; e < diagonal[i]; ++e) {
        const int k = g.columns[e];
        a[e] /= a[diagonal[k]];
        for (int own = e + 1, other = diagonal[k] + 1; own < g.offsets[i + 1] && other < g.offsets[k + 1];) {
          const int own_column = g.columns[own], other_column = g.columns[other];
          if (own_column == other_column) a[own] -= a[e] * a[other];
          own += own_column <= other_column ? 1 : 0;
          other += other_column <= own_column ? 1 : 0;
        }
      }
    };
    for (int level = 1; level < pattern_.levels.count(); ++level)
      pattern_.levels.for_each_row("Nonzero::Ilu::factor", exec, level, eliminate);
    const Index bad = first_where(
        "Nonzero::Ilu::pivots", exec, g.rows, NONZERO_LAMBDA(Index i) {
          bool sound = a[diagonal[i]] != Scalar(0);
          for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) sound = sound && is_finite(a[e]);
          return !sound;
        });
    if (bad < g.rows) fail("Ilu", "row ", first_row + bad, " has a zero pivot, or factors that are not finite");
  }

  void split(const Exec& exec, const Scalar* a) const {
    const GraphView g = pattern_.both.view(), lower = pattern_.lower.view(), upper = pattern_.upper.view();
    const int* const diagonal = pattern_.diagonal.data();
    Scalar *const L = L_.data(), *const U = U_.data();
    for_each_entry(
        "Nonzero::Ilu::split", exec, pattern_.both.offsets, pattern_.both.edges(), NONZERO_LAMBDA(Index i, Index e) {
          if (e <= diagonal[i]) L[lower.offsets[i] + e - g.offsets[i]] = e == diagonal[i] ? Scalar(1) : a[e];
          if (e >= diagonal[i]) U[upper.offsets[i] + e - diagonal[i]] = a[e];
        });
  }

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    solve_L_(exec, x, between_.data());
    solve_U_(exec, between_.data(), y);
  }

  std::string report() const override { return join("ILU(0) in ", pattern_.levels.count(), " dependent steps\n"); }

 private:
  Fingerprint given_;
  IluPattern<Exec> pattern_;
  Array<Scalar, Exec> between_, L_, U_;
  TriangularSolve<Scalar, Exec> solve_L_, solve_U_;
};

}  // namespace

template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const IluOptions& /*options*/) {
  return std::make_shared<IluInverse<Scalar, Exec>>(rows);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template InversePointer<Scalar, Exec> make_inverse<Scalar, Exec>(Index, const IluOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
