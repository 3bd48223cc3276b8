// Passes a matrix between Kokkos Kernels and Nonzero, which share its arrays.
#include <iostream>
#include <nonzero/interop/kokkos_kernels.hpp>
#include <nonzero/nonzero.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto theirs = nonzero::to_kokkos_kernels(nonzero::gallery::laplace2d<double>(3));
  const auto ours = nonzero::from_kokkos_kernels(theirs);
  Kokkos::deep_copy(theirs.values, 2.0);  // which changes ours too

  const Kokkos::View<double*> x("x", ours.cols()), y("y", ours.rows());
  Kokkos::deep_copy(x, 1.0);
  nonzero::multiply(nonzero::tune(ours), x, y);
  std::cout << "the middle row adds up to " << Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y)(4) << '\n';
}
