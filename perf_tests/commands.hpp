// nonzero-bench spmv, solve and modes, for one problem.
#pragma once

#include "problems/description.hpp"
#include "report/results.hpp"

namespace bench {

/// One of the three below, in the scalar that the problem and the options ask for.
ProblemResults run_command(const Problem& problem, const Options& options);

template <class Scalar>
ProblemResults run_spmv(const Problem& problem, const Options& options);

template <class Scalar>
ProblemResults run_solve(const Problem& problem, const Options& options);

template <class Scalar>
ProblemResults run_modes(const Problem& problem, const Options& options);

}  // namespace bench
