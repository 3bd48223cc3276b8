// Amg as the caller sees it: its options, and when it builds a hierarchy.
#include "preconditioners/amg/amg.hpp"

#include "preconditioners/amg/cycle_map.hpp"
#include "preconditioners/amg/rebased.hpp"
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
void require_usable(const AnyColumns& vectors) {
  constexpr Index most_vectors = 64;
  if (vectors.columns > most_vectors)
    fail("Amg", "near_null_space has ", vectors.columns, " vectors, but may have at most ", most_vectors);
  if (vectors.columns > 0 && !(on_host<Exec> ? vectors.on_host : vectors.on_device))
    fail("Amg", "the matrix's space cannot reach near_null_space; move it with Kokkos::deep_copy");
  if (vectors.complex && !is_complex<Scalar>) fail("Amg", "near_null_space is complex, but A is real");
}

/// Of the option `name`, or null if no rank gives it.
template <class Scalar, class Exec>
MapPointer<Scalar, Exec> map_of_option(Context<Exec>& context, const char* name, const SharedMatrix& option) {
  const std::any& any = any_map_of(option);
  if (!context.any(any.has_value())) return nullptr;
  const auto* const given = std::any_cast<MapPointer<Scalar, Exec>>(&any);
  if (!any.has_value()) fail("Amg", name, " is given on another rank, but not on this one");
  if (given == nullptr) fail("Amg", name, " has another scalar or execution space than A");
  if (!*given) fail("Amg", name, " is default-constructed");
  const Ranks* const ranks = (*given)->ranks().get();
  if (context.is_alone() && ranks != nullptr && ranks->size() > 1) fail("Amg", name, " is distributed, but A is not");
  if (!context.is_alone() && (ranks == nullptr || ranks->size() == 1))
    fail("Amg", "A is distributed, but ", name, " is not");
  return *given;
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

  void offer_modes(const NearNullSpace& modes) override { offered_ = modes; }

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto offered = std::exchange(offered_, std::nullopt);
    const auto given = map->entries(exec);
    const SplitMatrix<Wide, Exec> A = widened(exec, *given);
    const Pattern<Exec> pattern = pattern_of(A.local);
    Context<Exec> context(exec, map->ranks().get(), A);
    pattern_.learn_or_require(exec, "Amg::update_values", pattern);
    if (!is_settled_) settle_options(context, A, pattern);
    set_up(context, A, map->numbering(), offered);
  }

  void set_values(Context<Exec>& context, const NodeMatrix<Wide, Exec>& A) override {
    auto offered = std::exchange(offered_, std::nullopt);
    if (A.block > 1) options_.block_size = A.block;
    if (!is_settled_ && offered) options_.near_null_space = *std::exchange(offered, std::nullopt);
    if (!is_settled_) settle_options(context, A, A.graph);
    set_up(context, A, {}, offered);
  }

  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& f,
              Columns<Scalar> y) const override {
    return cycle().apply(exec, op, x, f, y);
  }
  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override { cycle()(exec, b, x); }
  void assign_transposed(const Exec& exec, const Scalar* b, Scalar* x) const override {
    cycle().apply(exec, Op::transpose, {b, this->rows()}, {}, {x, this->rows()});
  }
  const LinearMap<Scalar, Exec>& native() const override { return rebased_ ? cycle() : native_; }
  const LinearMap<Scalar, Exec>& roughly() const override { return cycle().roughly(); }
  Numbering numbering() const override { return rebased_ ? Numbering() : state_.hierarchy->callers_row(); }
  AmgSummary summary() const override { return rebased_ ? rebased_->summary() : state_.hierarchy->summary(); }

 private:
  const LinearMap<Scalar, Exec>& cycle() const { return rebased_ ? rebased_->map() : callers_; }

  template <class AnyPattern>
  void settle_options(Context<Exec>& context, const AnyRows<Wide, Exec>& A, const AnyPattern& pattern) {
    const Index rows = this->rows();
    const AnyColumns& given = vectors_of(options_.near_null_space);
    const bool has_nodes = context.any(rows_of(options_.nodes).has_value());
    const int count = count_on_all_ranks(context, given, rows), block = has_nodes ? 0 : options_.block_size;
    if (block > 0 && rows % block != 0)
      fail("Amg", "block_size is ", block, ", which does not divide the ", rows, " rows");
    const auto take_modes = [&](int its_block, int guessed) {
      modes_ = GivenModes<Wide, Exec>::of(context, given, rows, its_block, guessed, count);
    };
    take_modes(block, block > 0 ? block : block_size_on_all_ranks(context, pattern));
    const auto prolongation = map_of_option<Scalar>(context, "prolongation", options_.prolongation),
               penalty = map_of_option<Scalar>(context, "penalty", options_.penalty);

    const bool seeks_nodes = block == 0 && !prolongation && modes_.are_out_of_turn;
    Import<Wide, Exec> single_rows;
    std::optional<Padding<Exec>> padding;
    if (has_nodes || seeks_nodes || penalty) single_rows = Import<Wide, Exec>::of(context, A, 1, {});
    if (has_nodes || seeks_nodes) padding = padding_for(context, single_rows.graph, has_nodes);
    if (padding && padding->changes_nothing) take_modes(std::exchange(padding, std::nullopt)->block, 0);
    if (padding && prolongation) fail("Amg", "prolongation needs nodes that are consecutive blocks of one size");

    options_.block_size = padding ? padding->block : modes_.block;
    options_.near_null_space = {};  // modes_ has its own copy
    options_.nodes = {};
    options_.penalty = {};
    if (padding || penalty) {
      rebased_ = std::make_unique<Rebased<Scalar, Exec>>(context, *this, std::move(single_rows), std::move(padding),
                                                         penalty, options_);
    } else if (prolongation) {
      context.ranks_in_step();
      const auto entries = prolongation->entries(context.exec);
      interpolation_ = Interpolation<Wide, Exec>::of(context, widened(context.exec, *entries), rows, modes_.block);
    }
    options_.prolongation = {};
    alone_ = context.is_alone();
    is_settled_ = true;
  }

  std::optional<Padding<Exec>> padding_for(Context<Exec>& context, const NodeGraph<Exec>& single_rows,
                                           bool are_given) const {
    const std::optional<RowsOfNodes> nodes =
        are_given ? nodes_as_given(context, rows_of(options_.nodes).value_or(std::vector<std::int64_t>()), this->rows(),
                                   modes_)
                  : find_nodes(context, single_rows, modes_);
    if (!nodes) return std::nullopt;
    return Padding<Exec>::of(context, *nodes, modes_.has_rotations);
  }

  /// Those that an update was `offered`, or else the ones that it has.
  GivenModes<Wide, Exec> next_modes(Context<Exec>& context, const std::optional<NearNullSpace>& offered) const {
    if (!context.any(offered.has_value())) return modes_;
    const AnyColumns given = offered ? vectors_of(*offered) : AnyColumns();
    require_usable<Scalar, Exec>(given);
    const int count = count_on_all_ranks(context, given, this->rows()), before = modes_.is_default ? 0 : modes_.count;
    if (count != before)
      fail("Amg::update_values", "the near null space has ", count, " vectors, but it was built with ", before);
    return GivenModes<Wide, Exec>::of(context, given, this->rows(), modes_.block, 0, count);
  }

  /// It builds anew if A has lost its symmetry, or is a rank's block alone where it was distributed. It takes the
  /// numbering of a `tuned` matrix, if that keeps the nodes whole, and no prolongation is given.
  void set_up(Context<Exec>& context, const AnyRows<Wide, Exec>& A, const Numbering& tuned,
              const std::optional<NearNullSpace>& offered) {
    const GivenModes<Wide, Exec> modes = next_modes(context, offered);
    if (rebased_) {
      if (alone_ != context.is_alone())
        fail("Amg::update_values", "A is ", alone_ ? "" : "not ",
             "distributed, unlike the matrix that it was built from");
      rebased_->set_values(context, A, modes);
      modes_ = modes;
      return;
    }
    state_.vectors.release();  // lowers the peak
    if (!state_.hierarchy || alone_ != context.is_alone() || !state_.hierarchy->update(context, A, modes)) {
      if (alone_ != context.is_alone()) interpolation_.reset();
      const bool whole =
          !interpolation_ && tuned.nodes.block % modes.block == 0 && tuned.nodes.first % modes.block == 0;
      state_.hierarchy = std::make_unique<Hierarchy<Wide, Exec>>(context, A, whole ? tuned : Numbering(), modes,
                                                                 interpolation_, options_, noise_share<Scalar>);
      alone_ = context.is_alone();
    }
    modes_ = modes;
    callers_.prepare(context.exec);
  }

  AmgOptions options_;
  Fingerprint pattern_;
  GivenModes<Wide, Exec> modes_;
  std::optional<Interpolation<Wide, Exec>> interpolation_;
  std::optional<NearNullSpace> offered_;
  bool is_settled_ = false, alone_ = true;
  std::unique_ptr<Rebased<Scalar, Exec>> rebased_;  // in the place of all below
  CycleState<Wide, Exec> state_;
  CycleMap<Scalar, Exec> rough_callers_, rough_native_, callers_, native_;
};

}  // namespace

template <class Scalar, class Exec>
void require_possible(const AmgOptions& options) {
  require_usable<Scalar, Exec>(vectors_of(options.near_null_space));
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
