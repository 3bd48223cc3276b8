// Preconditioner: an Operator that approximates the inverse of a matrix, and can take that matrix's new values.
#pragma once

#include <functional>
#include <nonzero/preconditioners/detail/source.hpp>
#include <nonzero/preconditioners/options.hpp>

namespace nonzero {
namespace detail {

template <class Scalar, class Exec>
class Inverse : public AssigningMap<Scalar, Exec> {
 public:
  using AssigningMap<Scalar, Exec>::AssigningMap;

  /// A has the right shape. If it is refused on any rank, the old values stay on all.
  virtual void update(const Exec& exec, const Source<Scalar, Exec>& A) = 0;
  virtual std::string report() const = 0;
};

template <class Scalar, class Exec>
using InversePointer = std::shared_ptr<Inverse<Scalar, Exec>>;

// Each is compiled in src/preconditioners, and gives an Inverse that is ready for its first `update`.
template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const JacobiOptions& options);
template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const BlockJacobiOptions& options);
template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const ChebyshevOptions& options);
template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const IluOptions& options);
template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const GaussSeidelOptions& options);
template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const AmgOptions& options);
template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, std::string_view name);

template <class Scalar, class Exec>
class UsersInverse final : public Inverse<Scalar, Exec> {
 public:
  UsersInverse(const Erased<Scalar, Exec>& M, std::function<void()> refresh)
      : Inverse<Scalar, Exec>(M.rows), map_(M.map), refresh_(std::move(refresh)) {
    if (!M.map) fail("Preconditioner", "M is default-constructed");
    if (M.rows != M.cols) fail("Preconditioner", "M is ", M.rows, " x ", M.cols, ", but must be square");
  }

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    map_->apply(exec, Scalar(1), x, Scalar(0), y);
  }
  void update(const Exec& /*exec*/, const Source<Scalar, Exec>& /*A*/) override {
    if (refresh_) refresh_();
  }
  std::string report() const override { return "the application's own operator\n"; }

 private:
  std::shared_ptr<const LinearMap<Scalar, Exec>> map_;
  std::function<void()> refresh_;
};

}  // namespace detail

/// Any preconditioner. `multiply(M, r, z)` applies it, on one instance at a time. Copies share one state.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class Preconditioner : public Operator<Scalar, Space> {
  using Exec = typename Space::execution_space;
  using Source = detail::Source<Scalar, Exec>;
  static_assert(detail::require_compiled<Scalar, Exec>());

 public:
  Preconditioner() = default;

  /// The application's own. `update_values` calls `refresh`.
  Preconditioner(const Operator<Scalar, Space>& M, std::function<void()> refresh = {})
      : Preconditioner(std::make_shared<detail::UsersInverse<Scalar, Exec>>(erased_of(M), std::move(refresh)),
                       erased_of(M).ranks) {}

  /// Between a Space and its Kokkos::Device.
  template <class Other, class = std::enable_if_t<std::is_same_v<typename Other::execution_space, Exec>>>
  Preconditioner(const Preconditioner<Scalar, Other>& other) : Preconditioner(other.inverse_, erased_of(other).ranks) {}

  /// The kind that `options` belong to, or that is named. Waits for `exec`.
  template <detail::AnyMatrix Matrix, class Options>
  Preconditioner(const Exec& exec, const Matrix& A, const Options& options) {
    const Source source = detail::SourceOf<Matrix>::template as<Scalar>(exec, "Preconditioner", A);
    detail::together(source.whole.ranks.get(), [&] {
      require_shape("Preconditioner", source, source.whole.rows);
      *this = {detail::make_inverse<Scalar, Exec>(source.whole.rows, options), source.whole.ranks};
    });
    update(exec, source);
  }

  /// Takes the values of a matrix with the same pattern, and keeps what depends only on that. Waits for `exec`.
  template <detail::AnyMatrix Matrix>
  void update_values(const Exec& exec, const Matrix& A) const {
    constexpr const char* function = "Preconditioner::update_values";
    if (!inverse_) detail::fail(function, "the preconditioner is default-constructed");
    const Source source = detail::SourceOf<Matrix>::template as<Scalar>(exec, function, A);
    const detail::Ranks* const ranks = (source.whole.ranks ? source.whole.ranks : erased_of(*this).ranks).get();
    detail::together(ranks, [&] { require_shape(function, source, this->rows()); });
    detail::together(ranks, [&] { update(exec, source); });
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

  Preconditioner(const detail::InversePointer<Scalar, Exec>& inverse, const std::shared_ptr<const detail::Ranks>& ranks)
      : inverse_(inverse) {
    if (!inverse) return;
    Operator<Scalar, Space>::operator=(
        Operator<Scalar, Space>(detail::Erased<Scalar, Exec>{inverse->rows(), inverse->rows(), inverse, ranks}));
  }

  static void require_shape(const char* function, const Source& A, detail::Index rows) {
    if (!A.whole.map) detail::fail(function, "A is default-constructed");
    if (A.whole.rows != rows || A.whole.cols != rows)
      detail::fail(function, "A is ", A.whole.rows, " x ", A.whole.cols, ", but must be ", rows, " x ", rows);
  }

  void update(const Exec& exec, const Source& A) const {
    const detail::Region region("Nonzero::Preconditioner::update_values");
    detail::together(A.whole.ranks.get(), [&] { inverse_->update(exec, A); });
    exec.fence();
  }

  detail::InversePointer<Scalar, Exec> inverse_;
};

/// "none", "jacobi", "block-jacobi", "chebyshev", "ilu", "gauss-seidel" or "amg", with its default options.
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
