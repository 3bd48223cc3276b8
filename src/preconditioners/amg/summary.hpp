// What `report()` says of a hierarchy. It is the same on all ranks, but for the times. Free of Kokkos.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace nonzero::detail {

/// What shows that a structure is thin, and so gets the methods of thin.hpp.
enum class Thinness { none, rotations, walls };

struct AmgSummary {
  enum Phase { diagnosis, aggregates, patterns, smoothers, prolongations, coarse_matrices, direct_solve, phase_count };
  static constexpr std::array<const char*, phase_count> phase_names = {
      "diagnosis", "aggregates", "patterns", "smoothers", "prolongations", "coarse matrices", "direct solve"};
  using Seconds = std::array<double, phase_count>;

  struct Level {
    std::int64_t rows, entries;
    int block, ranks;
    bool direct, has_halves;
  };

  struct Gaps {
    std::int64_t given, with_slave, stiff;
  };

  enum class Interpolated { no, as_given, from_corners };  // the first level from the second

  std::string text() const;

  std::vector<Level> levels;
  int ranks = 1, steps = 0;
  bool hermitian = true, chebyshev = true, scaled = false, relaxed = false;
  bool tuned_numbering = false, renumbered = false;
  bool narrow = false;  // the vectors are in single precision
  Interpolated interpolation = Interpolated::no;
  bool restrained = false;  // some level is kept sparse at the cost of its correction
  int modes = 0;            // that were given
  bool has_rotations = false;
  Thinness thinness = Thinness::none;
  // These three are set if the first level is not the caller's matrix.
  std::optional<std::int64_t> callers_entries, padded_rows;
  std::optional<Gaps> gaps;
  bool indefinite = false, mixed_diagonal = false;  // the latter on the first level
  double misfit_share = 0,
         pushed_share = 0;  // of the first level: the modes are far from null; neighbours push more than they pull
  double last_row_sum = 0;  // of |D^-1 A| beside the diagonal, the mean on the last level
  double messages = 0, bytes = 0;  // the most that a rank receives in one cycle
  Seconds set_up = {};
  std::optional<Seconds> update;
};

}  // namespace nonzero::detail
