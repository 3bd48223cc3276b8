// A subspace that a correction is sought in: its matrix P^T A P, and the way there and back.
#pragma once

#include "preconditioners/compose.hpp"
#include "preconditioners/fields/bases.hpp"
#include "preconditioners/fields/field_matrix.hpp"
#include "sparse/block_map.hpp"
#include "sparse/distinct.hpp"
#include "sparse/galerkin.hpp"

namespace nonzero::detail {

/// Its vectors are cut off at the fixed rows. What is left of a boundary vertex's gradient is a field along the normal,
/// which the components alone find slowly: without those, a bracket with holes took 24 iterations in place of 13.
///
/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Wide, class Exec>
class Subspace {
  using Narrow = narrow_t<Wide>;
  using Matrix = FieldMatrix<Wide, Exec>;

 public:
  /// The `plan` is for the basis' graph. The basis is rounded to `float` once, so all that follows is exact for it.
  Subspace(Context<Exec>& context, const Galerkin<Exec>& plan, const SubspaceBasis<Exec>& basis)
      : plan_(plan),
        of_P_(basis.graph),
        of_R_(plan.transpose.graph),
        components_(basis.components),
        P_(context.template take<float>(basis.values.size(), Life::kept)),
        R_(context.template take<float>(of_R_.edges() * components_, Life::kept)),
        graph_(graph_by_components(context, plan.graph, components_)) {
    copy_vector(context.exec, Strided<const double>{basis.values.data(), P_.size()},
                Strided<float>{P_.data(), P_.size()});
    plan.transpose.values(context, blocks_on(of_P_, P_, 1, components_), R_.data());
    of_R_.columns.connect(context);
  }

  /// Of its matrix, which has a row for each component of each node, and couples only like components.
  const NodeGraph<Exec>& graph() const { return graph_; }
  const NodeGraph<Exec>& restriction_graph() const { return of_R_; }
  Blocks<const float> restriction() const { return blocks_on(of_R_, R_, components_, 1); }

  /// `epsilon` is that of the caller's entries. A row whose diagonal entry is only their rounding is dropped, as for a
  /// vertex in air. The others are shifted by that rounding, and by a little of themselves: a floating conductor leaves
  /// the matrix singular, and multigrid would invert whatever remained of its null vector.
  Matrix project(Context<Exec>& context, const Matrix& A, double epsilon) const {
    constexpr double rounding_errors = 45, least_shift = 1e-9;
    const auto terms_at_R = of_R_.columns.with_ghosts(context, A.terms);
    const auto P = prolongation(context, A, nullptr), R = restriction(context, terms_at_R.data(), nullptr);
    const auto whole = plan_.matrix(context, blocks_on(of_R_, R, components_, 1), blocks_on(A.graph, A.values),
                                    blocks_on(of_P_, P, 1, components_));

    const Matrix B = Matrix::on(context, graph_);
    const Blocks<const Wide> blocks = whole.blocks();
    const Blocks<const float> stars = restriction();
    const GraphView g = graph_.view();
    const double* const fine_terms = terms_at_R.data();
    Wide *const values = B.values.data(), *const diagonal = B.diagonal.data();
    double* const terms = B.terms.data();
    const int components = components_;
    for_each(
        "Nonzero::AuxiliarySpace::project", context.exec, g.rows, NONZERO_LAMBDA(Index i) {
          const Index node = i / components;
          const auto k = static_cast<int>(i - node * components);
          Wide own = 0;
          for (int e = 0; e < blocks.g.degree(node); ++e) {
            const Wide value = values[g.offsets[i] + e] = blocks.row(node, k)[e * components + k];
            if (g.columns[g.offsets[i] + e] == i) own = value;
          }
          double sum = 0;
          for (int e = 0; e < stars.g.degree(node); ++e)
            sum += squared(stars.row(node, k)[e]) * fine_terms[stars.g.columns[stars.g.offsets[node] + e]];
          const double noise = rounding_errors * epsilon * sum;
          const bool is_kept = magnitude(own) > noise;
          terms[i] = is_kept ? sum : 0;
          diagonal[i] = is_kept ? own * (1 + least_shift + noise / magnitude(own)) : Wide(1);
        });
    B.couple_free_rows(context, values);
    return B;
  }

  /// P F M F P^T, where the diagonal F has the `factors`, and P only the free rows of A.
  MapPointer<Wide, Exec> through(Context<Exec>& context, const Matrix& A, const Buffer<Wide>& factors,
                                 const MapPointer<Wide, Exec>& M) const {
    const auto P = prolongation(context, A, of_P_.columns.with_ghosts(context, factors, components_).data());
    const auto R = restriction(context, of_R_.columns.with_ghosts(context, A.terms).data(), factors.data());
    return Compose<Wide, Exec>::through(std::make_shared<BlockMap<Wide, Exec>>(context, of_P_, 1, components_, P), M,
                                        std::make_shared<BlockMap<Wide, Exec>>(context, of_R_, components_, 1, R));
  }

