#include <nonzero/formats/convert.hpp>

#include "core/instantiate.hpp"
#include "operands.hpp"

namespace bench {
namespace {

using nonzero::detail::join;

template <class... Views>
double bytes_of(const Views&... views) {
  return (0.0 + ... + static_cast<double>(views.size() * sizeof(typename Views::value_type)));
}

template <class Scalar>
Kernel convert(std::string_view format, const Operands<Scalar>& o, const Options& options, int block) {
  if (format == "coo") {  // sorted by row, so its product reads row offsets instead of row indices
    const auto C = nonzero::to_coo(o.A);
    return o.kernel(C, bytes_of(o.A.row_offsets(), C.columns(), C.values()));
  }
  if (format == "ell") {
    const auto E = nonzero::to_ell(o.A);
    return o.kernel(E, bytes_of(E.columns(), E.values()), join("width ", E.width()));
  }
  if (format == "sellp") {
    const auto S = nonzero::to_sellp(o.A, {.slice_height = options.slice_height, .alignment = options.alignment});
    return o.kernel(S, bytes_of(S.slice_offsets(), S.columns(), S.values()),
                    join("slice height ", options.slice_height, ", alignment ", options.alignment));
  }
  if (format == "hyb") {
    const auto H = nonzero::to_hyb(o.A);
    return o.kernel(
        H, bytes_of(H.ell().columns(), H.ell().values(), H.coo().row_indices(), H.coo().columns(), H.coo().values()),
        join("width ", H.ell().width()));
  }
  const auto B = nonzero::to_bsr(o.A, block);
  return o.kernel(B, bytes_of(B.block_offsets(), B.block_columns(), B.values()), join("block ", block));
}

}  // namespace

template <class Scalar>
Kernel in_format(std::string_view format, const Operands<Scalar>& operands, const Options& options, int block) {
  try {
    return convert(format, operands, options, block);
  } catch (const nonzero::Error& refusal) {
    throw Unsuited(refusal.what());
  }
}

#define NONZERO_INSTANTIATE(Scalar, unused) \
  template Kernel in_format(std::string_view, const Operands<Scalar>&, const Options&, int);
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )

}  // namespace bench
