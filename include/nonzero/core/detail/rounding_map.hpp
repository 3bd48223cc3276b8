// A square map of another precision, applied to rounded copies of the vectors. That is good enough for a
// preconditioner.
#pragma once

#include <nonzero/core/detail/column_map.hpp>

namespace nonzero::detail {

template <class Scalar, class Exec, class Inner>
class RoundingMap final : public AssigningMap<Scalar, Exec> {
 public:
  explicit RoundingMap(MapPointer<Inner, Exec> inner)
      : AssigningMap<Scalar, Exec>(inner->rows(), inner->ranks()), inner_(std::move(inner)) {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    const Index n = this->rows();
    const auto copies = copies_.lease(exec, 2 * aligned_length(n));
    Inner *const from = copies.data, *const to = from + aligned_length(n);
    copy_vector(exec, Strided<const Scalar>{x, n}, Strided<Inner>{from, n});
    (*inner_)(exec, from, to);
    copy_vector(exec, Strided<const Inner>{to, n}, Strided<Scalar>{y, n});
  }

 private:
  MapPointer<Inner, Exec> inner_;
  ScratchVector<Inner, Exec> copies_;
};

}  // namespace nonzero::detail
