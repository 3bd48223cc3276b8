// Amg's options, and its hierarchy in single precision.
#include <nonzero/core/detail/rounding_map.hpp>

#include "preconditioners/kinds.hpp"

#include "preconditioners/amg/hierarchy.hpp"

namespace nonzero::detail {
namespace {

/// An even power of two in the middle of the diagonal entries' sizes. Dividing by it changes no digit.
template <class Scalar, class Exec>
double unit_of_diagonal(const Exec& exec, const SplitMatrix<Scalar, Exec>& A) {
  const auto inverse = invert_diagonal(exec, "Amg", A);
  if (length(inverse) == 0) return 1;
  constexpr Index bias = 2000;  // makes every exponent positive
  const auto exponent = NONZERO_LAMBDA(Index i) { return -Index(ilogb(double(magnitude(inverse(i))))); };
  const Index highest =
      max_of(
          "Nonzero::Amg::unit", exec, length(inverse), NONZERO_LAMBDA(Index i) { return bias + exponent(i); }) -
      bias;
  const Index lowest =
      bias - max_of(
                 "Nonzero::Amg::unit", exec, length(inverse), NONZERO_LAMBDA(Index i) { return bias - exponent(i); });
  return std::ldexp(1.0, static_cast<int>((highest + lowest) / 4 * 2));
}

/// The hierarchy holds A over a unit, which its first values decide.
template <class Scalar, class Exec, class Narrow>
class NarrowHierarchy final : public Inverse<Scalar, Exec> {
 public:
  NarrowHierarchy(const LinearMap<Scalar, Exec>& A, const AmgOptions& options)
      : Inverse<Scalar, Exec>(A), inner_(std::make_shared<Hierarchy<Narrow, Exec>>(A.rows(), options, A.ranks())) {}

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto A = map->entries(exec);
    const Entries<Scalar, Exec>& wide = A->local;
    Array<Narrow, Exec> values;
    together(map->ranks().get(), [&] {
      if (!rounding_) unit_ = unit_of_diagonal(exec, *A);
      values = narrowed(exec, wide);
    });
    inner_->update(exec,
                   {.local = {unchecked, wide.rows(), wide.cols(), wide.row_offsets(), wide.columns(), values},
                    .first_row = A->first_row},
                   map->ranks().get());
    if (!rounding_) rounding_.emplace(inner_, 1 / unit_).prepare(exec);
  }
  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override { rounding_->assign(exec, b, x); }
  std::string report() const override { return inner_->report(); }

  /// Only an entry beside the diagonal may vanish.
  Array<Narrow, Exec> narrowed(const Exec& exec, const Entries<Scalar, Exec>& A) const {
    const auto values = allocate<Narrow, Exec>("Nonzero::Amg::values", A.nnz());
    const auto a = A.view();
    const double factor = 1 / unit_;
    const Index bad = first_where(
        "Nonzero::Amg::narrow", exec, A.nnz(), NONZERO_LAMBDA(Index e) {
          const Narrow value = values(e) = Narrow(factor * a.values[e]);
          if (!is_finite(a.values[e]) || a.values[e] == Scalar(0)) return false;
          return !is_finite(value) ||
                 (magnitude(value) < 0x1p-126F && segment_of(a.row_offsets, a.rows, e) == a.columns[e]);
        });
    if (bad == A.nnz()) return values;
    fail("Amg", "entry ", bad, " of A has the size ", magnitude(element(exec, A.values(), bad)),
         ", outside the range of single precision, which is ", 0x1p-126 * unit_, " to ", 0x1p128 * unit_,
         " for this Amg");
  }

 private:
  std::shared_ptr<Hierarchy<Narrow, Exec>> inner_;
  std::optional<RoundingMap<Scalar, Exec, Narrow>> rounding_;
  double unit_ = 1;
};

}  // namespace

void check(const AmgOptions& options) {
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
}

template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(const LinearMap<Scalar, Exec>& A, const AmgOptions& options) {
  using Narrow = std::conditional_t<is_complex<Scalar>, Kokkos::complex<float>, float>;

  check(options);
  const AnyColumns& vectors = vectors_of(options.near_null_space);
  if (vectors.columns > 0 && !(on_host<Exec> ? vectors.on_host : vectors.on_device))
    fail("Amg", "the matrix's space cannot reach near_null_space; move it with Kokkos::deep_copy");
  if (vectors.complex && !is_complex<Scalar>) fail("Amg", "near_null_space is complex, but A is real");
  if (!options.single_precision || std::is_same_v<Scalar, Narrow>)
    return std::make_shared<Hierarchy<Scalar, Exec>>(A.rows(), options, A.ranks());
  if constexpr (is_compiled<Narrow> && !std::is_same_v<Scalar, Narrow>)
    return std::make_shared<NarrowHierarchy<Scalar, Exec, Narrow>>(A, options);
  fail("Amg", "single_precision is set, but this build's NONZERO_SCALARS leaves that scalar out");
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template InversePointer<Scalar, Exec> make_inverse(const LinearMap<Scalar, Exec>&, const AmgOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
