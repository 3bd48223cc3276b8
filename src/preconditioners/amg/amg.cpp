// Amg as the caller sees it: its options, and when it builds a hierarchy.
#include "preconditioners/amg/amg.hpp"

#include "preconditioners/amg/cycle_map.hpp"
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
class AmgMap final : public Multigrid<Scalar, Exec> {
  using Wide = wide_t<Scalar>;

 public:
  AmgMap(Index rows, std::shared_ptr<const Ranks> ranks, AmgOptions options)
      : Multigrid<Scalar, Exec>(rows, std::move(ranks)),
        options_(std::move(options)),
        rough_callers_(*this, state_, false, nullptr),
        rough_native_(*this, state_, true, nullptr),
        callers_(*this, state_, false, &rough_callers_),
        native_(*this, state_, true, &rough_native_) {}

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto given = map->entries(exec);
    const SplitMatrix<Wide, Exec> A = widened(exec, *given);
    const Pattern<Exec> pattern = pattern_of(A.local);
    Context<Exec> context(exec, map->ranks().get(), A);
    pattern_.learn_or_require(exec, "Amg::update_values", pattern);
    if (!state_.hierarchy) settle_options(context, pattern);
    set_up(context, A, map->numbering());
  }

  void set_values(Context<Exec>& context, const NodeMatrix<Wide, Exec>& A) override {
    if (A.block > 1) options_.block_size = A.block;
    if (!state_.hierarchy) settle_options(context, A.graph);
    set_up(context, A, {});
  }

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& f,
              Columns<Scalar> y) const override {
    return callers_.apply(exec, op, x, f, y);
  }
  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override { callers_.assign(exec, b, x); }
  void assign_transposed(const Exec& exec, const Scalar* b, Scalar* x) const override {
    callers_.assign_transposed(exec, b, x);
  }
  const LinearMap<Scalar, Exec>& native() const override { return native_; }
  const LinearMap<Scalar, Exec>& roughly() const override { return rough_callers_; }
  Numbering numbering() const override { return state_.hierarchy->callers_row(); }
  std::string report() const override { return state_.hierarchy->report(); }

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
    take_prolongation(context);
  }

  void take_prolongation(Context<Exec>& context) {
    const std::any& any = any_map_of(options_.prolongation);
    if (!context.any(any.has_value())) return;
    const auto* const given = std::any_cast<MapPointer<Scalar, Exec>>(&any);
    if (!any.has_value()) fail("Amg", "prolongation is given on another rank, but not on this one");
    if (given == nullptr) fail("Amg", "prolongation has another scalar or execution space than A");
    if (!*given) fail("Amg", "prolongation is default-constructed");
    const Ranks* const ranks = (*given)->ranks().get();
    if (context.is_alone() != (ranks == nullptr || ranks->size() == 1))
      fail("Amg", context.is_alone() ? "prolongation is distributed, but A is not"
                                     : "A is distributed, but prolongation is not");
    context.ranks_in_step();
    const auto entries = (*given)->entries(context.exec);
    interpolation_ =
        Interpolation<Wide, Exec>::of(context, widened(context.exec, *entries), this->rows(), modes_.block);
    options_.prolongation = {};
  }

  /// It builds anew if A has lost its symmetry, or is a rank's block alone where it was distributed. It takes the
  /// numbering of a `tuned` matrix, if that keeps the nodes whole, and no prolongation is given.
  void set_up(Context<Exec>& context, const AnyRows<Wide, Exec>& A, const Numbering& tuned) {
    state_.vectors.release();  // lowers the peak
    if (!state_.hierarchy || alone_ != context.is_alone() || !state_.hierarchy->update(context, A)) {
      if (state_.hierarchy && alone_ != context.is_alone()) interpolation_.reset();
      const bool whole =
          !interpolation_ && tuned.nodes.block % modes_.block == 0 && tuned.nodes.first % modes_.block == 0;
      state_.hierarchy = std::make_unique<Hierarchy<Wide, Exec>>(context, A, whole ? tuned : Numbering(), modes_,
                                                                 interpolation_, options_, noise_share<Scalar>);
      alone_ = context.is_alone();
    }
    callers_.prepare(context.exec);
  }

  AmgOptions options_;
  Fingerprint pattern_;
  GivenModes<Wide, Exec> modes_;
  std::optional<Interpolation<Wide, Exec>> interpolation_;
  bool alone_ = true;
  CycleState<Wide, Exec> state_;
  CycleMap<Scalar, Exec> rough_callers_, rough_native_, callers_, native_;
};

}  // namespace

template <class Scalar, class Exec>
void require_possible(const AmgOptions& options) {
  constexpr Index most_vectors = 64;
  const AnyColumns& vectors = vectors_of(options.near_null_space);
  if (vectors.columns > most_vectors)
    fail("Amg", "near_null_space has ", vectors.columns, " vectors, but may have at most ", most_vectors);
  if (vectors.columns > 0 && !(on_host<Exec> ? vectors.on_host : vectors.on_device))
    fail("Amg", "the matrix's space cannot reach near_null_space; move it with Kokkos::deep_copy");
  if (vectors.complex && !is_complex<Scalar>) fail("Amg", "near_null_space is complex, but A is real");
  if (options.coarse_rows > most_dense_rows)
    MumpsLibrary::require_any(join("Amg: coarse_rows is above ", most_dense_rows), is_complex<Scalar>);
}

template <class Scalar, class Exec>
std::shared_ptr<Multigrid<Scalar, Exec>> Multigrid<Scalar, Exec>::make(Index rows, std::shared_ptr<const Ranks> ranks,
                                                                       const AmgOptions& options) {
  require_possible<Scalar, Exec>(options);
  return std::make_shared<AmgMap<Scalar, Exec>>(rows, std::move(ranks), options);
}

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const AmgOptions& options) {
  return Multigrid<Scalar, Exec>::make(A.rows(), A.ranks(), options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec)                          \
  template class Multigrid<Scalar, Exec>;                          \
  template void require_possible<Scalar, Exec>(const AmgOptions&); \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const AmgOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
