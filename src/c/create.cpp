// Matrices of one process, from CSR, from COO and from a file.
#include <nonzero/formats/algebra.hpp>
#include <nonzero/io/matrix_market.hpp>
#include <optional>

#include "c/indices.hpp"
#include "c/matrix.hpp"

namespace nonzero::c {
namespace {

using namespace detail;

template <class Matrix>
class SerialMatrix final : public MatrixOf<typename Matrix::scalar_type> {
  using Scalar = typename Matrix::scalar_type;
  using Offset = typename Matrix::offset_type;
  using Vector = Array<Scalar, Exec>;
  static constexpr bool is_coo = requires(const Matrix& A) { A.row_indices(); };

 public:
  explicit SerialMatrix(const Matrix& A) : given_(A) {
    this->rows = A.rows();
    this->cols = A.cols();
    this->entries = A.nnz();
    if constexpr (!is_coo) crs_ = A;
  }

  void multiply(const Exec& exec, Op op, Scalar alpha, const Vector& x, Scalar beta, const Vector& y) const override {
    if (tuned_ && op == Op::none) return nonzero::multiply(exec, alpha, *tuned_, x, beta, y);
    if (crs_) return nonzero::multiply(exec, alpha, *crs_, x, beta, y, op);
    nonzero::multiply(exec, alpha, given_, x, beta, y, op);
  }

  void tune(const Exec& exec, const TuneOptions& options) override {
    tuned_ = nonzero::tune(exec, crs(exec), options);
    choice_ = tuned_->choice();
  }

  void update_values(const Exec& exec, const Vector& values) override {
    if (values.data() != given_.values().data()) detail::copy_view(exec, given_.values(), values);
    if (is_coo && crs_) sum_entries(exec);
    if (!tuned_) return;
    try {
      tuned_->update_values(exec, *crs_);
    } catch (...) {  // out of memory for another layout; the old one must not outlive its values
      tuned_.reset();
      choice_.clear();
      ++this->tunings;
      throw;
    }
    choice_ = tuned_->choice();
  }

  Operator<Scalar> as_operator() const override {
    return tuned_ ? Operator<Scalar>(*tuned_) : crs_ ? Operator<Scalar>(*crs_) : Operator<Scalar>(given_);
  }

  const std::string& choice() const override { return choice_; }
  Vector values() const override { return given_.values(); }

  MapPointer<Scalar, Exec> with_entries(const Exec& exec) override {
    return tuned_ ? as_map<Scalar, Exec>(*tuned_) : MapTraits<Crs>::template make_with_entries<Scalar, Exec>(crs(exec));
  }

  std::shared_ptr<MatrixOf<Scalar>> on_same_ranks(const Exec& exec, const Rows<Scalar>& own) const override {
    using Narrow = CrsMatrix<Scalar, Exec>;
    using Wide = CrsMatrix<Scalar, Exec, int, Index>;
    if (own.rows.nnz() > largest_index<int>)
      return std::make_shared<SerialMatrix<Wide>>(with_indices_of<Wide>(exec, "Matrix", own.rows));
    return std::make_shared<SerialMatrix<Narrow>>(with_indices_of<Narrow>(exec, "Matrix", own.rows));
  }

 private:
  using Crs = CrsMatrix<Scalar, Exec, int, Offset>;

  /// COO gets its CRS form when a tuner or a preconditioner first needs one.
  const Crs& crs(const Exec& exec) {
    if constexpr (is_coo) {
      if (crs_) return *crs_;
      const auto map = make_sum_plan<Exec, Offset>(exec, this->rows, this->cols, this->entries,
                                                   given_.row_indices().data(), given_.columns().data());
      crs_ = map.template matrix<Scalar>(exec);
      sources_ = map.sources;
      sum_entries(exec);
    }
    return *crs_;
  }

  void sum_entries(const Exec& exec) const {
    sum_buckets(exec, sources_, 0, this->entries, Listed<Scalar>{given_.values().data(), 1}, crs_->values().data(), 1,
                false);
  }

  Matrix given_;
  std::optional<Crs> crs_;
  Buckets<Offset, Exec> sources_;
  std::optional<TunedMatrix<Scalar>> tuned_;
  std::string choice_;
};

template <class Matrix>
nz_matrix* add(Session& session, const Matrix& A) {
  return session.add<nz_matrix>(std::make_shared<SerialMatrix<Matrix>>(A));
}

template <class Scalar, class Offset>
nz_matrix* from_csr(Session& session, Index rows, Index cols, const nz_array& given_offsets,
                    const nz_array& given_columns, const nz_array& given_values, int base) {
  const Exec& exec = session.exec;
  const auto offsets = take_offsets<Offset>(session, given_offsets, rows, base);
  const Index entries = element(exec, offsets, rows);
  const auto columns = take_indices<int>(session, "columns", given_columns, entries, cols, base);
  const auto values =
      Argument<Scalar>(session, "values", given_values, entries, "one for each entry").shared_or_copied();
  if (entries > largest_index<int> || (sizeof(Offset) == 8 && offsets.data() == given_offsets.data)) {
    const auto wide = from_zero<Index>(exec, offsets, 0);
    return add(session, CrsMatrix<Scalar, Exec, int, Index>(exec, unchecked, rows, cols, wide, columns, values));
  }
  const auto narrow = from_zero<int>(exec, offsets, 0);  // which cuSPARSE takes
  detail::wait_for(exec);
  return add(session, CrsMatrix<Scalar, Exec>(exec, unchecked, rows, cols, narrow, columns, values));
}

}  // namespace
}  // namespace nonzero::c

