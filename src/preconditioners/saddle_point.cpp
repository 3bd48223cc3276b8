// The block preconditioners of a saddle-point matrix, with multigrid for K and an approximate Schur complement S:
//
//   triangular  | K  U |       definite  | K   0  |
//               | 0  S |                 | 0  |S| |
#include "preconditioners/kinds.hpp"
#include "preconditioners/saddle_blocks.hpp"
#include "sparse/export.hpp"

namespace nonzero::detail {
namespace {

/// Multigrid would refuse a zero in its own name, and take the wrong sign without a word.
template <class Scalar, class Exec>
void require_positive_diagonal(const Exec& exec, const SplitMatrix<Scalar, Exec>& schur) {
  const Index rows = schur.local.rows();
  const auto diagonal = allocate<Scalar, Exec>("Nonzero::SaddlePoint::diagonal", rows);
  sum_diagonal(exec, schur.local.view(), diagonal.data(), rows);
  const Index bad = first_where(
      "Nonzero::SaddlePoint::check", exec, rows,
      NONZERO_LAMBDA(Index i) { return !has_inverse(diagonal(i)) || real_part(diagonal(i)) <= 0; });
  if (bad < rows) {
    fail("SaddlePoint", "schur must be positive definite, but the diagonal entry of its row ", schur.first_row + bad,
         " is ", real_part(element(exec, diagonal, bad)));
  }
}

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
class SaddlePointInverse final : public Inverse<Scalar, Exec> {
  using Wide = wide_t<Scalar>;
  using Parts = SaddleBlocks<Wide, Exec>;
  using Map = MapPointer<Scalar, Exec>;

  class Definite final : public AssigningMap<Scalar, Exec> {
   public:
    explicit Definite(const SaddlePointInverse& whole)
        : AssigningMap<Scalar, Exec>(whole.rows(), whole.ranks()), whole_(whole) {}
    void assign(const Exec& exec, const Scalar* b, Scalar* x) const override { whole_.solve_blocks(exec, b, x, false); }

   private:
    const SaddlePointInverse& whole_;
  };

 public:
  SaddlePointInverse(const LinearMap<Scalar, Exec>& A, SaddlePointOptions options, Map schur)
      : Inverse<Scalar, Exec>(A), options_(std::move(options)), given_schur_(std::move(schur)), definite_(*this) {}

  void update(const Exec& exec, const Map& map) override {
    const auto given = map->entries(exec);
    const SplitMatrix<Wide, Exec> A = widened(exec, *given);
    Context<Exec> context(exec, map->ranks().get(), A);  // where a failure is shared; a new matrix has its own
    if (!map->ranks() != !this->ranks())
      fail("SaddlePoint::update_values", "the matrix is distributed, or was so before, but not both");
    const bool first = pattern_.learn_or_require(exec, "SaddlePoint::update_values", pattern_of(A.local));
    if (first) parts_.imported = Import<Wide, Exec>::of(context, A, 1, {});
    typename Parts::Values values = parts_.read(context, A);
    if (first) parts_.analyse(context, values, rows_of(options_.constraints));
    parts_.cut(context, values);

    const Map schur = schur_matrix(context, values, first);
    const Map K = std::make_shared<EntriesOnly<Scalar, Exec>>(exec, parts_.K.graph, values.K.data(), this->ranks());
    const auto set = [&](InversePointer<Scalar, Exec>& amg, const Map& matrix, const AmgOptions& options) {
      context.ranks_in_step();
      if (first) {
        amg = Inverse<Scalar, Exec>::build(exec, matrix, options);
      } else {
        amg->update_values(exec, matrix);
      }
    };
    if (schur) set(of_schur_, schur, {.block_size = 1});
    set(of_K_, K, first ? options_for_K(exec) : AmgOptions());
    U_ = values.U;
    set_factors(context, values.schur_diagonal.data());
    vectors_.lease(exec, vector_elements());
    if (parts_.U.graph.columns.halo) parts_.U.graph.columns.halo->reserve(sizeof(Scalar));
  }

  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override { solve_blocks(exec, b, x, true); }
  const LinearMap<Scalar, Exec>& definite() const override { return definite_; }

