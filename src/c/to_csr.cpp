// A matrix's entries, into the caller's arrays.
#include "c/indices.hpp"
#include "c/matrix.hpp"

namespace nonzero::c {
namespace {

/// The first `count` elements of an output. Nothing is written before `write`, which cannot fail.
template <class T>
class CsrOutput {
 public:
  CsrOutput(const Session& session, const char* name, const nz_array& array, Index count, const char* why)
      : argument_(session, name, clipped(resolved(session, name, array), count), count, why),
        room_(argument_.staged(stage_, false)) {}

  template <class From>
  void write(const Exec& exec, const From* from, int base) {
    T* const to = room_.data();
    detail::for_each(
        "Nonzero::to_csr", exec, detail::length(room_),
        NONZERO_LAMBDA(Index i) { to[i] = static_cast<T>(base == 0 ? from[i] : from[i] + base); });
    argument_.unstage(stage_);
    detail::wait_for(exec);
  }

 private:
  static nz_array clipped(nz_array array, Index count) {
    array.length = std::min(array.length, count);
    return array;
  }

  Stage stage_;  // the session's would stay this large
  Argument<T> argument_;
  Array<T, Exec> room_;
};

/// Of 32 or 64 bits, as the caller's array is.
class CsrIndices {
 public:
  CsrIndices(const Session& session, const char* name, const nz_array& array, Index count, const char* why,
             Index largest) {
    if (array.type == NZ_INT64) {
      wide_.emplace(session, name, array, count, why);
      return;
    }
    narrow_.emplace(session, name, array, count, why);
    if (largest > detail::largest_index<int>) refuse(name, " must hold 64-bit integers, for numbers up to ", largest);
  }

  void write(const Exec& exec, const Index* from, int base) {
    if (wide_) wide_->write(exec, from, base);
    if (narrow_) narrow_->write(exec, from, base);
  }

 private:
  std::optional<CsrOutput<int>> narrow_;
  std::optional<CsrOutput<Index>> wide_;
};

template <class Scalar>
void copy_to_csr(const Session& session, MatrixOf<Scalar>& A, const nz_array& given_offsets,
                 const nz_array& given_columns, const nz_array& given_values, int base) {
  if (A.constrained() != nullptr) refuse("A is constrained; nz_eliminate makes a matrix that has entries");
  const auto own = A.sorted_rows(session.exec).rows;
  constexpr const char* by_entries = "one for each entry";
  std::optional<CsrIndices> offsets, columns;
  std::optional<CsrOutput<Scalar>> values;
  together(A.ranks.get(), [&] {
    check_base(base);
    offsets.emplace(session, "offsets", given_offsets, own.rows() + 1, "rows + 1", own.nnz() + base);
    columns.emplace(session, "columns", given_columns, own.nnz(), by_entries, own.cols() - 1 + base);
    values.emplace(session, "values", given_values, own.nnz(), by_entries);
  });
  const auto zero = detail::filled<Index, Exec>(session.exec, "Nonzero::offsets", 1);  // for a matrix without rows
  offsets->write(session.exec, own.rows() > 0 ? own.row_offsets().data() : zero.data(), base);
  columns->write(session.exec, own.columns().data(), base);
  values->write(session.exec, own.values().data(), 0);
}

}  // namespace
}  // namespace nonzero::c

using namespace nonzero::c;

nz_status nz_matrix_to_csr(const nz_matrix* A, nz_array offsets, nz_array columns, nz_array values, int base) {
  return call("nz_matrix_to_csr", [&](Session& session) {
    with_matrix(session, "A", A,
                [&](const auto& matrix) { copy_to_csr(session, *matrix, offsets, columns, values, base); });
  });
}
