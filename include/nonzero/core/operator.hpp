// Operator: any matrix, preconditioner or callable, as solvers see it.
#pragma once

#include <memory>
#include <nonzero/core/detail/linear_map.hpp>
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

/// What an Operator holds. Across ranks, the shape is that of this rank's vectors.
template <class Scalar, class Exec>
struct Erased {
  Index rows = 0, cols = 0;
  std::shared_ptr<const LinearMap<Scalar, Exec>> map = {};
  std::shared_ptr<const Ranks> ranks = {};
};

/// `Erase<Matrix>::as<Scalar, Exec>(A)` gives an Erased that shares A. multiply/erase.hpp has the primary.
template <class Matrix>
struct Erase;

template <class T>
concept AnyOperator = requires(const T& A) {
  erased_of(A);
};

/// A square map that can only do y = A x by itself.
template <class Scalar, class Exec>
class AssigningMap : public LinearMap<Scalar, Exec> {
 public:
  explicit AssigningMap(Index rows) : rows_(rows) {}

  Index rows() const { return rows_; }

  virtual void assign(const Exec& exec, const Scalar* x, Scalar* y) const = 0;

  void apply(const Exec& exec, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const final {
    if (alpha == Scalar(1) && beta == Scalar(0)) return assign(exec, x, y);
    with_scratch_vectors<Scalar>(exec, plans_, 0, rows_, [&](Scalar*, Scalar* result) {
      assign(exec, x, result);
      combine(exec, alpha, Strided<Scalar>{result, rows_}, beta, Strided<Scalar>{y, rows_});
    });
  }

 private:
  Index rows_;
  mutable PlanCache plans_;
};

template <class Scalar, class Exec, class Callable>
class CallableMap final : public AssigningMap<Scalar, Exec> {
 public:
  CallableMap(Index rows, Callable callable) : AssigningMap<Scalar, Exec>(rows), callable_(std::move(callable)) {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    callable_(exec, Array<const Scalar, Exec>(x, this->rows()), Array<Scalar, Exec>(y, this->rows()));
  }

 private:
  mutable Callable callable_;
};

/// Applies a square map of another precision to rounded copies, which is good enough for a preconditioner.
template <class Scalar, class Exec, class Inner>
class RoundingMap final : public AssigningMap<Scalar, Exec> {
 public:
  RoundingMap(Index rows, std::shared_ptr<const LinearMap<Inner, Exec>> inner)
      : AssigningMap<Scalar, Exec>(rows), inner_(std::move(inner)) {}

  /// Allocates what `assign` needs.
  void prepare(const Exec& exec) const {
    with_scratch_vectors<Inner>(exec, plans_, this->rows(), this->rows(), [](Inner*, Inner*) {});
  }

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    const Index n = this->rows();
    with_scratch_vectors<Inner>(exec, plans_, n, n, [&](Inner* from, Inner* to) {
      copy_vector(exec, Strided<const Scalar>{x, n}, Strided<Inner>{from, n});
      inner_->apply(exec, Inner(1), from, Inner(0), to);
      copy_vector(exec, Strided<const Inner>{to, n}, Strided<Scalar>{y, n});
    });
  }

 private:
  std::shared_ptr<const LinearMap<Inner, Exec>> inner_;
  mutable PlanCache plans_;
};

template <class Scalar, class Exec, class Matrix>
Erased<Scalar, Exec> erase(const Matrix& A) {
  if constexpr (AnyOperator<Matrix>) {
    static_assert(std::is_same_v<decltype(erased_of(A)), const Erased<Scalar, Exec>&>,
                  "nonzero: an Operator converts only to one of the same scalar and execution space");
    return erased_of(A);
  } else {
    return Erase<Matrix>::template as<Scalar, Exec>(A);
  }
}

}  // namespace detail

/// Shares what it was made from, and so sees that one's new values. `multiply` takes it, untransposed.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class Operator {
 public:
  using scalar_type = Scalar;
  using execution_space = typename Space::execution_space;
  using memory_space = typename execution_space::memory_space;

  Operator() = default;

  /// A may be narrower than Scalar.
  template <detail::AnyMatrix Matrix>
  Operator(const Matrix& A) : Operator(detail::erase<Scalar, execution_space>(A)) {}

  explicit Operator(detail::Erased<Scalar, execution_space> erased)
      : erased_(std::move(erased)), plans_(std::make_shared<detail::PlanCache>()) {}

  std::int64_t rows() const { return erased_.rows; }
  std::int64_t cols() const { return erased_.cols; }

  /// For backends.
  friend const detail::Erased<Scalar, execution_space>& erased_of(const Operator& A) { return A.erased_; }
  friend detail::PlanCache& plans_of(const Operator& A) { return *A.plans_; }

 private:
  detail::Erased<Scalar, execution_space> erased_;
  std::shared_ptr<detail::PlanCache> plans_;
};

template <detail::AnyMatrix Matrix>
Operator(const Matrix&) -> Operator<typename Matrix::scalar_type, typename Matrix::execution_space>;

/// `apply(exec, x, y)` enqueues y = M x on `exec`. It gets Views of length n, and must not read y.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Callable>
Operator<Scalar, Space> make_operator(std::int64_t n, Callable apply) {
  using Exec = typename Space::execution_space;
  detail::require_fits<std::int64_t>("make_operator", "n", n);
  return Operator<Scalar, Space>(detail::Erased<Scalar, Exec>{
      n, n, std::make_shared<detail::CallableMap<Scalar, Exec, Callable>>(n, std::move(apply))});
}

}  // namespace nonzero
