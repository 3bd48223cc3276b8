// Smoothed-aggregation multigrid: building the levels, giving them new values, and the V-cycle.
#pragma once

#include <deque>

#include "graph/structure.hpp"
#include "preconditioners/amg/level.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
class Hierarchy final : public Inverse<Scalar, Exec> {
 public:
  Hierarchy(Index rows, AmgOptions options) : Inverse<Scalar, Exec>(rows), options_(std::move(options)) {}

  void update(const Exec& exec, const Source<Scalar, Exec>& source) override {
    const Kokkos::Timer timer;
    const Entries<Scalar, Exec>& A = source.local;
    const bool first = levels_.empty();
    Array<double, Exec> scales;
    together(source.whole.ranks.get(), [&] {
      pattern_.learn_or_require(exec, "Amg::update_values", pattern_of(A));
      scales = check_and_measure(exec, A, source.first_row);
    });
    scratch_.clear();  // lowers the peak
    Array<Scalar, Exec> values = A.values();
    Modes<Scalar, Exec> modes;
    if (first) {
      levels_.push_back({Structure<Exec>::graph_of(exec, "Amg", pattern_of(A))});
      modes = first_modes(exec, A);
    }
    for (std::size_t l = 0;; ++l) {
      Level<Scalar, Exec>& level = levels_[l];
      if (is_direct(level)) {
        if (first) level.graph.columns = converted<int, Exec>(exec, "Nonzero::Amg::columns", level.graph.columns);
        direct_.factor(exec, level.graph, values.data(), scales.data());
        break;
      }
      const auto store = [&] { level.store(exec, values, options_); };
      first ? timed(exec, tuning_seconds_, store) : store();
      level.prepare_smoother(exec, values.data(), scales.data(), options_);
      if (first) timed(exec, pattern_seconds_, [&] { coarsen(exec, l, values.data(), modes); });
      if (!level.transfer) break;
      values = level.transfer->compute(exec, level.graph, values.data(), level.inverse_diagonal.data(),
                                       4.0 / 3 / level.largest_eigenvalue, levels_[l + 1].graph);
      scales = level.transfer->coarse_scales(exec, scales.data());
    }
    with_scratch_vectors<Scalar>(exec, scratch_, this->rows(), this->rows(), [&](Scalar* residual, Scalar*) {
      if (first) prepare_cycle(exec, residual);
    });
    exec.fence();
    (first ? setup_seconds_ : update_seconds_) = timer.seconds();
  }

  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override {
    with_scratch_vectors<Scalar>(exec, scratch_, this->rows(), this->rows(),
                                 [&](Scalar* residual, Scalar* step) { cycle(exec, 0, b, x, residual, step); });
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
               is_direct(level) ? "solved directly" : level.A.choice(),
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
  Array<double, Exec> check_and_measure(const Exec& exec, const Entries<Scalar, Exec>& A, Index first_row) const {
    const auto inverse = Smoother<Scalar, Exec>::invert_diagonal(exec, "Amg", A, first_row);
    const auto scales = allocate<double, Exec>("Nonzero::Amg::scales", A.rows());
    const auto a = A.view();
    const Index bad = first_where(
        "Nonzero::Amg::check", exec, a.rows, NONZERO_LAMBDA(Index i) {
          scales(i) = 1.0 / magnitude(inverse(i));
          bool finite = true;
          a.visit_row(i, [&](Index, const Scalar& value) { finite = finite && is_finite(value); });
          return !finite;
        });
    if (bad < a.rows) fail("Amg", "row ", first_row + bad, " has an entry that is not finite");
    return scales;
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
    exec.fence();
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
      levels_[l - 1].transfer->restrict_to(exec, residual, next.b.data());
      levels_[l - 1].transfer->add_prolonged(exec, next.b.data(), residual);
    }
  }

  /// The same smoother before and after makes it symmetric.
  void cycle(const Exec& exec, std::size_t l, const Scalar* b, Scalar* x, Scalar* residual, Scalar* step) const {
    const Level<Scalar, Exec>& level = levels_[l];
    if (is_direct(level)) return direct_.solve(exec, b, x);
    const Index n = level.graph.rows;

    level.smoother.smooth(exec, level.product(), b, x, true, residual, step);
    if (level.transfer) {
      const Level<Scalar, Exec>& next = levels_[l + 1];
      level.product().apply(exec, Scalar(1), x, Scalar(0), residual);
      combine(exec, Scalar(1), Strided<const Scalar>{b, n}, Scalar(-1), Strided<Scalar>{residual, n});
      level.transfer->restrict_to(exec, residual, next.b.data());
      cycle(exec, l + 1, next.b.data(), next.x.data(), residual, step);
      level.transfer->add_prolonged(exec, next.x.data(), x);
    }
    level.smoother.smooth(exec, level.product(), b, x, false, residual, step);
  }

  AmgOptions options_;
  Fingerprint pattern_;
  std::deque<Level<Scalar, Exec>> levels_;
  DenseInverse<Scalar, Exec> direct_;
  mutable PlanCache scratch_;  // two vectors, which all levels share
  double setup_seconds_ = 0, pattern_seconds_ = 0, tuning_seconds_ = 0, update_seconds_ = 0;
};

}  // namespace nonzero::detail
