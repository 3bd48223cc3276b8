#include <nonzero/formats/detail/segments.hpp>

#include "graph/kokkos_kernels/handle.hpp"
#include "graph/kokkos_kernels/kokkos_kernels.hpp"
// In version 3 this must follow Kokkos' own headers.
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spgemm.hpp>

namespace nonzero::detail {

#if NONZERO_KOKKOS_KERNELS_VERSION >= 40600
namespace products = KokkosSparse;
#else
namespace products = KokkosSparse::Experimental;
#endif

// Its symbolic phase only counts, so the numeric one runs too, on zeros. Offsets of 64 bits cannot overflow, and
// keep it from calling a vendor's product, whose scratch memory is many times the result's.
template <class Exec>
Graph<Exec> product_pattern(const Exec& exec, const Graph<Exec>& A, const Graph<Exec>& B, bool sorted) {
  using Offset = std::size_t;
  const auto offsets = filled<Offset, Exec>(exec, "Nonzero::product::offsets", Index(A.rows) + 1);
  Array<int, Exec> columns;
  if (A.edges() > 0 && B.edges() > 0) {
    const Array<const Offset, Exec> a_offsets = converted<Offset, Exec>(exec, "Nonzero::product::offsets", A.offsets),
                                    b_offsets = converted<Offset, Exec>(exec, "Nonzero::product::offsets", B.offsets);
    wait_for(exec);
    Handle<float, Exec, Offset> handle;
    handle.create_spgemm_handle(KokkosSparse::SPGEMM_KK);
    products::spgemm_symbolic(&handle, A.rows, B.rows, B.cols, a_offsets, A.columns, false, b_offsets, B.columns, false,
                              offsets);
    const auto entries = static_cast<Index>(handle.get_spgemm_handle()->get_c_nnz());
    require_fits<int>("Amg", "the number of entries of a product", entries);

    columns = allocate<int, Exec>("Nonzero::product::columns", entries);
    auto values = allocate<float, Exec>("Nonzero::product::values", entries);
    const auto zeros = filled<float, Exec>(exec, "Nonzero::product::zeros", larger(A.edges(), B.edges()));
    wait_for(exec);
    if (entries > 0) {
      products::spgemm_numeric(&handle, A.rows, B.rows, B.cols, a_offsets, A.columns,
                               Array<const float, Exec>(zeros.data(), A.edges()), false, b_offsets, B.columns,
                               Array<const float, Exec>(zeros.data(), B.edges()), false, offsets, columns, values);
    }
    wait_for(Exec());
  }
  const Graph<Exec> C{A.rows, B.cols, converted<int, Exec>(exec, "Nonzero::product::offsets", offsets), columns};
  if (sorted && !is_strictly_sorted(exec, C.offsets, columns)) sort_segments(exec, C.offsets, columns, Ascending());
  wait_for(exec);
  return C;
}

NONZERO_FOR_SPACES(NONZERO_INSTANTIATE_PRODUCT)

}  // namespace nonzero::detail
