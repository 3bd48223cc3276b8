// From CRS to every format. Each gives an independent matrix in the same space, complete on return.
#pragma once

#include <nonzero/formats/operations.hpp>
#include <nonzero/formats/options.hpp>

namespace nonzero {
namespace detail {

template <class Matrix>
void limit_fill(const char* function, const Matrix& A, double slots, double max_fill, const char* advice) {
  constexpr double always_allowed = 65536;
  if (slots > max_fill * static_cast<double>(A.nnz()) + always_allowed) {
    fail(function, "padding would turn ", A.nnz(), " entries into ", slots, " slots, more than max_fill = ", max_fill,
         " times as many; ", advice);
  }
  require_fits<typename Matrix::offset_type>(function, "the padded size", static_cast<Index>(smaller(slots, 9e18)));
}

/// Gives each row of `to` the first entries of that row of `a` that fit, then padding. `lanes` counts the
/// rows that complete the last slice too.
template <class Exec, class From, class Scalar, class Ordinal, class Offset>
void fill_padded(const Exec& exec, const From& a, const PaddedView<Scalar, Ordinal, Offset>& to, Index lanes) {
  auto* const columns = const_cast<Ordinal*>(to.columns);
  for_each(
      "Nonzero::convert::pad", exec, to.slots > 0 ? lanes : 0, NONZERO_LAMBDA(Index i) {
        const bool real = i < Index(a.rows);
        Offset e = real ? a.row_offsets[i] : 0;
        const Offset end = real ? a.row_offsets[i + 1] : 0;
        const auto slots = to.slots_of(i);
        for (Index slot = slots.begin; slot < slots.end; slot += to.height, e += e < end ? 1 : 0) {
          columns[slot] = e < end ? a.columns[e] : static_cast<Ordinal>(-1);
          to.values[slot] = e < end ? a.values[e] : Scalar(0);
        }
      });
  wait_for(exec);
}

template <class Exec, class Scalar, class Space, class Ordinal, class Offset>
EllMatrix<Scalar, Space, Ordinal, Offset> first_entries(const Exec& exec, const char* function,
                                                        const CrsMatrix<Scalar, Space, Ordinal, Offset>& A, Index width,
                                                        double max_fill, const char* advice) {
  // A GPU reads whole 32-row groups from aligned addresses.
  const auto rows = Index(A.rows());
  const Index pitch = rows < 1024 ? rows : smaller(divide_up(rows, 32) * 32, largest_index<Ordinal>);
  limit_fill(function, A, static_cast<double>(pitch) * static_cast<double>(width), max_fill, advice);
  const EllMatrix<Scalar, Space, Ordinal, Offset> E(exec, unchecked, rows, Index(A.cols()), width,
                                                    allocate<Ordinal, Space>("Nonzero::columns", pitch * width),
                                                    allocate<Scalar, Space>("Nonzero::values", pitch * width));
  fill_padded(exec, A.view(), E.view(), pitch);
  return E;
}

template <class Exec, class Offset>
Index rows_longer_than(const Exec& exec, const Offset* offsets, Index rows, Index width) {
  return sum_of(
      "Nonzero::to_hyb::count", exec, rows,
      NONZERO_LAMBDA(Index i) { return Index(offsets[i + 1] - offsets[i]) > width ? 1 : 0; });
}

/// The entries of each row after its first `skipped`.
template <class Exec, class Scalar, class Space, class Ordinal, class Offset>
CooMatrix<Scalar, Space, Ordinal, Offset> later_entries(const Exec& exec,
                                                        const CrsMatrix<Scalar, Space, Ordinal, Offset>& A,
                                                        Index skipped) {
  const auto a = A.view();
  const auto offsets = allocate<Offset, Space>("Nonzero::to_coo::offsets", Index(a.rows) + 1);
  for_each(
      "Nonzero::to_coo::count", exec, Index(a.rows), NONZERO_LAMBDA(Index i) {
        offsets(i) = static_cast<Offset>(larger<Index>(Index(a.row_offsets[i + 1] - a.row_offsets[i]) - skipped, 0));
      });
  const Index entries = counts_to_offsets(exec, offsets);
  const auto rows = allocate<Ordinal, Space>("Nonzero::row_indices", entries);
  const auto columns = allocate<Ordinal, Space>("Nonzero::columns", entries);
  const auto values = allocate<Scalar, Space>("Nonzero::values", entries);
  for_each_entry(
      "Nonzero::to_coo::fill", exec, offsets, entries, NONZERO_LAMBDA(Index i, Index k) {
        const Index e = Index(a.row_offsets[i]) + skipped + (k - Index(offsets(i)));
        rows(k) = static_cast<Ordinal>(i);
        columns(k) = a.columns[e];
        values(k) = a.values[e];
      });
  wait_for(exec);
  return {unchecked, Index(a.rows), Index(a.cols), rows, columns, values};
}

}  // namespace detail

template <class Scalar, class Space, class Ordinal, class Offset>
CooMatrix<Scalar, Space, Ordinal, Offset> to_coo(const typename Space::execution_space& exec,
                                                 const CrsMatrix<Scalar, Space, Ordinal, Offset>& A) {
  return detail::later_entries(exec, A, 0);
}

template <class Scalar, class Space, class Ordinal, class Offset>
EllMatrix<Scalar, Space, Ordinal, Offset> to_ell(const typename Space::execution_space& exec,
                                                 const CrsMatrix<Scalar, Space, Ordinal, Offset>& A,
                                                 const EllOptions& options = {}) {
  detail::check("to_ell", options);
  return detail::first_entries(exec, "to_ell", A, detail::longest_segment(exec, A.row_offsets()), options.max_fill,
                               "HYB (to_hyb) holds long rows without padding");
}

template <class Scalar, class Space, class Ordinal, class Offset>
HybMatrix<Scalar, Space, Ordinal, Offset> to_hyb(const typename Space::execution_space& exec,
                                                 const CrsMatrix<Scalar, Space, Ordinal, Offset>& A,
                                                 const HybOptions& options = {}) {
  using detail::Index;
  detail::check("to_hyb", options);
  const auto rows = Index(A.rows());
  Index width = detail::larger(options.ell_width, 0);
  // No width beyond twice the mean row is filled by half of the rows.
  for (Index most = options.ell_width < 0 && rows > 0 ? 2 * Index(A.nnz()) / rows : 0; width < most;) {
    const Index middle = (width + most + 1) / 2;
    if (2 * detail::rows_longer_than(exec, A.row_offsets().data(), rows, middle - 1) >= rows) {
      width = middle;
    } else {
      most = middle - 1;
    }
  }
  return {detail::first_entries(exec, "to_hyb", A, width, options.max_fill, "HYB with the automatic ell_width fits"),
          detail::later_entries(exec, A, width)};
}

template <class Scalar, class Space, class Ordinal, class Offset>
SellpMatrix<Scalar, Space, Ordinal, Offset> to_sellp(const typename Space::execution_space& exec,
                                                     const CrsMatrix<Scalar, Space, Ordinal, Offset>& A,
                                                     const SellpOptions& options = {}) {
  using namespace detail;
  const Index height = options.slice_height, alignment = options.alignment, rows = Index(A.rows());
  detail::check("to_sellp", options);
  const auto a = A.view();
  const Index slices = divide_up(rows, height);
  const auto offsets = allocate<Offset, Space>("Nonzero::slice_offsets", slices + 1);
  const auto slots = sum_of<double>(
      "Nonzero::to_sellp::widths", exec, slices, NONZERO_LAMBDA(Index s) {
        Index width = 0;
        for (Index i = s * height; i < smaller(rows, (s + 1) * height); ++i) {
          width = larger(width, Index(a.row_offsets[i + 1] - a.row_offsets[i]));
        }
        width = divide_up(width, alignment) * alignment;
        offsets(s) = static_cast<Offset>(std::uint64_t(width) * std::uint64_t(height));
        return static_cast<double>(width) * static_cast<double>(height);
      });
  limit_fill("to_sellp", A, slots, options.max_fill, "lower slice_height and alignment, or use HYB (to_hyb)");
  const Index size = counts_to_offsets(exec, offsets);
  const SellpMatrix<Scalar, Space, Ordinal, Offset> S(exec, unchecked, rows, Index(a.cols), height, offsets,
                                                      allocate<Ordinal, Space>("Nonzero::columns", size),
                                                      allocate<Scalar, Space>("Nonzero::values", size));
  fill_padded(exec, a, S.view(), slices * height);
  return S;
}

/// Blocks are sorted, and repeated entries summed.
template <class Scalar, class Space, class Ordinal, class Offset>
BsrMatrix<Scalar, Space, Ordinal, Offset> to_bsr(const typename Space::execution_space& exec,
                                                 const CrsMatrix<Scalar, Space, Ordinal, Offset>& A, int block_size,
                                                 const BsrOptions& options = {}) {
  using namespace detail;
  require_positive("to_bsr", "block_size", block_size);
  detail::check("to_bsr", options);
  if (!is_strictly_sorted(exec, A.row_offsets(), A.columns()))
    return to_bsr(exec, sorted_and_merged(exec, A), block_size, options);
  const auto a = A.view();
  const Index block = block_size, rows = Index(a.rows), block_rows = divide_up(rows, block);
  std::pair<Array<Offset, Space>, Array<Ordinal, Space>> blocks;
  {
    const auto starts = allocate<Offset, Space>("Nonzero::to_bsr::starts", block_rows + 1);
    const auto keys = allocate<Ordinal, Space>("Nonzero::to_bsr::keys", Index(A.nnz()));
    for_each(
        "Nonzero::to_bsr::starts", exec, block_rows + 1,
        NONZERO_LAMBDA(Index b) { starts(b) = b == 0 ? 0 : a.row_offsets[smaller(b * block, rows)]; });
    for_each(
        "Nonzero::to_bsr::keys", exec, length(keys),
        NONZERO_LAMBDA(Index e) { keys(e) = a.columns[e] / Ordinal(block); });
    blocks = without_repeats<Space>(exec, starts, keys);  // within each row, which leaves less to sort
  }
  if (!is_strictly_sorted(exec, blocks.first, blocks.second)) {
    sort_segments(exec, blocks.first, blocks.second, Ascending());
    blocks = without_repeats<Space>(exec, blocks.first, blocks.second);
  }
  limit_fill("to_bsr", A, static_cast<double>(blocks.second.size()) * static_cast<double>(block * block),
             options.max_fill, "use a smaller block_size, or stay with CRS");
  const BsrMatrix<Scalar, Space, Ordinal, Offset> B(
      exec, unchecked, rows, Index(a.cols), block, blocks.first, blocks.second,
      filled<Scalar, Space>(exec, "Nonzero::values", length(blocks.second) * block * block));
  const auto to = B.view();
  for_each_entry(
      "Nonzero::to_bsr::fill", exec, A.row_offsets(), Index(A.nnz()), NONZERO_LAMBDA(Index i, Index e) {
        const Ordinal row = Ordinal(i) / Ordinal(block), key = a.columns[e] / Ordinal(block);
        const Index b = bisect(Index(to.offsets[row]), Index(to.offsets[row + 1]),
                               [&](Index other) { return to.columns[other] >= key; });
        to.values[((b - Index(row)) * block + i) * block + (Index(a.columns[e]) - Index(key) * block)] = a.values[e];
      });
  detail::wait_for(exec);
  return B;
}

template <detail::StorageFormat Crs>
auto to_coo(const Crs& A) {
  return to_coo(typename Crs::execution_space(), A);
}
template <detail::StorageFormat Crs>
auto to_ell(const Crs& A, const EllOptions& options = {}) {
  return to_ell(typename Crs::execution_space(), A, options);
}
template <detail::StorageFormat Crs>
auto to_hyb(const Crs& A, const HybOptions& options = {}) {
  return to_hyb(typename Crs::execution_space(), A, options);
}
template <detail::StorageFormat Crs>
auto to_sellp(const Crs& A, const SellpOptions& options = {}) {
  return to_sellp(typename Crs::execution_space(), A, options);
}
template <detail::StorageFormat Crs>
auto to_bsr(const Crs& A, int block_size, const BsrOptions& options = {}) {
  return to_bsr(typename Crs::execution_space(), A, block_size, options);
}

}  // namespace nonzero
