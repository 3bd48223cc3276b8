#include <iostream>
#include <nonzero/nonzero.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  nonzero::write_matrix_market("a.mtx.gz", nonzero::gallery::laplace2d<double>(2));
  const auto T = nonzero::tune(nonzero::read_matrix_market<double>("a.mtx.gz"));
  const Kokkos::View<double*> x("x", 4), y("y", 4);
  Kokkos::deep_copy(x, 3.0);
  nonzero::multiply(T, x, y);
  std::cout << nonzero::Amg(T).report();
  try {
    std::cout << nonzero::GaussSeidel(T).report();
  } catch (const nonzero::Error& error) {
    std::cout << error.what() << '\n';
  }
  try {
    const nonzero::Lobpcg eigensolver(T);
  } catch (const nonzero::Error& error) {
    std::cout << error.what() << '\n';
  }
  std::cout << "y[0] = " << Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y)(0) << '\n';
}
