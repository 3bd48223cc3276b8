// Reads a Matrix Market file, or makes a Laplacian, tunes it, and multiplies it by a vector of ones.
#include <iostream>
#include <nonzero/nonzero.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    const auto A = argc > 1 ? nonzero::read_matrix_market<double>(argv[1]) : nonzero::gallery::laplace2d<double>(100);
    const auto T = nonzero::tune(A);

    const Kokkos::View<double*> x("x", A.cols()), y("y", A.rows());
    Kokkos::deep_copy(x, 1.0);
    nonzero::multiply(T, x, y);

    double sum = 0;
    Kokkos::parallel_reduce(
        "sum", A.rows(), KOKKOS_LAMBDA(int i, double& part) { part += y(i); }, sum);
    std::cout << T.report() << "the entries of A add up to " << sum << '\n';
  } catch (const nonzero::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
