// The sparse factors of a matrix whose rows lie on one rank or many. It takes host memory. Free of Kokkos.
//
// The first rank gathers the matrix, and the vectors of each solve. If the matrix is large and the parallel MUMPS is at
// hand, all ranks share the factors and the work. Otherwise the first does it alone, and on a GPU where it can.
#pragma once

#include "preconditioners/direct/gpu_cholesky.hpp"
#include "preconditioners/direct/mumps.hpp"

namespace nonzero::detail {

/// A matrix is singular if some y' A x is at most `least_quotient` of |y|' |A| |x|.
struct Singularity {
  double least_quotient = 0x1p-51;  // shells that float or slide gave up to a third of it
  /// So many null vectors are taken away by a spring each. Any more are refused. The pattern has to have its diagonal.
  int most_springs = 0;
};

/// Where the caller keeps its matrix.
enum class Home { host, gpu };

/// Its functions are collective, and throw on all ranks or on none. T is double or std::complex<double>.
template <class T>
class Factors {
 public:
  /// Of this rank's rows: how many entries each has, and their global columns, ascending.
  Factors(std::shared_ptr<const Ranks> ranks, std::vector<int> lengths, std::vector<int> columns, Home home);

  /// If it refuses them, it has the old values again.
  void set_values(std::vector<T> values, const Singularity& singularity);

  /// Each of this rank's rows has `count` columns side by side.
  std::vector<T> solve(std::vector<T> b, int count, bool transposed);

  // These are not collective.

  std::string report() const;
  /// Known only of a real symmetric matrix.
  std::optional<std::int64_t> negative_eigenvalues() const;

 private:
  bool is_first() const { return !ranks_ || ranks_->rank() == 0; }
  /// Whether this rank calls MUMPS.
  bool takes_part() const { return is_first() || communicators_; }
  /// No rank has failed when it returns, so the caller may communicate.
  void keep_in_step() const;

  void choose_build();
  void factor(const ScaledMatrix<T>& A, bool symmetric);
  /// Whether the GPU has the factors now.
  bool try_gpu(const ScaledMatrix<T>& A);
  /// After that: a row in which a null vector is large, or `unknown_row`; or nothing if there is no such vector.
  std::optional<int> find_null_vector(const ScaledMatrix<T>& A, double least_quotient);
  /// The first rank has the columns, one after the other.
  void solve_scaled(std::vector<T>& x, int count, bool transposed);

  std::shared_ptr<const Ranks> ranks_;
  std::vector<std::int64_t> starts_;                   // of the ranks' rows
  std::optional<FortranCommunicators> communicators_;  // if the ranks share the work
  WholePattern pattern_;                               // on the first rank, as is the matrix
  ScaledMatrix<T> matrix_;

  std::unique_ptr<GpuCholesky> cholesky_;  // until MUMPS has to take over
  std::optional<Mumps<T>> mumps_;
  bool is_symmetric_ = true, is_whole_ = false, is_on_gpu_ = false;
  int analyses_ = 0, factorizations_ = 0;
  Pivoting pivoting_;
};

}  // namespace nonzero::detail
