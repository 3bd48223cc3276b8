// An approximate inverse of the Schur complement of SaddleBlocks. With Z = D - L diag(K)^-1 U, it is
//
//   direct + weight * right M left
//
// where `direct` is a multiple of diag(Z)^-1, and M is a multigrid cycle for left Z right, or for a part of that. The
// diagonal matrices `left` and `right` take out the units of each constraint, and leave a diagonal of ones.
#pragma once

#include "preconditioners/amg/amg.hpp"
#include "preconditioners/saddle/blocks.hpp"

namespace nonzero::detail {

enum class SchurKind {
  given,        ///< multigrid on the caller's matrix
  diagonal,     ///< for a stiffness matrix K, where Z has the scale of each row, but too wide a spectrum
  whole,        ///< for a K like a mass matrix, where Z is near the Schur complement itself
  coupled,      ///< multigrid on D with the diagonal of Z, for a stabilization or a permeability
  overlapping,  ///< the diagonal and multigrid, for springs that share unknowns, as in a mortar tie
  slender       ///< the same for a flow in a long domain, whose walls resist it as a porous medium would
};

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
class SchurPreconditioner {
  using Wide = wide_t<Scalar>;
  using Parts = SaddleBlocks<Wide, Exec>;
  using Values = typename Parts::Values;
  using Map = MapPointer<Scalar, Exec>;
  using Modes = Kokkos::View<Wide**, device_t<Exec>>;

 public:
  /// Of one constraint.
  struct Factors {
    Wide direct, left;
    double right;
  };

  SchurPreconditioner(Map given, std::shared_ptr<const Ranks> ranks)
      : given_(std::move(given)), ranks_(std::move(ranks)) {}

  const Map& given() const { return given_; }

  /// Refuses a given matrix that cannot serve. Multigrid would refuse a zero in its own name, and take the wrong sign
  /// without a word.
  void check_given(Context<Exec>& context, const SaddleRoles& roles) const {
    if (!context.any(given_ != nullptr)) return;
    const Index rows = roles.tied.size();
    if (!given_) fail(saddle_name, "schur is given on another rank, but not on this one");
    if (given_->rows() != rows || given_->cols() != rows) {
      fail(saddle_name, "schur is ", given_->rows(), " x ", given_->cols(), ", but there are ",
           rows + roles.border.size(), " constraints",
           roles.border.size() > 0 ? join(", or ", rows, " without the long and the nested ones") : "",
           "; list in constraints the rows that it stands for");
    }
    context.ranks_in_step();
    const auto schur = given_->entries(context.exec);
    const auto diagonal = allocate<Scalar, Exec>("Nonzero::SaddlePoint::diagonal", rows);
    sum_diagonal(context.exec, schur->local.view(), diagonal.data(), rows);
    const Index bad = first_where(
        "Nonzero::SaddlePoint::check", context.exec, rows,
        NONZERO_LAMBDA(Index i) { return !has_inverse(diagonal(i)) || real_part(diagonal(i)) <= 0; });
    if (bad < rows) {
      fail(saddle_name, "schur must be positive definite, but the diagonal entry of its row ", schur->first_row + bad,
           " is ", real_part(element(context.exec, diagonal, bad)));
    }
  }

  /// Chooses the kind the first time, and keeps it. `of_K` has its new values.
  void update(Context<Exec>& context, const Parts& parts, const Values& v,
              const PreconditionerMap<Scalar, Exec>& of_K) {
    const bool first = !kind_;
    if (first) choose(context, parts, v);
    if (kind_ == SchurKind::given) {
      if (!amg_)
        amg_ = Multigrid<Scalar, Exec>::make(given_->rows(), given_->ranks(),
                                             {.block_size = 1, .linearity = AmgLinearity::full});
      context.ranks_in_step();
      amg_->update_values(context.exec, given_);
    }
    set_factors(context, parts, v);
    if (!graph_) return;

    const Modes constant = constant_of(context);
    if (!amg_)
      amg_ = Multigrid<Scalar, Exec>::make(
          v.sizes.size(), ranks_, {.near_null_space = constant, .block_size = 1, .linearity = AmgLinearity::full});
    amg_->set_values(context, {*graph_, scaled_entries(context, parts, v)});
    weight_ = kind_ == SchurKind::overlapping ? 0.5 : 1;  // beside the diagonal, which is nearly enough
    if (kind_ != SchurKind::slender) return;

    // In a square or a cube the share is from 1.5 to 4.5. It falls with the square of a channel's length over its
    // width, and from a length of 4 widths on the cycle saves iterations.
    constexpr double least_share = 1;
    const SmoothPressure smooth = probe(context, parts, v, of_K, constant);
    weight_ = smooth.schur > 0 ? smooth.whole / smooth.schur : 0;
    if (first && !(smooth.schur < least_share * smooth.diagonal && weight_ > 0)) {
      kind_ = SchurKind::diagonal;
      graph_.reset();
      product_.reset();
      amg_.reset();
    }
  }