  std::string report() const override {
    const char* const schur = given_schur_ ? "multigrid on the given matrix"
                              : product_   ? "multigrid on B diag(K)^-1 B' + C"
                              : of_schur_  ? "multigrid on C and the diagonal of B diag(K)^-1 B'"
                                           : "the diagonal of B diag(K)^-1 B' + C";
    return join("saddle point with ", parts_.L.graph.rows.total(),
                " constraints; block triangular, or under Minres block diagonal\n", "for the Schur complement: ", schur,
                "\nfor K: ", of_K_->report());
  }

  void solve_blocks(const Exec& exec, const Scalar* b, Scalar* x, bool triangular) const {
    const NodeSet<Exec>& tied = parts_.U.graph.columns;
    const Index free_count = parts_.free.size(), tied_count = tied.own.count;
    const auto room = vectors_.lease(exec, vector_elements());
    Scalar *const free_b = room.data, *const free_x = free_b + aligned_length(free_count);
    Scalar *const tied_b = free_x + aligned_length(free_count), *const tied_x = tied_b + aligned_length(tied_count);
    const int *const free_row = parts_.free.data(), *const tied_row = parts_.constraints.data();
    const Wide* const factors = factors_.data();

    for_each(
        "Nonzero::SaddlePoint::gather", exec, tied_count, NONZERO_LAMBDA(Index i) {
          const Wide factor = triangular ? factors[i] : Wide(magnitude(factors[i]));
          tied_b[i] = tied_x[i] = Scalar(factor * Wide(b[tied_row[i]]));
        });
    if (of_schur_) (*of_schur_)(exec, tied_b, tied_x);
    if (triangular && tied.halo) {
      tied.halo->begin_update(exec, Columns<const Scalar>{tied_x, tied_count});
      tied.halo->end_update(exec, Columns<Scalar>{tied_x + tied_count, tied.size() - tied_count});
    }
    const GraphView u = parts_.U.graph.view();
    const Wide* const upper = U_.data();
    for_each_row(
        "Nonzero::SaddlePoint::couple", exec, parts_.U.graph, 1, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
          Wide sum = 0;
          for (int e = u.offsets[i] + lanes.own(); triangular && e < u.offsets[i + 1]; e += lanes.count())
            sum += upper[e] * Wide(tied_x[u.columns[e]]);
          sum = lanes.sum(sum);
          if (lanes.own() == 0) free_b[i] = b[free_row[i]] - Scalar(sum);
        });
    (*of_K_)(exec, free_b, free_x);
    for_each(
        "Nonzero::SaddlePoint::scatter", exec, free_count + tied_count, NONZERO_LAMBDA(Index i) {
          x[i < free_count ? free_row[i] : tied_row[i - free_count]] =
              i < free_count ? free_x[i] : tied_x[i - free_count];
        });
  }

  /// The inverse of the Schur complement's diagonal; or only its sign, if multigrid does the rest. A constraint that
  /// touches no free row gets 0.
  void set_factors(Context<Exec>& context, const Wide* diagonal) {
    factors_ = context.template take<Wide>(parts_.constraints.size(), Life::kept);
    Wide* const factors = factors_.data();
    const bool only_sign = of_schur_ != nullptr;
    for_each(
        "Nonzero::SaddlePoint::factors", context.exec, factors_.size(), NONZERO_LAMBDA(Index i) {
          const Wide inverse = has_inverse(diagonal[i]) ? Wide(1) / diagonal[i] : Wide(0);
          factors[i] = !only_sign ? inverse : inverse == Wide(0) ? Wide(-1) : inverse / magnitude(inverse);
        });
  }

