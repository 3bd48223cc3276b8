// tune(A): a copy of a matrix in the layout that multiplies fastest.
#pragma once

#include <nonzero/core/detail/compiled.hpp>
#include <nonzero/multiply/detail/erase.hpp>
#include <nonzero/tuning/tuned_state.hpp>

namespace nonzero {
namespace detail {

/// With the indices that the compiled parts take. It shares what needs no converting.
template <class Exec, class Matrix>
Pattern<Exec> compiled_pattern(const Exec& exec, const char* function, const Matrix& A) {
  const auto rows = static_cast<Index>(A.rows()), cols = static_cast<Index>(A.cols());
  if (larger(rows, cols) > largest_index<int>)
    fail(function, "A is ", rows, " x ", cols, ", but may have at most ", largest_index<int>, " rows and columns");
  return {rows, cols,
          rows == 0 ? filled<Index, Exec>(exec, "Nonzero::offsets", 1)
                    : converted<Index, Exec>(exec, "Nonzero::offsets", A.row_offsets()),
          shared_or_converted<const int, Exec>(exec, "Nonzero::columns", A.columns())};
}

}  // namespace detail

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
  using State = detail::TunedState<Scalar, execution_space>;

 public:
  TunedMatrix() = default;

  /// As `tune`.
  template <class From, class Ordinal, class Offset>
  TunedMatrix(const execution_space& exec, const CrsMatrix<Scalar, From, Ordinal, Offset>& A,
              const TuneOptions& options)
      : state_(std::make_shared<State>(exec, detail::compiled_pattern(exec, "tune", A), A.values().data(), options)) {
    detail::require_reachable<execution_space, From>();
  }

  /// Lets TunedMatrix<double, Cuda> and TunedMatrix<double, Cuda::device_type> be assigned to each other.
  template <class Other, class = std::enable_if_t<std::is_same_v<typename Other::execution_space, execution_space>>>
  TunedMatrix(const TunedMatrix<Scalar, Other>& other) : state_(other.state_) {}

  int rows() const { return state_ ? static_cast<int>(state_->pattern.rows) : 0; }
  int cols() const { return state_ ? static_cast<int>(state_->pattern.cols) : 0; }
  std::int64_t nnz() const { return state_ ? state_->pattern.entries() : 0; }

  /// Takes the values of a matrix with the same pattern, and refuses any other. If the layout needs symmetric
  /// values and these are not, it chooses another layout.
  template <class From, class Ordinal, class Offset>
  void update_values(const execution_space& exec, const CrsMatrix<Scalar, From, Ordinal, Offset>& A) const {
    detail::require_reachable<execution_space, From>();
    if (!state_) detail::fail("TunedMatrix::update_values", "the matrix is default-constructed; call tune first");
    detail::require_pattern(exec, "TunedMatrix::update_values", "A", detail::pattern_of(A), state_->pattern);
    state_->update_values(exec, A.values().data());
  }
  template <class From, class Ordinal, class Offset>
  void update_values(const CrsMatrix<Scalar, From, Ordinal, Offset>& A) const {
    update_values(execution_space(), A);
  }

  /// The candidates, their bytes and times, and why this one was kept. For people: its form may change.
  std::string report() const { return state_ ? state_->stored.report : std::string(); }

  /// The layout as a short string to store, and to pass as TuneOptions::choice.
  std::string choice() const { return state_ ? state_->stored.choice : std::string(); }

  /// For the backend.
  friend State& state_of(const TunedMatrix& matrix) { return *matrix.state_; }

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

struct TunedKernel {
  template <class Exec, class Matrix, class Column>
  static void run(const Exec& exec, const Matrix& A, const Column& p, Op op) {
    auto& state = state_of(A);
    if constexpr (is_all_in<typename Matrix::scalar_type, Column> &&
                  std::is_same_v<Exec, typename Matrix::execution_space>) {
      if (op == Op::none) return apply_packed(exec, *state.stored.product, A.rows(), A.cols(), p, state.plans);
    }
    CrsKernel::run(exec, state.arrays(), p, op, state.plans);
  }
};

/// Passes on the offers of the layout, which `update_values` may replace.
template <class Scalar, class Exec>
class TunedMap final : public LinearMap<Scalar, Exec> {
 public:
  explicit TunedMap(const TunedMatrix<Scalar, Exec>& A) : matrix_(A) {}

  void apply(const Exec& exec, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const override {
    layout().apply(exec, alpha, x, beta, y);
  }
  Index apply_with_dot(const Exec& exec, const Scalar* x, Scalar* y, double* partial_sums) const override {
    return layout().apply_with_dot(exec, x, y, partial_sums);
  }
  typename LinearMap<Scalar, Exec>::Reordering reordering() const override { return layout().reordering(); }

 private:
  const LinearMap<Scalar, Exec>& layout() const { return *state_of(matrix_).stored.product; }

  TunedMatrix<Scalar, Exec> matrix_;
};

template <class Own, class Space>
struct Erase<TunedMatrix<Own, Space>> {
  template <class Scalar, class Exec>
  static Erased<Scalar, Exec> as(const TunedMatrix<Own, Space>& A) {
    if (A.choice().empty()) return {};
    if constexpr (std::is_same_v<Own, Scalar> && std::is_same_v<typename Space::execution_space, Exec>) {
      return {A.rows(), A.cols(), std::make_shared<TunedMap<Scalar, Exec>>(A)};
    } else {
      return {A.rows(), A.cols(), std::make_shared<MatrixMap<Scalar, Exec, TunedMatrix<Own, Space>>>(A)};
    }
  }
};

}  // namespace detail

template <class Scalar, class Space, class ExecutionSpace>
struct Multiply<TunedMatrix<Scalar, Space>, ExecutionSpace> : detail::ByColumn<detail::TunedKernel> {};

}  // namespace nonzero
