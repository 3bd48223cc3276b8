// The LinearMap of whatever `multiply` takes.
#pragma once

#include <nonzero/formats/detail/split_matrix.hpp>
#include <nonzero/formats/to_crs.hpp>
#include <nonzero/multiply/detail/find_diagonal.hpp>
#include <nonzero/multiply/multiply.hpp>

namespace nonzero::detail {

template <class Matrix>
inline constexpr bool is_crs = false;
template <class Scalar, class Space, class Ordinal, class Offset>
inline constexpr bool is_crs<CrsMatrix<Scalar, Space, Ordinal, Offset>> = true;

template <class Scalar, class Exec, class Matrix>
class MatrixMap : public ColumnMap<Scalar, Exec> {
 public:
  explicit MatrixMap(const Matrix& A, std::shared_ptr<const Ranks> ranks = nullptr)
      : ColumnMap<Scalar, Exec>(Index(A.rows()), Index(A.cols()), Finishes::scaling, std::move(ranks)), matrix_(A) {}

  std::optional<Sides> find_diagonal(const Exec& exec, Scalar* diagonal) const override {
    return diagonal_of_format(exec, matrix_, diagonal);
  }

 protected:
  bool apply_at_once(const Exec& exec, Op op, const FinishedColumns<Scalar>& to) const override {
    if (to.y.count <= 1 || this->rows() == 0) return false;
    if constexpr (is_crs<Matrix>) CrsKernel::run_columns(exec, matrix_, op, to.x, to);
    return is_crs<Matrix>;
  }

  Index apply_column(const Exec& exec, Op op, const Column<Scalar>& c, double* /*dots*/) const override {
    const Index rows = this->rows(), cols = this->cols();
    nonzero::multiply(exec, c.alpha, matrix_, Array<const Scalar, Exec>(c.x, op == Op::none ? cols : rows), c.beta,
                      Array<Scalar, Exec>(c.y, op == Op::none ? rows : cols), op);
    return 0;
  }

  Matrix matrix_;
};

/// With the entries too. It is a class of its own so that a solver does not compile a format's conversion to CRS.
template <class Scalar, class Exec, class Matrix>
class MatrixWithEntries final : public MatrixMap<Scalar, Exec, Matrix> {
 public:
  using MatrixMap<Scalar, Exec, Matrix>::MatrixMap;

  std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries(const Exec& exec) const override {
    return std::make_shared<SplitMatrix<Scalar, Exec>>(MapTraits<Matrix>::template split<Scalar>(exec, this->matrix_));
  }

  std::optional<Sides> find_diagonal(const Exec& exec, Scalar* diagonal) const override {
    if constexpr (StorageFormat<Matrix>) {
      return diagonal_of_format(exec, this->matrix_, diagonal);
    } else {
      return diagonal_of_format(exec, entries(exec)->local, diagonal);
    }
  }
};

/// Tuned and distributed matrices specialize it.
template <class Matrix>
struct MapTraits {
  template <class Scalar, class Exec>
  static MapPointer<Scalar, Exec> make(const Matrix& A) {
    return std::make_shared<MatrixMap<Scalar, Exec, Matrix>>(A);
  }

  template <class Scalar, class Exec>
  static MapPointer<Scalar, Exec> make_with_entries(const Matrix& A) {
    static_assert(!AnyOperator<Matrix>, "nonzero: a preconditioner needs a matrix's entries, which an Operator hides");
    return std::make_shared<MatrixWithEntries<Scalar, Exec, Matrix>>(A);
  }

  template <class Scalar, class Exec>
  static SplitMatrix<Scalar, Exec> split(const Exec& exec, const Matrix& A) {
    if constexpr (requires { A.row_offsets(); }) {
      return {compiled_entries<Scalar>(exec, A)};
    } else {
      return {compiled_entries<Scalar>(exec, to_crs(exec, A))};
    }
  }
};

}  // namespace nonzero::detail
