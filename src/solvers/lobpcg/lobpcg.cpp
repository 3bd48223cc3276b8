// Knyazev's locally optimal block preconditioned conjugate gradients. Each iteration takes the best vectors in the span
// of the last ones, their last steps, and their preconditioned residuals.
//
// The basis of that span is kept orthonormal in the rows' own units (pencil_survey.hpp), so neither a singular K or M
// nor a choice of units weakens it. Its products with K and M follow by the same rotations, and are formed anew before
// any verdict (mode_judge.hpp).
#include <nonzero/solvers/lobpcg.hpp>

#include "solvers/lobpcg/mode_judge.hpp"
#include "solvers/lobpcg/pencil_survey.hpp"
#include "solvers/workspace.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec>
class EigenRun {
  using Tall = Columns<Scalar>;
  using Survey = PencilSurvey<Scalar, Exec>;

 public:
  EigenRun(const TallAlgebra<Scalar, Exec>& tall, const EigenProblem<Scalar, Exec>& problem, int wanted, int block)
      : options_(problem.options), tall_(tall), pencil_(tall, problem), wanted_(wanted), block_(block) {
    const Index n = problem.K->rows(), pitch = 3 * Index(block_) + block_ % 2;
    for (Tall* const array : {&basis_, &by_K_, &by_M_, &spare_})
      *array = side_by_side(memory_.template take<Scalar>(n * pitch), n, pitch);
    for (double** const list : {&pencil_.units, &pencil_.units_of_K, &pencil_.units_of_M, &pencil_.amplitudes})
      *list = memory_.template take<double>(n);
    memory_.require(tall.ranks);
  }

  /// It counts on from `iterations`. If it `may_widen`, and all its vectors find the eigenvalue 0, it leaves X alone
  /// and returns nothing.
  std::optional<EigenResult> solve(const Tall& X, int& iterations, bool may_widen) {
    result_.iterations = iterations;
    const std::vector<double> sizes = tall_.norms(X, by_row::Plain{});
    for (int k = 0; k < wanted_; ++k) {
      if (!is_finite(sizes[k]))
        throw SharedError(Cause::argument, join("nonzero::Lobpcg: column ", k, " of X is not finite"));
    }
    const bool guessed = *std::max_element(sizes.begin(), sizes.end()) > 0;
    traits_ = Survey(pencil_, basis_, by_K_, by_M_).run(wanted_);
    block_ = static_cast<int>(smaller<Index>(block_, traits_.free_rows));
    result_.eigenvalues = result_.relative_residuals = std::vector<double>(wanted_, NAN);
    result_.marked_dofs = traits_.marked_rows;

    ModeJudge judge(options_, wanted_, traits_, epsilon<Scalar>);
    if (traits_.failure) {
      result_.status = *traits_.failure;
    } else {
      result_.status = start(X) ? iterate(judge) : SolveStatus::not_finite;
    }
    iterations = result_.iterations;
    if (may_widen && only_zeros_ && !result_.converged() && block_ < traits_.free_rows &&
        iterations < options_.max_iterations)
      return std::nullopt;
    if (!values_.empty()) {
      if (guessed && !result_.converged()) take_the_better_of(X, judge);
      Dense wanted = vectors_;
      wanted.cols = wanted_;
      tall_.combine(basis_, wanted, X);
    }
    wait_for(tall_.exec);
    result_.cause = judge.likely_cause(result_.status, pencil_.preconditioner != nullptr);
    return result_;
  }

 private:
  SolveStatus iterate(ModeJudge& judge) {
    // Products drift, so fresh ones may overturn a verdict. That they keep doing so is stagnation.
    constexpr int most_false_alarms = 5;
    std::optional<SolveStatus> ending;  // once the products are fresh, unless the pairs have converged
    for (int false_alarms = 0;;) {
      if (const auto failure = take_best_vectors(judge.shift())) {
        if (fresh_) return *failure;
        ending = failure;
        refresh();
        continue;
      }
      const ModeJudge::Verdict verdict = judge.assess(measure_pairs(), searched_);
      moving_ = judge.moving();
      only_zeros_ = only_zeros_ || verdict == ModeJudge::Verdict::only_zeros;
      if ((verdict == ModeJudge::Verdict::stalled || only_zeros_) && !ending) ending = SolveStatus::stagnation;
      if (result_.iterations == options_.max_iterations && !ending) ending = SolveStatus::iteration_limit;
      const bool converged = verdict == ModeJudge::Verdict::converged || (ending && judge.is_at_floor());
      if (fresh_) {
        record(judge);
        if (converged) return SolveStatus::converged;
        if (!ending && result_.iterations > 0 && ++false_alarms == most_false_alarms)
          return judge.is_at_floor() ? SolveStatus::converged : SolveStatus::stagnation;
        if (ending) return *ending;
      }
      if (!converged && !ending) ending = expand();
      if (converged || ending) {
        refresh();
      } else {
        ++result_.iterations;
      }
    }
  }

