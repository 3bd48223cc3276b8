// Our kernels under mpirun.
#include <nonzero/core/detail/compiled.hpp>
#include "operands.hpp"

#ifdef BENCH_HAS_MPI
#include <nonzero/mpi/distributed_matrix.hpp>
#endif

namespace bench {

using namespace nonzero::detail;

template <class Scalar>
Stored<Scalar> distribute([[maybe_unused]] const Operands<Scalar>& o, std::string_view kernel) {
#ifdef BENCH_HAS_MPI
  using Matrix = nonzero::DistributedMatrix<Scalar>;
  if (kernel == "crs" || kernel == "tuned") {
    const Matrix D(MPI_COMM_WORLD, o.A, {.owned_cols = o.raw.cols});
    const Matrix T = kernel == "crs" ? D : nonzero::tune(D, {.choice = o.options.choice});
    const auto& state = state_of(T, "bench");
    const double ghost_bytes = (sizeof(Scalar) + 4.0) * state.ghost.nnz();
    const double bytes =
        state.tuned ? static_cast<double>(state_of(*state.tuned).stored.bytes) + ghost_bytes : o.raw.crs_bytes();
    return {
        T,
        {[T, &o] { nonzero::multiply(T, o.x, o.y); }, bytes, T.choice(), T.report(), [T, &o] { T.update_values(o.A); }},
        [D] { return SourceOf<Matrix>::template as<Scalar>(Exec(), "bench", D); }};
  }
#endif
  throw Unsuited(join(kernel, " does not run under mpirun"));
}

#define NONZERO_INSTANTIATE(Scalar, unused) \
  template Stored<Scalar> distribute(const Operands<Scalar>&, std::string_view);
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )
#undef NONZERO_INSTANTIATE

}  // namespace bench
