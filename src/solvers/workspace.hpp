// A solver's memory. Each solve asks for the same arrays in the same order, so only the first allocates.
#pragma once

#include <exception>
#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/ranks.hpp>
#include <nonzero/core/detail/scratch.hpp>
#include <utility>
#include <vector>

namespace nonzero::detail {

/// `from` must stay as it is until `exec` has been waited for.
template <class Exec, class T>
void copy_to_device(const Exec& exec, const std::vector<T>& from, T* to) {
  const std::size_t bytes = from.size() * sizeof(T);
  copy_view(exec, Array<char, Exec>(reinterpret_cast<char*>(to), bytes),
            Kokkos::View<const char*, Kokkos::HostSpace>(reinterpret_cast<const char*>(from.data()), bytes));
}

template <class Exec>
class Workspace {
 public:
  /// Makes all arrays available again.
  void rewind() { next_ = 0; }

  /// Not initialized. Call `require` before using it. It is not null for a count of 0 either, so that a rank without
  /// rows takes the same branches as the others.
  template <class T>
  T* take(Index count) {
    if (next_ == arrays_.size()) arrays_.emplace_back();
    Array<char, Exec>& array = arrays_[next_++];
    const Index bytes = smaller(larger(count, Index(1)), largest_index<Index> / Index(sizeof(T))) * Index(sizeof(T));
    if (length(array) < bytes && !failure_) {
      array = {};
      try {
        array = allocate<char, Exec>("Nonzero::solver::workspace", bytes);
      } catch (const Error&) {
        failure_ = std::current_exception();
      }
    }
    return reinterpret_cast<T*>(array.data());
  }

  /// Throws on all ranks if one has run out of memory.
  void require(const Ranks* ranks) {
    together(ranks, [failure = std::exchange(failure_, nullptr)] {
      if (failure) std::rethrow_exception(failure);
    });
  }

  /// For `sum_table`.
  ScratchVector<double, Exec> sums;

 private:
  std::vector<Array<char, Exec>> arrays_;
  std::size_t next_ = 0;
  std::exception_ptr failure_;
};

}  // namespace nonzero::detail
