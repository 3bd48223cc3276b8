// Solver: a Krylov method, with its operator, its preconditioner and its workspace.
#pragma once

#include <nonzero/assembly/fixed_at.hpp>
#include <nonzero/core/detail/compiled.hpp>
#include <nonzero/core/detail/rounding_map.hpp>
#include <nonzero/multiply/detail/matrix_map.hpp>
#include <nonzero/solvers/control.hpp>
#include <optional>
#include <vector>

namespace nonzero {
namespace detail {

/// What the copies of a Solver share. It is compiled in src/solvers.
template <class Scalar, class Exec>
class SolverState {
 public:
  static std::shared_ptr<SolverState> make(std::string_view method, const MapPointer<Scalar, Exec>& A,
                                           const std::optional<MapPointer<Scalar, Exec>>& M, SolveOptions options);

  SolverState() = default;
  SolverState(const SolverState&) = delete;
  SolverState& operator=(const SolverState&) = delete;
  virtual ~SolverState() = default;

  virtual const SolveOptions& options() const = 0;
  /// Whether the method takes the `definite()` form of a preconditioner.
  virtual bool is_hermitian() const = 0;
  /// g is null unless A has constraints.
  virtual std::vector<SolveResult> solve(const Exec& exec, const Columns<const Scalar>& b, const Columns<Scalar>& x,
                                         const FixedValues<Scalar>* g, const SolveOptions& options) = 0;
};

/// Of a solve with such a right-hand side.
template <class B>
using result_t = std::conditional_t<rank_of<B> == 2, std::vector<SolveResult>, SolveResult>;

/// A preconditioner may have another precision than the solver.
template <class Scalar, class Exec, class Matrix>
MapPointer<Scalar, Exec> as_preconditioner(const Matrix& M) {
  using Own = typename Matrix::scalar_type;
  if constexpr (AnyOperator<Matrix> && !std::is_same_v<Own, Scalar> && is_complex<Own> == is_complex<Scalar>) {
    if (M.rows() != M.cols())
      fail("Solver", "the preconditioner is ", M.rows(), " x ", M.cols(), ", but must be square");
    return map_of(M) ? std::make_shared<RoundingMap<Scalar, Exec, Own>>(map_of(M)) : nullptr;
  } else {
    return as_map<Scalar, Exec>(M);
  }
}

}  // namespace detail

/// Any solver. It shares A and M, and so sees their new values. Copies share one state, and one solve at a time.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class Solver {
  using Exec = typename Space::execution_space;
  using State = detail::SolverState<Scalar, Exec>;
  static_assert(detail::require_compiled<Scalar, Exec>());

 public:
  using scalar_type = Scalar;
  using execution_space = Exec;

  Solver() = default;

  /// `method` is a name and any options, such as "cg" or "gmres restart=50"; those replace the same in `options`.
  /// M approximates the inverse of A.
  template <detail::AnyMatrix Matrix, detail::AnyMatrix Preconditioning>
  Solver(std::string_view method, const Matrix& A, const Preconditioning& M, const SolveOptions& options = {})
      : state_(State::make(method, detail::as_map<Scalar, Exec>(A), detail::as_preconditioner<Scalar, Exec>(M),
                           options)) {}
  template <detail::AnyMatrix Matrix>
  Solver(std::string_view method, const Matrix& A, const SolveOptions& options = {})
      : state_(State::make(method, detail::as_map<Scalar, Exec>(A), std::nullopt, options)) {}

  /// Between a Space and its Kokkos::Device.
  template <class Other, class = std::enable_if_t<std::is_same_v<typename Other::execution_space, Exec>>>
  Solver(const Solver<Scalar, Other>& other) : state_(other.state_) {}

  const SolveOptions& options() const { return state().options(); }

