// The matrix that remains when some dofs are fixed.
#pragma once

#include <nonzero/assembly/constrained.hpp>

namespace test {

template <class Dofs>
nonzero::CrsMatrix<double> eliminated(const nonzero::CrsMatrix<double>& K, const Dofs& dofs) {
  const Kokkos::View<double*> f("f", K.rows());
  return nonzero::eliminate(nonzero::Constrained(K, dofs), f, nonzero::fixed_at(0.0)).first;
}

}  // namespace test
