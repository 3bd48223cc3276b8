// Solves with CG on a COO matrix and vectors in raw device memory, and prints each iteration's residual.
#include <iomanip>
#include <iostream>
#include <nonzero/nonzero.hpp>

#include "device_memory.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  int* rows = on_device<int>({0, 0, 1, 1, 1, 2, 2, 2, 3, 3});
  int* columns = on_device<int>({0, 1, 0, 1, 2, 1, 2, 3, 2, 3});
  float* values = on_device<float>({2, -1, -1, 2, -1, -1, 2, -1, -1, 2});
  float *b = on_device<float>({1, 2, 2, 1}), *x = on_device<float>({0, 0, 0, 0});
  {
    const nonzero::CooMatrix<float> A(4, 4, 10, rows, columns, values);
    const nonzero::Cg cg(A, {.rtol = 1e-5, .max_iterations = 100, .monitor = nonzero::print_residuals(std::cout)});
    const Kokkos::View<float*> solution(x, 4);
    const nonzero::SolveResult result = cg.solve(Kokkos::View<const float*>(b, 4), solution);

    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), solution);
    std::cout << to_string(result.status) << ": x =" << std::setprecision(4);
    for (int i = 0; i < 4; ++i) std::cout << ' ' << host(i);
    std::cout << '\n';
  }
  for (void* pointer : std::vector<void*>{rows, columns, values, b, x}) Kokkos::kokkos_free(pointer);
}