  /// In these two, null `factors` are 1.
  Buffer<Narrow> prolongation(Context<Exec>& context, const Matrix& A, const Wide* factors) const {
    const auto values = context.template take<Narrow>(P_.size(), factors != nullptr ? Life::kept : Life::temporary);
    Narrow* const to = values.data();
    const float* const from = P_.data();
    const double* const terms = A.terms.data();
    const int *const columns = of_P_.indices.data(), components = components_;
    for_each_entry(
        "Nonzero::AuxiliarySpace::prolongation", context.exec, of_P_.offsets.view(context.exec), of_P_.edges(),
        NONZERO_LAMBDA(Index i, Index e) {
          for (int k = 0; k < components; ++k) {
            const Wide factor = factors != nullptr ? factors[Index(columns[e]) * components + k] : Wide(1);
            to[e * components + k] = narrowed(factor * (terms[i] > 0 ? double(from[e * components + k]) : 0));
          }
        });
    return values;
  }

  Buffer<Narrow> restriction(Context<Exec>& context, const double* terms, const Wide* factors) const {
    const auto values = context.template take<Narrow>(R_.size(), factors != nullptr ? Life::kept : Life::temporary);
    Narrow* const to = values.data();
    const Blocks<const float> R = restriction();
    for_each_row(
        "Nonzero::AuxiliarySpace::restriction", context.exec, of_R_, components_,
        NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
          const ScalarRow row(R, i);
          const Wide factor = factors != nullptr ? factors[i] : Wide(1);
          row.visit(lanes, [&](Index j, Index place) {
            to[row.values - R.values + place] = narrowed(factor * (terms[j] > 0 ? double(row.values[place]) : 0));
          });
        });
    return values;
  }

  /// One multigrid then serves all components, in a third of the kernels and messages. A node that no row reaches gets
  /// a diagonal entry.
  static NodeGraph<Exec> graph_by_components(Context<Exec>& context, const NodeGraph<Exec>& nodes, int components) {
    const Ownership rows(context.starts(Index(nodes.rows.count) * components), context.rank());
    require_fits<int>(auxiliary_name, "the number of entries on one rank", nodes.edges() * components + rows.count);
    std::vector<Index> ghosts;
    for (const Index ghost : nodes.columns.ghosts()) {
      for (int k = 0; k < components; ++k) ghosts.push_back(ghost * components + k);
    }
    NodeGraph<Exec> graph{rows, {context, rows, ghosts}, context.template take<int>(rows.count + 1, Life::kept)};
    graph.columns.connect(context);
    const GraphView g = nodes.view();
    int* const offsets = graph.offsets.data();
    for_each(
        "Nonzero::AuxiliarySpace::graph", context.exec, rows.count,
        NONZERO_LAMBDA(Index i) { offsets[i] = larger(g.degree(i / components), 1); });
    graph.indices = context.template take<int>(offsets_from_counts(context.exec, graph.offsets), Life::kept);
    int* const indices = graph.indices.data();
    for_each_entry(
        "Nonzero::AuxiliarySpace::graph", context.exec, graph.offsets.view(context.exec), graph.edges(),
        NONZERO_LAMBDA(Index i, Index e) {
          const Index node = quotient(i, components);
          const Index other = g.degree(node) > 0 ? g.columns[g.offsets[node] + e - offsets[i]] : node;
          indices[e] = static_cast<int>(i + (other - node) * components);
        });
    return graph;
  }

 private:
  Galerkin<Exec> plan_;
  NodeGraph<Exec> of_P_, of_R_;
  int components_;
  Buffer<float> P_, R_;
  NodeGraph<Exec> graph_;
};

/// `weight` times the `turn` of each free row, and 0 for the others.
template <class Wide, class Exec>
Buffer<Wide> factors_of_free_rows(Context<Exec>& context, const FieldMatrix<Wide, Exec>& B, double weight,
                                  const std::optional<RealTwin>& turned_to = {}) {
  const auto factors = context.template take<Wide>(B.diagonal.size());
  Wide* const to = factors.data();
  const Wide* const diagonal = B.diagonal.data();
  const double* const terms = B.terms.data();
  const bool turns = turned_to.has_value();
  const RealTwin twin = turned_to.value_or(RealTwin());
  for_each(
      "Nonzero::AuxiliarySpace::factors", context.exec, factors.size(), NONZERO_LAMBDA(Index i) {
        to[i] = terms[i] == 0 ? Wide(0) : weight * (turns ? twin.turn(diagonal[i]) : Wide(1));
      });
  return factors;
}

}  // namespace nonzero::detail
