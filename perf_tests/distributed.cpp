// Our kernels under mpirun.
#include <nonzero/core/detail/compiled.hpp>
#include "operands.hpp"

#ifdef BENCH_HAS_MPI
#include <nonzero/mpi/distributed_matrix.hpp>
#endif

namespace bench {

using namespace nonzero::detail;

#ifdef BENCH_HAS_MPI
namespace {

template <class Scalar, class Value>
Stored<Scalar> distributed(const Operands<Scalar>& o, const nonzero::CrsMatrix<Value>& A, bool tuned) {
  using Matrix = nonzero::DistributedMatrix<Value>;
  const bool solving = o.options.command != Command::spmv;
  const Matrix D = o.distributed.has_value() ? std::any_cast<Matrix>(o.distributed)
                                             : Matrix(MPI_COMM_WORLD, A, {.owned_cols = o.raw.cols});
  if (solving) o.distributed = D;
  const Matrix T = tuned ? nonzero::tune(D, o.options.tune) : D;
  const auto& state = *state_of(T, "bench");
  const double ghost_bytes = (sizeof(Value) + 4.0) * state.ghost.nnz();
  const double bytes =
      state.tuned ? static_cast<double>(state_of(*state.tuned)->bytes_moved()) + ghost_bytes : crs_bytes(A);
  Kernel kernel = kernel_of<true>(o, T, bytes, T.choice());
  kernel.report = T.report();
  if (!solving) kernel.update = [T, A] { T.update_values(A); };
  if (solving && tuned) kernel.update = [T, D] { T.update_values(D); };
  return {T, kernel, [D] { return as_map<Scalar, Exec>(D); }};
}

}  // namespace
#endif

template <class Scalar>
Stored<Scalar> distribute([[maybe_unused]] const Operands<Scalar>& o, std::string_view kernel) {
#ifdef BENCH_HAS_MPI
  if (kernel == "crs" || kernel == "tuned") {
    if constexpr (takes_float_values<Scalar>) {
      if (o.options.variant.mixed) return distributed(o, o.narrow, kernel == "tuned");
    }
    return distributed(o, o.A, kernel == "tuned");
  }
#endif
  throw Unsuited(join(kernel, " does not run under mpirun"));
}

template <class Scalar>
Map<Scalar> on_ranks(const HostMatrix<Scalar>& own_rows, [[maybe_unused]] int own_cols) {
  nonzero::CrsMatrix<Scalar> A;
  together(world().ranks, [&] { A = nonzero::copy_to<Exec>(own_rows); });
#ifdef BENCH_HAS_MPI
  if (world().launched)
    return as_map<Scalar, Exec>(nonzero::DistributedMatrix<Scalar>(MPI_COMM_WORLD, A, {.owned_cols = own_cols}));
#endif
  return MapTraits<nonzero::CrsMatrix<Scalar>>::template make_with_entries<Scalar, Exec>(A);
}

#define NONZERO_INSTANTIATE(Scalar, unused)                                      \
  template Stored<Scalar> distribute(const Operands<Scalar>&, std::string_view); \
  template Map<Scalar> on_ranks(const HostMatrix<Scalar>&, int);
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )
#undef NONZERO_INSTANTIATE

}  // namespace bench