  /// x = S^-1 b, or with `definite` |S|^-1 b. `b` has all rows, of which `tied` are read. `room` is as long as x.
  void apply(const Exec& exec, const int* tied, const Scalar* b, Scalar* x, Scalar* room, bool definite) const {
    const Factors* const factors = factors_.data();
    const bool cycles = amg_ != nullptr;
    const double weight = weight_;
    for_each(
        "Nonzero::SaddlePoint::schur", exec, cycles ? factors_.size() : 0, NONZERO_LAMBDA(Index i) {
          room[i] = Scalar((definite ? Wide(magnitude(factors[i].left)) : factors[i].left) * Wide(b[tied[i]]));
        });
    if (cycles) (*amg_)(exec, room, x);
    for_each(
        "Nonzero::SaddlePoint::schur", exec, factors_.size(), NONZERO_LAMBDA(Index i) {
          const Wide direct = definite ? Wide(magnitude(factors[i].direct)) : factors[i].direct;
          x[i] = Scalar(direct * Wide(b[tied[i]]) + (cycles ? weight * factors[i].right * Wide(x[i]) : Wide(0)));
        });
  }

  /// The transpose of that, for a `b` that has only the tied rows.
  void apply_transposed(const Exec& exec, const Scalar* b, Scalar* x, Scalar* room, bool definite) const {
    const Factors* const factors = factors_.data();
    const bool cycles = amg_ != nullptr;
    const double weight = weight_;
    for_each(
        "Nonzero::SaddlePoint::schur", exec, cycles ? factors_.size() : 0,
        NONZERO_LAMBDA(Index i) { room[i] = Scalar(weight * factors[i].right * Wide(b[i])); });
    if (cycles) amg_->assign_transposed(exec, room, x);
    for_each(
        "Nonzero::SaddlePoint::schur", exec, factors_.size(), NONZERO_LAMBDA(Index i) {
          const Wide direct = definite ? Wide(magnitude(factors[i].direct)) : factors[i].direct;
          const Wide left = definite ? Wide(magnitude(factors[i].left)) : factors[i].left;
          x[i] = Scalar(direct * Wide(b[i]) + (cycles ? left * Wide(x[i]) : Wide(0)));
        });
  }

  const char* description() const {
    switch (kind_.value_or(SchurKind::diagonal)) {
      case SchurKind::given:
        return "multigrid on the given matrix";
      case SchurKind::whole:
        return "multigrid on B diag(K)^-1 B' + C";
      case SchurKind::coupled:
        return "multigrid on C and the diagonal of B diag(K)^-1 B'";
      case SchurKind::overlapping:
        return "the diagonal of B diag(K)^-1 B' + C, and multigrid on it, as constraints share unknowns";
      case SchurKind::slender:
        return "the diagonal of B diag(K)^-1 B' + C, and multigrid on it, as the domain is slender";
      default:
        return "the diagonal of B diag(K)^-1 B' + C";
    }
  }

  /// `slender` is on trial, until `update` has probed it.
  void choose(Context<Exec>& context, const Parts& parts, const Values& v) {
    constexpr Index most_on_an_unknown = 128;  // Z is dense among the constraints that share one
    const Blocks<const Wide> d = blocks_on(parts.D.graph, v.D);
    const auto couples = NONZERO_LAMBDA(Index i, Index e) { return d.g.columns[e] != i && d.values[e] != Wide(0); };
    const bool is_coupled =
        context.any(any_entry("Nonzero::SaddlePoint::coupled", context.exec, parts.D.graph.offsets.view(context.exec),
                              parts.D.graph.edges(), couples));
    const double sharing =
        context.largest(static_cast<double>(longest_segment(context.exec, parts.U.graph.offsets.view(context.exec))));
    const bool is_sparse = sharing <= most_on_an_unknown;
    const ConstraintSize<Wide>* const size = v.sizes.data();
    const auto is_plain = NONZERO_LAMBDA(Index i) { return size[i].row > 0 && size[i].spring == Wide(0); };
    const bool only_springs = !context.any(
        first_where("Nonzero::SaddlePoint::plain", context.exec, v.sizes.size(), is_plain) < v.sizes.size());
    kind_ = given_                                                 ? SchurKind::given
            : parts.roles.is_like_mass && is_sparse && sharing > 0 ? SchurKind::whole
            : is_coupled                                           ? SchurKind::coupled
            : !is_sparse || sharing <= 1                           ? SchurKind::diagonal
            : only_springs                                         ? SchurKind::overlapping
                                                                   : SchurKind::slender;
    if (kind_ == SchurKind::given || kind_ == SchurKind::diagonal) return;
    if (kind_ != SchurKind::coupled) product_ = ProductPlan<Exec>::of(context, parts.L.graph, parts.U.graph);
    graph_ = square_union(context, parts.D.graph, product_ ? product_->graph : parts.D.graph);
  }

