// For docs/porting.md: the same application, if it keeps its matrix in Kokkos Kernels' type.
#include <nonzero/interop/kokkos_kernels.hpp>
#include <nonzero/nonzero.hpp>

#include "application.hpp"
#include "checks.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const app::Matrix m = app::make_matrix(100, 1.0);
  const KokkosSparse::CrsMatrix<double, int, app::Exec::device_type, void, int> theirs(
      "heat", m.n, m.n, m.values.size(), m.values, m.offsets, m.columns);
  const app::Vector b("b", m.n), x("x", m.n);
  Kokkos::deep_copy(b, 1.0);

  const auto A = nonzero::from_kokkos_kernels(theirs);
  const nonzero::Cg cg(nonzero::tune(A), nonzero::Jacobi(A), {.rtol = 1e-10});

  Checks checks;
  checks.expect(A.values().data() == theirs.values.data(), "the two matrices share their values");
  checks.expect(cg.solve(b, x).converged(), "the solve converges");
  checks.expect(app::relative_residual(m, b, x) < 2e-10, "it solves the application's system");
  return checks.finish();
}
