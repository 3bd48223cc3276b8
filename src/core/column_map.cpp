#include <nonzero/core/detail/column_map.hpp>

namespace nonzero::detail {

#define NONZERO_INSTANTIATE(Scalar, Exec)      \
  template struct UnfusedFinish<Scalar, Exec>; \
  template class ColumnMap<Scalar, Exec>;      \
  template class AssigningMap<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
