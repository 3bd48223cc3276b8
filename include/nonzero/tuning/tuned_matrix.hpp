// tune(A): a copy of a matrix in the layout that multiplies fastest.
#pragma once

#include <nonzero/core/detail/compiled.hpp>
#include <nonzero/multiply/detail/matrix_map.hpp>
#include <nonzero/tuning/detail/tuned.hpp>

namespace nonzero {

/// Has the numbering and the `multiply` contract of the matrix it was made from, and gives its results to
/// rounding. Copies share one state.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class TunedMatrix {
 public:
  using scalar_type = Scalar;
  using execution_space = typename Space::execution_space;
  using memory_space = typename execution_space::memory_space;

 private:
  static_assert(detail::require_compiled<Scalar, execution_space>());
  using State = detail::Tuned<Scalar, execution_space>;

 public:
  TunedMatrix() = default;

  /// As `tune`.
  template <class From, class Ordinal, class Offset>
  TunedMatrix(const execution_space& exec, const CrsMatrix<Scalar, From, Ordinal, Offset>& A,
              const TuneOptions& options) {
    detail::require_reachable<execution_space, From>();
    auto pattern = detail::compiled_pattern(exec, "tune", A);
    if (static_cast<const void*>(pattern.columns.data()) == A.columns().data())
      pattern.columns = detail::converted<int, execution_space>(exec, "Nonzero::tuned::columns", pattern.columns);
    state_ = State::make(exec, pattern, A.values().data(), options);
  }

  /// Lets TunedMatrix<double, Cuda> and TunedMatrix<double, Cuda::device_type> be assigned to each other.
  template <class Other, class = std::enable_if_t<std::is_same_v<typename Other::execution_space, execution_space>>>
  TunedMatrix(const TunedMatrix<Scalar, Other>& other) : state_(other.state_) {}

  int rows() const { return state_ ? static_cast<int>(state_->pattern().rows) : 0; }
  int cols() const { return state_ ? static_cast<int>(state_->pattern().cols) : 0; }
  std::int64_t nnz() const { return state_ ? state_->pattern().entries() : 0; }

  /// Takes the values of a matrix with the same pattern, and refuses any other. If the layout needs symmetric
  /// values and these are not, it chooses another layout.
  template <class From, class Ordinal, class Offset>
  void update_values(const execution_space& exec, const CrsMatrix<Scalar, From, Ordinal, Offset>& A) const {
    detail::require_reachable<execution_space, From>();
    if (!state_) detail::fail("TunedMatrix::update_values", "the matrix is default-constructed; call tune first");
    detail::require_pattern(exec, "TunedMatrix::update_values", "A", detail::pattern_of(A), state_->pattern());
    state_->update_values(exec, A.values().data());
  }
  template <class From, class Ordinal, class Offset>
  void update_values(const CrsMatrix<Scalar, From, Ordinal, Offset>& A) const {
    update_values(execution_space(), A);
  }

  /// The candidates, their bytes and times, and why this one was kept. For people: its form may change.
  std::string report() const { return state_ ? state_->report() : std::string(); }

  /// The layout as a short string to store, and to pass as TuneOptions::choice.
  std::string choice() const { return state_ ? state_->choice() : std::string(); }

  /// For backends. Null if it is default-constructed.
  friend const std::shared_ptr<State>& state_of(const TunedMatrix& matrix) { return matrix.state_; }

 private:
  template <class, class>
  friend class TunedMatrix;

  std::shared_ptr<State> state_;
};

template <class Scalar, class Space, class Ordinal, class Offset>
TunedMatrix<Scalar, Space> tune(const typename Space::execution_space& exec,
                                const CrsMatrix<Scalar, Space, Ordinal, Offset>& A, const TuneOptions& options = {}) {
  return {exec, A, options};
}

template <class Scalar, class Space, class Ordinal, class Offset>
TunedMatrix<Scalar, Space> tune(const CrsMatrix<Scalar, Space, Ordinal, Offset>& A, const TuneOptions& options = {}) {
  return {typename Space::execution_space(), A, options};
}

namespace detail {

/// Whether the library has compiled the matrix's product with vectors of `Scalar` on `Exec`.
template <class Matrix, class Scalar, class Exec>
inline constexpr bool is_compiled_for =
    has_compiled_product<typename Matrix::scalar_type, Scalar>&& std::is_same_v<typename Matrix::execution_space, Exec>;

/// For the other products: the portable CRS kernel, which finds each value through its slot.
struct MappedKernel {
  template <class Exec, class Matrix, class Column>
  static void run(const Exec& exec, const Matrix& A, const Column& product, Op op) {
    multiply_crs(exec, state_of(A)->arrays(), product, op, state_of(A)->plans());
  }
  template <class Exec, class Matrix, class X, class To>
  static void run_columns(const Exec& exec, const Matrix& A, Op op, const X& x, const To& to) {
    multiply_crs_columns(exec, state_of(A)->arrays(), op, x, to, state_of(A)->plans());
  }
};

template <class Value, class Space>
struct MapTraits<TunedMatrix<Value, Space>> {
  using Matrix = TunedMatrix<Value, Space>;
  static constexpr bool has_entries = true;

  template <class Scalar, class Exec>
  static MapPointer<Scalar, Exec> make(const Matrix& A) {
    if (!state_of(A)) return nullptr;
    if constexpr (is_compiled_for<Matrix, Scalar, Exec>) {
      return {state_of(A), &state_of(A)->template map<Scalar>()};
    } else {
      return std::make_shared<MatrixWithEntries<Scalar, Exec, Matrix>>(A);
    }
  }

  template <class Scalar, class Exec>
  static MapPointer<Scalar, Exec> make_with_entries(const Matrix& A) {
    return make<Scalar, Exec>(A);
  }

  template <class Scalar, class Exec>
  static SplitMatrix<Scalar, Exec> split(const Exec& exec, const Matrix& A) {
    if constexpr (std::is_same_v<Exec, typename Space::execution_space>) {
      return {compiled_entries<Scalar>(exec, state_of(A)->map().entries(exec)->local)};
    } else {
      const auto own = split<Value>(typename Space::execution_space(), A);
      wait_for_all();
      return {compiled_entries<Scalar>(exec, own.local)};
    }
  }
};

}  // namespace detail

template <class Value, class Space, class Exec>
struct Multiply<TunedMatrix<Value, Space>, Exec> {
  template <class Sum, class X, class Y>
  static void apply(const Exec& exec, const Sum& alpha, const TunedMatrix<Value, Space>& A, const X& x, const Sum& beta,
                    const Y& y, Op op) {
    using namespace detail;
    if constexpr (is_compiled_for<TunedMatrix<Value, Space>, Sum, Exec> && holds_only<Sum, X, Y>) {
      if (state_of(A))
        state_of(A)->template map<Sum>().apply(exec, op, as_columns(x).as_const(), {alpha, beta}, as_columns(y));
    } else {
      InOnePass<MappedKernel>::apply(exec, alpha, A, x, beta, y, op);
    }
  }
};

}  // namespace nonzero
