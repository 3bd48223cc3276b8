#include "sparse/import.hpp"

#include "sparse/distinct.hpp"
#include "sparse/transpose.hpp"

namespace nonzero::detail {
namespace {

/// The rows of both blocks of a SplitMatrix, in the numbering of the result.
template <class Wide>
struct SplitRows {
  CrsView<Wide, int, Index> local;
  CrsView<Wide, int, int> ghost;
  const int* ghost_rows;
  const Index* ghost_columns;  // -1 for one that the graph lacks
  Numbering callers_row, own_row;
  int block;

  /// Calls `visit(column, value)`.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_row(Index row, const Visit& visit) const {
    const Index i = callers_row(row);
    local.visit_row(i, [&](Index j, const Wide& value) { visit(own_row(j), value); });
    if (const Index r = look_up(ghost_rows, ghost.rows, i); r < ghost.rows)
      ghost.visit_row(r, [&](Index j, const Wide& value) { visit(ghost_columns[j], value); });
  }

  // As a source of distinct columns.
  KOKKOS_FUNCTION int items(int /*node*/) const { return block; }
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int node, int r, const Add& add) const {
    visit_row(Index(node) * block + r, [&](Index j, const Wide&) { add(static_cast<int>(quotient(j, block))); });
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

template <class Exec>
Buffer<Index> local_columns(Context<Exec>& context, std::vector<Index> numbers, const NodeSet<Exec>& nodes, int block) {
  const NodeNumbers known = nodes.host_numbers();
  for (Index& number : numbers) {
    const int node = known.local(number / block);
    number = node < nodes.size() && known.global(node) == number / block ? Index(node) * block + number % block : -1;
  }
  return context.upload(numbers);
}

template <class Wide, class Exec>
SplitRows<Wide> rows_of(const Import<Wide, Exec>& imported, const SplitMatrix<Wide, Exec>& A,
                        const Buffer<Index>& ghosts) {
  return {A.local.view(), A.ghost.view(),         A.ghost_rows.data(),
          ghosts.data(),  imported.callers_row(), imported.callers_row().inverse(),
          imported.block};
}

/// Whether the rows ascend, with no repeats, and hold only full blocks.
template <class Exec>
bool has_sorted_blocks(const Exec& exec, const Pattern<Exec>& A, int block) {
  const Index* const offsets = A.offsets.data();
  const int* const columns = A.columns.data();
  const auto uneven = NONZERO_LAMBDA(Index i) {
    const Index size = offsets[i + 1] - offsets[i];
    return size % block != 0 || (i % block > 0 && size != offsets[i] - offsets[i - 1]);
  };
  const auto misplaced = NONZERO_LAMBDA(Index i, Index e) {
    const auto k = static_cast<unsigned>(e - offsets[i]);
    if (block == 1) return k > 0 && columns[e] <= columns[e - 1];
    if (unsigned(i) % block > 0) return columns[e] != columns[offsets[i - 1] + k];
    if (k % block > 0) return columns[e] != columns[e - 1] + 1;
    return unsigned(columns[e]) % block > 0 || (k > 0 && columns[e] <= columns[e - 1]);
  };
  return first_where("Nonzero::sparse::layout", exec, block == 1 ? 0 : A.rows, uneven) == (block == 1 ? 0 : A.rows) &&
         !any_entry("Nonzero::sparse::layout", exec, A.offsets, A.entries(), misplaced);
}

/// Of a pattern that `has_sorted_blocks`.
template <class Exec>
SortedRows first_of_each_block(Context<Exec>& context, const Pattern<Exec>& A, int block) {
  const Index nodes = A.rows / block, area = Index(block) * block;
  const SortedRows result{context.template take<int>(nodes + 1, Life::kept),
                          context.template take<int>(A.entries() / area, Life::kept)};
  const Index* const given = A.offsets.data();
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

}  // namespace

template <class Wide, class Exec>
Import<Wide, Exec> Import<Wide, Exec>::of(Context<Exec>& context, const SplitMatrix<Wide, Exec>& A, int block,
                                          const Numbering& callers_row) {
  Import imported{block};
  if (callers_row.image != nullptr) {
    imported.nodes = callers_row.nodes;
    imported.image = context.template take<int>(imported.nodes.count, Life::kept);
    imported.preimage = context.template take<int>(imported.nodes.count, Life::kept);
    context.copy(callers_row.image, imported.nodes.count, imported.image.data());
    context.copy(callers_row.preimage, imported.nodes.count, imported.preimage.data());
  }
  const Pattern<Exec> pattern = pattern_of(A.local);
  const Ownership rows(context.starts(pattern.rows / block), context.rank());
  const std::vector<Index> numbers = ghost_numbers(context, A, imported.callers_row().inverse());
  std::vector<Index> ghosts = numbers;
  for (Index& ghost : ghosts) ghost /= block;
  NodeSet<Exec> columns(context, {context.starts(pattern.cols / block), context.rank()}, ghosts);
  columns.connect(context);

  imported.has_same_layout = context.is_alone() && callers_row.image == nullptr &&
                             pattern.entries() / block / block <= largest_index<int> &&
                             has_sorted_blocks(context.exec, pattern, block);
  if (imported.has_same_layout) {
    const SortedRows found = first_of_each_block(context, pattern, block);
    imported.graph = {rows, columns, found.offsets, found.indices};
  } else {
    const auto ghost_columns = local_columns(context, numbers, columns, block);
    const Index mean = divide_up(pattern.entries() + A.ghost.nnz(), larger<Index>(pattern.rows, 1) * block);
    imported.graph =
        graph_of_distinct(context, rows, columns, rows_of(imported, A, ghost_columns), pattern.rows, mean + mean / 2);
  }
  return imported;
}

template <class Wide, class Exec>
void Import<Wide, Exec>::make_pattern_symmetric(Context<Exec>& context) {
  const Index edges = graph.edges();
  graph = with_mirrors(context, graph);
  has_same_layout = has_same_layout && graph.edges() == edges;
}

template <class Wide, class Exec>
Buffer<Wide> Import<Wide, Exec>::values(Context<Exec>& context, const char* function,
                                        const SplitMatrix<Wide, Exec>& A) const {
  if (has_same_layout) return {A.local.values().data(), A.local.nnz()};
  const auto ghost_columns =
      local_columns(context, ghost_numbers(context, A, callers_row().inverse()), graph.columns, block);
  const SplitRows<Wide> from = rows_of(*this, A, ghost_columns);
  const auto result = context.filled(graph.edges() * block * block, Wide(0));
  const Blocks<Wide> to{graph.view(), block, block, result.data()};
  const Index rows = A.local.rows(),
              bad = first_where(
                  "Nonzero::sparse::import", context.exec, rows, NONZERO_LAMBDA(Index i) {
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
  if (bad < rows) fail(function, "the matrix has another pattern: its columns on other ranks differ");
  return result;
}

#define NONZERO_INSTANTIATE(Wide, Exec) template struct Import<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
