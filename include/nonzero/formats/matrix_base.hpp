// What every storage format shares: its types, its shape, and how it takes the user's arrays.
#pragma once

#include <memory>
#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/plan_cache.hpp>
#include <nonzero/core/detail/scalar.hpp>
#include <vector>

namespace nonzero {

/// As a constructor's first argument: skip the scan of the indices. Extents are still checked.
struct Unchecked {
  explicit Unchecked() = default;
};
inline constexpr Unchecked unchecked{};

namespace detail {

/// Whether an Array<T, Space> can be assigned from the View, and so share its reference count.
template <class T, class Space, class View>
inline constexpr bool can_share = std::is_same_v<typename View::memory_space, typename Space::memory_space> &&
                                  !std::is_same_v<typename View::array_layout, Kokkos::LayoutStride> &&
                                  std::is_convertible_v<typename View::value_type*, T*>;

template <class Scalar, class Space, class Ordinal, class Offset>
class MatrixBase {
  static_assert(is_scalar<Scalar> && !std::is_const_v<Scalar>,
                "nonzero: Scalar must be float, double, or Kokkos::complex of one of them");
  static_assert(is_index<Ordinal> && is_index<Offset>, "nonzero: indices must be integers of 32 or 64 bits");

 public:
  using scalar_type = Scalar;
  using ordinal_type = Ordinal;
  using offset_type = Offset;
  using execution_space = typename Space::execution_space;
  using memory_space = typename Space::memory_space;
  using device_type = device_t<Space>;

  Ordinal rows() const { return rows_; }
  Ordinal cols() const { return cols_; }

  /// For backends. A default-constructed matrix has no cache, and no rows to need one.
  friend PlanCache& plans_of(const MatrixBase& matrix) { return matrix.shared_->plans; }

 protected:
  MatrixBase() = default;
  MatrixBase(const char* format, Index rows, Index cols)
      : rows_(static_cast<Ordinal>(rows)), cols_(static_cast<Ordinal>(cols)), shared_(std::make_shared<Shared>()) {
    require_fits<Ordinal>(format, "rows", rows);
    require_fits<Ordinal>(format, "cols", cols);
  }

  /// The user's View as one of ours: the same memory, or a packed copy if it has gaps.
  template <class T, class View>
  Array<T, Space> adopt(const execution_space& exec, const View& view) {
    static_assert(rank_of<View> == 1, "nonzero: a matrix's arrays are Views of rank 1");
    static_assert(std::is_same_v<value_t<View>, std::remove_const_t<T>>,
                  "nonzero: a View's element type differs from the matrix's Scalar, Ordinal or Offset");
    require_reachable<execution_space, View>();
    if (view.extent(0) > 1 && view.stride(0) != 1) {
      const auto packed = converted<value_t<View>, Space>(exec, "Nonzero::matrix::packed", view);
      wait_for(exec);
      return packed;
    }
    if constexpr (can_share<T, Space, View>) {
      return view;
    } else {
      shared_->owners.push_back(std::make_shared<View>(view));
      return Array<T, Space>(const_cast<T*>(view.data()), view.extent(0));
    }
  }

  /// `count()` the first time, for a number of entries that takes a scan to find.
  template <class Count>
  Offset counted_once(const Count& count) const {
    Index result = 0;
    if (shared_) shared_->plans.use(execution_space(), 0, count, [&](Index counted) { result = counted; });
    return static_cast<Offset>(result);
  }

 private:
  struct Shared {
    std::vector<std::shared_ptr<void>> owners;  // Views whose type ours cannot share a reference count with
    PlanCache plans;
  };

