// Smoothed-aggregation multigrid: building the levels, giving them new values, and the V-cycle.
#pragma once

#include <deque>

#include "graph/structure.hpp"
#include "preconditioners/amg/level.hpp"
#include "preconditioners/kinds.hpp"
#include "sparse/diagonal.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
class Hierarchy final : public Inverse<Scalar, Exec> {
 public:
  Hierarchy(Index rows, AmgOptions options, std::shared_ptr<const Ranks> ranks)
      : Inverse<Scalar, Exec>(rows, std::move(ranks)), options_(std::move(options)) {}

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& A) override {
    update(exec, *A->entries(exec), A->ranks().get());
  }

  void update(const Exec& exec, const SplitMatrix<Scalar, Exec>& split, const Ranks* ranks) {
    const Kokkos::Timer timer;
    const Entries<Scalar, Exec>& A = split.local;
    const bool first = levels_.empty();
    Array<double, Exec> scales;
    together(ranks, [&] {
      pattern_.learn_or_require(exec, "Amg::update_values", pattern_of(A));
      scales = check_and_measure(exec, split);
    });
    Array<Scalar, Exec> values = A.values();
    Modes<Scalar, Exec> modes;
    if (first) {
      levels_.push_back({Structure<Exec>::graph_of(exec, "Amg", pattern_of(A))});
      levels_[0].graph.columns = converted<int, Exec>(exec, "Nonzero::Amg::columns", A.columns());
      modes = first_modes(exec, A);
    }
    spare_.release();  // lowers the peak
    for (std::size_t l = 0;; ++l) {
      Level<Scalar, Exec>& level = levels_[l];
      if (is_direct(level)) {
        direct_.factor(exec, level.graph, values.data(), scales.data());
        break;
      }
      const auto store = [&] { level.store(exec, values.data(), options_); };
      first ? timed(exec, tuning_seconds_, store) : store();
      level.prepare_smoother(exec, values.data(), scales.data(), options_);
      if (first) timed(exec, pattern_seconds_, [&] { coarsen(exec, l, values.data(), modes); });
      if (!level.transfer) break;
      values = level.transfer->compute(exec, level.graph, values.data(), level.inverse_diagonal.data(),
                                       4.0 / 3 / level.largest_eigenvalue, levels_[l + 1].graph);
      scales = level.transfer->coarse_scales(exec, scales.data());
    }
    const auto spare = spare_.lease(exec, this->rows());
    if (first) prepare_cycle(exec, spare.data);
    wait_for(exec);
    (first ? setup_seconds_ : update_seconds_) = timer.seconds();
  }

  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override {
    cycle(exec, 0, b, x, spare_.lease(exec, this->rows()).data);
  }

  std::string report() const override {
    const auto rounded = [](double value) { return std::round(100 * value) / 100; };
    std::string text =
        join("smoothed aggregation in ", sizeof(real_t<Scalar>) == 4 ? "single" : "double", " precision\n");
    double entries = 0;
    for (std::size_t l = 0; l < levels_.size(); ++l) {
      const Level<Scalar, Exec>& level = levels_[l];
      text +=
          join("  level ", l, ": ", level.graph.rows, " rows, ", level.graph.edges(), " entries, ",
               is_direct(level) ? "solved directly" : level.A->choice(),
               is_direct(level) || level.transfer ? "\n" : "; coarsening stalled, so this level is only smoothed\n");
      entries += static_cast<double>(level.graph.edges());
    }
    text += join("operator complexity ",
                 rounded(entries / static_cast<double>(larger<Index>(levels_[0].graph.edges(), 1))), "\n");
    text += join("set-up ", rounded(1e3 * setup_seconds_), " ms: aggregates and patterns ",
                 rounded(1e3 * pattern_seconds_), ", tuning ", rounded(1e3 * tuning_seconds_), ", values ",
                 rounded(1e3 * (setup_seconds_ - pattern_seconds_ - tuning_seconds_)), "\n");
    return update_seconds_ == 0 ? text : join(text, "last update ", rounded(1e3 * update_seconds_), " ms\n");
  }

  // The next two are public because nvcc allows device lambdas nowhere else.

  /// Refuses bad values before any level has changed. Returns the sizes of the diagonal entries.
  Array<double, Exec> check_and_measure(const Exec& exec, const SplitMatrix<Scalar, Exec>& A) const {
    const auto a = A.local.view();
    const auto scales = allocate<double, Exec>("Nonzero::Amg::scales", a.rows);
    const Index bad = first_where(
        "Nonzero::Amg::check", exec, a.rows, NONZERO_LAMBDA(Index i) {
          Scalar entry = 0;
          bool finite = true;
          a.visit_row(i, [&](Index j, const Scalar& value) {
            entry += j == i ? value : Scalar(0);
            finite = finite && is_finite(value);
          });
          scales(i) = magnitude(entry);
          return !finite || !has_inverse(entry);
        });
    if (bad == a.rows) return scales;
    invert_diagonal(exec, "Amg", A);  // names the cause if it lies there
    fail("Amg", "row ", A.first_row + bad, " has an entry that is not finite");
  }

  /// The caller's vectors; or for each dof of a node, the one that is 1 there in every node.
  Modes<Scalar, Exec> first_modes(const Exec& exec, const Entries<Scalar, Exec>& A) {
    const NearNullSpace held = std::exchange(options_.near_null_space, {});
    const AnyColumns given = vectors_of(held);
    if (given.columns > 0 && given.rows != A.rows())
      fail("Amg", "near_null_space has ", given.rows, " rows, but A has ", A.rows());
    const int block = options_.block_size > 0 ? options_.block_size : Structure<Exec>::block_size(exec, pattern_of(A));
    if (A.rows() % block != 0) fail("Amg", "block_size is ", block, ", which does not divide the ", A.rows(), " rows");
    if (given.columns == 0 && block == 1) return {};

    const int count = given.columns > 0 ? static_cast<int>(given.columns) : block;
    const auto vectors = allocate<wide_t<Scalar>, Exec>("Nonzero::Amg::modes", Index(A.rows()) * count);
    const Index bad = first_where(
        "Nonzero::Amg::modes", exec, length(vectors), NONZERO_LAMBDA(Index k) {
          const Index i = k / count, mode = k % count;
          vectors(k) =
              given.columns > 0 ? given.at<wide_t<Scalar>>(i, mode) : wide_t<Scalar>(i % block == mode ? 1 : 0);
          return !is_finite(vectors(k));
        });
    if (bad < length(vectors)) fail("Amg", "near_null_space(", bad / count, ", ", bad % count, ") is not finite");
    return {block, count, vectors};
  }

 private:
  bool is_direct(const Level<Scalar, Exec>& level) const { return level.graph.rows <= options_.coarse_rows; }

  template <class Work>
  static void timed(const Exec& exec, double& seconds, const Work& work) {
    wait_for(exec);
    const Kokkos::Timer timer;
    work();
    seconds += timer.seconds();
  }

  /// Coarse matrices have more and smaller entries, so the threshold halves with each level.
  void coarsen(const Exec& exec, std::size_t l, const Scalar* values, Modes<Scalar, Exec>& modes) {
    Level<Scalar, Exec>& level = levels_[l];
    const double threshold = std::ldexp(options_.strength_threshold, -static_cast<int>(l));
    if (level.transfer.emplace().analyse(exec, level.graph, values, level.inverse_diagonal.data(), threshold, modes)) {
      levels_.push_back({std::exchange(level.transfer->coarse, {})});
    } else {
      level.transfer.reset();
    }
  }

  /// Builds the plans of R and P, so that no cycle allocates or waits. The eigenvalue estimates have built A's.
  void prepare_cycle(const Exec& exec, Scalar* residual) {
    fill(exec, residual, this->rows(), Scalar(0));
    for (std::size_t l = 1; l < levels_.size(); ++l) {
      Level<Scalar, Exec>& next = levels_[l];
      next.b = allocate<Scalar, Exec>("Nonzero::Amg::b", next.graph.rows);
      next.x = allocate<Scalar, Exec>("Nonzero::Amg::x", next.graph.rows);
      next.spare = allocate<Scalar, Exec>("Nonzero::Amg::spare", next.graph.rows);
      levels_[l - 1].transfer->restrict_to(exec, residual, next.b.data());
      levels_[l - 1].transfer->add_prolonged(exec, next.b.data(), residual);
    }
  }

  /// The same smoother before and after makes it symmetric. The two have an odd number of products together, so an
  /// iterate that starts in `spare` ends in `result`.
  void cycle(const Exec& exec, std::size_t l, const Scalar* b, Scalar* result, Scalar* spare) const {
    const Level<Scalar, Exec>& level = levels_[l];
    if (is_direct(level)) return direct_.solve(exec, b, result);
    const LinearMap<Scalar, Exec>& A = level.A->map();
    Scalar *x = spare, *other = result;

    level.smoother.smooth(exec, A, b, x, other, true);
    if (level.transfer) {
      const Level<Scalar, Exec>& next = levels_[l + 1];
      A(exec, x, other, {.alpha = -1, .b = {b, A.rows()}});
      level.transfer->restrict_to(exec, other, next.b.data());
      cycle(exec, l + 1, next.b.data(), next.x.data(), next.spare.data());
      level.transfer->add_prolonged(exec, next.x.data(), x);
    }
    level.smoother.smooth(exec, A, b, x, other, false);
  }

  AmgOptions options_;
  Fingerprint pattern_;
  std::deque<Level<Scalar, Exec>> levels_;
  DenseInverse<Scalar, Exec> direct_;
  ScratchVector<Scalar, Exec> spare_;  // the first level's
  double setup_seconds_ = 0, pattern_seconds_ = 0, tuning_seconds_ = 0, update_seconds_ = 0;
};

}  // namespace nonzero::detail