  /// Improves the guess x until A x = b. Not converging is a status; x is then the best iterate.
  /// x is complete on return. `options` replace the solver's own for this call. Views of rank 2 have a system in each
  /// column, and give a result for each.
  template <detail::AnyView B, detail::AnyView X>
  [[nodiscard]] detail::result_t<B> solve(const Exec& exec, const B& b, const X& x, const SolveOptions& options) const {
    return run(exec, b, x, nullptr, options);
  }
  template <detail::AnyView B, detail::AnyView X>
  [[nodiscard]] detail::result_t<B> solve(const Exec& exec, const B& b, const X& x) const {
    return solve(exec, b, x, options());
  }
  template <detail::AnyView B, detail::AnyView X>
  [[nodiscard]] detail::result_t<B> solve(const B& b, const X& x, const SolveOptions& options) const {
    return solve(Exec(), b, x, options);
  }
  template <detail::AnyView B, detail::AnyView X>
  [[nodiscard]] detail::result_t<B> solve(const B& b, const X& x) const {
    return solve(Exec(), b, x, options());
  }

  /// The same for a Constrained A. It writes the fixed values into x, and does not change b.
  template <detail::AnyView B, detail::AnyView X, class... G>
  [[nodiscard]] detail::result_t<B> solve(const Exec& exec, const B& b, const X& x, const FixedAt<G...>& g,
                                          const SolveOptions& options) const {
    const auto values = detail::fixed_values<Scalar, Exec>(g);
    return run(exec, b, x, &values, options);
  }
  template <detail::AnyView B, detail::AnyView X, class... G>
  [[nodiscard]] detail::result_t<B> solve(const Exec& exec, const B& b, const X& x, const FixedAt<G...>& g) const {
    return solve(exec, b, x, g, options());
  }
  template <detail::AnyView B, detail::AnyView X, class... G>
  [[nodiscard]] detail::result_t<B> solve(const B& b, const X& x, const FixedAt<G...>& g,
                                          const SolveOptions& options) const {
    return solve(Exec(), b, x, g, options);
  }
  template <detail::AnyView B, detail::AnyView X, class... G>
  [[nodiscard]] detail::result_t<B> solve(const B& b, const X& x, const FixedAt<G...>& g) const {
    return solve(Exec(), b, x, g, options());
  }

 private:
  template <class, class>
  friend class Solver;

  template <class B, class X>
  detail::result_t<B> run(const Exec& exec, const B& b, const X& x, const detail::FixedValues<Scalar>* g,
                          const SolveOptions& options) const {
    static_assert(std::is_same_v<detail::value_t<B>, Scalar> && std::is_same_v<typename X::value_type, Scalar>,
                  "nonzero: b and x must hold the solver's scalar, and x cannot be a View of const");
    static_assert(detail::rank_of<B> == detail::rank_of<X> && (detail::rank_of<B> == 1 || detail::rank_of<B> == 2),
                  "nonzero: b and x are both of rank 1, or both of rank 2");
    detail::require_reachable<Exec, B, X>();
    auto results = state().solve(exec, detail::as_columns(b).as_const(), detail::as_columns(x), g, options);
    if constexpr (detail::rank_of<B> == 2) {
      return results;
    } else {
      return results[0];
    }
  }

  State& state() const {
    if (!state_) detail::fail("Solver", "the solver is default-constructed");
    return *state_;
  }

  std::shared_ptr<State> state_;
};

/// As Solver's constructors, in A's scalar and space.
template <detail::AnyMatrix Matrix, detail::AnyMatrix Preconditioning>
auto make_solver(std::string_view method, const Matrix& A, const Preconditioning& M, const SolveOptions& options = {}) {
  return Solver<typename Matrix::scalar_type, typename Matrix::execution_space>(method, A, M, options);
}
template <detail::AnyMatrix Matrix>
auto make_solver(std::string_view method, const Matrix& A, const SolveOptions& options = {}) {
  return Solver<typename Matrix::scalar_type, typename Matrix::execution_space>(method, A, options);
}

}  // namespace nonzero
