// A matrix with constraints, and the calls that only it takes.
#include <nonzero/assembly/constrained.hpp>

#include "c/indices.hpp"
#include "c/matrix.hpp"
#include "c/ranks.hpp"

namespace nonzero::c {
namespace {

template <class Scalar>
class ConstrainedMatrix final : public MatrixOf<Scalar> {
  using Vector = Array<Scalar, Exec>;
  using Matrix = std::shared_ptr<MatrixOf<Scalar>>;
  using Map = detail::ConstrainedMap<Scalar, Exec>;

 public:
  /// `ties` may be null, also on some ranks only.
  ConstrainedMatrix(const Exec& exec, const Matrix& K, detail::DofLists dofs, const Matrix& ties)
      : K_{K}, ties_{ties}, dofs_(std::move(dofs)), has_ties_(on_any_rank(K->ranks.get(), ties != nullptr)) {
    this->take_shape_of(*K);
    for (const auto& list : dofs_) this->list_sizes.push_back(std::ssize(list));
    if (has_ties_) catch_up_ties(exec);
    make_map(exec);
    K_.mark_seen(true);
  }

  /// A new matrix, whose list comes after this one's. `ties` has rows for all of them.
  std::shared_ptr<ConstrainedMatrix> with_list(const Exec& exec, std::vector<Index> list, const Matrix& ties) const {
    if (has_ties_) refuse("K has ties already; give them with the last list of dofs, with rows for all lists");
    detail::DofLists all = dofs_;
    all.push_back(std::move(list));
    return std::make_shared<ConstrainedMatrix>(exec, K_.matrix, std::move(all), ties);
  }

  void catch_up(const Exec& exec) override {
    K_.matrix->catch_up(exec);
    if (has_ties_) catch_up_ties(exec);
    const bool new_ties = has_ties_ && on_any_rank(this->ranks.get(), ties_.is_updated());
    if (new_ties || K_.is_retuned()) {
      make_map(exec);
      ++this->tunings;
    }
    if (new_ties || K_.is_updated()) ++this->updates;
    K_.mark_seen(true);
  }

  void multiply(const Exec& exec, Op op, Scalar alpha, const Vector& x, Scalar beta, const Vector& y) const override {
    map_->apply(exec, op, {x.data(), this->cols}, {alpha, beta}, {y.data(), this->rows});
  }
  void tune(const Exec& exec, const TuneOptions& options) override {
    K_.matrix->tune(exec, options);
    ++K_.matrix->tunings;
  }
  const std::string& choice() const override { return K_.matrix->choice(); }

  Index value_count() const override { return K_.matrix->value_count(); }
  Vector values() const override { return K_.matrix->values(); }
  void update_values(const Exec& exec, const Vector& values) override {
    ++K_.matrix->updates;
    K_.matrix->update_values(exec, values);
  }

  Operator<Scalar> as_operator() const override { return Operator<Scalar>(detail::MapPointer<Scalar, Exec>(map_)); }
  detail::MapPointer<Scalar, Exec> with_entries(const Exec& /*exec*/) override { return map_; }
  Matrix on_same_ranks(const Exec& exec, const Rows<Scalar>& rows) const override {
    return K_.matrix->on_same_ranks(exec, rows);
  }
  const Map* constrained() const override { return map_.get(); }

 private:
  void catch_up_ties(const Exec& exec) {
    together(this->ranks.get(), [&] {
      if (ties_.matrix) ties_.matrix->catch_up(exec);
    });
  }

  void make_map(const Exec& exec) {
    detail::MapPointer<Scalar, Exec> K;
    Ties ties;
    together(this->ranks.get(), [&] { K = K_.matrix->with_entries(exec); });
    together(this->ranks.get(), [&] {
      if (!ties_.matrix) return;
      ties = ties_.matrix->ranks ? Ties(ties_.matrix->sorted_rows(exec).rows) : Ties(ties_.matrix->split(exec)->local);
    });
    map_ = Map::make(exec, K, dofs_, given_of(ties));
    ties_.mark_seen(true);
  }

