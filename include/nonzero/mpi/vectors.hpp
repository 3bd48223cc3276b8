// dot, norm2 and make_operator across ranks. Each rank gives the entries that it owns.
#pragma once

#include <nonzero/core/operator.hpp>
#include <nonzero/mpi/detail/communicator.hpp>

namespace nonzero {

template <detail::ExecutionSpace Exec, detail::AnyView X, detail::AnyView Y>
auto dot(const Exec& exec, MPI_Comm comm, const X& x, const Y& y) {
  const detail::RanksOf ranks("dot", comm);
  return detail::dot_over(exec, &ranks, detail::as_vector<Exec>(x), detail::as_vector<Exec>(y));
}
template <detail::AnyView X, detail::AnyView Y>
auto dot(MPI_Comm comm, const X& x, const Y& y) {
  return nonzero::dot(typename X::execution_space(), comm, x, y);
}

template <detail::ExecutionSpace Exec, detail::AnyView X>
auto norm2(const Exec& exec, MPI_Comm comm, const X& x) {
  const detail::RanksOf ranks("norm2", comm);
  return static_cast<detail::real_t<detail::value_t<X>>>(detail::norm_over(exec, &ranks, detail::as_vector<Exec>(x)));
}
template <detail::AnyView X>
auto norm2(MPI_Comm comm, const X& x) {
  return nonzero::norm2(typename X::execution_space(), comm, x);
}

/// An operator of which this rank owns n rows. `apply` does its own communication.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Callable>
Operator<Scalar, Space> make_operator(MPI_Comm comm, std::int64_t n, Callable apply) {
  const auto ranks = std::make_shared<detail::Communicator>("make_operator", comm);
  detail::together(ranks.get(), [&] { detail::require_fits<std::int64_t>("make_operator", "n", n); });
  using Map = detail::CallableMap<Scalar, typename Space::execution_space, Callable>;
  return Operator<Scalar, Space>(std::make_shared<Map>(n, std::move(apply), ranks));
}

}  // namespace nonzero
