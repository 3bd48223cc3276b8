// The calls on a matrix that exists.
#include "c/matrix.hpp"

using namespace nonzero;
using namespace nonzero::c;

nz_status nz_matrix_shape(const nz_matrix* A, int64_t* rows, int64_t* cols, int64_t* entries) {
  return call("nz_matrix_shape", [&](Session& session) {
    const auto matrix = session.find<MatrixObject>("A", A);
    if (rows != nullptr) *rows = matrix->rows;
    if (cols != nullptr) *cols = matrix->cols;
    if (entries != nullptr) *entries = matrix->entries;
  });
}

nz_status nz_matrix_tune(nz_matrix* A, const char* choice) {
  return call("nz_matrix_tune", [&](Session& session) {
    const auto matrix = session.find<MatrixObject>("A", A);
    matrix->catch_up(session.exec);
    matrix->tune(session.exec, {.choice = choice == nullptr ? "" : choice});
    ++matrix->tunings;
  });
}

nz_status nz_matrix_choice(const nz_matrix* A, const char** choice) {
  return call("nz_matrix_choice", [&](Session& session) {
    required("choice", choice) = session.find<MatrixObject>("A", A)->choice().c_str();
  });
}

nz_status nz_matrix_update_values(nz_matrix* A, nz_array values) {
  return call("nz_matrix_update_values", [&](Session& session) {
    const auto any = session.find<MatrixObject>("A", A);  // it need not catch up with values that are to go
    with_scalar(any->type, [&]<class Scalar>(Scalar) {
      const auto matrix = std::static_pointer_cast<MatrixOf<Scalar>>(any);
      Array<Scalar, Exec> given;
      together(matrix->ranks.get(), [&] {
        given = Argument<Scalar>(session, "values", values, matrix->value_count(), "one for each entry")
                    .shared_or_copied(matrix->values());
      });
      ++matrix->updates;
      matrix->update_values(session.exec, given);
      detail::wait_for(session.exec);
    });
  });
}
nz_status nz_matrix_update_values_s(nz_matrix* A, const float* values, nz_memory memory) {
  return nz_matrix_update_values(A, unsized(values, memory));
}
nz_status nz_matrix_update_values_d(nz_matrix* A, const double* values, nz_memory memory) {
  return nz_matrix_update_values(A, unsized(values, memory));
}

nz_status nz_matrix_destroy(nz_matrix* A) {
  return call("nz_matrix_destroy", [&](Session& session) { session.destroy<MatrixObject>("A", A); });
}

nz_status nz_multiply(const nz_matrix* A, nz_op op, double alpha, nz_array x, double beta, nz_array y) {
  return call("nz_multiply", [&](Session& session) {
    with_matrix(session, "A", A, [&]<class Scalar>(const std::shared_ptr<MatrixOf<Scalar>>& matrix) {
      if (op != NZ_OP_NONE && op != NZ_OP_TRANSPOSE)
        refuse("op is ", op, ", but must be NZ_OP_NONE or NZ_OP_TRANSPOSE");
      const bool plain = op == NZ_OP_NONE;
      const Argument<Scalar> in(session, "x", x, plain ? matrix->cols : matrix->rows, plain ? by_columns : by_rows);
      const Argument<Scalar> out(session, "y", y, plain ? matrix->rows : matrix->cols, plain ? by_rows : by_columns);
      if (in.overlaps(out)) refuse("x and y overlap in memory");
      matrix->multiply(session.exec, plain ? nonzero::Op::none : nonzero::Op::transpose, static_cast<Scalar>(alpha),
                       in.staged(session.input, alpha != 0), static_cast<Scalar>(beta),
                       out.staged(session.output, beta != 0));
      out.unstage(session.output);
      in.release();
    });
  });
}
nz_status nz_multiply_s(const nz_matrix* A, nz_op op, float alpha, const float* x, float beta, float* y,
                        nz_memory memory) {
  return nz_multiply(A, op, alpha, unsized(x, memory), beta, unsized(y, memory));
}
nz_status nz_multiply_d(const nz_matrix* A, nz_op op, double alpha, const double* x, double beta, double* y,
                        nz_memory memory) {
  return nz_multiply(A, op, alpha, unsized(x, memory), beta, unsized(y, memory));
}
