#include "core/instantiate.hpp"
#include "graph/kokkos_kernels/handle.hpp"
#include "graph/kokkos_kernels/kokkos_kernels.hpp"
// In version 3 this must follow Kokkos' own headers.
#include <KokkosSparse_sptrsv.hpp>

namespace nonzero::detail {

#if KOKKOS_VERSION >= 40500
namespace triangles = KokkosSparse;
#else
namespace triangles = KokkosSparse::Experimental;
#endif

template <class Scalar, class Exec>
TriangularSolve<Scalar, Exec> triangular_solve(const Exec& exec, const Graph<Exec>& triangle,
                                               const Array<Scalar, Exec>& values, bool lower) {
  if (triangle.rows == 0) return [](const Exec&, const Scalar*, Scalar*) {};
  const auto handle = std::make_shared<Handle<Scalar, Exec>>();
  exec.fence();
  handle->create_sptrsv_handle(KokkosSparse::Experimental::SPTRSVAlgorithm::SEQLVLSCHD_RP, triangle.rows, lower);
  triangles::sptrsv_symbolic(handle.get(), triangle.offsets, triangle.columns);
  Exec().fence();
  return [=](const Exec& on, const Scalar* b, Scalar* x) {
    const Array<const Scalar, Exec> given(b, triangle.rows);
    const Array<Scalar, Exec> result(x, triangle.rows);
    fill(on, x, triangle.rows, Scalar(0));  // version 4 adds to what is there
#if KOKKOS_VERSION >= 40300
    Exec instance = on;  // it takes no const one
    triangles::sptrsv_solve(instance, handle.get(), triangle.offsets, triangle.columns, values, given, result);
#else
    on.fence();
    triangles::sptrsv_solve(handle.get(), triangle.offsets, triangle.columns, values, given, result);
    Exec().fence();
#endif
  };
}

#define NONZERO_INSTANTIATE NONZERO_INSTANTIATE_TRIANGULAR
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
