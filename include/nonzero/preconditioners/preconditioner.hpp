// Preconditioner: an Operator that approximates the inverse of a matrix, and can take that matrix's new values.
#pragma once

#include <functional>
#include <nonzero/preconditioners/detail/inverse.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>

namespace nonzero {

/// Any preconditioner. `multiply(M, r, z)` applies it, on one instance at a time. Copies share one state.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class Preconditioner : public Operator<Scalar, Space> {
  using Exec = typename Space::execution_space;
  using Map = detail::MapPointer<Scalar, Exec>;
  using Inverse = detail::Inverse<Scalar, Exec>;
  static_assert(detail::require_compiled<Scalar, Exec>());

 public:
  Preconditioner() = default;

  /// The application's own. `update_values` calls `refresh`.
  Preconditioner(const Operator<Scalar, Space>& M, std::function<void()> refresh = {})
      : Preconditioner(Inverse::of_application(map_of(M), std::move(refresh))) {}

  /// Between a Space and its Kokkos::Device.
  template <class Other, class = std::enable_if_t<std::is_same_v<typename Other::execution_space, Exec>>>
  Preconditioner(const Preconditioner<Scalar, Other>& other) : Preconditioner(other.inverse_) {}

  /// The kind that `options` belong to, or that is named. Waits for `exec`.
  template <detail::AnyMatrix Matrix, class Options>
  Preconditioner(const Exec& exec, const Matrix& A, const Options& options)
      : Preconditioner(Inverse::build(exec, with_entries(A), options)) {}

  /// Takes the values of a matrix with the same pattern, and keeps what depends only on that. Waits for `exec`.
  template <detail::AnyMatrix Matrix>
  void update_values(const Exec& exec, const Matrix& A) const {
    if (!inverse_) detail::fail("Preconditioner::update_values", "the preconditioner is default-constructed");
    inverse_->update_values(exec, with_entries(A));
  }
  template <detail::AnyMatrix Matrix>
  void update_values(const Matrix& A) const {
    update_values(Exec(), A);
  }

  /// What was set up. For people: its form may change.
  std::string report() const { return inverse_ ? inverse_->report() : std::string(); }

 private:
  template <class, class>
  friend class Preconditioner;

  explicit Preconditioner(const std::shared_ptr<Inverse>& inverse)
      : Operator<Scalar, Space>(Map(inverse)), inverse_(inverse) {}

  template <class Matrix>
  static Map with_entries(const Matrix& A) {
    return detail::AsMap<Matrix>::template make_with_entries<Scalar, Exec>(A);
  }

  std::shared_ptr<Inverse> inverse_;
};

/// "none", "jacobi", "block-jacobi", "chebyshev", "ilu", "gauss-seidel", "amg" or "saddle-point", with its default
/// options.
template <detail::ExecutionSpace Exec, detail::AnyMatrix Matrix>
Preconditioner<typename Matrix::scalar_type, Exec> make_preconditioner(const Exec& exec, std::string_view name,
                                                                       const Matrix& A) {
  return {exec, A, name};
}
template <detail::AnyMatrix Matrix>
auto make_preconditioner(std::string_view name, const Matrix& A) {
  return make_preconditioner(typename Matrix::execution_space(), name, A);
}

}  // namespace nonzero
