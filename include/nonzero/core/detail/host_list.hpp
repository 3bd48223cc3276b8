// A caller's list of integers, on the host.
#pragma once

#include <nonzero/core/detail/arrays.hpp>

namespace nonzero::detail {

/// Of a View in any space, or a standard container.
template <class List>
std::vector<Index> host_list(const List& list) {
  if constexpr (AnyView<List>) {
    wait_for_all();  // any instance may have filled it
    const typename List::execution_space exec;
    return downloaded(exec, converted<Index, typename List::device_type>(exec, "Nonzero::list", list));
  } else {
    return {std::begin(list), std::end(list)};
  }
}

}  // namespace nonzero::detail
