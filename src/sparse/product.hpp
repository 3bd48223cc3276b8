// The values of C = A B, on a pattern that Kokkos Kernels has found. Its own numeric phase would find the pattern
// again, in an order that varies; this gives the same bits every time. On a GPU, B is sorted.
// A row of C that is not needed may be left empty.
#pragma once

#include <nonzero/formats/detail/segments.hpp>

#include "graph/graph.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
Array<Scalar, Exec> product_values(const Exec& exec, const Graph<Exec>& A, const Scalar* a_values, const Graph<Exec>& B,
                                   const Scalar* b_values, const Graph<Exec>& C) {
  const auto result = allocate<Scalar, Exec>("Nonzero::Amg::product", C.edges());
  Scalar* const c_values = result.data();
  const GraphView a = A.view(), b = B.view(), c = C.view();
  const auto by_entry = NONZERO_LAMBDA(Index i, Index entry) {
    Scalar sum = 0;
    for (int e = a.offsets[i]; e < a.offsets[i + 1]; ++e) {
      if (const int f = b.find(a.columns[e], c.columns[entry]); f >= 0) sum += a_values[e] * b_values[f];
    }
    c_values[entry] = sum;
  };
  if (!on_host<Exec>) {
    for_each_entry("Nonzero::Amg::product", exec, C.offsets, C.edges(), by_entry);
  } else {  // a thread adds each row up in a dense one
    const Index parts = DeviceTraits<Exec>::threads(exec);
    const auto dense_rows = filled<Scalar, Exec>(exec, "Nonzero::Amg::dense_rows", parts * c.cols);
    Scalar* const all_rows = dense_rows.data();
    const auto by_part = [=](Index part) {
      Scalar* const row = all_rows + part * c.cols;
      const Index end = start_of_share(c.offsets, c.rows, part + 1, parts);
      for (Index i = start_of_share(c.offsets, c.rows, part, parts); i < end; ++i) {
        if (c.degree(i) == 0) continue;
        for (int e = a.offsets[i]; e < a.offsets[i + 1]; ++e) {
          const Scalar factor = a_values[e];
          for (int f = b.offsets[a.columns[e]]; f < b.offsets[a.columns[e] + 1]; ++f)
            row[b.columns[f]] += factor * b_values[f];
        }
        for (int e = c.offsets[i]; e < c.offsets[i + 1]; ++e) c_values[e] = std::exchange(row[c.columns[e]], Scalar(0));
      }
    };
    if constexpr (on_host<Exec>) for_each("Nonzero::Amg::product", exec, parts, by_part);
  }
  wait_for(exec);
  return result;
}

}  // namespace nonzero::detail
