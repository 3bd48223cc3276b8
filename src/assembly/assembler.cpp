// What Assembler and TripletAssembler declare `extern`, for the usual types.
#include <nonzero/assembly/detail/plans.hpp>

namespace nonzero::detail {

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template CrsMatrix<Scalar, Exec> SumPlan<Exec, int, int>::matrix<Scalar, Exec>(const Exec&) const;
NONZERO_FOR_SCALARS_AND_SPACES
#undef NONZERO_INSTANTIATE
#define NONZERO_INSTANTIATE(Exec)                                                                         \
  template struct Planner<Exec, int, int>;                                                                \
  template struct Planner<Exec, int, Index>;                                                              \
  template struct Planner<Exec, Index, Index>;                                                            \
  template void require_pattern(const Exec&, const char*, const char*, const CrsPattern<Exec, int, int>&, \
                                const CrsPattern<Exec, int, int>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
