// Lobpcg: the smallest eigenvalues of K x = lambda M x, and their vectors.
#pragma once

#include <nonzero/solvers/solver.hpp>

namespace nonzero {

/// A pair has converged when |K x - lambda M x| <= max(rtol |lambda|, atol) |M x|. For an eigenvalue of 0, the smallest
/// other one takes the place of |lambda|.
struct EigenOptions {
  double rtol = 1e-6;
  double atol = 0;
  int max_iterations = 1000;
};

struct [[nodiscard]] EigenResult {
  SolveStatus status = SolveStatus::iteration_limit;
  int iterations = 0;
  /// Ascending, one for each column of X. They are NaN if not even a first estimate could be made.
  std::vector<double> eigenvalues = {};
  /// As `rtol` measures them, recomputed from the vectors that are returned.
  std::vector<double> relative_residuals = {};

  bool converged() const { return status == SolveStatus::converged; }
};

namespace detail {

/// It is compiled in src/solvers.
template <class Scalar, class Exec>
struct EigenProblem {
  using Map = MapPointer<Scalar, Exec>;

  /// Refuses shapes and options that do not fit, and a build without LAPACK.
  void check() const;
  EigenResult solve(const Exec& exec, const Columns<Scalar>& X) const;

  Map K;
  std::optional<Map> M = {}, preconditioner = {};
  EigenOptions options = {};
};

}  // namespace detail

/// K and M are Hermitian, and M is positive semidefinite. It shares them and the preconditioner, which approximates the
/// inverse of K. Without M, that is the identity.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class Lobpcg {
  using Exec = typename Space::execution_space;
  static_assert(detail::require_compiled<Scalar, Exec>());

 public:
  using scalar_type = Scalar;
  using execution_space = Exec;

  Lobpcg() = default;

  template <detail::AnyMatrix Stiffness, detail::AnyMatrix Mass, detail::AnyMatrix Inverse>
  Lobpcg(const Stiffness& K, const Mass& M, const Inverse& preconditioner, const EigenOptions& options = {})
      : problem_{detail::as_map<Scalar, Exec>(K), detail::as_map<Scalar, Exec>(M),
                 detail::as_preconditioner<Scalar, Exec>(preconditioner), options} {
    problem_.check();
  }

  /// `second` is the preconditioner if it is a Preconditioner or an Operator, and M if it is a matrix.
  template <detail::AnyMatrix Stiffness, detail::AnyMatrix Second>
  Lobpcg(const Stiffness& K, const Second& second, const EigenOptions& options = {})
      : problem_{.K = detail::as_map<Scalar, Exec>(K), .options = options} {
    (detail::AnyOperator<Second> ? problem_.preconditioner : problem_.M) =
        detail::as_preconditioner<Scalar, Exec>(second);
    problem_.check();
  }

  template <detail::AnyMatrix Stiffness>
  explicit Lobpcg(const Stiffness& K, const EigenOptions& options = {})
      : problem_{.K = detail::as_map<Scalar, Exec>(K), .options = options} {
    problem_.check();
  }

  /// X is row by mode, and holds the guesses; a column of zeros starts at random. On return, X^H M X is the identity.
  /// Not converging is a status.
  template <detail::AnyView Modes>
  EigenResult solve(const Exec& exec, const Modes& X) const {
    static_assert(detail::rank_of<Modes> == 2 && std::is_same_v<typename Modes::value_type, Scalar>,
                  "nonzero: X is a View of the solver's scalar, row by mode, that can be written");
    detail::require_reachable<Exec, Modes>();
    return problem_.solve(exec, detail::as_columns(X));
  }
  template <detail::AnyView Modes>
  EigenResult solve(const Modes& X) const {
    return solve(Exec(), X);
  }

 private:
  detail::EigenProblem<Scalar, Exec> problem_;
};

template <detail::AnyMatrix Matrix, detail::AnyMatrix Mass, detail::AnyMatrix Inverse>
Lobpcg(const Matrix&, const Mass&, const Inverse&, const EigenOptions& = {})
    -> Lobpcg<typename Matrix::scalar_type, typename Matrix::execution_space>;
template <detail::AnyMatrix Matrix, detail::AnyMatrix Second>
Lobpcg(const Matrix&, const Second&, const EigenOptions& = {})
    -> Lobpcg<typename Matrix::scalar_type, typename Matrix::execution_space>;
template <detail::AnyMatrix Matrix>
Lobpcg(const Matrix&, const EigenOptions& = {})
    -> Lobpcg<typename Matrix::scalar_type, typename Matrix::execution_space>;

}  // namespace nonzero
