// Amg as the caller sees it: its options, and the way of its vectors into the hierarchy's precision, numbering and
// units.
#include "preconditioners/amg/amg.hpp"

#include "core/column_ranges.hpp"
#include "preconditioners/amg/hierarchy.hpp"
#include "preconditioners/block_size.hpp"
#include "preconditioners/kinds.hpp"

namespace nonzero::detail {
namespace {

/// The number of the near null space's vectors. A rank without rows need not give any.
template <class Exec>
int count_on_all_ranks(Context<Exec>& context, const AnyColumns& given, Index rows) {
  if (given.columns > 0 && given.rows != rows)
    fail("Amg", "near_null_space has ", given.rows, " rows, but A has ", rows);
  const auto most = static_cast<int>(context.largest(static_cast<double>(given.columns)));
  if (given.columns != most && rows > 0)
    fail("Amg", "near_null_space has ", given.columns, " vectors, but ", most, " on another rank");
  return most;
}

template <class Scalar, class Exec>
class CycleMap final : public AssigningMap<Scalar, Exec> {
  using Wide = wide_t<Scalar>;

 public:
  /// A `native` one takes its vectors in the hierarchy's numbering.
  CycleMap(const LinearMap<Scalar, Exec>& A, const std::unique_ptr<Hierarchy<Wide, Exec>>& hierarchy, bool native)
      : AssigningMap<Scalar, Exec>(A.rows(), A.ranks()), hierarchy_(hierarchy), native_(native) {}

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& f,
              Columns<Scalar> y) const override {
    constexpr Index most_at_once = 16;  // more gain nothing, and take memory on each level
    if (op != Op::none || !f.only_scales() || f.alpha != Scalar(1) || f.beta != Scalar(0) || y.count == 1)
      return AssigningMap<Scalar, Exec>::apply(exec, op, x, f, y);
    for (Index k = 0; k < y.count; k += most_at_once) {
      const Index count = smaller(most_at_once, y.count - k);
      cycle(exec, columns_from(x, k, count), columns_from(y, k, count));
    }
    return UnfusedFinish<Scalar, Exec>::dots(exec, x, f, y);
  }

  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override {
    cycle(exec, side_by_side(b, this->rows(), 1), side_by_side(x, this->rows(), 1));
  }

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
class AmgMap final : public Multigrid<Scalar, Exec> {
  using Wide = wide_t<Scalar>;

 public:
  AmgMap(Index rows, std::shared_ptr<const Ranks> ranks, AmgOptions options)
      : Multigrid<Scalar, Exec>(rows, std::move(ranks)),
        options_(std::move(options)),
        callers_(*this, hierarchy_, false),
        native_(*this, hierarchy_, true) {}

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto given = map->entries(exec);
    const SplitMatrix<Wide, Exec> A = widened(exec, *given);
    const Pattern<Exec> pattern = pattern_of(A.local);
    Context<Exec> context(exec, map->ranks().get(), A);
    pattern_.learn_or_require(exec, "Amg::update_values", pattern);
    if (!hierarchy_) settle_options(context, pattern);
    set_up(context, A, map->numbering());
  }

  void set_values(Context<Exec>& context, const NodeMatrix<Wide, Exec>& A) override {
    if (A.block > 1) options_.block_size = A.block;
    if (!hierarchy_) settle_options(context, A.graph);
    set_up(context, A, {});
  }

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& f,
              Columns<Scalar> y) const override {
    return callers_.apply(exec, op, x, f, y);
  }
  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override { callers_.assign(exec, b, x); }
  const LinearMap<Scalar, Exec>& native() const override { return native_; }
  Numbering numbering() const override { return hierarchy_->callers_row(); }
  std::string report() const override { return hierarchy_->report(); }

 private:
  template <class AnyPattern>
  void settle_options(Context<Exec>& context, const AnyPattern& pattern) {
    const Index rows = this->rows();
    const AnyColumns& given = vectors_of(options_.near_null_space);
    const int count = count_on_all_ranks(context, given, rows);
    const int block = options_.block_size > 0 ? options_.block_size : block_size_on_all_ranks(context, pattern);
    if (block > 0 && rows % block != 0)
      fail("Amg", "block_size is ", block, ", which does not divide the ", rows, " rows");
    modes_ = GivenModes<Wide, Exec>::of(context, given, rows, block, count);
    options_.block_size = block;
    options_.near_null_space = {};  // modes_ has its own copy
  }

  /// It builds anew if A has lost its symmetry, or is a rank's block alone where it was distributed. It takes the
  /// numbering of a `tuned` matrix, if that keeps the nodes whole.
  void set_up(Context<Exec>& context, const AnyRows<Wide, Exec>& A, const Numbering& tuned) {
    if (!hierarchy_ || alone_ != context.is_alone() || !hierarchy_->update(context, A)) {
      const bool whole = tuned.nodes.block % modes_.block == 0 && tuned.nodes.first % modes_.block == 0;
      hierarchy_ = std::make_unique<Hierarchy<Wide, Exec>>(context, A, whole ? tuned : Numbering(), modes_, options_,
                                                           noise_share<Scalar>);
      alone_ = context.is_alone();
    }
    callers_.prepare(context.exec);
    if (numbering().image != nullptr) native_.prepare(context.exec);
  }

  AmgOptions options_;
  Fingerprint pattern_;
  GivenModes<Wide, Exec> modes_;
  bool alone_ = true;
  std::unique_ptr<Hierarchy<Wide, Exec>> hierarchy_;
  CycleMap<Scalar, Exec> callers_, native_;
};

}  // namespace

template <class Scalar, class Exec>
std::shared_ptr<Multigrid<Scalar, Exec>> Multigrid<Scalar, Exec>::make(Index rows, std::shared_ptr<const Ranks> ranks,
                                                                       const AmgOptions& options) {
  constexpr Index most_vectors = 64;
  const AnyColumns& vectors = vectors_of(options.near_null_space);
  if (vectors.columns > most_vectors)
    fail("Amg", "near_null_space has ", vectors.columns, " vectors, but may have at most ", most_vectors);
  if (vectors.columns > 0 && !(on_host<Exec> ? vectors.on_host : vectors.on_device))
    fail("Amg", "the matrix's space cannot reach near_null_space; move it with Kokkos::deep_copy");
  if (vectors.complex && !is_complex<Scalar>) fail("Amg", "near_null_space is complex, but A is real");
  return std::make_shared<AmgMap<Scalar, Exec>>(rows, std::move(ranks), options);
}

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const AmgOptions& options) {
  return Multigrid<Scalar, Exec>::make(A.rows(), A.ranks(), options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template class Multigrid<Scalar, Exec>; \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const AmgOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
