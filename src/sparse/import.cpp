#include "sparse/import.hpp"

#include "sparse/distinct.hpp"

namespace nonzero::detail {
namespace {

/// The rows of both blocks of a SplitMatrix, in the numbering of the result.
template <class Wide>
struct SplitRows {
  CrsView<Wide, int, Index> local;
  CrsView<Wide, int, int> ghost;
  const int* ghost_row_of;     // for each of the caller's rows, or -1; null without ghosts
  const Index* ghost_columns;  // -1 for one that the graph lacks
  Numbering callers_row, own_row;

  /// Calls `visit(column, value)`.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_row(Index row, const Visit& visit) const {
    const Index i = callers_row(row);
    local.visit_row(i, [&](Index j, const Wide& value) { visit(own_row(j), value); });
    visit_ghosts(i, visit);
  }
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_ghosts(Index i, const Visit& visit) const {
    if (ghost_row_of != nullptr && ghost_row_of[i] >= 0)
      ghost.visit_row(ghost_row_of[i], [&](Index j, const Wide& value) { visit(ghost_columns[j], value); });
  }
};

/// Only the block for the ghosts, in the caller's numbering.
template <class Wide>
struct GhostRows {
  SplitRows<Wide> all;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_row(Index i, const Visit& visit) const {
    all.visit_ghosts(i, visit);
  }
};

/// The rows of a NodeMatrix.
template <class Wide>
struct NodeRows {
  Blocks<const Wide> A;
  Index owned;
  const Index* ghost_columns;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_row(Index i, const Visit& visit) const {
    const ScalarRow row(A, i);
    for (int k = 0; k < row.degree; ++k) {
      for (int c = 0; c < A.width; ++c) {
        const Index j = Index(row.nodes[k]) * A.width + c;
        visit(j < owned ? j : ghost_columns[j - owned], row.values[Index(k) * A.width + c]);
      }
    }
  }
};

/// A source of distinct columns: the nodes that the rows of a node reach.
template <class Rows>
struct ReachedNodes {
  Rows rows;
  int block;

  KOKKOS_FUNCTION int items(int /*node*/) const { return block; }
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int node, int r, const Add& add) const {
    rows.visit_row(Index(node) * block + r, [&](Index j, const auto&) { add(static_cast<int>(quotient(j, block))); });
  }
};

/// The global number of each ghost column, in the numbering of the result.
template <class Wide, class Exec>
std::vector<Index> ghost_numbers(Context<Exec>& context, const SplitMatrix<Wide, Exec>& A, const Numbering& own_row) {
  if (context.is_alone()) return {};
  const Index rows = A.local.cols(), ghosts = A.exchange->ghosts(), first = context.starts(rows)[context.rank()];
  const auto all = context.template take<Index>(rows + ghosts);
  Index* const numbers = all.data();
  for_each(
      "Nonzero::sparse::numbers", context.exec, rows, NONZERO_LAMBDA(Index i) { numbers[i] = first + own_row(i); });
  A.exchange->reserve(sizeof(Index));
  context.ranks_in_step();
  A.exchange->begin_update(context.exec, Columns<const Index>{numbers, rows});
  A.exchange->end_update(context.exec, Columns<Index>{numbers + rows, ghosts});
  return context.download(numbers + rows, ghosts);
}
template <class Wide, class Exec>
std::vector<Index> ghost_numbers(Context<Exec>& /*context*/, const NodeMatrix<Wide, Exec>& A,
                                 const Numbering& /*same*/) {
  std::vector<Index> numbers;
  for (const Index node : A.graph.columns.ghosts()) {
    for (int c = 0; c < A.block; ++c) numbers.push_back(node * A.block + c);
  }
  return numbers;
}

template <class Exec>
Buffer<Index> local_columns(Context<Exec>& context, std::vector<Index> numbers, const NodeSet<Exec>& nodes, int block) {
  const NodeNumbers known = nodes.host_numbers();
  for (Index& number : numbers) {
    const int node = known.local(number / block);
    number = node < nodes.size() && known.global(node) == number / block ? Index(node) * block + number % block : -1;
  }
  return context.upload(numbers);
}

/// What the views of a matrix's rows point to, beside the matrix.
struct GhostTables {
  Buffer<Index> columns;
  Buffer<int> rows = {};
};

