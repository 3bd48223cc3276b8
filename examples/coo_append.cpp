// Builds a chain of springs by appending one batch of host triplets for each, then computes b = A x + y.
#include <array>
#include <iostream>
#include <nonzero/nonzero.hpp>

template <class T>
Kokkos::View<const T*, Kokkos::HostSpace> batch(const std::array<T, 4>& list) {
  return Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size());
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  nonzero::CooMatrix<float> A(4, 4, 8);  // room for two springs; it grows for the third
  for (int i = 0; i < 3; ++i) {
    A.append(batch<int>({i, i, i + 1, i + 1}), batch<int>({i, i + 1, i, i + 1}), batch<float>({1, -1, -1, 1}));
  }

  const Kokkos::View<float*> x("x", 4), y("y", 4), b("b", 4);
  Kokkos::deep_copy(x, batch<float>({0, 1, 4, 9}));
  Kokkos::deep_copy(y, 10.0F);
  nonzero::multiply_add(A, x, y, b);

  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), b);
  std::cout << A.nnz() << " triplets, " << nonzero::to_crs(A).nnz() << " entries, b = " << host(0) << ' ' << host(1)
            << ' ' << host(2) << ' ' << host(3) << '\n';
}
