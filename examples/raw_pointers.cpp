// Multiplies with arrays that the application keeps in raw device memory. Nothing is copied.
#include <iostream>
#include <nonzero/nonzero.hpp>

#include "device_memory.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  int *offsets = on_device<int>({0, 2, 4}), *columns = on_device<int>({0, 2, 1, 2});
  double *values = on_device<double>({1, 2, 3, 4}), *x = on_device<double>({1, 2, 3}), *y = on_device<double>({0, 0});

  const nonzero::CrsMatrix<double> A(2, 3, 4, offsets, columns, values);
  const Kokkos::View<double*> result(y, 2);
  nonzero::multiply(A, Kokkos::View<const double*>(x, 3), result);

  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), result);
  std::cout << "y = " << host(0) << ' ' << host(1) << '\n';
  for (void* pointer : std::vector<void*>{offsets, columns, values, x, y}) Kokkos::kokkos_free(pointer);
}
