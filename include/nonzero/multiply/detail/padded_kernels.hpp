// The product of ELL and SELL-P matrices.
#pragma once

#include <nonzero/formats/ell_matrix.hpp>
#include <nonzero/formats/sellp_matrix.hpp>
#include <nonzero/multiply/detail/product.hpp>

namespace nonzero::detail {

/// For GPUs: a thread to a row, with several loads in flight.
template <class Exec, class Scalar, class Ordinal, class Offset, class Column>
void multiply_padded_by_row(const Exec& exec, const PaddedView<Scalar, Ordinal, Offset>& a, const Column& product) {
  using Sum = typename Column::sum_type;
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Kokkos::LaunchBounds<256>>;
  constexpr int in_flight = 4;
  constexpr auto padding = static_cast<Ordinal>(-1);
  const Launching scope(exec);
  Kokkos::parallel_for(
      "Nonzero::multiply::padded", Policy(exec, 0, Index(a.rows)), NONZERO_LAMBDA(Index i) {
        const auto slots = a.slots_of(i);
        const auto height = Index(a.height);
        Sum sum = 0;
        for (Index slot = slots.begin; slot < slots.end; slot += in_flight * height) {
          Ordinal column[in_flight];
          Scalar value[in_flight];
          Sum x[in_flight];
          for (int u = 0; u < in_flight; ++u) {
            const Index at = slot + u * height;
            column[u] = at < slots.end ? load_once(a.columns + at) : padding;
            value[u] = at < slots.end ? load_once(a.values + at) : Scalar(0);
          }
          for (int u = 0; u < in_flight; ++u) x[u] = column[u] != padding ? product.x_at(Index(column[u])) : Sum(0);
          for (int u = 0; u < in_flight; ++u) sum += widen<Sum>(column[u] != padding ? value[u] : Scalar(0)) * x[u];
        }
        product.store(i, sum);
      });
}

/// For CPUs: a thread takes neighbouring rows of a slice together, so that it uses whole cache lines.
template <class Exec, class Scalar, class Ordinal, class Offset, class Column>
void multiply_padded_by_strip(const Exec& exec, const PaddedView<Scalar, Ordinal, Offset>& a, const Column& product) {
  constexpr Index strip = 128;
  const auto height = Index(a.height), rows = Index(a.rows), strips_a_slice = divide_up(height, strip);
  const Index ahead = height > strip ? height : Index(prefetched_entries);  // what this thread reads next
  for_each("Nonzero::multiply::padded", exec, divide_up(rows, height) * strips_a_slice, [=](Index task) {
    const Index lane = task % strips_a_slice * strip, first = task / strips_a_slice * height + lane;
    const Index count = smaller(smaller(strip, height - lane), rows - first);
    if (count <= 0) return;
    typename Column::sum_type sums[strip];
    for (Index l = 0; l < count; ++l) sums[l] = 0;
    const auto slots = a.slots_of(first);
    for (Index slot = slots.begin; slot < slots.end; slot += height) {
      for (Index l = 0; l < count; l += 8) {
        prefetch(a.values + slot + l, ahead * sizeof(Scalar));
        prefetch(a.columns + slot + l, ahead * sizeof(Ordinal));
      }
      for (Index l = 0; l < count; ++l) {
        if (a.columns[slot + l] != a.padding) sums[l] += product.term(a.values[slot + l], Index(a.columns[slot + l]));
      }
    }
    for (Index l = 0; l < count; ++l) product.store(first + l, sums[l]);
  });
}

struct PaddedKernel {
  template <class Exec, class Matrix, class Column>
  static void run(const Exec& exec, const Matrix& A, const Column& product, Op op) {
    if (op != Op::none) {
      multiply_transposed_by_rows(exec, A.view(), product, op);
    } else if constexpr (on_host<Exec>) {
      multiply_padded_by_strip(exec, A.view(), product);
    } else {
      multiply_padded_by_row(exec, A.view(), product);
    }
  }
};

}  // namespace nonzero::detail
