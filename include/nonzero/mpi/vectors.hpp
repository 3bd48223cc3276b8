// dot, norm2 and make_operator across ranks. Each rank gives the entries that it owns.
#pragma once

#include <nonzero/assembly/detail/exchange_source.hpp>
#include <nonzero/core/operator.hpp>
#include <nonzero/mpi/detail/channel.hpp>

namespace nonzero {
namespace detail {

/// Its entries have no ghosts to show the way to the other ranks, which ties need.
template <class Scalar, class Exec, class Callable>
class DistributedCallable final : public AssigningMap<Scalar, Exec>, public ExchangeSource<Exec> {
 public:
  DistributedCallable(Index rows, Callable callable, const std::shared_ptr<const Communicator>& ranks)
      : AssigningMap<Scalar, Exec>(rows, ranks), own_(rows, std::move(callable)), routes_{ranks} {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override { own_.assign(exec, x, y); }
  std::shared_ptr<Exchange<Exec>> any_exchange(const Exec& exec) const override {
    return std::make_shared<Channel<Exec>>(exec, routes_);
  }

 private:
  CallableMap<Scalar, Exec, Callable> own_;
  Routes routes_;
};

}  // namespace detail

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
  using Map = detail::DistributedCallable<Scalar, typename Space::execution_space, Callable>;
  return Operator<Scalar, Space>(std::make_shared<Map>(n, std::move(apply), ranks));
}

}  // namespace nonzero
