// The LinearMap of a Constrained, in the caller's numbering and in the one in which K is fastest.
#include <nonzero/assembly/constrained.hpp>
#include <nonzero/assembly/detail/exchange_source.hpp>
#include <nonzero/core/vectors.hpp>

#include "assembly/elimination.hpp"
#include "core/fixed_overlap.hpp"

namespace nonzero::detail {
namespace {

/// Each rank's first row, and their end.
std::vector<Index> row_starts(const Ranks* ranks, Index rows) {
  return ranks != nullptr ? ranks->starts(rows) : std::vector<Index>{0, rows};
}

template <class Scalar, class Exec>
struct ConstrainedState {
  ConstrainedState(const Exec& exec, MapPointer<Scalar, Exec> matrix, const DofLists& lists, const GivenTies* ties)
      : K(std::move(matrix)) {
    if (!K) fail("Constrained", "K is default-constructed");
    together(ranks(), [&] {
      if (K->rows() != K->cols()) fail("Constrained", "K is ", K->rows(), " x ", K->cols(), ", but must be square");
      if (K->constraints() != nullptr) fail("Constrained", "K is constrained already; give all lists of dofs at once");
      require_fits<int>("Constrained", "the number of rows", K->rows());
      fixed = std::make_unique<FixedDofs<Scalar, Exec>>(exec, DofPlaces(lists, K->rows(), ranks() != nullptr));
    });
    if (on_any_rank(ties != nullptr)) tie(exec, ties);
  }

  const Ranks* ranks() const { return K->ranks().get(); }

  bool on_any_rank(bool holds) const {
    double any = holds ? 1 : 0;
    if (ranks() != nullptr) ranks()->largest(&any, 1);
    return any > 0;
  }

  void tie(const Exec& exec, const GivenTies* given) {
    const std::vector<Index> starts = row_starts(ranks(), K->rows());
    const int rank = ranks() != nullptr ? ranks()->rank() : 0;
    std::unique_ptr<TiePattern> pattern;
    together(ranks(), [&] {
      if (given != nullptr && !(on_host<Exec> ? given->on_host : given->on_device))
        fail("Constrained", "the space of K cannot reach ties; move them with nonzero::copy_to");
      if (given != nullptr && given->values.complex && !is_complex<Scalar>)
        fail("Constrained", "ties is complex, but K is real");
      pattern = std::make_unique<TiePattern>(fixed->host, given, starts, rank);
    });
    if (!on_any_rank(!pattern->by_tied.rows.empty())) return;
    std::shared_ptr<Exchange<Exec>> exchange;
    if (ranks() != nullptr && ranks()->size() > 1) {
      pattern->find_lent_rows(*ranks(), starts[rank]);
      const auto* const source = dynamic_cast<const ExchangeSource<Exec>*>(K.get());
      const auto any = source != nullptr ? source->any_exchange(exec) : entries_of_K(exec, "Constrained")->exchange;
      exchange = any->sibling(exec, K->rows(), pattern->ghost_owners, pattern->ghost_rows);
    }
    together(ranks(),
             [&] { tied = std::make_unique<TiedDofs<Scalar, Exec>>(exec, *pattern, given, K->rows(), exchange); });
  }

  std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries_of_K(const Exec& exec, const char* function) const {
    auto entries = K->entries(exec);
    together(ranks(), [&] {
      if (!entries) fail(function, "the entries of K are needed, but it is an Operator, which hides them");
    });
    return entries;
  }

  MapPointer<Scalar, Exec> K;
  std::unique_ptr<const FixedDofs<Scalar, Exec>> fixed;
  std::unique_ptr<const TiedDofs<Scalar, Exec>> tied;  // null if no rank has ties
};

/// The native form asks K for its numbering in each call, because new values may have changed it.
template <class Scalar, class Exec>
class NumberedConstraints final : public Constraints<Scalar, Exec> {
 public:
  NumberedConstraints(const ConstrainedState<Scalar, Exec>& state, bool native) : state_(state), native_(native) {}

  const LinearMap<Scalar, Exec>& unconstrained() const override { return native_ ? state_.K->native() : *state_.K; }
  bool has_ties() const override { return state_.tied != nullptr; }

  void check(const Exec& exec, const char* function, const FixedValues<Scalar>& g, Index columns) const override {
    state_.fixed->check(exec, function, g, columns);
    if (has_ties()) state_.tied->check(exec, function, columns);
  }

  void impose(const Exec& exec, const FixedValues<Scalar>* g, Index first_column,
              const Columns<Scalar>& u) const override {
    if (g != nullptr) {
      state_.fixed->write(exec, row_of(), *g, first_column, u);
    } else {
      clear(exec, u);
    }
    if (has_ties()) state_.tied->add_masters(exec, row_of(), u);
  }

  void condense(const Exec& exec, const Columns<Scalar>& r) const override {
    if (has_ties()) state_.tied->pass_to_masters(exec, row_of(), r);
    clear(exec, r);
  }

