#include "solvers/cocg.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
Method<Scalar, Exec> compiled_cocg() {
  return cocg_method<Scalar, Exec, !on_host<Exec>>;
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template Method<Scalar, Exec> compiled_cocg();
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
