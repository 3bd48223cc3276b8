// The pages of the 16-bit codes of format.hpp: aligned ranges of columns, of which a slice may reach 32.
#pragma once

#include "core/lanes.hpp"
#include "layouts/slices/format.hpp"

namespace nonzero::detail {

/// The distinct pages that one lane has met. The lanes of a slice share its rows.
class Pages {
 public:
  /// It passes over the columns from `end` on.
  KOKKOS_FUNCTION void add(const int* columns, int count, int end) {
    for (int k = 0, last = -1; k < count && count_ <= most; ++k) {
      const int first = columns[k] >> page_bits << page_bits;
      if (first == last || columns[k] >= end) continue;
      last = first;
      int page = 0;
      while (page < count_ && first_columns_[page] != first) ++page;
      if (page == count_) first_columns_[count_++] = first;
    }
  }

  /// Calls `visit(page, first_column)` in each lane for the pages of them all, ascending. Returns whether they fit.
  template <class Exec, class Visit>
  KOKKOS_FUNCTION bool merge(const Lanes<Exec>& lanes, const Visit& visit) const {
    if (lanes.largest(count_) > most) return false;
    for (int page = 0, last = -1; page <= most; ++page) {
      int next = largest_index<int>;
      for (int p = 0; p < count_; ++p) next = first_columns_[p] > last ? smaller(next, first_columns_[p]) : next;
      last = -lanes.largest(-next);
      if (last == largest_index<int>) return true;
      if (page < most) visit(page, last);
    }
    return false;
  }

  template <class Exec>
  KOKKOS_FUNCTION bool fit(const Lanes<Exec>& lanes) const {
    return merge(lanes, [](int, int) {});
  }

 private:
  static constexpr int most = slice_height;

  int first_columns_[most + 1];
  int count_ = 0;
};

}  // namespace nonzero::detail
