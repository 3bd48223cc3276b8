#include "solvers/cg_across_ranks.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
Method<Scalar, Exec> compiled_cg() {
  constexpr bool as_on_gpu = !on_host<Exec>;
  Method<Scalar, Exec> method = cg_method<Scalar, Exec, as_on_gpu>;
  if constexpr (sizeof(real_t<Scalar>) == 8) {
    method.run = [](const Run<Scalar, Exec>& c) {
      return c.ranks != nullptr && c.ranks->size() > 1 ? cg_with_one_reduction<Scalar, Exec, as_on_gpu>(c)
                                                       : ConjugateGradients<Scalar, Exec, as_on_gpu>::run(c);
    };
  }
  return method;
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template Method<Scalar, Exec> compiled_cg();
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
