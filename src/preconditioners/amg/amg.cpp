// Amg as the caller sees it: its options, and the way of its vectors into the hierarchy's precision, numbering and
// units.
#include "core/column_ranges.hpp"
#include "preconditioners/amg/hierarchy.hpp"
#include "preconditioners/block_size.hpp"
#include "preconditioners/kinds.hpp"

namespace nonzero::detail {
namespace {

/// The largest of each on any rank, with the block size found. `modes` is the number of vectors that are given.
template <class Exec>
AmgOptions agreed(Context<Exec>& context, const AmgOptions& own, const Pattern<Exec>& pattern, int& modes) {
  struct Demands {
    double modes, block_size, strength_threshold, smoother, degree, coarse_rows;
  };
  const AnyColumns& given = vectors_of(own.near_null_space);
  if (given.columns > 0 && given.rows != pattern.rows)
    fail("Amg", "near_null_space has ", given.rows, " rows, but A has ", pattern.rows);
  const auto all =
      context.largest(Demands{static_cast<double>(given.columns), 1.0 * own.block_size, own.strength_threshold,
                              1.0 * static_cast<int>(own.smoother), 1.0 * own.degree, 1.0 * own.coarse_rows});
  modes = static_cast<int>(all.modes);
  if (given.columns != modes && pattern.rows > 0)
    fail("Amg", "near_null_space has ", given.columns, " vectors, but ", modes, " on another rank");
  const int block = all.block_size > 0 ? static_cast<int>(all.block_size) : block_size_on_all_ranks(context, pattern);
  if (block > 0 && pattern.rows % block != 0)
    fail("Amg", "block_size is ", block, ", which does not divide the ", pattern.rows, " rows");
  return {.block_size = block,
          .strength_threshold = all.strength_threshold,
          .smoother = static_cast<AmgSmoother>(static_cast<int>(all.smoother)),
          .degree = static_cast<int>(all.degree),
          .coarse_rows = static_cast<int>(all.coarse_rows)};
}

template <class Scalar, class Exec>
class CycleMap : public PreconditionerMap<Scalar, Exec> {
  using Wide = wide_t<Scalar>;

 public:
  /// A `native` one takes its vectors in the hierarchy's numbering.
  CycleMap(const LinearMap<Scalar, Exec>& A, const std::unique_ptr<Hierarchy<Wide, Exec>>& hierarchy, bool native)
      : PreconditionerMap<Scalar, Exec>(A), hierarchy_(hierarchy), native_(native) {}

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& f,
              Columns<Scalar> y) const override {
    constexpr Index most_at_once = 16;  // more gain nothing, and take memory on each level
    if (op != Op::none || !f.only_scales() || f.alpha != Scalar(1) || f.beta != Scalar(0) || y.count == 1)
      return PreconditionerMap<Scalar, Exec>::apply(exec, op, x, f, y);
    for (Index k = 0; k < y.count; k += most_at_once) {
      const Index count = smaller(most_at_once, y.count - k);
      cycle(exec, columns_from(x, k, count), columns_from(y, k, count));
    }
    return UnfusedFinish<Scalar, Exec>::dots(exec, x, f, y);
  }

  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override {
    cycle(exec, side_by_side(b, this->rows(), 1), side_by_side(x, this->rows(), 1));
  }
  void update(const Exec& /*exec*/, const MapPointer<Scalar, Exec>& /*A*/) override {}
  std::string report() const override { return hierarchy_->report(); }

  /// Allocates what `assign` needs.
  void prepare(const Exec& exec) const { copies_.lease(exec, needs_copies() ? 2 * aligned_length(this->rows()) : 0); }