  void clear(const Exec& exec, const Columns<Scalar>& v) const override { state_.fixed->clear(exec, row_of(), v); }

  /// y = P^H K P x
  void multiply(const Exec& exec, const Scalar* x, Scalar* y) const {
    const Index n = state_.K->rows();
    const auto whole = copy_.lease(exec, n);
    copy_vector(exec, Strided<const Scalar>{x, n}, Strided<Scalar>{whole.data, n});
    impose(exec, nullptr, 0, {whole.data, n});
    unconstrained()(exec, whole.data, y);
    condense(exec, {y, n});
  }

  /// y = P^T K^T conj(P) x
  void multiply_transposed(const Exec& exec, const Scalar* x, Scalar* y) const {
    const Index n = state_.K->rows();
    const auto whole = copy_.lease(exec, n);
    copy_conjugated(exec, n, x, whole.data);
    impose(exec, nullptr, 0, {whole.data, n});
    unconstrained().apply(exec, Op::conjugate_transpose, {whole.data, n}, {}, {y, n});
    condense(exec, {y, n});
    if constexpr (is_complex<Scalar>) copy_conjugated<Scalar>(exec, n, y, y);
  }

 private:
  Numbering row_of() const { return native_ ? state_.K->numbering().inverse() : Numbering(); }

