// Knyazev's locally optimal block preconditioned conjugate gradients. Each iteration takes the best vectors in the span
// of the last ones, their last steps, and their preconditioned residuals.
//
// The basis of that span is kept orthonormal in the plain sense, so a singular K or M does not weaken it. Its products
// with K and M follow by the same rotations, and are formed anew before any verdict.
#include <nonzero/solvers/lobpcg.hpp>
#include <numeric>

#include "solvers/tall.hpp"
#include "solvers/workspace.hpp"

namespace nonzero::detail {
namespace {

/// Whether the iterations still gain. The residuals alone cannot tell, as they may rise while the eigenvalues fall.
class Headway {
 public:
  bool has_ended(double sum_of_values, double worst_residual, double precision) {
    const bool gains =
        sum_of_values < sum_ - 1e3 * precision * std::abs(sum_of_values) || worst_residual < 0.99 * residual_;
    sum_ = std::min(sum_, sum_of_values);
    residual_ = std::min(residual_, worst_residual);
    idle_ = gains ? 0 : idle_ + 1;
    return idle_ == 50;
  }

 private:
  double sum_ = HUGE_VAL, residual_ = HUGE_VAL;
  int idle_ = 0;
};

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
class EigenRun {
  using Tall = Columns<Scalar>;

 public:
  /// A few more vectors than are wanted keep the last from stalling in a cluster, and reach beyond a free body's six
  /// zeros.
  EigenRun(const Exec& exec, const EigenProblem<Scalar, Exec>& problem, const Ranks* ranks, int wanted,
           Index global_rows)
      : problem_(problem),
        tall_{exec, ranks},
        wanted_(wanted),
        block_(static_cast<int>(smaller<Index>(larger(wanted + 2 + wanted / 8, 8), global_rows))) {
    const Index n = problem.K->rows(), pitch = 3 * Index(block_) + block_ % 2;
    for (Tall* const array : {&basis_, &by_K_, &by_M_, &spare_})
      *array = side_by_side(memory_.template take<Scalar>(n * pitch), n, pitch);
    memory_.require(ranks);
  }

  EigenResult solve(const Tall& X, Index first_row) {
    const EigenOptions& options = problem_.options;
    EigenResult result{.eigenvalues = std::vector<double>(wanted_, NAN),
                       .relative_residuals = std::vector<double>(wanted_, NAN)};
    if (!start(X, first_row)) return {SolveStatus::not_finite, 0, result.eigenvalues, result.relative_residuals};
    std::optional<SolveStatus> ending;  // once the products are fresh, unless the pairs have converged
    Headway headway;
    for (int false_alarms = 0;;) {
      if (const auto failure = take_best_vectors()) {
        if (fresh_) return {*failure, result.iterations, result.eigenvalues, result.relative_residuals};
        ending = failure;
        refresh();
        continue;
      }
      const std::vector<double> residuals = relative_residuals();
      moving_.clear();
      for (int k = 0; k < block_; ++k) {
        if (!(residuals[k] <= options.rtol) && !(absolute_residuals_[k] <= options.atol)) moving_.push_back(k);
      }
      const bool converged = moving_.empty() || (moving_[0] >= wanted_ && has_looked_below(residuals));
      const double sum = std::accumulate(values_.begin(), values_.begin() + std::min(wanted_ + 1, block_), 0.0),
                   worst = *std::max_element(residuals.begin(), residuals.begin() + wanted_);
      if (headway.has_ended(sum, worst, epsilon<Scalar>) && !ending) ending = SolveStatus::stagnation;
      if (result.iterations == options.max_iterations && !ending) ending = SolveStatus::iteration_limit;
      if (fresh_) {
        std::copy_n(values_.begin(), wanted_, result.eigenvalues.begin());
        std::copy_n(residuals.begin(), wanted_, result.relative_residuals.begin());
        write_vectors(X);
        if (!converged && !ending && result.iterations > 0 && ++false_alarms == 5) ending = SolveStatus::stagnation;
        result.status = converged ? SolveStatus::converged : ending.value_or(SolveStatus::iteration_limit);
        if (converged || ending) return result;
      }
      if (!converged && !ending) ending = expand();
      if (converged || ending) {
        refresh();
      } else {
        ++result.iterations;
      }
    }
  }

