// What an nz_matrix is, whatever it was made from.
#pragma once

#include <nonzero/assembly/detail/constrained_map.hpp>
#include <nonzero/formats/detail/algebra.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>

#include "c/arrays.hpp"

namespace nonzero::c {

// Why an argument has its length.
inline constexpr const char *by_rows = "the rows of A", *by_columns = "the columns of A",
                            *by_dofs = "one for each of the dofs";

/// This rank's, with global columns.
template <class Scalar>
using Rows = detail::GlobalRows<Scalar, Exec>;

struct MatrixObject : Object {
  nz_type type = NZ_DOUBLE;
  Index rows = 0, cols = 0, entries = 0;
  Index tunings = 0, updates = 0;  // by which a solver, or a matrix made from this one, knows that it has to follow
  std::shared_ptr<const detail::Ranks> ranks;
  std::vector<Index> list_sizes;  // of the constrained dofs

  /// Takes the changes to the matrices that this one was made from. It comes before every use, and is collective.
  virtual void catch_up(const Exec& /*exec*/) {}

  virtual void tune(const Exec& exec, const TuneOptions& options) = 0;
  virtual const std::string& choice() const = 0;

  void take_shape_of(const MatrixObject& other) {
    rows = other.rows;
    cols = other.cols;
    entries = other.entries;
    ranks = other.ranks;
  }
};

template <class Scalar>
struct MatrixOf : MatrixObject {
  using Vector = Array<Scalar, Exec>;

  MatrixOf() { type = type_of<Scalar>; }

  virtual void multiply(const Exec& exec, Op op, Scalar alpha, const Vector& x, Scalar beta, const Vector& y) const = 0;

  /// `values` has `value_count()` elements, in the caller's order.
  virtual void update_values(const Exec& exec, const Vector& values) = 0;
  virtual Index value_count() const { return entries; }

  /// The array that `update_values` would copy to, if there is one.
  virtual Vector values() const { return {}; }

  virtual Operator<Scalar> as_operator() const = 0;
  virtual detail::MapPointer<Scalar, Exec> with_entries(const Exec& exec) = 0;

  /// A new matrix.
  virtual std::shared_ptr<MatrixOf> on_same_ranks(const Exec& exec, const Rows<Scalar>& own) const = 0;

  /// Null unless it has constraints.
  virtual const detail::ConstrainedMap<Scalar, Exec>* constrained() const { return nullptr; }

  std::shared_ptr<const detail::SplitMatrix<Scalar, Exec>> split(const Exec& exec) {
    return with_entries(exec)->entries(exec);
  }

  /// A copy, with repeats summed.
  Rows<Scalar> sorted_rows(const Exec& exec) {
    Array<Index, Exec> all_rows, all_columns;
    together(ranks.get(), [&] {
      all_rows = counting(exec, rows);
      all_columns = counting(exec, cols);
    });
    return detail::Algebra<Scalar, Exec>::submatrix(exec, ranks.get(), *split(exec), all_rows, all_columns);
  }
};

/// A matrix, and how many of its changes have been seen.
template <class Scalar>
struct Followed {
  std::shared_ptr<MatrixOf<Scalar>> matrix = nullptr;
  Index tunings = 0, updates = 0;

  bool is_retuned() const { return matrix && tunings != matrix->tunings; }
  bool is_updated() const { return matrix && updates != matrix->updates; }
  void mark_seen(bool with_values) {
    if (!matrix) return;
    tunings = matrix->tunings;
    if (with_values) updates = matrix->updates;
  }
};

/// Calls `work(matrix)` with a shared_ptr to the MatrixOf that the handle stands for, once that has caught up.
template <class Work>
void with_matrix(const Session& session, const char* name, const nz_matrix* handle, const Work& work) {
  const auto any = session.find<MatrixObject>(name, handle);
  any->catch_up(session.exec);
  with_scalar(any->type, [&]<class Scalar>(Scalar) { work(std::static_pointer_cast<MatrixOf<Scalar>>(any)); });
}

/// Another matrix, which has to have A's precision.
template <class Scalar>
std::shared_ptr<MatrixOf<Scalar>> find_like(const Session& session, const char* name, const nz_matrix* handle,
                                            const MatrixOf<Scalar>& A) {
  const auto other = session.find<MatrixObject>(name, handle);
  if (other->type != A.type) refuse(name, " has another precision than A");
  return std::static_pointer_cast<MatrixOf<Scalar>>(other);
}

inline void require_same_ranks(const char* name, const MatrixObject& other, const MatrixObject& A) {
  const auto rank_count = [](const MatrixObject& matrix) { return matrix.ranks ? matrix.ranks->size() : 1; };
  if (rank_count(other) != rank_count(A))
    refuse(name, " is on ", rank_count(other), " of the ranks, but A is on ", rank_count(A));
}

template <class Scalar>
Argument<Scalar> take_fixed_values(const Session& session, const MatrixOf<Scalar>& A, const nz_columns& g) {
  if (A.constrained() == nullptr) refuse("there are fixed values, but A has no constraints");
  return {session, "g", g, A.constrained()->dof_count(), by_dofs};
}

/// g has the values of A's lists of dofs, one list after the other.
template <class Scalar>
detail::FixedValues<Scalar> by_lists(const MatrixObject& A, const detail::Columns<Scalar>& g) {
  detail::FixedValues<Scalar> lists;
  const Scalar* first = g.data;
  for (const Index size : A.list_sizes) {
    lists.push_back({.values = {first, size, g.count, g.row_step, g.column_step}});
    first += size * g.row_step;
  }
  return lists;
}

}  // namespace nonzero::c
