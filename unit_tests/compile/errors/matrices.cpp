// Wrong uses of the formats, the products and the files.
#include <nonzero/io/matrix_market.hpp>
#include <nonzero/multiply/multiply.hpp>

#include "views.hpp"

using namespace nonzero;

// error: a matrix's arrays are Views of rank 1
void values_of_rank_2() { CrsMatrix<double>(1, 1, view<int*>(), view<int*>(), view<double**>()); }

// error: a View's element type differs from the matrix's Scalar, Ordinal or Offset
void values_of_another_scalar() { CrsMatrix<double>(1, 1, view<int*>(), view<int*>(), view<float*>()); }

// error: a View is not of rank 1, or its element type differs from the matrix's Scalar or Ordinal
void append_another_scalar(const CooMatrix<double>& A) { A.append(view<int*>(), view<int*>(), view<float*>()); }

// error: x and y must both have rank 1, or both rank 2
void unequal_ranks() { multiply(matrix(), view<double**>(), view<double*>()); }

// error: the result cannot be a View of const
void const_product() { multiply(matrix(), view<double*>(), view<const double*>()); }

// error: vectors must hold float, double, or Kokkos::complex of one of them
void integer_vector() { multiply(matrix(), view<int*>(), view<double*>()); }

// error: a complex product needs a complex result
void real_result() { multiply(matrix(), view<Complex*>(), view<double*>()); }

// error: y and b must have the same rank and scalar
void add_another_scalar() { multiply_add(matrix(), view<double*>(), view<float*>(), view<double*>()); }

// error: a vector is a View of rank 1 or 2 of float, double, or Kokkos::complex of one of them
void write_rank_3() { write_matrix_market("a.mtx", view<double***>()); }

/// Kokkos knows of no execution space that reaches it.
struct FarMemory : Kokkos::HostSpace {
  using memory_space = FarMemory;
  using device_type = Kokkos::Device<execution_space, FarMemory>;
};

// error: the execution space cannot reach an argument's memory. Move a matrix with
void unreachable(const Kokkos::View<double*, FarMemory>& x) { multiply(matrix(), x, view<double*>()); }
