// The block preconditioners of a saddle-point matrix, with multigrid for K and an approximate Schur complement S:
//
//   triangular  | K  U |       definite  | |K|  0  |
//               | 0  S |                 |  0  |S| |
//
// roles.hpp sorts the rows, blocks.hpp makes K, schur.hpp makes S, and border.hpp puts a few constraints around both.
#include "preconditioners/block_size.hpp"
#include "preconditioners/kinds.hpp"
#include "preconditioners/saddle/border.hpp"
#include "preconditioners/saddle/schur.hpp"
#include "sparse/import.hpp"

namespace nonzero::detail {
namespace {

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
class SaddlePointMap final : public PreconditionerMap<Scalar, Exec> {
  using Wide = wide_t<Scalar>;
  using Parts = SaddleBlocks<Wide, Exec>;
  using Map = MapPointer<Scalar, Exec>;

  class Definite final : public AssigningMap<Scalar, Exec> {
   public:
    explicit Definite(const SaddlePointMap& whole)
        : AssigningMap<Scalar, Exec>(whole.rows(), whole.ranks()), whole_(whole) {}
    void assign(const Exec& exec, const Scalar* b, Scalar* x) const override { whole_.solve(exec, b, x, true); }
    void assign_transposed(const Exec& exec, const Scalar* b, Scalar* x) const override {
      whole_.solve_transposed(exec, b, x, true);
    }

   private:
    const SaddlePointMap& whole_;
  };

 public:
  SaddlePointMap(const LinearMap<Scalar, Exec>& A, SaddlePointOptions options, Map schur)
      : PreconditionerMap<Scalar, Exec>(A),
        options_(std::move(options)),
        schur_(std::move(schur), A.ranks()),
        definite_(*this) {}

  void offer_modes(const NearNullSpace& modes) override { offered_ = modes; }

  void update(const Exec& exec, const Map& map) override {
    const auto offered = std::exchange(offered_, std::nullopt);
    const auto given = map->entries(exec);
    const SplitMatrix<Wide, Exec> split = widened(exec, *given);
    Context<Exec> context(exec, map->ranks().get(), split);  // where a failure is shared; a new matrix has its own
    if (!map->ranks() != !this->ranks())
      fail("SaddlePoint::update_values", "the matrix is distributed, or was so before, but not both");
    const bool first = pattern_.learn_or_require(exec, "SaddlePoint::update_values", pattern_of(split.local));
    if (first) imported_ = Import<Wide, Exec>::of(context, split, 1, {});
    const auto A = SaddleMatrix<Wide, Exec>::of(context, imported_.graph,
                                                imported_.values(context, "SaddlePoint::update_values", split));
    if (first) analyse(context, *map, A);
    schur_.check_given(context, parts_.roles);
    const typename Parts::Values values = parts_.cut(context, A);

    // A larger shift would spoil the cycle for slender bodies: a bar of 200 cubes takes 21 iterations at 1e-8, and 59
    // at 1e-5. A smaller one would leave too few digits once the border has taken a body's motion out.
    const double shift = border_ ? std::sqrt(std::numeric_limits<real_t<Scalar>>::epsilon()) : 0;
    if (first) of_K_ = Multigrid<Scalar, Exec>::make(parts_.roles.free.size(), this->ranks(), options_for_K(context));
    if (offered) of_K_->offer_modes(modes_of_K(context, *offered));
    of_K_->set_values(context, {parts_.stiffened, parts_.stiffened_values(context, A, values, shift)});
    schur_.update(context, parts_, values, *of_K_);
    U_ = values.U;
    sizes_ = values.sizes;
    set_signs(context, values.inverse.data());
    vectors_.lease(exec, vector_elements());
    if (parts_.U.graph.columns.halo) parts_.U.graph.columns.halo->reserve(sizeof(Scalar));
    if (!border_) return;
    const auto inner = [&](const Scalar* b, Scalar* x, bool definite) { solve_blocks(exec, b, x, definite); };
    border_->update(context, A, values.sign_of_K, inner, parts_.L.graph.rows.total() == 0);
  }

  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override { solve(exec, b, x, false); }
  void assign_transposed(const Exec& exec, const Scalar* b, Scalar* x) const override {
    solve_transposed(exec, b, x, false);
  }
  const LinearMap<Scalar, Exec>& definite() const override { return definite_; }

  std::string report() const override {
    const Index tied = parts_.L.graph.rows.total(), bordering = border_ ? border_->size() : 0;
    std::string text = join("saddle point with ", tied + bordering,
                            " constraints; block triangular, or under Minres block diagonal\n");
    if (tied + bordering == 0) text += "no diagonal entry is zero or of the other sign, so this is Amg on all of A\n";
    if (bordering > 0)
      text += join(bordering, " are eliminated exactly, as they are few or long, or hold other constraints\n");
    if (parts_.springs) text += join(parts_.springs->L.graph.rows.total(), " are added to K as springs\n");
    if (parts_.roles.too_long > 0)
      text += join(parts_.roles.too_long, " are long or hold other constraints, but too many to eliminate exactly\n");
    if (tied > 0) text += join("for the Schur complement: ", schur_.description(), "\n");
    return join(text, "for K: ", of_K_->report());
  }

