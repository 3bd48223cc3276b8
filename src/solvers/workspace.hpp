// A solver's memory. Each solve asks for the same arrays in the same order, so only the first allocates.
#pragma once

#include <nonzero/core/views.hpp>
#include <vector>

namespace nonzero::detail {

template <class Exec>
class Workspace {
 public:
  /// Makes all arrays available again.
  void rewind() { next_ = 0; }

  /// Not initialized.
  template <class T>
  T* take(Index count) {
    if (next_ == arrays_.size()) arrays_.emplace_back();
    Array<char, Exec>& array = arrays_[next_++];
    if (count > largest_index<Index> / Index(sizeof(T))) fail("solve", "no memory holds ", count, " elements");
    if (const Index bytes = count * Index(sizeof(T)); length(array) < bytes) {
      array = {};
      array = allocate<char, Exec>("Nonzero::solver::workspace", bytes);
    }
    return reinterpret_cast<T*>(array.data());
  }

 private:
  std::vector<Array<char, Exec>> arrays_;
  std::size_t next_ = 0;
};

}  // namespace nonzero::detail
