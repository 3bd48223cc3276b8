#include "preconditioners/amg/rebased.hpp"

#include "core/column_ranges.hpp"
#include "preconditioners/amg/diagnosis.hpp"
#include "sparse/entries.hpp"

namespace nonzero::detail {
namespace {

/// to(i) = from(source[i]), or 0 where that is -1. Without `source` it copies.
template <class Scalar, class Exec>
void gather_or_clear(const Exec& exec, const Strided<const Scalar>& from, const int* source, bool conjugates,
                     const Strided<Scalar>& to) {
  for_each(
      "Nonzero::Amg::rebase", exec, to.length, NONZERO_LAMBDA(Index i) {
        const Index row = source != nullptr ? source[i] : i;
        to[i] = row < 0 ? Scalar(0) : conjugates ? conjugate(from[row]) : from[row];
      });
}

/// x has room for M's ghosts.
template <class Scalar, class Exec>
void change_basis(const Exec& exec, const NodeMatrix<wide_t<Scalar>, Exec>& M, Scalar* x, Scalar* y) {
  fetch_ghosts(exec, M.graph.columns, x, x + M.graph.rows.count);
  for_each_product(
      exec, M.graph, M.values.data(), x, NONZERO_LAMBDA(Index i, const wide_t<Scalar>& sum) { y[i] = Scalar(sum); });
}

/// T Q M Q' T^H, where Q takes the padding out.
template <class Scalar, class Exec>
class RebasedMap final : public AssigningMap<Scalar, Exec> {
  using Parts = typename Rebased<Scalar, Exec>::Parts;

 public:
  /// Without a `rough` one, it is that itself.
  RebasedMap(const LinearMap<Scalar, Exec>& like, const Parts& parts, MapPointer<Scalar, Exec> rough)
      : AssigningMap<Scalar, Exec>(like.rows(), like.ranks()), parts_(parts), rough_(std::move(rough)) {}

  const LinearMap<Scalar, Exec>& roughly() const override { return rough_ ? *rough_ : *this; }

  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override {
    run(exec, false, {b, this->rows()}, {x, this->rows()});
  }
  void assign_transposed(const Exec& exec, const Scalar* b, Scalar* x) const override {
    run(exec, true, {b, this->rows()}, {x, this->rows()});
  }

 private:
  bool apply_at_once(const Exec& exec, Op op, const FinishedColumns<Scalar>& to) const override {
    constexpr Index at_once = 16;
    if (op != Op::none || !to.f.only_scales() || to.f.alpha != Scalar(1) || to.f.beta != Scalar(0)) return false;
    for (Index k = 0; k < to.y.count; k += at_once) {
      const Index count = smaller(at_once, to.y.count - k);
      run(exec, false, columns_from(to.x, k, count), columns_from(to.y, k, count));
    }
    return true;
  }

  /// The transpose is the adjoint between conjugated vectors.
  void run(const Exec& exec, bool transposed, const Columns<const Scalar>& b, const Columns<Scalar>& x) const {
    const auto& [gaps, padding, inner, vectors] = parts_;
    const Index n = this->rows(), size = aligned_length(inner->rows() * b.count);
    const auto room = vectors.lease(exec, parts_.room_for(b.count));
    const Columns<Scalar> inner_b = side_by_side(room.data, inner->rows(), b.count),
                          inner_x = side_by_side(room.data + size, inner->rows(), b.count);
    Scalar *const before = room.data + 2 * size, *const after = before + parts_.room_for_ghosts();
    const int *const row_at = padding ? padding->row_at.data() : nullptr, *const place_of =
                                                                              padding ? padding->place_of.data()
                                                                                      : nullptr;
    for (Index k = 0; k < b.count; ++k) {
      if (!gaps) {
        gather_or_clear(exec, b.column(k), row_at, transposed, inner_b.column(k));
        continue;
      }
      gather_or_clear<Scalar>(exec, b.column(k), nullptr, transposed, {before, n});
      change_basis(exec, gaps->adjoint, before, after);
      gather_or_clear<Scalar>(exec, {after, n}, row_at, false, inner_b.column(k));
    }
    (rough_ ? *inner : inner->roughly())
        .apply(exec, transposed ? Op::conjugate_transpose : Op::none, inner_b.as_const(), {}, inner_x);
    for (Index k = 0; k < b.count; ++k) {
      if (!gaps) {
        gather_or_clear(exec, inner_x.as_const().column(k), place_of, transposed, x.column(k));
        continue;
      }
      gather_or_clear<Scalar>(exec, inner_x.as_const().column(k), place_of, false, {before, n});
      change_basis(exec, gaps->T, before, after);
      gather_or_clear<Scalar>(exec, {after, n}, nullptr, transposed, x.column(k));
    }
  }

