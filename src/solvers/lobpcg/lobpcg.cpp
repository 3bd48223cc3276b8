// Lobpcg as the caller sees it: its checks, and which search it runs with how many vectors.
#include <nonzero/solvers/lobpcg.hpp>

#include "solvers/lobpcg/lobpcg_run.hpp"
#include "solvers/lobpcg/shift_invert.hpp"

namespace nonzero::detail {
namespace {

/// A search does not double a block that is wider than this.
constexpr int widest_to_double = 100;

/// A few more vectors than are wanted keep the last from stalling in a cluster, and reach beyond a free body's six
/// zeros. Several free bodies need more.
template <class Scalar, class Exec>
EigenResult find_smallest(ModeSearch<Scalar, Exec>& search, const Columns<Scalar>& X) {
  const auto wanted = static_cast<int>(X.count);
  for (int block = larger(wanted + 2 + wanted / 8, PencilSurvey<Scalar, Exec>::probes);; block *= 2) {
    if (const auto result = LobpcgRun(search, block).solve(X, block <= widest_to_double)) return *result;
  }
}

template <class Scalar, class Exec>
EigenResult find_around(ModeSearch<Scalar, Exec>& search, double shift, const Columns<Scalar>& X) {
  for (int block = 2 * static_cast<int>(X.count) + 8;; block *= 2) {
    if (const auto result = ShiftInvertRun(search, shift, block).solve(X, block <= widest_to_double)) return *result;
  }
}

/// Of ascending `values`: where the `count` that are nearest to `target` start.
int first_of_nearest(const std::vector<double>& values, int count, double target) {
  int first = 0;
  while (first + count < std::ssize(values) && values[first + count] - target < target - values[first]) ++first;
  return first;
}

/// Whether no eigenvalue that the ascending `values` lack can be nearer to `target` than `count` of them. They are the
/// nearest to `shift`, or without that the smallest.
bool hold_the_nearest(const std::vector<double>& values, std::optional<double> shift, int count, double target) {
  const int first = first_of_nearest(values, count, target);
  const double reach = std::max(target - values[first], values[first + count - 1] - target);
  if (!shift) return reach <= values.back() - target;
  return reach + std::abs(target - *shift) <= std::max(*shift - values.front(), values.back() - *shift);
}

/// A preconditioner leads to the modes around its own shift, or to the smallest. So it takes ever more of those, until
/// they hold the nearest.
template <class Scalar, class Exec>
EigenResult find_nearest(ModeSearch<Scalar, Exec>& search, double target, const Columns<Scalar>& X) {
  const std::optional<double> shift = ShiftProbe(search).shift(target);
  if (shift == target) return find_around(search, target, X);

  const int wanted = search.asked, most = larger(widest_to_double, 2 * wanted);
  Array<Scalar, Exec> last;  // side by side
  EigenResult result;
  int found = 0, too_many = std::numeric_limits<int>::max();
  for (int count = wanted; count > found;) {
    Array<Scalar, Exec> room;
    together(search.tall.ranks,
             [&] { room = filled<Scalar, Exec>(search.tall.exec, "Nonzero::lobpcg", X.rows * count); });
    const Columns<Scalar> modes = side_by_side(room.data(), X.rows, count);
    search.tall.copy(side_by_side(last.data(), X.rows, found), columns_from(modes, 0, found));
    const EigenResult next = shift ? find_around(search, *shift, modes) : find_smallest(search, modes);
    result.iterations = next.iterations;
    if (next.status == SolveStatus::breakdown && found > 0) {
      too_many = count;
    } else {
      std::tie(result, last, found) = std::tuple(next, room, count);
      if (!result.converged() || hold_the_nearest(result.eigenvalues, shift, wanted, target)) break;
    }
    if (found == most) {
      result.status = SolveStatus::iteration_limit;
      result.cause = "too many modes lie on the way to near. Give a Direct of K - near M as the preconditioner";
    }
    count = std::min({2 * found, found + (too_many - found) / 2, most});
  }

  const int first = first_of_nearest(result.eigenvalues, wanted, target);
  if (is_finite(result.eigenvalues[0]))
    search.tall.copy(columns_from(side_by_side(last.data(), X.rows, found), first, wanted), X);
  wait_for(search.tall.exec);
  for (std::vector<double>* const list : {&result.eigenvalues, &result.relative_residuals})
    *list = std::vector<double>(list->begin() + first, list->begin() + first + wanted);
  return result;
}

}  // namespace

template <class Scalar, class Exec>
void EigenProblem<Scalar, Exec>::check() const {
  require_lapack("Lobpcg");
  if (!K) fail("Lobpcg", "K is default-constructed");
  together(K->ranks().get(), [&] {
    const Index n = K->rows();
    for (const auto& [name, map] :
         {std::pair("K", std::optional(K)), std::pair("M", M), std::pair("the preconditioner", preconditioner)}) {
      if (map && !*map) fail("Lobpcg", name, " is default-constructed");
      if (map && ((*map)->rows() != n || (*map)->cols() != n))
        fail("Lobpcg", name, " is ", (*map)->rows(), " x ", (*map)->cols(), ", but must be ", n, " x ", n);
    }
    detail::check("Lobpcg", options);
  });
}

template <class Scalar, class Exec>
EigenResult EigenProblem<Scalar, Exec>::solve(const Exec& exec, const Columns<Scalar>& X) const {
  const Region region("Nonzero::Lobpcg");
  if (!K) fail("Lobpcg", "the solver is default-constructed");
  std::shared_ptr<const Ranks> ranks = K->ranks();
  if (!ranks) {  // an operator that names no ranks may exchange ghosts all the same
    const RanksListener listener;
    const auto vectors = filled<Scalar, Exec>(exec, "Nonzero::lobpcg", 2 * aligned_length(K->rows()));
    (*K)(exec, vectors.data(), vectors.data() + aligned_length(K->rows()));
    wait_for(exec);
    ranks = listener.heard();
  }
  EigenProblem agreed = *this;
  Index most_columns = X.count;
  if (ranks) (table_of(agreed.options) + OptionTable{"Lobpcg", {{"columns", most_columns}}}).agree(*ranks);
  const std::vector<Index> starts = ranks ? ranks->starts(K->rows()) : std::vector<Index>{0, K->rows()};
  together(ranks.get(), [&] {
    if (X.rows != K->rows()) fail("Lobpcg", "X has ", X.rows, " rows, but K has ", K->rows());
    if (X.count != most_columns) fail("Lobpcg", "X has ", X.count, " columns, but ", most_columns, " on another rank");
    if (X.count > smaller<Index>(starts.back(), 4096))
      fail("Lobpcg", "X has ", X.count, " columns, but may have at most 4096, and no more than the ", starts.back(),
           " rows of K");
  });
  if (X.count == 0) return {SolveStatus::converged};
  const TallAlgebra<Scalar, Exec> tall{exec, ranks.get(), starts[ranks ? ranks->rank() : 0]};
  const std::vector<double> sizes = tall.norms(X, by_row::Plain{});
  for (int k = 0; k < X.count; ++k) {
    if (!is_finite(sizes[k]))
      throw SharedError(Cause::argument, join("nonzero::Lobpcg: column ", k, " of X is not finite"));
  }
  ModeSearch<Scalar, Exec> search{tall, agreed, static_cast<int>(X.count)};
  return agreed.options.near ? find_nearest(search, *agreed.options.near, X) : find_smallest(search, X);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct EigenProblem<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
