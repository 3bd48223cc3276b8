#include "preconditioners/amg/transfer.hpp"

#include <nonzero/core/detail/sums.hpp>

#include "graph/kokkos_kernels/kokkos_kernels.hpp"
#include "graph/structure.hpp"
#include "sparse/product.hpp"

namespace nonzero::detail {
namespace {

/// A level that keeps more of the rows than this costs more than it gains.
constexpr double most_kept = 0.8;

template <class Scalar, class Exec>
Graph<Exec> graph_of(const CrsMatrix<Scalar, Exec>& A) {
  return {A.rows(), A.cols(), A.row_offsets(), A.columns()};
}

template <class Scalar, class Exec>
CrsMatrix<Scalar, Exec> matrix_on(const Exec& exec, const Graph<Exec>& graph) {
  return {exec,
          unchecked,
          graph.rows,
          graph.cols,
          graph.offsets,
          graph.columns,
          allocate<Scalar, Exec>("Nonzero::Amg::transfer", graph.edges())};
}

/// The rows of one aggregate in an array of row by vector.
template <class Wide>
struct Panel {
  Wide* vectors;
  const int* nodes;
  int node_count, block, count;

  KOKKOS_FUNCTION int rows() const { return node_count * block; }
  KOKKOS_FUNCTION Wide& operator()(int r, int k) const {
    return vectors[(Index(nodes[r / block]) * block + r % block) * count + k];
  }

  KOKKOS_FUNCTION double norm(int k) const {
    Norm sum;
    for (int r = 0; r < rows(); ++r) sum.add((*this)(r, k));
    return sum.value();
  }