  const Parts& parts_;
  MapPointer<Scalar, Exec> rough_;
};

template <class Wide, class Exec>
bool are_all_finite(const Exec& exec, const Buffer<Wide>& all) {
  const Wide* const values = all.data();
  const auto is_bad = NONZERO_LAMBDA(Index e) { return !is_finite(values[e]); };
  return first_where("Nonzero::Amg::check", exec, all.size(), is_bad) == all.size();
}

/// `row_at` may be null.
template <class Wide, class Exec>
NearNullSpace modes_at(const Exec& exec, const GivenModes<Wide, Exec>& modes, Index rows, const int* row_at) {
  const Kokkos::View<Wide**, device_t<Exec>> moved(Kokkos::view_alloc(Kokkos::WithoutInitializing, "Nonzero::modes"),
                                                   rows, modes.count);
  const Wide* const v = modes.vectors.data();
  const int count = modes.count;
  for_each(
      "Nonzero::Amg::modes", exec, rows, NONZERO_LAMBDA(Index i) {
        const Index row = row_at != nullptr ? row_at[i] : i;
        for (int k = 0; k < count; ++k) moved(i, k) = row < 0 ? Wide(0) : v[row * count + k];
      });
  return moved;
}

}  // namespace

template <class Scalar, class Exec>
Rebased<Scalar, Exec>::Rebased(Context<Exec>& context, const LinearMap<Scalar, Exec>& like, Import<Wide, Exec> rows,
                               std::optional<Padding<Exec>> padding, MapPointer<Scalar, Exec> penalty,
                               const AmgOptions& options)
    : rows_(std::move(rows)), penalty_(std::move(penalty)), entries_(context.sum(rows_.graph.edges())) {
  parts_.inner = Multigrid<Scalar, Exec>::make(padding ? padding->rows() : like.rows(), like.ranks(), options);
  parts_.padding = std::move(padding);
  map_ = std::make_shared<RebasedMap<Scalar, Exec>>(like, parts_,
                                                    std::make_shared<RebasedMap<Scalar, Exec>>(like, parts_, nullptr));
}

template <class Scalar, class Exec>
auto Rebased<Scalar, Exec>::gaps_as_given(Context<Exec>& context) -> NodeMatrix<Wide, Exec> {
  context.ranks_in_step();
  const auto entries = penalty_->entries(context.exec);
  const SplitMatrix<Wide, Exec> B = widened(context.exec, *entries);
  if (B.local.cols() != rows_.graph.rows.count)
    fail("Amg", "penalty has ", B.local.cols(), " columns, but A has ", rows_.graph.rows.count, " rows");
  penalty_pattern_.learn_or_require(context.exec, "Amg::update_values, of the penalty", pattern_of(B.local));
  if (!of_penalty_) of_penalty_ = Import<Wide, Exec>::of(context, B, 1, {});
  const NodeMatrix<Wide, Exec> gaps{of_penalty_->graph, of_penalty_->values(context, "Amg::update_values", B)};
  if (!are_all_finite(context.exec, gaps.values)) fail("Amg", "penalty has an entry that is not finite");
  return gaps;
}

// The matrix is checked here, where a bad row still has the caller's number.
template <class Scalar, class Exec>
void Rebased<Scalar, Exec>::set_values(Context<Exec>& context, const AnyRows<Wide, Exec>& A,
                                       const GivenModes<Wide, Exec>& modes) {
  auto& [gaps, padding, inner, vectors] = parts_;
  LevelValues<Wide, Exec> given{&rows_.graph, 1, 1, 1};
  given.values = rows_.values(context, "Amg::update_values", A);
  given.measure(context);
  Diagnosis<Wide, Exec>::check(context, given, {});
  NodeMatrix<Wide, Exec> matrix{rows_.graph, std::exchange(given.values, {})};
  if (penalty_) {
    const NodeMatrix<Wide, Exec> B = gaps_as_given(context);
    if (!gaps) gaps.emplace(context, matrix.graph, given.beside, B);
    matrix = gaps->matrix(context, matrix, given.beside, B);
    for (const auto* const M : {&gaps->T, &gaps->adjoint}) {
      if (M->graph.columns.halo) M->graph.columns.halo->reserve(sizeof(Scalar));
    }
  }
  if (padding) {
    if (padding->graph.offsets.size() == 0) padding->set_pattern(context, matrix.graph);
    matrix = padding->matrix(context, matrix);
  }
  if (!modes.is_default)
    inner->offer_modes(modes_at(context.exec, modes, inner->rows(), padding ? padding->row_at.data() : nullptr));
  inner->set_values(context, matrix);
  vectors.lease(context.exec, parts_.room_for(1));
}

template <class Scalar, class Exec>
AmgSummary Rebased<Scalar, Exec>::summary() const {
  AmgSummary summary = parts_.inner->summary();
  summary.callers_entries = entries_;
  if (parts_.padding) summary.padded_rows = summary.levels[0].rows - rows_.graph.rows.total();
  if (const auto& gaps = parts_.gaps) summary.gaps = {gaps->gaps, gaps->with_slave, gaps->stiff};
  return summary;
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template class Rebased<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
