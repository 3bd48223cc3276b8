// fixed_at: the values that a solve gives to the dofs of a Constrained matrix.
#pragma once

#include <nonzero/core/detail/constraints.hpp>
#include <tuple>

namespace nonzero {

/// It shares the Views.
template <class... Lists>
struct FixedAt {
  std::tuple<Lists...> lists;
};

/// One argument for each list of dofs: a scalar, or a View with a row for each dof of that list. A View of rank 1
/// serves every right-hand side, and a single scalar every list.
template <class First, class... Rest>
FixedAt<First, Rest...> fixed_at(const First& first, const Rest&... rest) {
  return {{first, rest...}};
}

namespace detail {

template <class Scalar, class Exec, class List>
FixedList<Scalar> fixed_list(const List& list) {
  if constexpr (AnyView<List>) {
    static_assert(std::is_same_v<value_t<List>, Scalar> && (rank_of<List> == 1 || rank_of<List> == 2),
                  "nonzero: a View in fixed_at has rank 1 or 2, and the scalar of the vectors");
    require_reachable<Exec, List>();
    return {.values = as_columns(list).as_const()};
  } else {
    static_assert(std::is_arithmetic_v<real_t<List>> && (is_complex<Scalar> || !is_complex<List>),
                  "nonzero: fixed_at takes Views and numbers, and complex ones only for complex vectors");
    return {.constant = Scalar(list)};
  }
}

/// Valid while g lives.
template <class Scalar, class Exec, class... Lists>
FixedValues<Scalar> fixed_values(const FixedAt<Lists...>& g) {
  return std::apply([](const auto&... list) { return FixedValues<Scalar>{fixed_list<Scalar, Exec>(list)...}; },
                    g.lists);
}

}  // namespace detail
}  // namespace nonzero
