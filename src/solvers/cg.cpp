#include "solvers/cg.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
Method<Scalar, Exec> compiled_cg() {
  return cg_method<Scalar, Exec, !on_host<Exec>>;
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template Method<Scalar, Exec> compiled_cg();
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
