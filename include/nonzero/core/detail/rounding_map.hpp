// A square map of another precision, applied to rounded copies of the vectors. That is good enough for a
// preconditioner.
#pragma once

#include <nonzero/core/detail/column_map.hpp>

namespace nonzero::detail {

template <class Scalar, class Exec, class Inner>
class RoundingMap final : public AssigningMap<Scalar, Exec> {
 public:
  /// The results are multiplied by `factor`, after they have been widened.
  explicit RoundingMap(MapPointer<Inner, Exec> inner, double factor = 1)
      : AssigningMap<Scalar, Exec>(inner->rows(), inner->ranks()), inner_(std::move(inner)), factor_(factor) {}

  /// Allocates what `assign` needs.
  void prepare(const Exec& exec) const { copies_.lease(exec, 2 * pitch()); }

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    const Index n = this->rows();
    const auto copies = copies_.lease(exec, 2 * pitch());
    Inner *const from = copies.data, *const to = from + pitch();
    copy_vector(exec, Strided<const Scalar>{x, n}, Strided<Inner>{from, n});
    (*inner_)(exec, from, to);
    const auto factor = static_cast<real_t<Scalar>>(factor_);
    for_each(
        "Nonzero::copy", exec, n, NONZERO_LAMBDA(Index i) { y[i] = factor * Scalar(to[i]); });
  }

 private:
  Index pitch() const { return aligned_length(this->rows()); }

  MapPointer<Inner, Exec> inner_;
  double factor_;
  ScratchVector<Inner, Exec> copies_;
};

}  // namespace nonzero::detail