template <class Wide, class Exec>
SplitRows<Wide> rows_of(Context<Exec>& context, const SplitMatrix<Wide, Exec>& A, const Numbering& callers_row,
                        GhostTables& ghosts) {
  if (A.ghost.rows() > 0) ghosts.rows = context.filled(A.local.rows(), -1);
  int* const row_of = ghosts.rows.data();
  const int* const listed = A.ghost_rows.data();
  for_each(
      "Nonzero::sparse::ghost_rows", context.exec, A.ghost.rows(),
      NONZERO_LAMBDA(Index r) { row_of[listed[r]] = static_cast<int>(r); });
  return {A.local.view(), A.ghost.view(), row_of, ghosts.columns.data(), callers_row, callers_row.inverse()};
}
template <class Wide, class Exec>
NodeRows<Wide> rows_of(Context<Exec>& /*context*/, const NodeMatrix<Wide, Exec>& A, const Numbering& /*same*/,
                       GhostTables& ghosts) {
  return {A.blocks(), Index(A.graph.columns.own.count) * A.block, ghosts.columns.data()};
}

/// Whether the rows ascend, with no repeats, and hold only full blocks.
template <class Exec, class Offset>
bool has_sorted_blocks(const Exec& exec, const CrsPattern<Exec, int, Offset>& A, int block) {
  if (block == 1) return is_strictly_sorted(exec, A.offsets, A.columns);
  const Offset* const offsets = A.offsets.data();
  const int* const columns = A.columns.data();
  const auto uneven = NONZERO_LAMBDA(Index i) {
    const Index size = offsets[i + 1] - offsets[i];
    return size % block != 0 || (i % block > 0 && size != offsets[i] - offsets[i - 1]);
  };
  const auto misplaced = NONZERO_LAMBDA(Index i, Index e) {
    const auto k = static_cast<unsigned>(e - offsets[i]);
    if (unsigned(i) % block > 0) return columns[e] != columns[offsets[i - 1] + k];
    if (k % block > 0) return columns[e] != columns[e - 1] + 1;
    return unsigned(columns[e]) % block > 0 || (k > 0 && columns[e] <= columns[e - 1]);
  };
  return first_where("Nonzero::sparse::layout", exec, A.rows, uneven) == A.rows &&
         !any_entry("Nonzero::sparse::layout", exec, A.offsets, A.entries(), misplaced);
}

/// Of a pattern that `has_sorted_blocks`.
template <class Exec, class Offset>
SortedRows first_of_each_block(Context<Exec>& context, const CrsPattern<Exec, int, Offset>& A, int block) {
  const Index nodes = A.rows / block, area = Index(block) * block;
  const SortedRows result{context.template take<int>(nodes + 1, Life::kept),
                          context.template take<int>(A.entries() / area, Life::kept)};
  const Offset* const given = A.offsets.data();
  const int* const columns = A.columns.data();
  int *const offsets = result.offsets.data(), *const indices = result.indices.data();
  for_each(
      "Nonzero::sparse::nodes", context.exec, nodes + 1,
      NONZERO_LAMBDA(Index i) { offsets[i] = static_cast<int>(given[i * block] / area); });
  const auto take_first = NONZERO_LAMBDA(Index i, Index e) {
    indices[e] = columns[given[i * block] + (e - offsets[i]) * block] / block;
  };
  if (block == 1) {
    context.copy(columns, A.entries(), indices);
  } else {
    for_each_entry("Nonzero::sparse::nodes", context.exec, result.offsets.view(context.exec), result.indices.size(),
                   take_first);
  }
  return result;
}

