#include <array>
#include <iomanip>
#include <nonzero/solvers/control.hpp>
#include <ostream>
#include <sstream>

namespace nonzero {

Monitor print_residuals(std::ostream& stream) {
  return [&stream](const Iteration& iteration) {
    std::ostringstream line;  // leaves the stream's own format alone
    if (iteration.number == 0 && iteration.column == 0) line << "iteration      residual      relative\n";
    line << std::scientific << std::setprecision(6) << std::setw(9) << iteration.number << std::setw(14)
         << iteration.residual << std::setw(14) << iteration.relative_residual;
    if (iteration.column > 0) line << "  column " << iteration.column;
    line << '\n';
    stream << line.str() << std::flush;
    return true;
  };
}

const char* to_string(SolveStatus status) {
  constexpr std::array names = {"converged",  "iteration limit", "stagnation", "breakdown", "not positive definite",
                                "not finite", "stopped"};
  const auto index = static_cast<std::size_t>(status);
  return index < names.size() ? names[index] : "no status";
}

}  // namespace nonzero