  /// The same for a row on any number of ranks.
  void fill_at_random(const Tall& to, Index first_row, Index seed) const {
    for_each_element(
        "Nonzero::lobpcg::random", tall_.exec, to.rows, static_cast<int>(to.count), NONZERO_LAMBDA(Index i, int k) {
          to(i, k) = make_scalar<Scalar>(
              static_cast<double>(mix_bits(mix_bits(first_row + i) + seed + k) >> 11) * 0x1p-52 - 1, 0);
        });
  }

 private:
  /// A random vector is preconditioned, which takes it out of the rows that a penalty or a Dirichlet condition holds.
  /// False if the preconditioner's result is not finite.
  bool start(const Tall& X, Index first_row) {
    const std::vector<double> sizes = tall_.norms(X);
    for (int k = 0; k < wanted_; ++k) {
      if (!is_finite(sizes[k]))
        throw SharedError(Cause::argument, join("nonzero::Lobpcg: column ", k, " of X is not finite"));
    }
    fill_at_random(columns_from(spare_, 0, block_), first_row, 0);
    apply(problem_.preconditioner, spare_, basis_, block_);
    for (int k = 0; k < wanted_; ++k) {
      if (sizes[k] > 0) tall_.copy(columns_from(X, k, 1), columns_from(basis_, k, 1));
      guessed_ = guessed_ || sizes[k] > 0;
    }
    const std::optional<int> independent = tall_.orthonormalize(basis_, 0, block_, spare_);
    if (!independent) return false;
    size_ = *independent;
    for (int tried = 1; size_ < block_ && tried < 4; ++tried) {
      fill_at_random(columns_from(basis_, size_, block_ - size_), first_row, Index(tried) * block_);
      size_ += tall_.orthonormalize(basis_, size_, block_ - size_, spare_).value_or(0);
    }
    block_ = size_;
    refresh();
    return true;
  }

  /// A guess may be a higher mode, whose residual is 0 too. A random vector finds the lowest mode that is left, so the
  /// next one has to have settled as well.
  bool has_looked_below(const std::vector<double>& residuals) const {
    return !guessed_ || moving_[0] > wanted_ || residuals[wanted_] < 1e-2;
  }

  /// Of the first `count` columns. No map is the identity.
  void apply(const std::optional<MapPointer<Scalar, Exec>>& map, const Tall& from, const Tall& to, int count) const {
    if (!map) return tall_.copy(from, columns_from(to, 0, count));
    (*map)->apply(tall_.exec, Op::none, columns_from(from, 0, count).as_const(), {}, columns_from(to, 0, count));
  }

  void multiply(int first, int count) {
    apply(problem_.K, columns_from(basis_, first, count), columns_from(by_K_, first, count), count);
    apply(problem_.M, columns_from(basis_, first, count), columns_from(by_M_, first, count), count);
  }

  /// Keeps only the vectors, and multiplies them anew.
  void refresh() {
    size_ = block_;
    multiply(0, size_);
    moving_.clear();
    fresh_ = true;
  }

  /// Rayleigh and Ritz. The basis then starts with the span of the new vectors, and goes on with their steps.
  std::optional<SolveStatus> take_best_vectors() {
    const Tall used = columns_from(basis_, 0, size_);
    const Dense K = tall_.gram(used, columns_from(by_K_, 0, size_)),
                M = tall_.gram(used, columns_from(by_M_, 0, size_));
    for (std::size_t k = 0; k < K.values.size(); ++k) {
      if (!is_finite(std::abs(K.values[k]) + std::abs(M.values[k]))) return SolveStatus::not_finite;
    }
    const double largest = values_.empty() ? 0 : std::max(-values_.front(), values_.back());
    const auto pairs = smallest_pairs(K, M, block_, largest, epsilon<Scalar>);
    if (!pairs) return SolveStatus::not_positive_definite;
    if (std::ssize(pairs->values) < wanted_) return SolveStatus::breakdown;
    const NextBasis next = next_basis(pairs->vectors, block_, moving_);
    for (Tall* const array : {&basis_, &by_K_, &by_M_}) {
      tall_.combine(*array, next.rotation, spare_);
      std::swap(*array, spare_);
    }
    size_ = next.rotation.cols;
    values_ = pairs->values;
    vectors_ = next.vectors;
    block_ = vectors_.cols;
    return std::nullopt;
  }