  /// It is public because nvcc allows device lambdas nowhere else.
  void cycle(const Exec& exec, const Columns<const Scalar>& b, const Columns<Scalar>& x) const {
    const Index n = this->rows();
    const auto count = static_cast<int>(x.count);
    if constexpr (std::is_same_v<Scalar, Wide>) {
      if (!needs_copies() && is_side_by_side(b) && is_side_by_side(x))
        return hierarchy_->cycle(exec, b.data, x.data, count);
    }
    const auto copies = copies_.lease(exec, 2 * aligned_length(n) * count);
    Wide *const from = copies.data, *const to = from + aligned_length(n) * count;
    const Numbering callers_row = numbering_to_undo(), own_row = callers_row.inverse();
    const double *const left = hierarchy_->scaling().left.data(), *const right = hierarchy_->scaling().right.data();
    for_each(
        "Nonzero::Amg::enter", exec, n * count, NONZERO_LAMBDA(Index at) {
          const Index i = quotient(at, count);
          from[at] = Wide(b(callers_row(i), at - i * count)) * (left != nullptr ? left[i] : 1);
        });
    hierarchy_->cycle(exec, from, to, count);
    for_each(
        "Nonzero::Amg::leave", exec, n * count, NONZERO_LAMBDA(Index at) {
          const Index row = quotient(at, count), i = own_row(row), k = at - row * count;
          x(row, k) = Scalar(to[i * count + k] * (right != nullptr ? right[i] : 1));
        });
  }

 private:
  Numbering numbering_to_undo() const { return native_ ? Numbering() : hierarchy_->callers_row(); }
  bool needs_copies() const {
    return !std::is_same_v<Scalar, Wide> || hierarchy_->is_scaled() || numbering_to_undo().image != nullptr;
  }

  const std::unique_ptr<Hierarchy<Wide, Exec>>& hierarchy_;
  bool native_;
  ScratchVector<Wide, Exec> copies_;
};

template <class Scalar, class Exec>
class AmgMap final : public CycleMap<Scalar, Exec> {
  using Wide = wide_t<Scalar>;

 public:
  AmgMap(const LinearMap<Scalar, Exec>& A, AmgOptions options)
      : CycleMap<Scalar, Exec>(A, hierarchy_, false), options_(std::move(options)), native_(A, hierarchy_, true) {}

  /// It builds anew if A has lost its symmetry, or is a rank's block alone where it was distributed.
  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto given = map->entries(exec);
    const SplitMatrix<Wide, Exec> A = widened(exec, *given);
    const Pattern<Exec> pattern = pattern_of(A.local);
    Context<Exec> context(exec, map->ranks().get(), A);
    pattern_.learn_or_require(exec, "Amg::update_values", pattern);
    if (!hierarchy_) {
      int modes = 0;
      const AmgOptions all = agreed(context, options_, pattern, modes);
      modes_ = GivenModes<Wide, Exec>::of(context, vectors_of(options_.near_null_space), pattern.rows, all.block_size,
                                          modes);
      options_ = all;
    }
    if (!hierarchy_ || alone_ != context.is_alone() || !hierarchy_->update(context, A)) {
      hierarchy_ = std::make_unique<Hierarchy<Wide, Exec>>(context, A, numbering_of(*map), modes_, options_,
                                                           noise_share<Scalar>);
      alone_ = context.is_alone();
    }
    this->prepare(exec);
    if (numbering().image != nullptr) native_.prepare(exec);
  }

  const LinearMap<Scalar, Exec>& native() const override { return native_; }
  Numbering numbering() const override { return hierarchy_->callers_row(); }

 private:
  /// That of a tuned matrix, if it keeps the nodes whole.
  Numbering numbering_of(const LinearMap<Scalar, Exec>& A) const {
    const Numbering tuned = A.numbering();
    return tuned.nodes.block % modes_.block == 0 && tuned.nodes.first % modes_.block == 0 ? tuned : Numbering();
  }

  AmgOptions options_;
  Fingerprint pattern_;
  GivenModes<Wide, Exec> modes_;
  bool alone_ = true;
  std::unique_ptr<Hierarchy<Wide, Exec>> hierarchy_;
  CycleMap<Scalar, Exec> native_;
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
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const AmgOptions& options) {
  check(options);
  const AnyColumns& vectors = vectors_of(options.near_null_space);
  if (vectors.columns > 0 && !(on_host<Exec> ? vectors.on_host : vectors.on_device))
    fail("Amg", "the matrix's space cannot reach near_null_space; move it with Kokkos::deep_copy");
  if (vectors.complex && !is_complex<Scalar>) fail("Amg", "near_null_space is complex, but A is real");
  return std::make_shared<AmgMap<Scalar, Exec>>(A, options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const AmgOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
