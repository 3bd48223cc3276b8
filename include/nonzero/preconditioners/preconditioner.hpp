// Preconditioner: an Operator that approximates the inverse of a matrix, and can take that matrix's new values.
#pragma once

#include <functional>
#include <nonzero/preconditioners/detail/preconditioner_map.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>

namespace nonzero {

/// Any preconditioner. `multiply(M, r, z)` applies it, on one instance at a time: also transposed, and with z the same
/// vector as r. Copies share one state.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class Preconditioner : public Operator<Scalar, Space> {
  using Exec = typename Space::execution_space;
  using Map = detail::MapPointer<Scalar, Exec>;
  using State = detail::PreconditionerMap<Scalar, Exec>;
  static_assert(detail::require_compiled<Scalar, Exec>());

 public:
  /// For multiply.
  static constexpr bool applies_in_place = true;

  Preconditioner() = default;

  /// The application's own. `update_values` calls `refresh`.
  Preconditioner(const Operator<Scalar, Space>& M, std::function<void()> refresh = {})
      : Preconditioner(State::of_application(map_of(M), std::move(refresh))) {}

  /// Between a Space and its Kokkos::Device.
  template <class Other, class = std::enable_if_t<std::is_same_v<typename Other::execution_space, Exec>>>
  Preconditioner(const Preconditioner<Scalar, Other>& other) : Preconditioner(other.state_) {}

  /// The kind that `options` belong to, or that they name as text. Waits for `exec`.
  template <detail::AnyMatrix Matrix, class Options>
  Preconditioner(const Exec& exec, const Matrix& A, const Options& options)
      : Preconditioner(State::build(exec, with_entries(A), options)) {}

  /// Takes the values of a matrix with the same pattern, and keeps what depends only on that. Waits for `exec`.
  template <detail::AnyMatrix Matrix>
  void update_values(const Exec& exec, const Matrix& A) const {
    if (!state_) detail::fail("Preconditioner::update_values", "the preconditioner is default-constructed");
    state_->update_values(exec, with_entries(A));
  }
  template <detail::AnyMatrix Matrix>
  void update_values(const Matrix& A) const {
    update_values(Exec(), A);
  }

  /// With a new near null space too, of as many vectors: that of a body which has turned. A kind that takes none
  /// ignores it.
  template <detail::AnyMatrix Matrix>
  void update_values(const Exec& exec, const Matrix& A, const NearNullSpace& modes) const {
    if (state_) state_->offer_modes(modes);
    update_values(exec, A);
  }
  template <detail::AnyMatrix Matrix>
  void update_values(const Matrix& A, const NearNullSpace& modes) const {
    update_values(Exec(), A, modes);
  }

  /// What was set up. For people: its form may change.
  std::string report() const { return state_ ? state_->report() : std::string(); }

 private:
  template <class, class>
  friend class Preconditioner;

  explicit Preconditioner(const std::shared_ptr<State>& state) : Operator<Scalar, Space>(Map(state)), state_(state) {}

  template <class Matrix>
  static Map with_entries(const Matrix& A) {
    return detail::MapTraits<Matrix>::template make_with_entries<Scalar, Exec>(A);
  }

  std::shared_ptr<State> state_;
};

/// From a name and any options, such as "ilu" or "amg degree=3". docs/options.md lists them.
template <detail::ExecutionSpace Exec, detail::AnyMatrix Matrix>
Preconditioner<typename Matrix::scalar_type, Exec> make_preconditioner(const Exec& exec, std::string_view text,
                                                                       const Matrix& A) {
  return {exec, A, text};
}
template <detail::AnyMatrix Matrix>
auto make_preconditioner(std::string_view text, const Matrix& A) {
  return make_preconditioner(typename Matrix::execution_space(), text, A);
}

}  // namespace nonzero