  void solve(const Exec& exec, const Scalar* b, Scalar* x, bool definite) const {
    solve_blocks(exec, b, x, definite);
    if (border_) border_->complete(exec, b, x, definite);
  }

  /// The triangular form is that of the system in which U W times the tied rows is added to the free ones.
  void solve_blocks(const Exec& exec, const Scalar* b, Scalar* x, bool definite) const {
    const SaddleRoles& roles = parts_.roles;
    const Index free_count = roles.free.size(), tied_count = roles.tied.size();
    const auto room = vectors_.lease(exec, vector_elements());
    Scalar *const free_b = room.data, *const free_x = free_b + aligned_length(free_count);
    Scalar *const tied_x = free_x + aligned_length(free_count), *const forces = tied_x + aligned_length(tied_count);
    const int *const free_row = roles.free.data(), *const tied_row = roles.tied.data();
    const int* const border_row = roles.border.data();
    const ConstraintSize<Wide>* const size = sizes_.data();
    const bool* const is_negative = is_negative_.data();

    schur_.apply(exec, tied_row, b, tied_x, forces, definite);
    if (definite) {
      for_each(
          "Nonzero::SaddlePoint::gather", exec, free_count,
          NONZERO_LAMBDA(Index i) { free_b[i] = is_negative[i] ? -b[free_row[i]] : b[free_row[i]]; });
    } else {
      for_each(
          "Nonzero::SaddlePoint::forces", exec, tied_count, NONZERO_LAMBDA(Index i) {
            const Wide p = tied_x[i];
            forces[i] = Scalar(p + size[i].spring * (size[i].own * p - Wide(b[tied_row[i]])));
          });
      fetch_ghosts(exec, parts_.U.graph.columns, forces, forces + tied_count);
      for_each_product(
          exec, parts_.U.graph, U_.data(), forces,
          NONZERO_LAMBDA(Index i, Wide sum) { free_b[i] = b[free_row[i]] - Scalar(sum); });
    }
    (*of_K_)(exec, free_b, free_x);
    for_each(
        "Nonzero::SaddlePoint::scatter", exec, this->rows(), NONZERO_LAMBDA(Index i) {
          if (i < free_count) {
            x[free_row[i]] = free_x[i];
          } else if (i < free_count + tied_count) {
            x[tied_row[i - free_count]] = tied_x[i - free_count];
          } else {
            x[border_row[i - free_count - tied_count]] = 0;
          }
        });
  }

  void solve_transposed(const Exec& exec, const Scalar* b, Scalar* x, bool definite) const {
    const auto load = load_.lease(exec, border_ ? this->rows() : 0);
    if (border_) border_->begin_transposed(exec, b, x, load.data, definite);
    solve_blocks_transposed(exec, border_ ? load.data : b, x, definite);
  }

  /// The transposed steps of `solve_blocks`, from the last to the first. It leaves the border's rows alone.
  void solve_blocks_transposed(const Exec& exec, const Scalar* b, Scalar* x, bool definite) const {
    const Index free_count = parts_.roles.free.size(), tied_count = parts_.roles.tied.size();
    const Index free_room = aligned_length(free_count), tied_room = aligned_length(tied_count);
    const NodeGraph<Exec>& U = parts_.U.graph;
    const auto room = vectors_.lease(exec, vector_elements() + 2 * tied_room);
    Scalar *const free_b = room.data, *const free_x = free_b + free_room, *const tied_b = free_x + free_room;
    Scalar *const tied_x = tied_b + tied_room, *const spare = tied_x + tied_room, *const gaps = spare + tied_room;
    const int *const free_row = parts_.roles.free.data(), *const tied_row = parts_.roles.tied.data();
    const ConstraintSize<Wide>* const size = sizes_.data();
    const bool* const is_negative = is_negative_.data();

    for_each(
        "Nonzero::SaddlePoint::gather", exec, free_count, NONZERO_LAMBDA(Index i) { free_b[i] = b[free_row[i]]; });
    of_K_->assign_transposed(exec, free_b, free_x);
    fill(exec, gaps, tied_count, Scalar(0));
    if (!definite) add_transposed_product(exec, U, blocks_on(U, U_), Op::transpose, free_x, gaps, gaps + tied_count);
    for_each(
        "Nonzero::SaddlePoint::forces", exec, tied_count, NONZERO_LAMBDA(Index i) {
          tied_b[i] = b[tied_row[i]] - Scalar((Wide(1) + size[i].spring * size[i].own) * Wide(gaps[i]));
        });
    schur_.apply_transposed(exec, tied_b, tied_x, spare, definite);
    for_each(
        "Nonzero::SaddlePoint::scatter", exec, free_count + tied_count, NONZERO_LAMBDA(Index i) {
          if (i < free_count) {
            x[free_row[i]] = definite && is_negative[i] ? -free_x[i] : free_x[i];
          } else {
            const Index k = i - free_count;
            x[tied_row[k]] = tied_x[k] + Scalar(size[k].spring * Wide(gaps[k]));
          }
        });
  }

