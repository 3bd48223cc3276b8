// tune(A): a copy of a matrix in the layout that multiplies fastest.
#pragma once

#include <nonzero/core/compiled.hpp>
#include <nonzero/multiply/multiply.hpp>
#include <nonzero/tuning/tuned_state.hpp>

namespace nonzero {
namespace detail {

template <class Exec, class Matrix>
Pattern<Exec> pattern_to_tune(const Exec& exec, const Matrix& A) {
  const auto rows = static_cast<Index>(A.rows()), cols = static_cast<Index>(A.cols());
  if (larger(rows, cols) > largest_index<int>) {
    fail("tune", "A is ", rows, " x ", cols, ", but a tuned matrix has at most ", largest_index<int>,
         " rows and columns");
  }
  Pattern<Exec> pattern{rows, cols, {}, {}};
  pattern.offsets = rows == 0 ? filled<Index, Exec>(exec, "Nonzero::tune::offsets", 1)
                              : converted<Index, Exec>(exec, "Nonzero::tune::offsets", A.row_offsets());
  if constexpr (std::is_same_v<typename Matrix::ordinal_type, int>) {
    pattern.columns = Array<const int, Exec>(A.columns().data(), A.columns().size());
  } else {
    pattern.columns = converted<int, Exec>(exec, "Nonzero::tune::columns", A.columns());
  }
  return pattern;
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
      : state_(std::make_shared<State>(exec, detail::pattern_to_tune(exec, A), A.values().data(), options)) {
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
      if (op == Op::none) {
        if (p.x_stride == 1 && p.y_stride == 1) return state.stored.product->apply(exec, p.alpha, p.x, p.beta, p.y);
        return state.apply_strided(exec, {p.alpha, p.beta, p.x, p.y, p.x_stride, p.y_stride});
      }
    }
    CrsKernel::run(exec, state.arrays(), p, op, state.plans);
  }
};

}  // namespace detail

template <class Scalar, class Space, class ExecutionSpace>
struct Multiply<TunedMatrix<Scalar, Space>, ExecutionSpace> : detail::ByColumn<detail::TunedKernel> {};

}  // namespace nonzero
