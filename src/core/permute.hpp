// Taking a vector into another numbering.
#pragma once

#include <nonzero/core/detail/column_map.hpp>

namespace nonzero::detail {

/// Finishes row i of `to` with the row `source(i)` of `from`. Gathering both ways keeps all writes in order.
template <class Scalar, class Exec>
void permute(const Exec& exec, Index rows, const Numbering& source, const Scalar* from, const Column<Scalar>& to) {
  constexpr unsigned lanes = DeviceTraits<Exec>::lanes, in_flight = 4;
  const auto count = static_cast<unsigned>(rows);
  for_each(
      "Nonzero::tuned::permute", exec, divide_up(count, lanes * in_flight) * lanes, NONZERO_LAMBDA(Index thread) {
        const unsigned first = unsigned(thread) / lanes * lanes * in_flight + unsigned(thread) % lanes;
        Scalar found[in_flight];
        for (unsigned u = 0; u < in_flight; ++u) found[u] = from[source(smaller(first + u * lanes, count - 1))];
        for (unsigned u = 0; u < in_flight && first + u * lanes < count; ++u) to.store(first + u * lanes, found[u]);
      });
}

}  // namespace nonzero::detail
