// Atomic additions to a matrix from the application's own kernels, with no stored element matrices.
#pragma once

#include <exception>
#include <nonzero/assembly/assembler.hpp>

namespace nonzero {
namespace detail {

/// The additions that had no entry to go to, and one of them.
struct Misses {
  unsigned long long count;
  Index element, i, j;  // without an element, i and j are a row and a column
  bool by_element;
};

}  // namespace detail

/// What a KOKKOS_LAMBDA captures. It owns nothing: its Accumulator must outlive the kernel.
template <class Scalar, class Ordinal, class Offset>
class AccumulatorView {
  using Index = detail::Index;

 public:
  /// Searches the row. A negative row or column is skipped, and so is a row that the assembler does not own.
  KOKKOS_FUNCTION void add(Index row, Index column, const Scalar& value) const {
    if (row < 0 || column < 0 || (row >= Index(a_.rows) && row < dof_count_ && column < dof_count_)) return;
    if (row < Index(a_.rows)) {
      const auto begin = Index(a_.row_offsets[row]), end = Index(a_.row_offsets[row + 1]);
      Index e = detail::bisect(begin, end, [&](Index k) { return Index(a_.columns[k]) >= column; });
      if (e == end || Index(a_.columns[e]) != column) {  // the row may be unsorted
        for (e = begin; e < end && Index(a_.columns[e]) != column;) ++e;
      }
      if (e < end) return detail::add_atomically(a_.values[e], value);
    }
    miss(0, row, column, false);
  }

  /// With no search: to the row of the element's dof i and the column of its dof j.
  KOKKOS_FUNCTION void add(Index element, Index i, Index j, const Scalar& value) const {
    if (element < 0 || element >= block_.elements || i < 0 || i >= block_.dofs || j < 0 || j >= block_.dofs) {
      return miss(element, i, j, true);
    }
    const Offset e =
        entry_of_pair_[block_.first_pair + element * block_.dofs * block_.dofs + detail::pair_number(i, j)];
    if (e != static_cast<Offset>(-1)) detail::add_atomically(a_.values[e], value);
  }

 private:
  template <class, class, class, class>
  friend class Accumulator;

  KOKKOS_FUNCTION void miss(Index element, Index i, Index j, bool by_element) const {
    if (Kokkos::atomic_fetch_add(&misses_->count, 1ULL) != 0) return;
    misses_->element = element;
    misses_->i = i;
    misses_->j = j;
    misses_->by_element = by_element;
  }

  CrsView<Scalar, Ordinal, Offset> a_{};
  Index dof_count_ = 0;
  detail::ElementBlock block_;
  const Offset* entry_of_pair_ = nullptr;
  detail::Misses* misses_ = nullptr;
};

/// Adds to what the matrix holds. The order of the additions, and so their rounding, varies from run to run.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class Accumulator {
  using Exec = typename Space::execution_space;

 public:
  /// For additions by row and column.
  Accumulator(const typename Space::execution_space& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& K)
      : matrix_(K), misses_(detail::filled<detail::Misses, Space>(exec, "Nonzero::Accumulator::misses", 1)) {
    detail::wait_for(exec);
  }
  explicit Accumulator(const CrsMatrix<Scalar, Space, Ordinal, Offset>& K) : Accumulator(Exec(), K) {}

  /// For additions by element too. K must have the assembler's pattern.
  Accumulator(const typename Space::execution_space& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& K,
              const Assembler<Space, Ordinal, Offset>& assembler)
      : Accumulator(exec, K) {
    maps_ = maps_of(assembler);
    if (!maps_) detail::fail("Accumulator", "the assembler is default-constructed");
    detail::require_pattern(exec, "Accumulator", "K", detail::pattern_of(K), maps_->matrix.pattern());
  }
  Accumulator(const CrsMatrix<Scalar, Space, Ordinal, Offset>& K, const Assembler<Space, Ordinal, Offset>& assembler)
      : Accumulator(Exec(), K, assembler) {}

  Accumulator(const Accumulator&) = delete;
  Accumulator& operator=(const Accumulator&) = delete;

  /// Calls `finish` once more, so that no lost addition goes unnoticed. Where a destructor may not throw, as in
  /// a std::unique_ptr, call `finish` first.
  ~Accumulator() noexcept(false) {
    if (std::uncaught_exceptions() == exceptions_) finish();
  }

  /// For the elements of one block. Call `finish` after the kernels that use it.
  AccumulatorView<Scalar, Ordinal, Offset> view(int block = 0) & {
    const auto blocks = maps_ ? std::ssize(maps_->blocks) : 1;
    if (block < 0 || block >= blocks) detail::fail("Accumulator::view", "block is ", block, ", but there are ", blocks);
    AccumulatorView<Scalar, Ordinal, Offset> result;
    result.a_ = matrix_.view();
    result.misses_ = misses_.data();
    if (maps_) {
      result.dof_count_ = maps_->matrix.cols;
      result.block_ = maps_->blocks[block];
      result.entry_of_pair_ = maps_->entry_of_pair.data();
    }

    return result;
  }

  /// Waits for `exec`, and throws if an addition since the last call had no entry to go to.
  void finish(const Exec& exec) {
    const detail::Misses m = detail::element(exec, misses_, 0);
    if (m.count == 0) return;
    detail::fill(exec, misses_.data(), 1, {});
    detail::wait_for(exec);
    const std::string others = m.count > 1 ? detail::join(", nor were ", m.count - 1, " more") : "";
    if (!m.by_element)
      detail::fail("Accumulator", "(", m.i, ", ", m.j, ") is outside the pattern and was not added", others);
    detail::fail("Accumulator", "(", m.i, ", ", m.j, ") of element ", m.element,
                 maps_ ? " is outside its block" : " needs an Assembler", " and was not added", others);
  }
  /// Waits for every instance.
  void finish() {
    detail::wait_for_all();
    finish(Exec());
  }

 private:
  CrsMatrix<Scalar, Space, Ordinal, Offset> matrix_;
  detail::Array<detail::Misses, Space> misses_;
  std::shared_ptr<const detail::AssemblyPlans<Space, Ordinal, Offset>> maps_;

  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace nonzero
