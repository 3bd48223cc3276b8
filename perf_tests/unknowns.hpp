// The columns that solve and modes find, and the race of the solvers that find them.
#pragma once

#include <nonzero/io/matrix_market.hpp>

#include "operands.hpp"
#include "outputs.hpp"
#include "peak_memory.hpp"
#include "timing.hpp"

namespace bench {

template <class Scalar>
class Unknowns {
  using Vector = Kokkos::View<Scalar*>;

 public:
  Unknowns(const Operands<Scalar>& operands, int count) : o_(operands), count_(count) {
    nonzero::detail::together(world().ranks, [&] {
      x_ = nonzero::detail::filled<Scalar, Exec>(Exec(), "bench::vector", std::int64_t{count} * o_.raw.rows);
    });
  }

  int count() const { return count_; }
  auto all() const { return as_left(x_, o_.raw.rows, count_); }
  Vector column(int k) const { return column_in(x_, o_.raw.rows, k); }
  double norm() const { return norm_over_ranks(x_); }

  /// Races the kernels that the options want, and writes the columns that had the smallest error.
  ProblemResults race(const std::function<SolveSetups(std::string_view)>& ways_of,
                      const std::function<Verdict(const Outcome&)>& check) {
    using namespace nonzero::detail;
    const Options& options = o_.options;
    std::vector<SolveEntrant> entrants;
    for (const std::string_view name : kernel_names) {
      if (options.wants(name)) entrants.push_back({std::string(name), [&, name] { return ways_of(name); }});
    }
    Vector best;
    double least_error = HUGE_VAL;
    const auto check_and_keep = [&](const Outcome& outcome) {
      const Verdict verdict = check(outcome);
      if (!options.solution.empty() && verdict.error < least_error) {
        best = converted<Scalar, Exec>(Exec(), "bench::solution", x_);
        least_error = verdict.error;
      }
      return verdict;
    };
    const auto peak_bytes = [](const std::function<void()>& work) {
      const MemoryCount memory;
      work();
      return memory.peak_bytes;
    };
    const SolveRig rig{.fence = [] { Exec().fence(); },
                       .clear_x = [&] { fill(Exec(), x_.data(), length(x_), Scalar(0)); },
                       .check_x = check_and_keep,
                       .peak_bytes = peak_bytes};
    ProblemResults results = o_.results;
    results.variant.columns = count_;
    results.flops *= count_;
    results.vector_bytes *= count_;
    race_solvers(rig, entrants, options.rounds, !options.plot.empty(), results);
    if (least_error < HUGE_VAL) write(best);
    return results;
  }

 private:
  /// In the numbering of the problem as given. The ranks' parts are gathered as a sum.
  void write(const Vector& columns) const {
    using namespace nonzero::detail;
    using Wide = wide_t<Scalar>;
    const Index rows = o_.spread.global_rows;
    const std::vector<Scalar> own = downloaded(Exec(), columns);
    const auto whole = filled<Wide, Host>(Host(), "bench::solution", rows * count_);
    wait_for(Host());
    for (Index k = 0; k < count_; ++k) {
      Wide* const to = whole.data() + k * rows;
      for (int i = 0; i < o_.raw.rows; ++i) to[o_.spread.original(o_.raw.first_row + i)] = own[k * o_.raw.rows + i];
      if (world().launched)
        world().ranks->sum(reinterpret_cast<double*>(to), static_cast<int>(rows * sizeof(Wide) / 8));
    }
    together(world().ranks, [&] {
      if (world().rank > 0) return;
      const auto narrow = converted<Scalar, Host>(Host(), "bench::solution", whole);
      nonzero::write_matrix_market(
          o_.options.solution, as_left(narrow, o_.spread.global_rows, count_),
          {.format = nonzero::MatrixMarketOptions::Format::array, .comment = solution_comment});
    });
  }

  const Operands<Scalar>& o_;
  int count_;
  Vector x_;
};

}  // namespace bench
