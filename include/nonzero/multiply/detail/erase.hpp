// Makes an Operator of whatever `multiply` takes.
#pragma once

#include <nonzero/multiply/multiply.hpp>

namespace nonzero::detail {

template <class Scalar, class Exec, class Matrix>
class MatrixMap : public LinearMap<Scalar, Exec> {
 public:
  explicit MatrixMap(const Matrix& A) : matrix(A) {}

  void apply(const Exec& exec, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const override {
    nonzero::multiply(exec, alpha, matrix, Array<const Scalar, Exec>(x, matrix.cols()), beta,
                      Array<Scalar, Exec>(y, matrix.rows()));
  }

 protected:
  Matrix matrix;
};

template <class Matrix>
struct Erase {
  template <class Scalar, class Exec>
  static Erased<Scalar, Exec> as(const Matrix& A) {
    return {Index(A.rows()), Index(A.cols()), std::make_shared<MatrixMap<Scalar, Exec, Matrix>>(A)};
  }
};

}  // namespace nonzero::detail
