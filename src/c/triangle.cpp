// The symmetric matrix of which another one is a half.
#include "c/matrix.hpp"

namespace nonzero::c {
namespace {

template <class Scalar>
class MirroredMatrix final : public MatrixOf<Scalar> {
  using Vector = Array<Scalar, Exec>;

 public:
  MirroredMatrix(const Exec& exec, const std::shared_ptr<MatrixOf<Scalar>>& U)
      : half_{U}, whole_(U->on_same_ranks(exec, mirrored(exec))) {
    this->take_shape_of(*whole_);
    half_.mark_seen(true);
  }

  void catch_up(const Exec& exec) override {
    half_.matrix->catch_up(exec);
    if (!half_.is_updated()) return;
    const auto whole = mirrored(exec);
    const Index tunings = whole_->tunings;
    ++this->updates;
    try {
      whole_->update_values(exec, whole.rows.values());
    } catch (...) {
      this->tunings += whole_->tunings - tunings;  // it may have lost its tuned form
      throw;
    }
    detail::wait_for(exec);
    half_.mark_seen(true);
  }

  void multiply(const Exec& exec, Op, Scalar alpha, const Vector& x, Scalar beta, const Vector& y) const override {
    whole_->multiply(exec, Op::none, alpha, x, beta, y);
  }
  void tune(const Exec& exec, const TuneOptions& options) override { whole_->tune(exec, options); }
  const std::string& choice() const override { return whole_->choice(); }

  Index value_count() const override { return half_.matrix->value_count(); }
  Vector values() const override { return half_.matrix->values(); }
  void update_values(const Exec& exec, const Vector& values) override {
    ++half_.matrix->updates;
    half_.matrix->update_values(exec, values);
    catch_up(exec);
  }

  Operator<Scalar> as_operator() const override { return whole_->as_operator(); }
  detail::MapPointer<Scalar, Exec> with_entries(const Exec& exec) override { return whole_->with_entries(exec); }
  std::shared_ptr<MatrixOf<Scalar>> on_same_ranks(const Exec& exec, const Rows<Scalar>& rows) const override {
    return whole_->on_same_ranks(exec, rows);
  }

 private:
  Rows<Scalar> mirrored(const Exec& exec) const {
    MatrixOf<Scalar>& U = *half_.matrix;
    return detail::Algebra<Scalar, Exec>::from_triangle(exec, U.ranks.get(), *U.split(exec), {});
  }

  Followed<Scalar> half_;
  std::shared_ptr<MatrixOf<Scalar>> whole_;
};

}  // namespace
}  // namespace nonzero::c

using namespace nonzero::c;

nz_status nz_matrix_from_triangle(nz_matrix** A, const nz_matrix* U) {
  return call("nz_matrix_from_triangle", [&](Session& session) {
    with_matrix(session, "U", U, [&]<class Scalar>(const std::shared_ptr<MatrixOf<Scalar>>& half) {
      together(half->ranks.get(), [&] {
        required("A", A);
        if (half->constrained() != nullptr) refuse("U is constrained; constrain the symmetric matrix instead");
      });
      *A = session.add<nz_matrix>(std::make_shared<MirroredMatrix<Scalar>>(session.exec, half));
    });
  });
}
