// The small dense matrices of an eigensolver, on the host. Free of Kokkos.
#pragma once

#include <complex>
#include <nonzero/core/detail/ranks.hpp>
#include <optional>
#include <vector>

namespace nonzero::detail {

/// By columns.
struct Dense {
  using Number = std::complex<double>;

  Dense(int its_rows, int its_cols) : rows(its_rows), cols(its_cols), values(std::size_t(its_rows) * its_cols) {}

  Number& operator()(int i, int j) { return values[std::size_t(j) * rows + i]; }
  const Number& operator()(int i, int j) const { return values[std::size_t(j) * rows + i]; }

  int rows, cols;
  std::vector<Number> values;
};

struct Eigenpairs {
  bool is_of_negative_mass(int k) const { return has_indefinite_mass && values[k] < 0; }

  std::vector<double> values = {};  // ascending
  Dense vectors = {0, 0};
  bool has_indefinite_mass = false;  // then the negative values come after the positive ones
};

/// The places of the values, from that of the smallest on.
std::vector<int> ascending_order(const std::vector<double>& values);

/// Refuses a build without LAPACK.
void require_lapack(const char* function);

/// Of A y = value B y, from the upper triangles, with y^H B y = 1. None if B is not positive definite.
std::optional<Eigenpairs> hermitian_eigenpairs(Dense A, Dense B);

/// The same from the first rank, on all. LAPACK's bits, and the signs of its vectors, depend on the CPU and the
/// threads.
std::optional<Eigenpairs> shared_eigenpairs(const Ranks* ranks, const Dense& A, const Dense& B);

/// C for which C^H G C is the identity, where G is a Gram matrix. It leaves out the directions whose square is below
/// `least`: with `normalize`, once all the vectors have the length 1.
Dense orthonormalizer(const Ranks* ranks, Dense G, double least, bool normalize);

/// The `count` smallest pairs of K y = value M y with y^H M y = 1, or all finite ones if those are fewer. M may be
/// singular. `size` is about the largest value that is wanted, or 0. None if no K + shift M is positive definite.
/// If M is indefinite, they are those with the largest 1 / value, and |y^H M y| = 1.
std::optional<Eigenpairs> smallest_pairs(const Ranks* ranks, const Dense& K, const Dense& M, int count, double size,
                                         double epsilon);

struct NextBasis {
  Dense rotation;  // orthonormal columns: those that span Y, then those of the steps
  Dense vectors;   // Y in the first of them
};

/// The first `old_count` rows of Y belong to the last vectors. The rest of each column that `moved` is its step.
NextBasis next_basis(const Dense& Y, int old_count, const std::vector<int>& moved);

}  // namespace nonzero::detail