  const ConstrainedState<Scalar, Exec>& state_;
  bool native_;
  ScratchVector<Scalar, Exec> copy_;
};

template <class Scalar, class Exec>
class NativeConstrainedMap final : public AssigningMap<Scalar, Exec> {
 public:
  explicit NativeConstrainedMap(const ConstrainedState<Scalar, Exec>& state)
      : AssigningMap<Scalar, Exec>(state.K->rows(), state.K->ranks()), constraints_(state, true) {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override { constraints_.multiply(exec, x, y); }
  const Constraints<Scalar, Exec>* constraints() const override { return &constraints_; }

 private:
  NumberedConstraints<Scalar, Exec> constraints_;
};

/// v(rows) *= D
template <class Scalar, class Exec>
void scale_listed_rows(const Exec& exec, const Array<int, Exec>& rows, const Scalar* D, const Columns<Scalar>& v) {
  for_each(
      "Nonzero::Constrained::scale", exec, length(rows) * v.count,
      NONZERO_LAMBDA(Index at) { v(rows(at / v.count), at % v.count) *= D[at / v.count]; });
}

template <class Scalar, class Exec>
class CallersConstrainedMap final : public ConstrainedMap<Scalar, Exec> {
 public:
  explicit CallersConstrainedMap(ConstrainedState<Scalar, Exec> state)
      : ConstrainedMap<Scalar, Exec>(state.K->rows(), state.K->ranks()),
        state_(std::move(state)),
        constraints_(state_, false),
        native_(state_) {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override { constraints_.multiply(exec, x, y); }
  void assign_transposed(const Exec& exec, const Scalar* x, Scalar* y) const override {
    constraints_.multiply_transposed(exec, x, y);
  }
  const Constraints<Scalar, Exec>* constraints() const override { return &constraints_; }
  const LinearMap<Scalar, Exec>& native() const override { return native_; }
  Numbering numbering() const override { return state_.K->numbering(); }

  // A master gets the stiffness of its tied dofs, without the couplings between those. That is near enough to show its
  // scale, also where K has nothing in its row.
  std::optional<Sides> find_diagonal(const Exec& exec, Scalar* diagonal) const override {
    const std::optional<Sides> sides = state_.K->find_diagonal(exec, diagonal);
    if (!sides || !state_.tied) return sides;
    state_.tied->pass_to_masters(exec, {}, {diagonal, this->rows()}, TieWeights::squared);
    wait_for(exec);
    return sides;
  }

  std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries(const Exec& exec) const override {
    const Region region("Nonzero::Constrained::entries");
    const auto K = state_.entries_of_K(exec, "Preconditioner");
    if (state_.tied) together(state_.ranks(), [&] { state_.tied->check(exec, "Preconditioner", 1); });
    const Elimination<Scalar, Exec> of_dofs = elimination(exec);
    return std::make_shared<SplitMatrix<Scalar, Exec>>(of_dofs.entries(*K, of_dofs.diagonal(*K)));
  }

  Index dof_count() const override { return std::ssize(state_.fixed->host.dofs); }

  void impose(const Exec& exec, const Columns<Scalar>& u, const FixedValues<Scalar>& g) const override {
    constexpr const char* function = "Constrained::impose";
    check_vectors(function, "u", u.as_const());
    together(state_.ranks(), [&] {
      constraints_.check(exec, function, g, u.count);
      if (overlap(g, u)) fail(function, "fixed_at and u overlap in memory");
    });
    constraints_.impose(exec, &g, 0, u);
    wait_for(exec);
  }

  void reactions(const Exec& exec, const Columns<const Scalar>& f, const Columns<const Scalar>& u,
                 const Columns<Scalar>& forces) const override {
    constexpr const char* function = "Constrained::reactions";
    check_vectors(function, "f", f);
    check_vectors(function, "u", u);
    if (f.count != u.count) fail(function, "f has ", f.count, " columns, but u has ", u.count);
    const auto room = room_for(1);
    const Columns<Scalar> r{room.data(), this->rows()};
    for (Index k = 0; k < f.count; ++k) {
      state_.K->apply(exec, Op::none, one_column(u, k), {.b = one_column(f, k)}, r);
      if (state_.tied) state_.tied->pass_to_masters(exec, {}, r);
      state_.fixed->read(exec, r.as_const(), one_column(forces, k));
    }
    wait_for(exec);
  }

  std::vector<double> free_norms(const Exec& exec, const Columns<const Scalar>& r) const override {
    check_vectors("Constrained::free_norm", "the residual", r);
    const auto room = room_for(1);
    const Columns<Scalar> free{room.data(), this->rows()};
    std::vector<double> norms;
    for (Index k = 0; k < r.count; ++k) {
      copy_vector(exec, r.column(k), free.column(0));
      constraints_.condense(exec, free);
      norms.push_back(norm_over(exec, state_.ranks(), free.column(0)));
    }
    return norms;
  }

  // For x = (I - T) u, the free rows have P^H (f - K u0), where u0 meets the constraints and has no free values, and
  // the others have D g. (I - T)^H takes that to the system for u.
  GlobalRows<Scalar, Exec> eliminate(const Exec& exec, const Columns<const Scalar>& f, const FixedValues<Scalar>& g,
                                     const Columns<Scalar>& fe) const override {
    constexpr const char* function = "eliminate";
    check_vectors(function, "f", f);
    together(state_.ranks(), [&] { constraints_.check(exec, function, g, f.count); });
    const auto K = state_.entries_of_K(exec, function);
    const Elimination<Scalar, Exec> of_dofs = elimination(exec);
    const auto D = of_dofs.diagonal(*K);
    const auto room = room_for(2);
    const Columns<Scalar> u0{room.data(), this->rows()}, r{room.data() + aligned_length(u0.rows), u0.rows};
    for (Index k = 0; k < f.count; ++k) {
      fill(exec, u0.data, u0.rows, Scalar(0));
      constraints_.impose(exec, &g, k, u0);
      state_.K->apply(exec, Op::none, u0.as_const(), {.alpha = -1, .b = one_column(f, k)}, r);
      constraints_.condense(exec, r);
      state_.fixed->write(exec, {}, g, k, r);
      scale_listed_rows(exec, state_.fixed->rows, D.data(), r);
      if (state_.tied) state_.tied->pass_to_masters(exec, {}, r, TieWeights::minus_conjugated);
      copy_vector(exec, r.as_const().column(0), fe.column(k));
    }
    return of_dofs.exported(*K, D);
  }

 private:
  template <class T>
  static Columns<T> one_column(const Columns<T>& v, Index k) {
    return {v.column(k).data, v.rows, 1, v.row_step};
  }

  Elimination<Scalar, Exec> elimination(const Exec& exec) const {
    return {exec, state_.ranks(), *state_.fixed, state_.tied.get()};
  }

  Array<Scalar, Exec> room_for(Index vectors) const {
    Array<Scalar, Exec> room;
    together(state_.ranks(),
             [&] { room = allocate<Scalar, Exec>("Nonzero::Constrained", vectors * aligned_length(this->rows())); });
    return room;
  }

  /// They have A's rows, and as many columns on every rank.
  void check_vectors(const char* function, const char* name, const Columns<const Scalar>& v) const {
    double range[] = {-static_cast<double>(v.count), static_cast<double>(v.count)};
    if (state_.ranks() != nullptr) state_.ranks()->largest(range, 2);
    together(state_.ranks(), [&] {
      if (v.rows != this->rows()) fail(function, name, " has length ", v.rows, ", but A has ", this->rows(), " rows");
      if (-range[0] != range[1])
        fail(function, name, " has ", -range[0], " columns on one rank, and ", range[1], " on another");
    });
  }

  ConstrainedState<Scalar, Exec> state_;
  NumberedConstraints<Scalar, Exec> constraints_;
  NativeConstrainedMap<Scalar, Exec> native_;
};

}  // namespace

template <class Scalar, class Exec>
std::shared_ptr<const ConstrainedMap<Scalar, Exec>> ConstrainedMap<Scalar, Exec>::make(
    const Exec& exec, const MapPointer<Scalar, Exec>& K, const DofLists& dofs, const GivenTies* ties) {
  const Region region("Nonzero::Constrained");
  return std::make_shared<CallersConstrainedMap<Scalar, Exec>>(ConstrainedState<Scalar, Exec>(exec, K, dofs, ties));
}

#define NONZERO_INSTANTIATE(Scalar, Exec)      \
  template class ConstrainedMap<Scalar, Exec>; \
  template MapPointer<Scalar, Exec> as_full_map<Scalar, Exec>(const CrsMatrix<Scalar, Exec>&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