  Ordinal rows_ = 0, cols_ = 0;
  std::shared_ptr<Shared> shared_;
};

template <class Matrix>
concept StorageFormat = requires(const Matrix& matrix) {
  typename Matrix::offset_type;
  plans_of(matrix);
};

inline void require_length(const char* function, const char* name, Index actual, Index expected, const char* why) {
  if (actual != expected) fail(function, name, " has ", actual, " elements, but needs ", expected, " (", why, ")");
}

/// For a block size or the like.
inline void require_positive(const char* function, const char* name, Index value) {
  if (value < 1 || value > largest_index<int>)
    fail(function, name, " is ", value, ", but must be from 1 to ", largest_index<int>);
}

/// One offset more than `segments`, of a type that can count `indexed`. An empty matrix may have none.
template <class Offsets, class Indexed>
void require_offsets(const char* format, const char* name, const Offsets& offsets, Index segments,
                     const Indexed& indexed, const char* why) {
  if (segments > 0 || indexed.size() > 0 || offsets.size() > 0)
    require_length(format, name, length(offsets), segments + 1, why);
  require_fits<value_t<Offsets>>(format, "the number of entries", length(indexed));
}

/// The entries of a matrix whose view has `visit_row`.
template <class Exec, class RowView>
Index count_entries(const Exec& exec, const RowView& a) {
  return sum_of(
      "Nonzero::count_entries", exec, static_cast<Index>(a.rows), NONZERO_LAMBDA(Index i) {
        Index count = 0;
        a.visit_row(i, [&](Index, const auto&) { ++count; });
        return count;
      });
}

/// Offsets must start at 0, never decrease, and end at `total`, the length of the array `indexed`.
template <class Exec, class View>
void check_offsets(const Exec& exec, const char* format, const char* name, const View& offsets, Index total,
                   const char* indexed) {
  const auto* const data = offsets.data();
  const Index last = length(offsets) - 1;
  const Index bad = first_where(
      "Nonzero::check_offsets", exec, last + 1, NONZERO_LAMBDA(Index i) {
        return (i == 0 ? data[i] != 0 : data[i] < data[i - 1]) || (i == last && static_cast<Index>(data[i]) != total);
      });
  if (bad > last) return;
  const auto value = element(exec, offsets, bad);
  const std::string found = join(name, "[", bad, "] is ", value);
  if (bad == 0 && value != 0) fail(format, found, ", but must be 0", value == 1 ? " (indices are 0-based)" : "");
  if (bad > 0 && value < element(exec, offsets, bad - 1)) fail(format, found, ", less than the offset before it");
  fail(format, found, ", but ", indexed, " holds ", total);
}

/// Every index must lie in [0, limit), or be the padding -1 where the format has `padding`.
template <class Exec, class View>
void check_indices(const Exec& exec, const char* format, const char* name, const View& indices, Index limit,
                   bool padding = false) {
  const auto* const data = indices.data();
  const Index bad = first_where(
      "Nonzero::check_indices", exec, length(indices), NONZERO_LAMBDA(Index i) {
        if (padding && data[i] == static_cast<value_t<View>>(-1)) return false;
        return static_cast<Index>(data[i]) < 0 || static_cast<Index>(data[i]) >= limit;
      });
  if (bad < length(indices)) {
    fail(format, name, "[", bad, "] is ", element(exec, indices, bad), ", outside the range [0, ", limit, ")");
  }
}

}  // namespace detail

/// An independent copy of a matrix of any format, in `Space`. The copy is complete on return.
template <class Space, detail::ExecutionSpace Exec, detail::StorageFormat Matrix>
auto copy_to(const Exec& exec, const Matrix& matrix) {
  auto copy = matrix.template transformed<Space>(
      [&](const auto& array) { return detail::copied<Space>(exec, "Nonzero::copy_to", array); });
  detail::wait_for(exec);
  return copy;
}

template <class Space, detail::StorageFormat Matrix>
auto copy_to(const Matrix& matrix) {
  using Source = typename Matrix::execution_space;
  detail::wait_for(Source());
  return copy_to<Space>(std::conditional_t<detail::on_host<Source>, typename Space::execution_space, Source>(), matrix);
}

}  // namespace nonzero