/// The rows of a pattern that `has_sorted_blocks`, each followed by that of the `ghosts`.
template <class Exec, class Offset>
SortedRows followed_by(Context<Exec>& context, const CrsPattern<Exec, int, Offset>& A, int block,
                       const GraphView& ghosts, Index ghost_edges) {
  const Index nodes = A.rows / block, area = Index(block) * block, edges = A.entries() / area + ghost_edges;
  const SortedRows result{context.template take<int>(nodes + 1, Life::kept),
                          context.template take<int>(edges, Life::kept)};
  const Offset* const given = A.offsets.data();
  const int* const columns = A.columns.data();
  int *const offsets = result.offsets.data(), *const indices = result.indices.data();
  for_each_in_lanes(
      "Nonzero::sparse::nodes", context.exec, nodes + 1, lane_bits(context.exec, nodes + 1, edges),
      NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const auto first = static_cast<int>(quotient(given[i * block], area) + ghosts.offsets[i]);
        offsets[i] = first;
        if (i == nodes) return;
        const int* const own = columns + given[i * block];
        const auto count = static_cast<int>(quotient(given[i * block + 1] - given[i * block], block));
        for (int k = lanes.own(); k < count; k += lanes.count())
          indices[first + k] = static_cast<int>(quotient(own[k * block], block));
        for (int k = lanes.own(); k < ghosts.degree(i); k += lanes.count())
          indices[first + count + k] = ghosts.columns[ghosts.offsets[i] + k];
      });
  return result;
}

/// Sets the graph. The `pattern` has A's rows and owned columns, and all of its `entries` in a single process.
template <class Wide, class Exec, class Matrix, class Offset>
void find_nodes(Context<Exec>& context, const Matrix& A, const CrsPattern<Exec, int, Offset>& pattern, Index entries,
                Import<Wide, Exec>& plan) {
  const int block = plan.block;
  const Numbering callers_row = plan.callers_row();
  const Ownership rows(context.starts(pattern.rows / block), context.rank());
  const std::vector<Index> numbers = ghost_numbers(context, A, callers_row.inverse());
  std::vector<Index> ghosts = numbers;
  for (Index& ghost : ghosts) ghost /= block;
  NodeSet<Exec> columns(context, {context.starts(pattern.cols / block), context.rank()}, ghosts);
  columns.connect(context);

  constexpr bool is_split = std::is_same_v<Matrix, SplitMatrix<Wide, Exec>>;
  plan.has_same_order = (is_split || context.is_alone()) && callers_row.image == nullptr &&
                        entries <= largest_index<int> * (context.is_alone() ? Index(block) * block : 1) &&
                        has_sorted_blocks(context.exec, pattern, block);
  plan.has_same_layout = plan.has_same_order && context.is_alone();
  if (plan.has_same_layout) {
    const SortedRows found = first_of_each_block(context, pattern, block);
    plan.graph = {rows, columns, found.offsets, found.indices};
    return;
  }
  GhostTables tables{local_columns(context, numbers, columns, block)};
  const auto from = rows_of(context, A, callers_row, tables);
  if constexpr (is_split) {
    if (plan.has_same_order) {
      const NodeGraph<Exec> beyond =
          graph_of_distinct(context, rows, columns, ReachedNodes<GhostRows<Wide>>{{from}, block}, pattern.rows, 1);
      const SortedRows found = followed_by(context, pattern, block, beyond.view(), beyond.edges());
      plan.graph = {rows, columns, found.offsets, found.indices};
      return;
    }
  }
  const Index mean = divide_up(entries, larger<Index>(pattern.rows, 1) * block);
  plan.graph = graph_of_distinct(context, rows, columns, ReachedNodes<std::decay_t<decltype(from)>>{from, block},
                                 pattern.rows, mean + mean / 2);
}

/// Adds the entries that `from` has to their places. Returns whether all have one.
template <class Exec, class Rows, class Wide>
bool add_entries(const Exec& exec, const Rows& from, const Blocks<Wide>& to) {
  const Index rows = Index(to.g.rows) * to.height;
  return rows == first_where(
                     "Nonzero::sparse::import", exec, rows, NONZERO_LAMBDA(Index i) {
                       const ScalarRow<Wide> row(to, i);
                       bool outside = false;
                       int place = 0;  // as a rule, an entry lies in the same block as the last, or in the next
                       from.visit_row(i, [&](Index j, const Wide& value) {
                         const Index node = j < 0 ? -1 : quotient(j, row.width);
                         if (place < row.degree && row.nodes[place] != node) ++place;
                         if (place == row.degree || row.nodes[place] != node)
                           place = place_in(row.nodes, row.degree, static_cast<int>(node));
                         outside = outside || place == row.degree;
                         if (!outside) row.values[(place - node) * row.width + j] += value;
                       });
                       return outside;
                     });
}

