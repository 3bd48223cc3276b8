#include <algorithm>
#include <cstdint>
#include <nonzero/core/detail/footprint.hpp>

namespace nonzero::detail {
namespace {

/// One column of a Footprint.
struct Comb {
  std::int64_t start, width, teeth, step;

  std::int64_t end() const { return start + (teeth - 1) * step + width; }

  bool touches(std::int64_t from, std::int64_t to) const {
    if (to <= start || from >= end()) return false;
    const std::int64_t last_begun = step == 0 ? 0 : std::min((to - 1 - start) / step, teeth - 1);
    return start + last_begun * step + width > from;
  }
};

Comb column_of(const Footprint& vector, std::size_t k) {
  return {static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(vector.data) + k * vector.column_step),
          static_cast<std::int64_t>(vector.element_size), static_cast<std::int64_t>(vector.rows),
          static_cast<std::int64_t>(vector.row_step)};
}

bool overlap(Comb a, Comb b) {
  if (a.start < b.start) std::swap(a, b);
  // With equal steps, the teeth of the later comb all lie against the other's as its first does.
  const std::int64_t teeth = a.step == b.step ? 1 : a.teeth;
  for (std::int64_t i = 0, at = a.start; i < teeth && at < b.end(); ++i, at += a.step) {
    if (b.touches(at, at + a.width)) return true;
  }
  return false;
}

}  // namespace

bool overlap(const Footprint& a, const Footprint& b) {
  if (a.rows * a.columns == 0 || b.rows * b.columns == 0) return false;
  if (column_of(a, a.columns - 1).end() <= column_of(b, 0).start) return false;
  if (column_of(b, b.columns - 1).end() <= column_of(a, 0).start) return false;
  for (std::size_t j = 0; j < a.columns; ++j) {
    for (std::size_t k = 0; k < b.columns; ++k) {
      if (overlap(column_of(a, j), column_of(b, k))) return true;
    }
  }
  return false;
}

}  // namespace nonzero::detail
