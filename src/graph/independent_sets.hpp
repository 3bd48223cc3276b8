// Rows in sets whose members do not depend on each other, as the colours of a graph or the levels of a triangle.
#pragma once

#include <nonzero/core/detail/teams.hpp>
#include <nonzero/formats/detail/sum_plan.hpp>

namespace nonzero::detail {

template <class Exec>
class IndependentSets {
 public:
  IndependentSets() = default;

  /// Row i goes to the set `numbers(i)`, which counts from 0.
  static IndependentSets of(const Exec& exec, const Array<const int, Exec>& numbers) {
    const Index count = max_of(
        "Nonzero::count_sets", exec, length(numbers), NONZERO_LAMBDA(Index i) { return Index(numbers(i)) + 1; });
    IndependentSets result;
    result.sets_ = bucket_by<int, Exec>(exec, length(numbers), count, ElementOf<int>{numbers.data()});
    const std::vector<int> starts = downloaded(exec, result.sets_.offsets);
    for (int g = 0; g < count; ++g) {
      const bool narrow = starts[g + 1] - starts[g] <= narrow_rows;
      if (!narrow || result.stages_.empty() || !result.stages_.back().narrow)
        result.stages_.push_back({g, 0, starts[g], 0, narrow});
      ++result.stages_.back().sets;
      result.stages_.back().rows += starts[g + 1] - starts[g];
    }
    return result;
  }

  Index count() const { return larger<Index>(length(sets_.offsets) - 1, 0); }

  /// `body(row)` for the rows of one set after another.
  template <class Body>
  void sweep(const char* label, const Exec& exec, const Body& body, bool backwards = false) const {
    for (std::size_t k = 0; k < stages_.size(); ++k)
      run(label, exec, stages_[backwards ? stages_.size() - 1 - k : k], body, backwards);
  }

  // The rest are public because nvcc allows device lambdas nowhere else.

  /// One wide set, or a run of narrow ones. These share a launch, in which one thread or one team takes them all.
  struct Stage {
    int first_set, sets, first_row, rows;
    bool narrow;
  };

  template <class Body>
  void run(const char* label, const Exec& exec, const Stage stage, const Body& body, bool backwards) const {
    const int *const rows = sets_.items.data(), *const starts = sets_.offsets.data();
    using Launch = Teams<Exec, team_threads>;
    const auto by_row = NONZERO_LAMBDA(Index k) { body(rows[stage.first_row + k]); };
    const auto by_thread = NONZERO_LAMBDA(Index) {
      for (int k = 0; k < stage.rows; ++k) body(rows[stage.first_row + (backwards ? stage.rows - 1 - k : k)]);
    };
    const auto by_team = NONZERO_LAMBDA(const typename Launch::Team& team) {
      for (int k = 0; k < stage.sets; ++k) {
        const int set = stage.first_set + (backwards ? stage.sets - 1 - k : k);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, starts[set], starts[set + 1]),
                             [&](int r) { body(rows[r]); });
        team.team_barrier();
      }
    };
    if (!stage.narrow) {
      for_each(label, exec, stage.rows, by_row);
    } else if constexpr (on_host<Exec>) {
      for_each(label, exec, 1, by_thread);
    } else {
      Launch::launch(label, exec, 1, by_team);
    }
  }

 private:
  static constexpr int team_threads = 256, narrow_rows = on_host<Exec> ? 128 : team_threads;

  Buckets<int, Exec> sets_;
  std::vector<Stage> stages_;
};

}  // namespace nonzero::detail
