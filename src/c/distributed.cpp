// Matrices across ranks.
#include "c/indices.hpp"
#include "c/matrix.hpp"

#ifdef NONZERO_HAS_MPI

#include <nonzero/mpi/algebra.hpp>

namespace nonzero::c {
namespace {

using namespace detail;

/// It keeps none of the caller's arrays, so new values go straight to the plan.
template <class Scalar>
class MatrixAcrossRanks final : public MatrixOf<Scalar> {
  using Vector = Array<Scalar, Exec>;

 public:
  MatrixAcrossRanks(const DistributedMatrix<Scalar>& D, Index given_entries) : matrix_(D) {
    this->rows = D.rows();
    this->cols = D.cols();
    this->entries = given_entries;
    this->ranks = as_map<Scalar, Exec>(D)->ranks();
  }

  void multiply(const Exec& exec, Op op, Scalar alpha, const Vector& x, Scalar beta, const Vector& y) const override {
    nonzero::multiply(exec, alpha, matrix_, x, beta, y, op);
  }
  void tune(const Exec& exec, const TuneOptions& options) override {
    matrix_ = nonzero::tune(exec, matrix_, options);
    choice_ = matrix_.choice();
  }
  void update_values(const Exec& exec, const Vector& values) override {
    state_of(matrix_, "update_values")->assemble(exec, values.data());
    choice_ = matrix_.choice();
  }
  Operator<Scalar> as_operator() const override { return matrix_; }
  MapPointer<Scalar, Exec> with_entries(const Exec& /*exec*/) override { return as_map<Scalar, Exec>(matrix_); }
  const std::string& choice() const override { return choice_; }
  std::shared_ptr<MatrixOf<Scalar>> on_same_ranks(const Exec& exec, const Rows<Scalar>& own) const override {
    return std::make_shared<MatrixAcrossRanks>(
        distributed_as<Scalar, Exec>(exec, *state_of(matrix_, "DistributedMatrix")->plan, own), own.rows.nnz());
  }

 private:
  DistributedMatrix<Scalar> matrix_;
  std::string choice_;
};

template <class Scalar>
CrsMatrix<Scalar, Exec, Index> take_rows(const Session& session, Index rows, Index global_cols, const nz_array& offsets,
                                         const nz_array& columns, const nz_array& values, int base) {
  const Exec& exec = session.exec;
  const auto o = offsets.type == NZ_INT64 ? take_offsets<Index>(session, offsets, rows, base)
                                          : from_zero<Index>(exec, take_offsets<int>(session, offsets, rows, base), 0);
  const Index entries = element(exec, o, rows);
  const auto c = take_indices<Index>(session, "columns", columns, entries, global_cols, base);
  return {exec,
          unchecked,
          rows,
          global_cols,
          o,
          c,
          Argument<Scalar>(session, "values", values, entries, "one for each entry").shared_or_copied()};
}

}  // namespace
}  // namespace nonzero::c

using namespace nonzero::c;

nz_status nz_matrix_from_rows(nz_matrix** A, int comm, int64_t rows, int64_t cols, nz_array offsets, nz_array columns,
                              nz_array values, int base) {
  return call("nz_matrix_from_rows", [&](Session& session) {
    const RanksOf ranks("DistributedMatrix", communicator_of(comm));
    double in_double = values.type == NZ_DOUBLE ? 1 : 0;
    ranks.sum(&in_double, 1);
    together(&ranks, [&] {
      required("A", A);
      check_shape(rows, cols, base);
      with_scalar(values.type, [](auto) {});
      if (in_double > 0 && in_double < ranks.size()) refuse("the values are float on some ranks and double on others");
    });
    const Index global_cols = ranks.starts(cols).back();
    with_scalar(values.type, [&]<class Scalar>(Scalar) {
      nonzero::CrsMatrix<Scalar, Exec, Index> mine;
      together(&ranks, [&] { mine = take_rows<Scalar>(session, rows, global_cols, offsets, columns, values, base); });
      const nonzero::DistributedMatrix<Scalar> D(session.exec, ranks.comm(), mine, {.owned_cols = cols});
      *A = session.add<nz_matrix>(std::make_shared<MatrixAcrossRanks<Scalar>>(D, mine.nnz()));
    });
  });
}

#else

nz_status nz_matrix_from_rows(nz_matrix**, int, int64_t, int64_t, nz_array, nz_array, nz_array, int) {
  using namespace nonzero::c;
  return call("nz_matrix_from_rows", [](Session&) {
    throw Failure{Cause::other, "this Nonzero was built without MPI"};
  });
}

#endif