  /// Leaves the residuals in the first columns of the spare array. An eigenvalue of 0 has no size of its own, and is
  /// never large beside its residual. It is measured by the smallest that is; but not before the first
  /// search, when that may be a guess from the top of the spectrum.
  std::vector<double> relative_residuals() {
    const Tall residuals = columns_from(spare_, 0, block_), masses = columns_from(spare_, block_, block_);
    Dense values(block_, block_);
    for (int k = 0; k < block_; ++k) values(k, k) = values_[k];
    tall_.combine(by_K_, vectors_, residuals);
    tall_.combine(by_M_, vectors_, masses);
    tall_.combine(masses, values, residuals, true);
    sizes_ = tall_.norms(columns_from(spare_, 0, 2 * block_));

    absolute_residuals_.clear();
    double smallest_clear = HUGE_VAL;
    for (int k = 0; k < block_; ++k) {
      absolute_residuals_.push_back(sizes_[k] / sizes_[block_ + k]);
      if (searched_ && absolute_residuals_[k] < 1e-2 * std::abs(values_[k]))
        smallest_clear = std::min(smallest_clear, std::abs(values_[k]));
    }
    std::vector<double> relative = absolute_residuals_;
    for (int k = 0; k < block_; ++k) {
      if (relative[k] > 0)
        relative[k] /= std::max(std::abs(values_[k]), is_finite(smallest_clear) ? smallest_clear : 0);
    }
    return relative;
  }

  /// Adds the preconditioned residuals of the vectors that still move. Or says why it cannot.
  std::optional<SolveStatus> expand() {
    const auto count = static_cast<int>(moving_.size());
    Dense chosen(block_, count);
    for (int k = 0; k < count; ++k) chosen(moving_[k], k) = 1 / sizes_[moving_[k]];
    tall_.combine(spare_, chosen, columns_from(by_K_, size_, count));
    apply(problem_.preconditioner, columns_from(by_K_, size_, count), columns_from(basis_, size_, count), count);
    const std::optional<int> added = tall_.orthonormalize(basis_, size_, count, spare_);
    searched_ = true;
    if (!added) return SolveStatus::not_finite;
    if (*added == 0) return SolveStatus::stagnation;
    multiply(size_, *added);
    size_ += *added;
    fresh_ = false;
    return std::nullopt;
  }

  void write_vectors(const Tall& X) const {
    Dense wanted = vectors_;
    wanted.cols = wanted_;
    tall_.combine(basis_, wanted, X);
    wait_for(tall_.exec);
  }

  const EigenProblem<Scalar, Exec>& problem_;
  TallAlgebra<Scalar, Exec> tall_;
  Workspace<Exec> memory_;
  int wanted_, block_, size_ = 0;  // vectors that the caller asked for, that iterate, and in the basis
  Tall basis_, by_K_, by_M_, spare_;
  bool fresh_ = true, searched_ = false, guessed_ = false;

  std::vector<double> values_, absolute_residuals_;
  std::vector<double> sizes_;  // of each residual, then of each M x
  Dense vectors_ = {0, 0};     // in the first columns of the basis
  std::vector<int> moving_;
};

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
    detail::check("Lobpcg", {options.rtol, options.atol, options.max_iterations});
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
  // All ranks take the strictest tolerances and the widest limit.
  std::array most = {static_cast<double>(X.count), -options.rtol, -options.atol, 1.0 * options.max_iterations};
  if (ranks) ranks->largest(most.data(), most.size());
  const std::vector<Index> starts = ranks ? ranks->starts(K->rows()) : std::vector<Index>{0, K->rows()};
  together(ranks.get(), [&] {
    if (X.rows != K->rows()) fail("Lobpcg", "X has ", X.rows, " rows, but K has ", K->rows());
    if (static_cast<double>(X.count) != most[0])
      fail("Lobpcg", "X has ", X.count, " columns, but ", most[0], " on another rank");
    if (X.count > smaller<Index>(starts.back(), 4096))
      fail("Lobpcg", "X has ", X.count, " columns, but may have at most 4096, and no more than the ", starts.back(),
           " rows of K");
  });
  if (X.count == 0) return {SolveStatus::converged};
  const EigenProblem agreed{K, M, preconditioner, {-most[1], -most[2], static_cast<int>(most[3])}};
  return EigenRun<Scalar, Exec>(exec, agreed, ranks.get(), static_cast<int>(X.count), starts.back())
      .solve(X, starts[ranks ? ranks->rank() : 0]);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct EigenProblem<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