  void record(const ModeJudge& judge) {
    std::copy_n(values_.begin(), wanted_, result_.eigenvalues.begin());
    std::copy_n(judge.relative_residuals().begin(), wanted_, result_.relative_residuals.begin());
  }

  /// A residual says nothing of a mode that the vectors lack, so every vector has to hold some of every mode. A guess
  /// need not: it may be an exact higher mode, or have a symmetry. False if the preconditioner's result is not finite.
  bool start(const Tall& X) {
    // The share of noise in a guess. A lower mode in it must show in the residual, long before that meets rtol.
    const double noise_in_guess = std::clamp(1e4 * options_.rtol, 1e-2, 1.0);
    // A preconditioner that does not suit the units may hide some rows.
    constexpr double share_not_preconditioned = 1e-3;

    const Tall noise = columns_from(basis_, 0, block_), other = columns_from(by_K_, 0, block_);
    const by_row::Times units{pencil_.units}, masses{pencil_.units_of_M};
    tall_.fill_at_random(other, 0, by_row::Times{pencil_.amplitudes});
    tall_.scale_rows(by_row::TimesSquare{pencil_.units}, other, columns_from(spare_, 0, block_));
    pencil_.precondition(columns_from(spare_, 0, block_), noise);
    add_columns(ratios(share_not_preconditioned, tall_.norms(noise, units), tall_.norms(other, units)), other, noise);

    std::vector<double> shares(wanted_);
    for (const by_row::Times& measure : {units, masses}) {
      const std::vector<double> least = ratios(noise_in_guess, tall_.norms(X, measure), tall_.norms(noise, measure));
      for (int k = 0; k < wanted_; ++k) shares[k] = std::max(shares[k], least[k]);
    }
    for (double& share : shares) share = share > 0 ? 1 / share : 0;
    tall_.scale_rows(by_row::WhereNonzero{pencil_.units}, X, columns_from(other, 0, wanted_));
    add_columns(shares, other, noise);

    const std::optional<int> independent = orthonormalize(0, block_);
    if (!independent) return false;
    size_ = *independent;
    for (int tried = 1; size_ < block_ && tried < 4; ++tried) {
      tall_.fill_at_random(columns_from(basis_, size_, block_ - size_), Index(tried) * block_,
                           by_row::Over{pencil_.units});
      size_ += orthonormalize(size_, block_ - size_).value_or(0);
    }
    block_ = size_;
    refresh();
    return true;
  }

  /// to += factors[k] from, for each column k.
  void add_columns(const std::vector<double>& factors, const Tall& from, const Tall& to) const {
    Dense negated(static_cast<int>(factors.size()), static_cast<int>(factors.size()));
    for (int k = 0; k < negated.cols; ++k) negated(k, k) = -factors[k];
    tall_.combine(from, negated, to, true);
  }

  /// factor a[k] / b[k], or 0 where b is.
  static std::vector<double> ratios(double factor, std::vector<double> a, const std::vector<double>& b) {
    for (std::size_t k = 0; k < a.size(); ++k) a[k] = b[k] > 0 ? factor * a[k] / b[k] : 0;
    return a;
  }

  /// After a failure. The guesses got noise, so they may be better than what became of them.
  void take_the_better_of(const Tall& X, ModeJudge& judge) {
    tall_.scale_rows(by_row::WhereNonzero{pencil_.units}, X, columns_from(basis_, block_, wanted_));
    const int added = orthonormalize(block_, wanted_).value_or(0);
    multiply(block_, added);
    size_ = block_ + added;
    moving_.clear();
    if (take_best_vectors(judge.shift())) return;
    judge.assess(measure_pairs(), searched_);
    record(judge);
  }

  std::optional<int> orthonormalize(int first, int count) const {
    return tall_.orthonormalize(basis_, first, count, pencil_.units, spare_);
  }

  void multiply(int first, int count) {
    if (count == 0) return;
    pencil_.multiply(columns_from(basis_, first, count), columns_from(by_K_, first, count),
                     columns_from(by_M_, first, count));
  }

  /// Keeps only the vectors, and multiplies them anew.
  void refresh() {
    size_ = block_;
    multiply(0, size_);
    moving_.clear();
    fresh_ = true;
  }

