// Amg's options, and its hierarchy in single precision.
#include "core/instantiate.hpp"
#include "graph/kokkos_kernels/kokkos_kernels.hpp"
#include "preconditioners/amg/hierarchy.hpp"

namespace nonzero::detail {
namespace {

template <class Exec, class Scalar, class Narrow>
Index first_lost(const Exec& exec, Index count, const Scalar* wide, const Narrow* narrow) {
  return first_where(
      "Nonzero::Amg::range", exec, count,
      NONZERO_LAMBDA(Index e) { return is_finite(wide[e]) && !is_finite(narrow[e]); });
}

template <class Scalar, class Exec, class Narrow>
class NarrowHierarchy final : public Inverse<Scalar, Exec> {
 public:
  NarrowHierarchy(Index rows, const AmgOptions& options)
      : Inverse<Scalar, Exec>(rows),
        inner_(std::make_shared<Hierarchy<Narrow, Exec>>(rows, options)),
        rounding_(rows, inner_) {}

  void update(const Exec& exec, const Source<Scalar, Exec>& A) override {
    const auto values = converted<Narrow, Exec>(exec, "Nonzero::Amg::values", A.local.values());
    const Entries<Narrow, Exec> narrow(unchecked, A.local.rows(), A.local.cols(), A.local.row_offsets(),
                                       A.local.columns(), values);
    together(A.whole.ranks.get(), [&] {
      const Index bad = first_lost(exec, A.local.nnz(), A.local.values().data(), values.data());
      if (bad < A.local.nnz()) fail("Amg", "entry ", bad, " of A is outside the range of single precision");
    });
    inner_->update(exec, {{.ranks = A.whole.ranks}, narrow, A.first_row});
    rounding_.prepare(exec);
  }
  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override { rounding_.assign(exec, b, x); }
  std::string report() const override { return inner_->report(); }

 private:
  InversePointer<Narrow, Exec> inner_;
  RoundingMap<Scalar, Exec, Narrow> rounding_;
};

void check(const AmgOptions& options, bool host, bool complex) {
  const auto require_range = [](const char* name, double value, double least, double most) {
    if (!(value >= least && value <= most))
      fail("Amg", name, " is ", value, ", but must be from ", least, " to ", most);
  };
  const AnyColumns& vectors = vectors_of(options.near_null_space);
  require_range("block_size", options.block_size, 0, 64);
  require_range("the number of vectors in near_null_space", static_cast<double>(vectors.columns), 0, 64);
  require_range("strength_threshold", options.strength_threshold, 0, 1);
  require_range("smoother", static_cast<int>(options.smoother), 0, 1);
  require_range("degree", options.degree, 1, 100);
  require_range("coarse_rows", options.coarse_rows, 1, 4096);
  require_range("expected_cycles", options.expected_cycles, 0, largest_index<int>);
  if (vectors.columns > 0 && !(host ? vectors.on_host : vectors.on_device))
    fail("Amg", "the matrix's space cannot reach near_null_space; move it with Kokkos::deep_copy");
  if (vectors.complex && !complex) fail("Amg", "near_null_space is complex, but A is real");
}

}  // namespace

template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const AmgOptions& options) {
  using Narrow = std::conditional_t<is_complex<Scalar>, Kokkos::complex<float>, float>;
  require_kokkos_kernels("Amg");
  check(options, on_host<Exec>, is_complex<Scalar>);
  if (!options.single_precision || std::is_same_v<Scalar, Narrow>)
    return std::make_shared<Hierarchy<Scalar, Exec>>(rows, options);
  if constexpr (is_compiled<Narrow> && !std::is_same_v<Scalar, Narrow>)
    return std::make_shared<NarrowHierarchy<Scalar, Exec, Narrow>>(rows, options);
  fail("Amg", "single_precision is set, but this build's NONZERO_SCALARS leaves that scalar out");
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template InversePointer<Scalar, Exec> make_inverse<Scalar, Exec>(Index, const AmgOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
