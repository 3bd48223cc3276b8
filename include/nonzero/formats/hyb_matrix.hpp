// HYB storage: the sum of an ELL matrix, for each row's first entries, and a COO matrix, for the rest.
#pragma once

#include <nonzero/formats/coo_matrix.hpp>
#include <nonzero/formats/ell_matrix.hpp>

namespace nonzero {

template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = Ordinal>
class HybMatrix : public detail::MatrixBase<Scalar, Space, Ordinal, Offset> {
  using Base = detail::MatrixBase<Scalar, Space, Ordinal, Offset>;

 public:
  using ell_type = EllMatrix<Scalar, Space, Ordinal, Offset>;
  using coo_type = CooMatrix<Scalar, Space, Ordinal, Offset>;

  HybMatrix() = default;

  /// Shares both parts.
  HybMatrix(const EllMatrix<Scalar, Space, Ordinal, Offset>& ell, const CooMatrix<Scalar, Space, Ordinal, Offset>& coo)
      : Base("HybMatrix", detail::Index(ell.rows()), detail::Index(ell.cols())), ell_(ell), coo_(coo) {
    if (ell.rows() != coo.rows() || ell.cols() != coo.cols()) {
      detail::fail("HybMatrix", "ell is ", ell.rows(), " x ", ell.cols(), ", but coo is ", coo.rows(), " x ",
                   coo.cols());
    }
  }

  Offset nnz() const { return ell_.nnz() + coo_.nnz(); }
  const ell_type& ell() const { return ell_; }
  const coo_type& coo() const { return coo_; }

  /// For copy_to: the same matrix over `move(array)` for each of its arrays.
  template <class To, class Move>
  HybMatrix<Scalar, To, Ordinal, Offset> transformed(const Move& move) const {
    return {ell_.template transformed<To>(move), coo_.template transformed<To>(move)};
  }

 private:
  ell_type ell_;
  coo_type coo_;
};

}  // namespace nonzero