  /// Q R by Gram-Schmidt done twice. A vector that depends on those before becomes 0. `upper` starts as 0.
  KOKKOS_FUNCTION void factor(Wide* upper) const {
    const Panel& q = *this;
    for (int k = 0; k < count; ++k) {
      const double before = norm(k);
      for (int step = 0; step < 2 * k; ++step) {
        Wide overlap = 0;
        for (int r = 0; r < rows(); ++r) overlap += conjugate(q(r, step % k)) * q(r, k);
        for (int r = 0; r < rows(); ++r) q(r, k) -= overlap * q(r, step % k);
        upper[step % k * count + k] += overlap;
      }
      const double after = norm(k);
      const bool independent = after > 1e-10 * before;
      for (int r = 0; r < rows(); ++r) q(r, k) = independent ? q(r, k) / after : Wide(0);
      upper[k * count + k] = independent ? after : 0;
    }
  }
};

}  // namespace

template <class Scalar, class Exec>
bool Transfer<Scalar, Exec>::analyse(const Exec& exec, const Graph<Exec>& A, const Scalar* values,
                                     const Scalar* inverse_diagonal, double threshold, Modes<Scalar, Exec>& modes) {
  const GraphView a = A.view();
  const bool filter = modes.vectors.data() == nullptr;
  block = modes.block;
  modes_count = modes.count;

  // A row with nothing beside its diagonal is a Dirichlet condition, and takes no part. Nor does a hub,
  // because smoothing its row of P would make the next level dense.
  const Index longest = longest_ordinary_row(A.rows, A.edges());
  const auto is_free = allocate<bool, Exec>("Nonzero::Amg::is_free", a.rows);
  for_each(
      "Nonzero::Amg::is_free", exec, a.rows, NONZERO_LAMBDA(Index i) {
        bool coupled = false;
        for (int e = a.offsets[i]; e < a.offsets[i + 1] && !coupled; ++e)
          coupled = a.columns[e] != i && values[e] != Scalar(0);
        is_free(i) = coupled && a.degree(i) <= longest && inverse_diagonal[i] != Scalar(0);
      });
  auto weights = allocate<float, Exec>("Nonzero::Amg::weights", A.edges());
  const auto kept = in_F = allocate<bool, Exec>("Nonzero::Amg::in_F", A.edges());
  for_each_entry(
      "Nonzero::Amg::weights", exec, A.offsets, A.edges(), NONZERO_LAMBDA(Index i, Index e) {
        const int j = a.columns[e];
        const double size = magnitude(values[e]);
        const double square = (size * magnitude(inverse_diagonal[i])) * (size * magnitude(inverse_diagonal[j]));
        weights(e) = is_free(i) && is_free(j) ? sqrtf(static_cast<float>(square)) : 0;
        kept(e) = is_free(i) && (!filter || j == i || !is_free(j) || weights(e) > threshold);
      });
  const Aggregates<Exec> aggregates(exec, A, weights, block, threshold);
  weights = {};
  if (aggregates.count == 0 || 1.0 * aggregates.count * modes.count > most_kept * a.rows) return false;

  aggregate_of = aggregates.of_node;
  find_patterns(exec, A, aggregates.count);
  if (!filter) orthonormalize(exec, is_free.data(), modes);
  return true;
}

template <class Scalar, class Exec>
void Transfer<Scalar, Exec>::orthonormalize(const Exec& exec, const bool* is_free, Modes<Scalar, Exec>& modes) {
  using Wide = wide_t<Scalar>;
  const int count = modes.count, rows_a_node = block, aggregates = coarse.rows / count;
  Wide* const vectors = modes.vectors.data();
  for_each(
      "Nonzero::Amg::clear_fixed", exec, length(modes.vectors), NONZERO_LAMBDA(Index k) {
        if (!is_free[k / count]) vectors[k] = 0;
      });
  const auto members = group_by<int, Exec>(exec, length(aggregate_of), aggregates, ElementOf<int>{aggregate_of.data()});
  const int *const starts = members.offsets.data(), *const nodes = members.items.data();
  const auto next = filled<Wide, Exec>(exec, "Nonzero::Amg::modes", Index(coarse.rows) * count);
  for_each(
      "Nonzero::Amg::orthonormalize", exec, aggregates, NONZERO_LAMBDA(Index k) {
        const Panel<Wide> panel{vectors, nodes + starts[k], starts[k + 1] - starts[k], rows_a_node, count};
        panel.factor(&next(k * count * count));
      });
  T = shared_or_converted<Scalar, Exec>(exec, "Nonzero::Amg::T", modes.vectors);
  wait_for(exec);
  modes = {count, count, next};
}

template <class Scalar, class Exec>
void Transfer<Scalar, Exec>::find_patterns(const Exec& exec, const Graph<Exec>& A, int aggregates) {
  const int count = modes_count, rows_a_node = block;
  const int* const aggregate = aggregate_of.data();
  const bool* const kept = in_F.data();
  {  // a row of P has the aggregates that the row of F reaches
    const int* const columns = A.columns.data();
    const auto aggregate_at = NONZERO_LAMBDA(int j) { return aggregate[rows_a_node == 1 ? j : j / rows_a_node]; };
    const Graph<Exec> F = select_edges(
        exec, A, NONZERO_LAMBDA(Index, int e) { return kept[e] && aggregate_at(columns[e]) >= 0; });
    const Array<int, Exec> reached(const_cast<int*>(F.columns.data()), F.edges());
    for_each(
        "Nonzero::Amg::reach", exec, F.edges(), NONZERO_LAMBDA(Index e) { reached(e) = aggregate_at(reached(e)); });
    sort_segments(exec, F.offsets, reached, Ascending());
    const auto distinct = without_repeats<Exec>(exec, F.offsets, reached);
    const Array<int, Exec> offsets = distinct.first, nodes = distinct.second;
    require_fits<int>("Amg", "the number of entries of a prolongator", length(nodes) * count);
    const auto dofs = count == 1 ? nodes : allocate<int, Exec>("Nonzero::Amg::columns", length(nodes) * count);
    const auto expand_offset = NONZERO_LAMBDA(Index i) { offsets(i) *= count; };
    const auto expand_column = NONZERO_LAMBDA(Index e) {
      dofs(e) = nodes(e / count) * count + static_cast<int>(e % count);
    };
    if (count > 1) {
      for_each("Nonzero::Amg::expand", exec, length(offsets), expand_offset);
      for_each("Nonzero::Amg::expand", exec, length(dofs), expand_column);
    }
    wait_for(exec);
    P = matrix_on<Scalar>(exec, Graph<Exec>{A.rows, aggregates * count, offsets, dofs});
  }
  // R has no use for a hub's row of A P, whose values would take a GPU quadratic time.
  const GraphView a = A.view();
  const Index longest = longest_ordinary_row(A.rows, A.edges());
  const auto is_ordinary = NONZERO_LAMBDA(Index i, int) { return a.degree(i) <= longest; };
  const bool has_hubs = count_hubs(exec, A) > 0;
  AP = product_pattern(exec, has_hubs ? select_edges(exec, A, is_ordinary) : A, graph_of(P), !on_host<Exec>);
  R = matrix_on<Scalar>(exec, Structure<Exec>::transposed(exec, graph_of(P)));
  coarse = product_pattern(exec, graph_of(R), AP, true);
}

template <class Scalar, class Exec>
Array<Scalar, Exec> Transfer<Scalar, Exec>::compute(const Exec& exec, const Graph<Exec>& A, const Scalar* values,
                                                    const Scalar* inverse_diagonal, double omega,
                                                    const Graph<Exec>& next) const {
  const GraphView a = A.view(), p = graph_of(P).view();
  const int count = modes_count, rows_a_node = block;
  const int *const aggregate = aggregate_of.data(), *const r_columns = R.columns().data();
  const bool* const kept = in_F.data();
  const Scalar* const tentative = T.data();
  Scalar *const p_values = P.values().data(), *const r_values = R.values().data();
  for_each(
      "Nonzero::Amg::smooth_P", exec, a.rows, NONZERO_LAMBDA(Index i) {
        const auto add_row_of_T = [&](Index j, const Scalar& factor) {
          const int own = aggregate[rows_a_node == 1 ? j : int(j) / rows_a_node];
          const int first = own < 0 ? -1 : p.find(i, Index(own) * count);
          for (int k = 0; k < count && first >= 0; ++k)
            p_values[first + k] += tentative == nullptr ? factor : factor * tentative[j * count + k];
        };
        for (int e = p.offsets[i]; e < p.offsets[i + 1]; ++e) p_values[e] = 0;
        const Scalar step = static_cast<real_t<Scalar>>(-omega) * inverse_diagonal[i];
        Scalar own_factor = 1;
        for (int e = a.offsets[i]; e < a.offsets[i + 1]; ++e) {
          if (kept[e] && a.columns[e] != i) {
            add_row_of_T(a.columns[e], step * values[e]);
          } else {
            own_factor += step * values[e];
          }
        }
        add_row_of_T(i, own_factor);
      });
  for_each_entry(
      "Nonzero::Amg::transpose_P", exec, R.row_offsets(), R.nnz(),
      NONZERO_LAMBDA(Index i, Index e) { r_values[e] = conjugate(p_values[p.find(r_columns[e], i)]); });
  const auto ap_values = product_values(exec, A, values, graph_of(P), p_values, AP);
  return product_values(exec, graph_of(R), r_values, AP, ap_values.data(), next);
}

template <class Scalar, class Exec>
Array<double, Exec> Transfer<Scalar, Exec>::coarse_scales(const Exec& exec, const double* scales) const {
  const auto result = allocate<double, Exec>("Nonzero::Amg::scales", R.rows());
  const auto r = R.view();
  for_each(
      "Nonzero::Amg::scales", exec, r.rows, NONZERO_LAMBDA(Index i) {
        double sum = 0;
        r.visit_row(i, [&](Index j, const Scalar& value) { sum += squared(value) * scales[j]; });
        result(i) = sum;
      });
  wait_for(exec);
  return result;
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct Transfer<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
