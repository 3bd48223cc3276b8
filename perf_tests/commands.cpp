#include "commands.hpp"

#include <nonzero/core/detail/compiled.hpp>

namespace bench {
namespace {

template <class Scalar>
ProblemResults run_as(const Problem& problem, const Options& options) {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    if (options.command == Command::modes) return run_modes<Scalar>(problem, options);
    return options.command == Command::solve ? run_solve<Scalar>(problem, options) : run_spmv<Scalar>(problem, options);
  } else {
    throw nonzero::Error(nonzero::detail::join(problem.name, " needs ", problem.complex ? "complex_" : "",
                                               options.single_precision ? "float" : "double",
                                               ", which this build's NONZERO_SCALARS leaves out"));
  }
}

}  // namespace

ProblemResults run_command(const Problem& problem, const Options& options) {
  if (options.variant.mixed && problem.complex)
    throw nonzero::Error(problem.name + " is complex, but --precision mixed takes real values");
  if (options.variant.mixed && !nonzero::detail::is_compiled<float>)
    throw nonzero::Error("--precision mixed needs float, which this build's NONZERO_SCALARS leaves out");
  if (options.single_precision) {
    return problem.complex ? run_as<Kokkos::complex<float>>(problem, options) : run_as<float>(problem, options);
  }
  return problem.complex ? run_as<Kokkos::complex<double>>(problem, options) : run_as<double>(problem, options);
}

}  // namespace bench