  Followed<Scalar> K_, ties_;
  detail::DofLists dofs_;
  bool has_ties_;  // on any rank
  std::shared_ptr<const Map> map_;
};

template <class Scalar>
nz_matrix* constrain(Session& session, const std::shared_ptr<MatrixOf<Scalar>>& K, const nz_array& given_dofs,
                     const nz_matrix* given_ties, int base) {
  std::vector<Index> dofs;
  std::shared_ptr<MatrixOf<Scalar>> ties;
  together(K->ranks.get(), [&] {
    dofs = detail::downloaded(session.exec, take_row_list(session, "dofs", given_dofs, K->rows, base));
    if (given_ties == nullptr) return;
    ties = find_like(session, "ties", given_ties, *K);
    if (ties->ranks) require_same_ranks("ties", *ties, *K);
  });
  require_same(K->ranks.get(), "Constrained", "whether ties is across ranks", ties && ties->ranks ? 1.0 : 0.0);
  using Result = ConstrainedMatrix<Scalar>;
  if (const auto earlier = std::dynamic_pointer_cast<Result>(K))
    return session.add<nz_matrix>(earlier->with_list(session.exec, std::move(dofs), ties));
  return session.add<nz_matrix>(std::make_shared<Result>(session.exec, K, detail::DofLists{std::move(dofs)}, ties));
}

/// Calls `work(session, A)` with the MatrixOf that the handle stands for, if that is constrained.
template <class Work>
nz_status call_on_constrained(const char* function, const nz_matrix* handle, const Work& work) {
  return call(function, [&](Session& session) {
    with_matrix(session, "A", handle, [&](const auto& A) {
      if (A->constrained() == nullptr) refuse("A has no constraints; nz_matrix_constrain makes a matrix that has");
      work(session, *A);
    });
  });
}

template <class Scalar>
void find_reactions(Session& session, const MatrixOf<Scalar>& A, const nz_columns& f, const nz_columns& u,
                    const nz_columns& forces) {
  std::optional<Argument<Scalar>> out;
  detail::Columns<Scalar> loads, solution, room;
  together(A.ranks.get(), [&] {
    const Argument<Scalar> given_f(session, "f", f, A.rows, by_rows), given_u(session, "u", u, A.rows, by_rows);
    out.emplace(session, "forces", forces, A.constrained()->dof_count(), by_dofs);
    if (forces.count != f.count) refuse("f has ", f.count, " columns, but forces has ", forces.count);
    if (out->overlaps(given_f) || out->overlaps(given_u)) refuse("forces overlaps f or u in memory");
    loads = given_f.staged_columns(session.input);
    solution = given_u.staged_columns(session.output);
    room = out->staged_columns(session.fixed, false);
    detail::wait_for(session.exec);
  });
  A.constrained()->reactions(session.exec, loads.as_const(), solution.as_const(), room);
  out->unstage(session.fixed);
  detail::wait_for(session.exec);
}

template <class Scalar>
void impose_on(Session& session, const MatrixOf<Scalar>& A, const nz_columns& u, const nz_columns& g) {
  std::optional<Argument<Scalar>> out;
  detail::Columns<Scalar> vectors;
  detail::FixedValues<Scalar> values;
  together(A.ranks.get(), [&] {
    out.emplace(session, "u", u, A.rows, by_rows);
    const auto given = take_fixed_values(session, A, g);
    if (given.overlaps(*out)) refuse("g and u overlap in memory");
    values = by_lists(A, given.staged_columns(session.fixed));
    vectors = out->staged_columns(session.output);
    detail::wait_for(session.exec);
  });
  A.constrained()->impose(session.exec, vectors, values);
  out->unstage(session.output);
  detail::wait_for(session.exec);
}

template <class Scalar>
void find_free_norm(Session& session, const MatrixOf<Scalar>& A, const nz_array& r, double* norm) {
  detail::Columns<Scalar> residual;
  together(A.ranks.get(), [&] {
    required("norm", norm);
    residual = Argument<Scalar>(session, "r", r, A.rows, by_rows).staged_columns(session.input);
    detail::wait_for(session.exec);
  });
  *norm = A.constrained()->free_norms(session.exec, residual.as_const())[0];
}

template <class Scalar>
void eliminate_from(Session& session, const MatrixOf<Scalar>& A, const nz_columns& f, const nz_columns& g,
                    nz_matrix** Ke, const nz_columns& fe) {
  const Exec& exec = session.exec;
  std::optional<Argument<Scalar>> out;
  detail::Columns<Scalar> loads;
  detail::FixedValues<Scalar> values;
  Array<Scalar, Exec> result, room;  // fe stays as it is until nothing can fail
  together(A.ranks.get(), [&] {
    required("Ke", Ke);
    out.emplace(session, "fe", fe, A.rows, by_rows);
    if (fe.count != f.count) refuse("f has ", f.count, " columns, but fe has ", fe.count);
    loads = Argument<Scalar>(session, "f", f, A.rows, by_rows).staged_columns(session.input);
    values = by_lists(A, take_fixed_values(session, A, g).staged_columns(session.fixed));
    room = out->staged(session.output, false);
    result = detail::allocate<Scalar, Exec>("Nonzero::eliminate", detail::length(room));
    detail::wait_for(exec);
  });
  const auto rows =
      A.constrained()->eliminate(exec, loads.as_const(), values, {result.data(), A.rows, f.count, 1, A.rows});
  *Ke = session.add<nz_matrix>(A.on_same_ranks(exec, rows));
  detail::copy_view(exec, room, result);
  out->unstage(session.output);
  detail::wait_for(exec);
}

}  // namespace
}  // namespace nonzero::c

using namespace nonzero::c;

nz_status nz_matrix_constrain(nz_matrix** A, const nz_matrix* K, nz_array dofs, const nz_matrix* ties, int base) {
  return call("nz_matrix_constrain", [&](Session& session) {
    with_matrix(session, "K", K, [&](const auto& matrix) {
      together(matrix->ranks.get(), [&] { required("A", A); });
      *A = constrain(session, matrix, dofs, ties, base);
    });
  });
}

nz_status nz_reactions(const nz_matrix* A, nz_columns f, nz_columns u, nz_columns forces) {
  return call_on_constrained("nz_reactions", A,
                             [&](Session& session, const auto& own) { find_reactions(session, own, f, u, forces); });
}

nz_status nz_impose(const nz_matrix* A, nz_columns u, nz_columns g) {
  return call_on_constrained("nz_impose", A, [&](Session& session, const auto& own) { impose_on(session, own, u, g); });
}

nz_status nz_free_norm(const nz_matrix* A, nz_array r, double* norm) {
  return call_on_constrained("nz_free_norm", A,
                             [&](Session& session, const auto& own) { find_free_norm(session, own, r, norm); });
}

nz_status nz_eliminate(const nz_matrix* A, nz_columns f, nz_columns g, nz_matrix** Ke, nz_columns fe) {
  return call_on_constrained("nz_eliminate", A,
                             [&](Session& session, const auto& own) { eliminate_from(session, own, f, g, Ke, fe); });
}
