// nonzero-bench spmv, for one problem.
#pragma once

#include "problems/problem.hpp"
#include "report/results.hpp"

namespace bench {

template <class Scalar>
ProblemResults run_spmv(const Problem& problem, const Options& options);

}  // namespace bench
