// A candidate's name, which users store: v1:LAYOUT[,block=N][,reordered]. Every later release must read these.
#pragma once

#include <string>

namespace nonzero::detail {

struct Choice {
  enum Kind {
    crs,
    crs_portable,
    slices,
    diagonals,
    rows,
    half_diagonals,
    half_blocks,
    half_tiles,
    half_rows,
    half_runs
  };

  Kind kind = crs;
  int block = 1;
  bool reordered = false;

  bool is_plain() const { return kind <= crs_portable; }
  bool is_half() const { return kind >= half_diagonals; }
  /// cuSPARSE does not promise the same bits twice.
  bool repeats(bool on_host) const { return kind != half_runs && (kind != crs || on_host); }
  bool is_for_cpus() const { return kind == rows || kind == half_rows; }

  bool operator==(const Choice&) const = default;
  std::string text() const;

  /// Throws Error for any other text.
  static Choice parse(const std::string& text);
};

/// Throws Error for a choice that does not fit the matrix.
[[noreturn]] void refuse(const Choice& choice, const std::string& cause);

}  // namespace nonzero::detail