/// Starts each row with the values of the local block, and fills the rest with 0.
template <class Wide, class Exec>
void copy_local_rows(const Exec& exec, const SplitMatrix<Wide, Exec>& A, const NodeGraph<Exec>& graph,
                     const Blocks<Wide>& to) {
  const Index* const offsets = A.local.row_offsets().data();
  const Wide* const values = A.local.values().data();
  for_each_row(
      "Nonzero::sparse::import", exec, graph, to.height, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const ScalarRow<Wide> row(to, i);
        const Index first = offsets[i], count = offsets[i + 1] - first, all = Index(row.degree) * row.width;
        for (Index k = lanes.own(); k < count; k += lanes.count()) row.values[k] = values[first + k];
        for (Index k = count + lanes.own(); k < all; k += lanes.count()) row.values[k] = 0;
      });
}

template <class Wide, class Exec, class Matrix>
Buffer<Wide> placed_values(Context<Exec>& context, const char* function, const Matrix& A,
                           const Import<Wide, Exec>& plan) {
  const int block = plan.block;
  GhostTables tables{
      local_columns(context, ghost_numbers(context, A, plan.callers_row().inverse()), plan.graph.columns, block)};
  const auto from = rows_of(context, A, plan.callers_row(), tables);
  const auto result = context.template take<Wide>(plan.graph.edges() * block * block);
  const Blocks<Wide> to{plan.graph.view(), block, block, result.data()};
  bool fits = false;
  if (!plan.has_same_order) {
    fill(context.exec, result.data(), result.size(), Wide(0));
    fits = add_entries(context.exec, from, to);
  } else if constexpr (std::is_same_v<Matrix, SplitMatrix<Wide, Exec>>) {
    copy_local_rows(context.exec, A, plan.graph, to);
    fits = add_entries(context.exec, GhostRows<Wide>{from}, to);
  }
  if (!fits) fail(function, "the matrix has another pattern: its columns on other ranks differ");
  return result;
}

}  // namespace

template <class Wide, class Exec>
Import<Wide, Exec> Import<Wide, Exec>::of(Context<Exec>& context, const AnyRows<Wide, Exec>& A, int block,
                                          const Numbering& callers_row) {
  Import plan{block};
  if (const auto* const made = std::get_if<NodeMatrix<Wide, Exec>>(&A)) {
    const NodeGraph<Exec>& g = made->graph;
    if (made->block == block) return {block, g, true, true};
    const CrsPattern<Exec, int, int> pattern{g.rows.count, g.columns.own.count, g.offsets.view(context.exec),
                                             g.indices.view(context.exec)};
    find_nodes(context, *made, pattern, g.edges(), plan);
    return plan;
  }
  if (callers_row.image != nullptr) {
    plan.nodes = callers_row.nodes;
    plan.image = context.template take<int>(plan.nodes.count, Life::kept);
    plan.preimage = context.template take<int>(plan.nodes.count, Life::kept);
    context.copy(callers_row.image, plan.nodes.count, plan.image.data());
    context.copy(callers_row.preimage, plan.nodes.count, plan.preimage.data());
  }
  const auto& given = std::get<SplitMatrix<Wide, Exec>>(A);
  find_nodes(context, given, pattern_of(given.local), given.local.nnz() + given.ghost.nnz(), plan);
  return plan;
}

template <class Wide, class Exec>
void Import<Wide, Exec>::make_pattern_symmetric(Context<Exec>& context) {
  const Index edges = graph.edges();
  graph = with_mirrors(context, graph);
  has_same_order = has_same_order && graph.edges() == edges;
  has_same_layout = has_same_layout && has_same_order;
}

template <class Wide, class Exec>
Buffer<Wide> Import<Wide, Exec>::values(Context<Exec>& context, const char* function,
                                        const AnyRows<Wide, Exec>& A) const {
  if (const auto* const made = std::get_if<NodeMatrix<Wide, Exec>>(&A))
    return has_same_layout ? made->values : placed_values(context, function, *made, *this);
  const auto& given = std::get<SplitMatrix<Wide, Exec>>(A);
  if (!has_same_layout) return placed_values(context, function, given, *this);
  return {given.local.values().data(), given.local.nnz(), std::make_shared<Entries<Wide, Exec>>(given.local)};
}

#define NONZERO_INSTANTIATE(Wide, Exec) template struct Import<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
