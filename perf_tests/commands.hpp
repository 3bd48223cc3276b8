// nonzero-bench spmv and solve, for one problem.
#pragma once

#include "problems/problem.hpp"
#include "report/results.hpp"

namespace bench {

template <class Scalar>
ProblemResults run_spmv(const Problem& problem, const Options& options);

template <class Scalar>
ProblemResults run_solve(const Problem& problem, const Options& options);

}  // namespace bench