  /// Rayleigh and Ritz. The basis then starts with the span of the new vectors, and goes on with their steps.
  std::optional<SolveStatus> take_best_vectors(double shift) {
    const Tall used = columns_from(basis_, 0, size_);
    const Dense K = tall_.gram(used, columns_from(by_K_, 0, size_), by_row::Plain{}),
                M = tall_.gram(used, columns_from(by_M_, 0, size_), by_row::Plain{});
    for (std::size_t k = 0; k < K.values.size(); ++k) {
      if (!is_finite(std::abs(K.values[k]) + std::abs(M.values[k]))) return SolveStatus::not_finite;
    }
    const auto pairs = smallest_pairs(tall_.ranks, K, M, block_, shift, epsilon<Scalar>);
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

  /// Leaves the residuals in the first columns of the spare array.
  std::vector<PairSizes> measure_pairs() {
    const Tall residuals = columns_from(spare_, 0, block_), masses = columns_from(spare_, block_, block_),
               both = columns_from(spare_, 0, 2 * block_), modes = columns_from(spare_, 2 * block_, block_);
    std::vector<double> negated = values_;
    for (double& value : negated) value = -value;
    tall_.combine(by_K_, vectors_, residuals);
    tall_.combine(by_M_, vectors_, masses);
    tall_.combine(basis_, vectors_, modes);
    add_columns(negated, masses, residuals);
    const std::vector<double> plain = tall_.norms(both, by_row::Plain{}),
                              scaled = tall_.norms(both, by_row::Over{pencil_.units}),
                              stiff = tall_.norms(modes, by_row::Times{pencil_.units_of_K});
    residual_sizes_.assign(scaled.begin(), scaled.begin() + block_);

    std::vector<PairSizes> pairs;
    for (int k = 0; k < block_; ++k) {
      double square = 0;
      for (int l = 0; l < vectors_.rows; ++l) square += std::norm(vectors_(l, k));
      pairs.push_back(
          {values_[k], std::sqrt(square), stiff[k], {plain[k], plain[block_ + k]}, {scaled[k], scaled[block_ + k]}});
    }
    return pairs;
  }

  /// Adds the preconditioned residuals of the vectors that still move. Or says why it cannot.
  std::optional<SolveStatus> expand() {
    const auto count = static_cast<int>(moving_.size());
    Dense chosen(block_, count);
    for (int k = 0; k < count; ++k) chosen(moving_[k], k) = 1 / residual_sizes_[moving_[k]];
    tall_.combine(spare_, chosen, columns_from(by_K_, size_, count));
    pencil_.precondition(columns_from(by_K_, size_, count), columns_from(basis_, size_, count));
    const std::optional<int> added = orthonormalize(size_, count);
    searched_ = true;
    if (!added) return SolveStatus::not_finite;
    if (*added == 0) {
      if (fresh_) return SolveStatus::stagnation;
      refresh();  // the steps may have filled a small space
      return std::nullopt;
    }
    multiply(size_, *added);
    size_ += *added;
    fresh_ = false;
    return std::nullopt;
  }

  const EigenOptions& options_;
  const TallAlgebra<Scalar, Exec>& tall_;
  Pencil<Scalar, Exec> pencil_;
  PencilTraits traits_;
  EigenResult result_;
  Workspace<Exec> memory_;
  int wanted_, block_, size_ = 0;  // vectors that the caller asked for, that iterate, and in the basis
  Tall basis_, by_K_, by_M_, spare_;
  bool fresh_ = true, searched_ = false, only_zeros_ = false;

  std::vector<double> values_, residual_sizes_;
  Dense vectors_ = {0, 0};  // in the first columns of the basis
  std::vector<int> moving_;
};

/// A few more vectors than are wanted keep the last from stalling in a cluster, and reach beyond a free body's six
/// zeros. Several free bodies need more.
template <class Scalar, class Exec>
EigenResult find_modes(const TallAlgebra<Scalar, Exec>& tall, const EigenProblem<Scalar, Exec>& problem,
                       const Columns<Scalar>& X) {
  constexpr int most_zeros = 100;
  const auto wanted = static_cast<int>(X.count);
  int iterations = 0;
  for (int block = larger(wanted + 2 + wanted / 8, PencilSurvey<Scalar, Exec>::probes);; block *= 2) {
    if (const auto result = EigenRun(tall, problem, wanted, block).solve(X, iterations, block <= most_zeros))
      return *result;
  }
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
  return find_modes(tall, agreed, X);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct EigenProblem<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