  /// A Dirichlet condition has its own sign, and every other row that of K.
  void set_signs(Context<Exec>& context, const Wide* inverse_diagonal) {
    is_negative_ = context.template take<bool>(parts_.roles.free.size(), Life::kept);
    bool* const is_negative = is_negative_.data();
    for_each(
        "Nonzero::SaddlePoint::signs", context.exec, is_negative_.size(),
        NONZERO_LAMBDA(Index i) { is_negative[i] = real_part(inverse_diagonal[i]) < 0; });
  }

  /// With the nodes and the near null space cut to the free rows; and with the blocks of K, which springs would hide.
  AmgOptions options_for_K(Context<Exec>& context) {
    AmgOptions options = std::exchange(options_.amg, {});
    if (parts_.springs) {
      const int found = block_size_on_all_ranks(context, parts_.K.graph);
      if (options.block_size == 0) options.block_size = found;
    }
    if (const auto& nodes = rows_of(options.nodes); nodes && std::ssize(*nodes) == this->rows()) {
      std::vector<std::int64_t> of_K;
      for (const int row : context.download(parts_.roles.free.data(), parts_.roles.free.size()))
        of_K.push_back((*nodes)[row]);
      options.nodes = of_K;
    }
    options.near_null_space = modes_of_K(context, options.near_null_space);
    return options;
  }

  NearNullSpace modes_of_K(Context<Exec>& context, const NearNullSpace& modes) const {
    const AnyColumns given = vectors_of(modes);
    const bool reachable = on_host<Exec> ? given.on_host : given.on_device;
    const Index rows = parts_.roles.free.size();
    if (given.columns == 0 || given.rows == rows || !reachable || (given.complex && !is_complex<Scalar>)) return modes;
    if (given.rows != this->rows())
      fail(saddle_name, "near_null_space has ", given.rows, " rows, but A has ", this->rows(), ", and K has ", rows);
    const Kokkos::View<Wide**, device_t<Exec>> cut(Kokkos::view_alloc(Kokkos::WithoutInitializing, "Nonzero::modes"),
                                                   rows, given.columns);
    const int* const free_row = parts_.roles.free.data();
    for_each(
        "Nonzero::SaddlePoint::modes", context.exec, rows, NONZERO_LAMBDA(Index i) {
          for (Index k = 0; k < given.columns; ++k) cut(i, k) = given.at<Wide>(free_row[i], k);
        });
    return cut;
  }

 private:
  void analyse(Context<Exec>& context, const LinearMap<Scalar, Exec>& map, const SaddleMatrix<Wide, Exec>& A) {
    std::optional<Index> schur_rows;
    if (context.any(schur_.given() != nullptr)) schur_rows = context.sum(schur_.given() ? schur_.given()->rows() : 0);
    RoleFinder<Wide, Exec> finder{context, A, constraints_before_fixing(context, map)};
    const SaddleRoles roles = finder.find(rows_of(options_.constraints), schur_rows);
    parts_ = Parts::of(context, A.graph, roles);
    if (context.any(roles.border.size() > 0)) border_.emplace(context, A.graph, roles);
  }

  Index vector_elements() const {
    return 2 * aligned_length(parts_.roles.free.size()) + aligned_length(parts_.roles.tied.size()) +
           parts_.U.graph.columns.size();
  }

  SaddlePointOptions options_;
  std::optional<NearNullSpace> offered_;
  SchurPreconditioner<Scalar, Exec> schur_;
  Definite definite_;
  Fingerprint pattern_;
  Import<Wide, Exec> imported_ = {};
  Parts parts_;
  std::optional<SaddleBorder<Scalar, Exec>> border_;
  std::shared_ptr<Multigrid<Scalar, Exec>> of_K_;
  Buffer<Wide> U_;
  Buffer<ConstraintSize<Wide>> sizes_;
  Buffer<bool> is_negative_;  // of the free rows
  ScratchVector<Scalar, Exec> vectors_, load_;
};

}  // namespace

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const SaddlePointOptions& options) {
  const std::any& any = any_map_of(options.schur);
  const auto* const schur = std::any_cast<MapPointer<Scalar, Exec>>(&any);
  if (any.has_value() && schur == nullptr) fail("SaddlePoint", "schur has another scalar or execution space than A");
  if (schur != nullptr && !*schur) fail("SaddlePoint", "schur is default-constructed");
  return std::make_shared<SaddlePointMap<Scalar, Exec>>(A, options, schur != nullptr ? *schur : nullptr);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const SaddlePointOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