  /// With the near null space cut to the free rows, if it has all.
  AmgOptions options_for_K(const Exec& exec) {
    AmgOptions options = std::exchange(options_.amg, {});
    const AnyColumns given = vectors_of(options.near_null_space);
    const bool reachable = on_host<Exec> ? given.on_host : given.on_device;
    if (given.columns == 0 || given.rows != this->rows() || !reachable || (given.complex && !is_complex<Scalar>))
      return options;
    const Kokkos::View<Wide**, device_t<Exec>> cut(Kokkos::view_alloc(Kokkos::WithoutInitializing, "Nonzero::modes"),
                                                   parts_.free.size(), given.columns);
    const int* const free_row = parts_.free.data();
    for_each(
        "Nonzero::SaddlePoint::modes", exec, parts_.free.size(), NONZERO_LAMBDA(Index i) {
          for (Index k = 0; k < given.columns; ++k) cut(i, k) = given.at<Wide>(free_row[i], k);
        });
    options.near_null_space = cut;
    return options;
  }

 private:
  Index vector_elements() const {
    return 2 * aligned_length(parts_.free.size()) + aligned_length(parts_.constraints.size()) +
           parts_.U.graph.columns.size();
  }

  /// Null if its diagonal serves.
  Map schur_matrix(Context<Exec>& context, const typename Parts::Values& values, bool first) {
    if (context.any(given_schur_ != nullptr)) {
      const Index count = parts_.constraints.size();
      if (!given_schur_) fail("SaddlePoint", "schur is given on another rank, but not on this one");
      if (given_schur_->rows() != count || given_schur_->cols() != count) {
        fail("SaddlePoint", "schur is ", given_schur_->rows(), " x ", given_schur_->cols(), ", but there are ", count,
             " constraints; if some have a diagonal entry, list them all in constraints");
      }
      context.ranks_in_step();
      require_positive_diagonal(context.exec, *given_schur_->entries(context.exec));
      return given_schur_;
    }
    if (first && parts_.suits_whole_schur(context, values)) {
      product_ = ProductPlan<Exec>::of(context, parts_.L.graph, parts_.U.graph);
      schur_graph_ = product_->connected(context);
    } else if (first && parts_.couples_constraints(context, values)) {
      schur_graph_ = parts_.D.graph;
    }
    if (!schur_graph_) return nullptr;
    const Buffer<Wide> entries =
        product_ ? parts_.product(context, *product_, values) : context.filled(schur_graph_->edges(), Wide(0));
    parts_.complete_schur(context, *schur_graph_, entries.data(), values);
    return std::make_shared<EntriesOnly<Scalar, Exec>>(context.exec, *schur_graph_, entries.data(), this->ranks());
  }

  SaddlePointOptions options_;
  Map given_schur_;
  Definite definite_;
  Fingerprint pattern_;
  Parts parts_;
  std::optional<ProductPlan<Exec>> product_;
  std::optional<NodeGraph<Exec>> schur_graph_;
  InversePointer<Scalar, Exec> of_K_, of_schur_;
  Buffer<Wide> U_, factors_;
  ScratchVector<Scalar, Exec> vectors_;
};

}  // namespace

template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(const LinearMap<Scalar, Exec>& A, const SaddlePointOptions& options) {
  check(options.amg);
  const std::any& any = any_map_of(options.schur);
  const auto* const schur = std::any_cast<MapPointer<Scalar, Exec>>(&any);
  if (any.has_value() && schur == nullptr) fail("SaddlePoint", "schur has another scalar or execution space than A");
  if (schur != nullptr && !*schur) fail("SaddlePoint", "schur is default-constructed");
  return std::make_shared<SaddlePointInverse<Scalar, Exec>>(A, options, schur != nullptr ? *schur : nullptr);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template InversePointer<Scalar, Exec> make_inverse(const LinearMap<Scalar, Exec>&, const SaddlePointOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