using namespace nonzero::c;

nz_status nz_matrix_from_csr(nz_matrix** A, int64_t rows, int64_t cols, nz_array offsets, nz_array columns,
                             nz_array values, int base) {
  return call("nz_matrix_from_csr", [&](Session& session) {
    nz_matrix*& handle = required("A", A);
    check_shape(rows, cols, base);
    if (values.memory == NZ_VECTOR) refuse("values cannot be a vector handle; give its nz_vector_data");
    with_scalar(values.type, [&]<class Scalar>(Scalar) {
      const auto create = offsets.type == NZ_INT64 ? from_csr<Scalar, Index> : from_csr<Scalar, int>;
      handle = create(session, rows, cols, offsets, columns, values, base);
    });
  });
}
nz_status nz_matrix_from_csr_s(nz_matrix** A, int64_t rows, int64_t cols, const int32_t* offsets,
                               const int32_t* columns, const float* values, int base, nz_memory memory) {
  return nz_matrix_from_csr(A, rows, cols, unsized(offsets, memory), unsized(columns, memory), unsized(values, memory),
                            base);
}
nz_status nz_matrix_from_csr_d(nz_matrix** A, int64_t rows, int64_t cols, const int32_t* offsets,
                               const int32_t* columns, const double* values, int base, nz_memory memory) {
  return nz_matrix_from_csr(A, rows, cols, unsized(offsets, memory), unsized(columns, memory), unsized(values, memory),
                            base);
}
nz_status nz_matrix_from_csr64_s(nz_matrix** A, int64_t rows, int64_t cols, const int64_t* offsets,
                                 const int32_t* columns, const float* values, int base, nz_memory memory) {
  return nz_matrix_from_csr(A, rows, cols, unsized(offsets, memory), unsized(columns, memory), unsized(values, memory),
                            base);
}
nz_status nz_matrix_from_csr64_d(nz_matrix** A, int64_t rows, int64_t cols, const int64_t* offsets,
                                 const int32_t* columns, const double* values, int base, nz_memory memory) {
  return nz_matrix_from_csr(A, rows, cols, unsized(offsets, memory), unsized(columns, memory), unsized(values, memory),
                            base);
}

nz_status nz_matrix_from_coo(nz_matrix** A, int64_t rows, int64_t cols, nz_array row_indices, nz_array columns,
                             nz_array values, int base) {
  return call("nz_matrix_from_coo", [&](Session& session) {
    nz_matrix*& handle = required("A", A);
    check_shape(rows, cols, base);
    if (values.memory == NZ_VECTOR) refuse("values cannot be a vector handle; give its nz_vector_data");
    const Index entries = values.length;
    if (entries < 0 || entries > largest_index<int>)
      refuse("there are ", entries, " entries, but COO takes from 0 to ", largest_index<int>);
    with_scalar(values.type, [&]<class Scalar>(Scalar) {
      const auto i = take_indices<int>(session, "row_indices", row_indices, entries, rows, base);
      const auto j = take_indices<int>(session, "columns", columns, entries, cols, base);
      const auto a = Argument<Scalar>(session, "values", values, entries, "one for each entry").shared_or_copied();
      handle = add(session, nonzero::CooMatrix<Scalar>(session.exec, nonzero::unchecked, rows, cols, i, j, a));
    });
  });
}
nz_status nz_matrix_from_coo_s(nz_matrix** A, int64_t rows, int64_t cols, int64_t entries, const int32_t* row_indices,
                               const int32_t* columns, const float* values, int base, nz_memory memory) {
  return nz_matrix_from_coo(A, rows, cols, unsized(row_indices, memory), unsized(columns, memory),
                            nz_array_s(values, entries, memory), base);
}
nz_status nz_matrix_from_coo_d(nz_matrix** A, int64_t rows, int64_t cols, int64_t entries, const int32_t* row_indices,
                               const int32_t* columns, const double* values, int base, nz_memory memory) {
  return nz_matrix_from_coo(A, rows, cols, unsized(row_indices, memory), unsized(columns, memory),
                            nz_array_d(values, entries, memory), base);
}

nz_status nz_matrix_read(nz_matrix** A, const char* path, nz_type type) {
  return call("nz_matrix_read", [&](Session& session) {
    nz_matrix*& handle = required("A", A);
    required("path", path);
    with_scalar(type, [&]<class Scalar>(Scalar) {
      handle = add(session, nonzero::read_matrix_market<Scalar>(session.exec, path));
    });
  });
}
