// nonzero-bench spmv and solve, for one problem.
#pragma once

#include "problems/description.hpp"
#include "report/results.hpp"

namespace bench {

/// One of the two below, in the scalar that the problem and the options ask for.
ProblemResults run_command(const Problem& problem, const Options& options);

template <class Scalar>
ProblemResults run_spmv(const Problem& problem, const Options& options);

template <class Scalar>
ProblemResults run_solve(const Problem& problem, const Options& options);

}  // namespace bench