  /// A constraint that touches nothing gets 0.
  void set_factors(Context<Exec>& context, const Parts& parts, const Values& v) {
    const Index count = v.sizes.size();
    const ConstraintSize<Wide>* const size = v.sizes.data();
    const Buffer<Wide> of_nested = nested_diagonal(context, parts, v);
    const Wide* const nested = of_nested.data();
    const bool is_given = kind_ == SchurKind::given,
               only_cycle = kind_ == SchurKind::whole || kind_ == SchurKind::coupled;
    const double sign = -v.sign_of_K;
    // A spring adds its stiffness to S^-1, and K the rest: less than its diagonal would, as the neighbours give way.
    const double spring_and_K = 1.3;
    factors_ = context.template take<Factors>(count, Life::kept);
    Factors* const factors = factors_.data();
    const bool balanced = has_own_units(context, v);
    for_each(
        "Nonzero::SaddlePoint::factors", context.exec, count, NONZERO_LAMBDA(Index i) {
          const ConstraintSize<Wide> s = size[i];
          if (!has_inverse(s.schur)) {
            factors[i] =
                is_given ? Factors{0, sign, 1} : Factors{has_inverse(nested[i]) ? Wide(1) / nested[i] : Wide(0), 0, 0};
          } else if (is_given) {
            factors[i] = {0, magnitude(s.schur) / s.schur, 1};
          } else {
            const double right = sqrt(balanced && s.column > 0 ? s.row / s.column : 1) / sqrt(magnitude(s.schur));
            const Wide diagonal = s.spring == Wide(0) ? s.schur : s.own + (s.schur - s.own) / spring_and_K;
            factors[i] = {only_cycle ? Wide(0) : Wide(1) / diagonal, Wide(1) / (s.schur * right), right};
          }
        });
  }

  /// Whether B tells the units of each constraint. It does not of one that only D couples, and then all share theirs.
  bool has_own_units(Context<Exec>& context, const Values& v) const {
    const ConstraintSize<Wide>* const size = v.sizes.data();
    const auto lacks = NONZERO_LAMBDA(Index i) { return (size[i].row > 0) != (size[i].column > 0); };
    return !context.any(first_where("Nonzero::SaddlePoint::units", context.exec, v.sizes.size(), lacks) <
                        v.sizes.size());
  }

  /// The diagonal of -D diag(Z)^-1 D, for constraints on constraints that the border has no room for.
  Buffer<Wide> nested_diagonal(Context<Exec>& context, const Parts& parts, const Values& v) const {
    const NodeGraph<Exec>& D = parts.D.graph;
    const auto plan = TransposePlan<Exec>::of(context, D);
    const auto mirrors = plan.values(context, blocks_on(D, v.D)), sums = context.filled(D.rows.count, Wide(0));
    const auto sizes = D.columns.with_ghosts(context, v.sizes);
    const ConstraintSize<Wide>* const size = sizes.data();
    const EntryLookup<Wide> d(D, v.D.data()), mirror(plan.graph, mirrors.data());
    Wide* const sum = sums.data();
    for_each(
        "Nonzero::SaddlePoint::nested", context.exec, D.rows.count, NONZERO_LAMBDA(Index i) {
          for (int e = d.g.offsets[i]; e < d.g.offsets[i + 1] && size[i].schur == Wide(0); ++e) {
            const int j = d.g.columns[e];
            if (has_inverse(size[j].schur))
              sum[i] -= d.values[e] / size[j].schur * conjugate(mirror(i, d.numbers.global(j)));
          }
        });
    return sums;
  }

  /// The near null space of the scaled matrix: a constant pressure.
  Modes constant_of(Context<Exec>& context) const {
    const Modes constant(Kokkos::view_alloc(Kokkos::WithoutInitializing, "Nonzero::modes"), factors_.size(), 1);
    const Factors* const factors = factors_.data();
    for_each(
        "Nonzero::SaddlePoint::modes", context.exec, factors_.size(),
        NONZERO_LAMBDA(Index i) { constant(i, 0) = factors[i].right > 0 ? 1 / factors[i].right : 0; });
    return constant;
  }

