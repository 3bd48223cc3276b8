// The products of CRS matrices with the default index types, which the headers declare `extern`.
#include <nonzero/multiply/detail/crs_kernels.hpp>
#include <nonzero/multiply/detail/cusparse.hpp>

namespace nonzero::detail {

#define NONZERO_INSTANTIATE(Scalar, Exec) NONZERO_CRS_PRODUCTS(Scalar, Exec, )
NONZERO_FOR_SCALARS_AND_SPACES

#ifdef KOKKOS_ENABLE_CUDA
template bool has_repeated_columns(const Kokkos::Cuda&, Index, Index, const int*, const int*);
#endif

}  // namespace nonzero::detail
