// Lobpcg: the smallest eigenvalues of K x = lambda M x, or those near a value, and their vectors.
#pragma once

#include <nonzero/solvers/solver.hpp>

namespace nonzero {

template <class Scalar, class Space>
class Preconditioner;

struct [[nodiscard]] EigenResult {
  SolveStatus status = SolveStatus::iteration_limit;
  int iterations = 0;
  /// Ascending, one for each column of X. They are NaN if not even a first estimate could be made.
  std::vector<double> eigenvalues = {};
  /// |K x - lambda M x| / |lambda M x| on the free dofs, recomputed from the vectors that are returned.
  std::vector<double> relative_residuals = {};
  /// The likely cause of a failure, and what to try; or "". It lives as long as the program.
  const char* cause = "";
  /// How many rows were taken for fixed dofs, since they hold only a diagonal entry, the same in K and in M.
  std::int64_t marked_dofs = 0;

  bool converged() const { return status == SolveStatus::converged; }
};

namespace detail {

/// It is compiled in src/solvers/lobpcg.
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

template <class Scalar, class Space>
void take_preconditioner(const Preconditioner<Scalar, Space>&);

template <class T>
concept AnyPreconditioner = requires(const T& P) {
  detail::take_preconditioner(P);
};

template <class T>
concept MatrixOrNone = AnyMatrix<T> || std::is_same_v<T, std::nullopt_t>;

}  // namespace detail

/// K and M are Hermitian, and M is positive semidefinite. If K is positive definite, M may be indefinite, as in
/// buckling; then only the positive eigenvalues count. K may be Constrained. It shares them and the preconditioner,
/// which approximates the inverse of K, or is that of K - near M. Without M, that is the identity.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class Lobpcg {
  using Exec = typename Space::execution_space;
  static_assert(detail::require_compiled<Scalar, Exec>());

 public:
  using scalar_type = Scalar;
  using execution_space = Exec;

  Lobpcg() = default;

  /// std::nullopt leaves out M or the preconditioner.
  template <detail::AnyMatrix Stiffness, detail::MatrixOrNone Mass, detail::MatrixOrNone Preconditioning>
  Lobpcg(const Stiffness& K, [[maybe_unused]] const Mass& M, [[maybe_unused]] const Preconditioning& preconditioner,
         const EigenOptions& options = {})
      : problem_{.K = detail::as_map<Scalar, Exec>(K), .options = options} {
    if constexpr (detail::AnyMatrix<Mass>) problem_.M = detail::as_map<Scalar, Exec>(M);
    if constexpr (detail::AnyMatrix<Preconditioning>)
      problem_.preconditioner = detail::as_preconditioner<Scalar, Exec>(preconditioner);
    problem_.check();
  }

  /// `second` is the preconditioner if it is a Preconditioner, and M if it is a matrix.
  template <detail::AnyMatrix Stiffness, detail::AnyMatrix Second>
  Lobpcg(const Stiffness& K, const Second& second, const EigenOptions& options = {})
      : problem_{.K = detail::as_map<Scalar, Exec>(K), .options = options} {
    static_assert(detail::AnyPreconditioner<Second> || !detail::AnyOperator<Second>,
                  "nonzero: an Operator may be M or the preconditioner. Write Lobpcg(K, M, std::nullopt) or "
                  "Lobpcg(K, std::nullopt, preconditioner)");
    (detail::AnyPreconditioner<Second> ? problem_.preconditioner : problem_.M) =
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

template <detail::AnyMatrix Matrix, detail::MatrixOrNone Mass, detail::MatrixOrNone Preconditioning>
Lobpcg(const Matrix&, const Mass&, const Preconditioning&, const EigenOptions& = {})
    -> Lobpcg<typename Matrix::scalar_type, typename Matrix::execution_space>;
template <detail::AnyMatrix Matrix, detail::AnyMatrix Second>
Lobpcg(const Matrix&, const Second&, const EigenOptions& = {})
    -> Lobpcg<typename Matrix::scalar_type, typename Matrix::execution_space>;
template <detail::AnyMatrix Matrix>
Lobpcg(const Matrix&, const EigenOptions& = {})
    -> Lobpcg<typename Matrix::scalar_type, typename Matrix::execution_space>;

}  // namespace nonzero