  /// Of left Z right, on `graph_`.
  Buffer<Wide> scaled_entries(Context<Exec>& context, const Parts& parts, const Values& v) const {
    const Buffer<Wide> product = product_ ? product_values(context, *product_, blocks_on(parts.L.graph, v.L),
                                                           blocks_on(parts.U.graph, v.scaled_U))
                                          : context.filled(parts.D.graph.edges(), Wide(0));
    const Buffer<Wide> entries = sum_values<Wide>(context, *graph_, {parts.D.graph, v.D.data()},
                                                  {product_ ? product_->graph : parts.D.graph, product.data()});
    const auto with_ghosts = graph_->columns.with_ghosts(context, factors_);
    const Factors* const factors = with_ghosts.data();
    const int* const columns = graph_->indices.data();
    Wide* const entry = entries.data();
    for_each_entry(
        "Nonzero::SaddlePoint::scale", context.exec, graph_->offsets.view(context.exec), graph_->edges(),
        NONZERO_LAMBDA(Index i, Index e) {
          entry[e] = columns[e] == i ? Wide(1) : factors[i].left * entry[e] * factors[columns[e]].right;
        });
    return entries;
  }

  /// Three energies of one smooth pressure: under diag(Z), less its constant part; under Z; and under the Schur
  /// complement, with a cycle for K^-1.
  struct SmoothPressure {
    double diagonal, whole, schur;
  };

  struct ProbeSums {
    double squares, constants, whole, schur;
    Dot<Wide> overlap;
  };

  /// The pressure is the potential of the flow that an even force drives. As that makes its equation consistent, it
  /// does not matter whether Z is singular. The force varies a little, so that no channel lies across it.
  SmoothPressure probe(Context<Exec>& context, const Parts& parts, const Values& v,
                       const PreconditionerMap<Scalar, Exec>& of_K, const Modes& constant) const {
    const Exec& exec = context.exec;
    const NodeGraph<Exec>&U = parts.U.graph, &L = parts.L.graph;
    const Index count = L.rows.count, first = U.rows.first, total = U.rows.total();
    const auto forces = context.template take<Scalar>(U.rows.count),
               flows = context.template take<Scalar>(L.columns.size());
    const auto sources = context.template take<Scalar>(count), potentials = context.template take<Scalar>(count);
    const auto pressures = context.template take<Wide>(U.columns.size()), answers = context.template take<Wide>(count);
    Scalar *const force = forces.data(), *const source = sources.data(), *const potential = potentials.data();
    Wide *const pressure = pressures.data(), *const answer = answers.data();
    const Wide* const inverse = v.inverse.data();
    const Factors* const factors = factors_.data();
    const ConstraintSize<Wide>* const size = v.sizes.data();
    const auto drive = [&] {
      context.ranks_in_step();
      of_K(exec, force, flows.data());
      L.columns.update(context, flows.data());
    };

    for_each(
        "Nonzero::SaddlePoint::probe", exec, U.rows.count, NONZERO_LAMBDA(Index i) {
          force[i] = Scalar((1 + 1.0 * (first + i) / total + (first + i) % 6 / 3.0) / inverse[i]);
        });
    drive();
    for_each_product(
        exec, L, v.L.data(), flows.data(),
        NONZERO_LAMBDA(Index i, Wide sum) { source[i] = Scalar(factors[i].left * sum); });
    context.ranks_in_step();
    (*amg_)(exec, source, potential);
    for_each(
        "Nonzero::SaddlePoint::probe", exec, count,
        NONZERO_LAMBDA(Index i) { pressure[i] = factors[i].right * Wide(potential[i]); });
    U.columns.update(context, pressure);
    for_each_product(
        exec, U, v.U.data(), pressure, NONZERO_LAMBDA(Index i, Wide sum) { force[i] = Scalar(sum); });
    drive();
    for_each_product(
        exec, L, v.L.data(), flows.data(),
        NONZERO_LAMBDA(Index i, Wide sum) { answer[i] = factors[i].left * (size[i].own * pressure[i] - sum); });

    const auto sums = sum_over<ProbeSums>(
        "Nonzero::SaddlePoint::probe", exec, context.ranks_in_step(), count, NONZERO_LAMBDA(Index i, ProbeSums & s) {
          const Wide q = potential[i];
          s.squares += squared(q);
          s.constants += squared(constant(i, 0));
          s.whole += real_dot(q, Wide(source[i]));
          s.schur += real_dot(q, answer[i]);
          s.overlap.add(constant(i, 0), q);
        });
    return {sums.squares - squared(sums.overlap.value() / std::sqrt(sums.constants)), sums.whole, sums.schur};
  }

 private:
  Map given_;
  std::shared_ptr<const Ranks> ranks_;
  std::optional<SchurKind> kind_;
  std::optional<ProductPlan<Exec>> product_;
  std::optional<NodeGraph<Exec>> graph_;
  std::shared_ptr<Multigrid<Scalar, Exec>> amg_;
  Buffer<Factors> factors_;
  double weight_ = 1;
};

}  // namespace nonzero::detail
