// Operator: any matrix, preconditioner or callable, as solvers see it.
#pragma once

#include <memory>
#include <nonzero/core/detail/column_map.hpp>
#include <nonzero/core/vectors.hpp>

namespace nonzero {
namespace detail {

template <class Matrix>
concept AnyMatrix = requires(const Matrix& A) {
  typename Matrix::scalar_type;
  typename Matrix::execution_space;
  A.rows();
  A.cols();
};

template <class T>
concept AnyOperator = requires(const T& A) {
  map_of(A);
};

/// `MapTraits<Matrix>::make<Scalar, Exec>(A)` gives a map that shares A, or null if A is default-constructed and has no
/// shape. multiply/detail/matrix_map.hpp has the primary.
template <class Matrix>
struct MapTraits;

template <class Scalar, class Exec, class Matrix>
MapPointer<Scalar, Exec> as_map(const Matrix& A) {
  if constexpr (AnyOperator<Matrix>) {
    static_assert(std::is_same_v<decltype(map_of(A)), const MapPointer<Scalar, Exec>&>,
                  "nonzero: an Operator converts only to one of the same scalar and execution space");
    return map_of(A);
  } else {
    return MapTraits<Matrix>::template make<Scalar, Exec>(A);
  }
}

template <class Scalar, class Exec, class Callable>
class CallableMap final : public AssigningMap<Scalar, Exec> {
 public:
  CallableMap(Index rows, Callable callable, std::shared_ptr<const Ranks> ranks = nullptr)
      : AssigningMap<Scalar, Exec>(rows, std::move(ranks)), callable_(std::move(callable)) {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    callable_(exec, Array<const Scalar, Exec>(x, this->rows()), Array<Scalar, Exec>(y, this->rows()));
  }

 private:
  mutable Callable callable_;
};

}  // namespace detail

/// Shares what it was made from, and so sees that one's new values. `multiply` takes it, and transposes it unless it
/// is a callable.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class Operator {
 public:
  using scalar_type = Scalar;
  using execution_space = typename Space::execution_space;
  using memory_space = typename execution_space::memory_space;

  Operator() = default;

  /// A may be narrower than Scalar.
  template <detail::AnyMatrix Matrix>
  Operator(const Matrix& A) : map_(detail::as_map<Scalar, execution_space>(A)) {}

  std::int64_t rows() const { return map_ ? map_->rows() : 0; }
  std::int64_t cols() const { return map_ ? map_->cols() : 0; }

  /// For backends.
  explicit Operator(detail::MapPointer<Scalar, execution_space> map) : map_(std::move(map)) {}
  friend const detail::MapPointer<Scalar, execution_space>& map_of(const Operator& A) { return A.map_; }

 private:
  detail::MapPointer<Scalar, execution_space> map_;
};

template <detail::AnyMatrix Matrix>
Operator(const Matrix&) -> Operator<typename Matrix::scalar_type, typename Matrix::execution_space>;

/// `apply(exec, x, y)` enqueues y = M x on `exec`. It gets Views of length n, and must not read y.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Callable>
Operator<Scalar, Space> make_operator(std::int64_t n, Callable apply) {
  using Exec = typename Space::execution_space;
  detail::require_fits<std::int64_t>("make_operator", "n", n);
  return Operator<Scalar, Space>(std::make_shared<detail::CallableMap<Scalar, Exec, Callable>>(n, std::move(apply)));
}

}  // namespace nonzero
