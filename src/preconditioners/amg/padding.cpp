#include "preconditioners/amg/padding.hpp"

#include "sparse/distinct.hpp"

namespace nonzero::detail {
namespace {

/// Of the rows. With more, a node of 6 dofs is cut in two.
constexpr double most_places_with_rotations = 1.3;

/// Numbers the elements for which `is_counted` holds, and gives the others -1. Returns their count.
template <class Exec, class Predicate>
Index number_those(const Exec& exec, Index count, int* numbers, const Predicate& is_counted) {
  return scan(
      "Nonzero::Amg::number", exec, 0, count, NONZERO_LAMBDA(Index i, Index & before, bool final) {
        const bool counts = is_counted(i);
        if (final) numbers[i] = counts ? static_cast<int>(before) : -1;
        before += counts ? 1 : 0;
      });
}

/// Sorts a node's `count` rows by their kinds, and moves each to the slot of its kind as far as there is room.
KOKKOS_INLINE_FUNCTION void arrange_slots(int* slots, int count, int block, const int* kinds) {
  for (int k = 1; k < count; ++k) {
    const int row = slots[k];
    int place = k;
    for (; place > 0 &&
           (kinds[slots[place - 1]] != kinds[row] ? kinds[slots[place - 1]] > kinds[row] : slots[place - 1] > row);
         --place)
      slots[place] = slots[place - 1];
    slots[place] = row;
  }
  for (int k = count - 1, next = block; k >= 0; --k) {
    const int row = slots[k];
    next = larger(k, smaller(kinds[row], next - 1));
    slots[k] = -1;
    slots[next] = row;
  }
}

/// The nodes that the rows of a node reach, and itself.
struct ReachedNodes {
  GraphView a;
  const int *row_at, *place_of;
  int block;

  KOKKOS_FUNCTION int items(int /*node*/) const { return block; }
  template <class Add>
  KOKKOS_FUNCTION void visit(int node, int slot, const Add& add) const {
    const int row = row_at[Index(node) * block + slot];
    add(node);
    if (row < 0) return;
    for (int e = a.offsets[row]; e < a.offsets[row + 1]; ++e) add(place_of[a.columns[e]] / block);
  }
};

}  // namespace

template <class Exec>
Padding<Exec> Padding<Exec>::of(Context<Exec>& context, const RowsOfNodes& nodes, bool has_rotations) {
  const Exec& exec = context.exec;
  const Index rows = nodes.leaders.size();
  const int *const leaders = nodes.leaders.data(), *const kinds = nodes.kinds.data();
  const auto of_leaders = context.template take<int>(rows), of_rows = context.template take<int>(rows);
  int *const node_of = of_leaders.data(), *const turns = of_rows.data();
  const Index count = number_those(
      exec, rows, node_of, NONZERO_LAMBDA(Index i) { return leaders[i] == i; });
  const auto of_nodes = context.filled(count, 0);
  int* const sizes = of_nodes.data();
  for_each(
      "Nonzero::Amg::members", exec, rows,
      NONZERO_LAMBDA(Index i) { turns[i] = Kokkos::atomic_fetch_add(sizes + node_of[leaders[i]], 1); });
  const Index largest = max_of(
      "Nonzero::Amg::members", exec, count, NONZERO_LAMBDA(Index node) { return Index(sizes[node]); });
  const auto whole = static_cast<int>(larger(context.largest(static_cast<double>(largest)), 1.0));
  require_fits<int>("Amg", "the number of rows on one rank, with all nodes padded to the largest", count * whole);

  const auto all_slots = context.filled(count * whole, -1);
  int* const slots = all_slots.data();
  for_each(
      "Nonzero::Amg::members", exec, rows,
      NONZERO_LAMBDA(Index i) { slots[node_of[leaders[i]] * whole + turns[i]] = static_cast<int>(i); });
  for_each(
      "Nonzero::Amg::slots", exec, count,
      NONZERO_LAMBDA(Index node) { arrange_slots(slots + node * whole, sizes[node], whole, kinds); });

  const double places =
      static_cast<double>(context.sum(count * whole)) / static_cast<double>(larger<Index>(context.sum(rows), 1));
  const int block = has_rotations && whole == 6 && places > most_places_with_rotations ? 3 : whole;
  const auto of_parts = context.template take<int>(count * whole / block);
  int* const part_number = of_parts.data();
  const Index parts = number_those(
      exec, of_parts.size(), part_number, NONZERO_LAMBDA(Index part) {
        bool is_used = false;
        for (int k = 0; k < block; ++k) is_used = is_used || slots[part * block + k] >= 0;
        return is_used;
      });
  Padding padding{block, false, context.template take<int>(rows),
                  context.template take<int>(parts * block, Life::kept)};
  int *const place_of = padding.place_of.data(), *const row_at = padding.row_at.data();
  const Index moved = sum_of(
      "Nonzero::Amg::places", exec, count * whole, NONZERO_LAMBDA(Index slot) {
        const int part = part_number[slot / block], place = part * block + static_cast<int>(slot % block);
        if (part < 0) return 0;
        row_at[place] = slots[slot];
        if (slots[slot] >= 0) place_of[slots[slot]] = place;
        return slots[slot] != place ? 1 : 0;
      });
  padding.changes_nothing = !context.any(moved > 0);
  return padding;
}

template <class Exec>
void Padding<Exec>::set_pattern(Context<Exec>& context, const NodeGraph<Exec>& A) {
  const Exec& exec = context.exec;
  const Ownership own(context.starts(rows() / block), context.rank());
  const int owned = A.rows.count, size = block;
  const auto in_all_ranks = context.template take<Index>(A.columns.size());
  Index* const global = in_all_ranks.data();
  const int* const of_owned = place_of.data();
  const Index first = own.first * block;
  for_each(
      "Nonzero::Amg::places", exec, owned, NONZERO_LAMBDA(Index i) { global[i] = first + of_owned[i]; });
  A.columns.update(context, global);
  std::vector<Index> ghosts = context.download(global + owned, A.columns.size() - owned);
  for (Index& ghost : ghosts) ghost /= block;
  NodeSet<Exec> columns(context, own, ghosts);
  require_fits<int>("Amg", "the number of padded rows and ghosts on one rank", Index(columns.size()) * block);
  columns.connect(context);

  place_of = context.template take<int>(A.columns.size(), Life::kept);
  int* const local = place_of.data();
  const NodeNumbers numbers = columns.numbers();
  for_each(
      "Nonzero::Amg::places", exec, place_of.size(), NONZERO_LAMBDA(Index i) {
        local[i] = numbers.local(global[i] / size) * size + static_cast<int>(global[i] % size);
      });
  graph = graph_of_distinct(context, own, columns, ReachedNodes{A.view(), row_at.data(), local, block}, rows(),
                            A.edges() / larger<Index>(rows(), 1));
}

// A padded row takes the diagonal entry of another in its node, so that it has the matrix's sign and size.
template <class Exec>
template <class Wide>
NodeMatrix<Wide, Exec> Padding<Exec>::matrix(Context<Exec>& context, const NodeMatrix<Wide, Exec>& A) const {
  const NodeMatrix<Wide, Exec> padded{graph, context.filled(graph.edges() * block * block, Wide(0)), block};
  const Blocks<Wide> to{graph.view(), block, block, padded.values.data()};
  const Blocks<const Wide> from = A.blocks();
  const int *const rows_at = row_at.data(), *const places = place_of.data();
  for_each_row(
      "Nonzero::Amg::pad", context.exec, graph, block, NONZERO_LAMBDA(Index place, Lanes<Exec> lanes) {
        const ScalarRow row(to, place);
        const auto entry = [&](Index column) -> Wide& {
          const auto node = static_cast<int>(quotient(column, to.width));
          return row.values[Index(place_in(row.nodes, row.degree, node) - node) * to.width + column];
        };
        if (rows_at[place] >= 0) {
          const ScalarRow given(from, rows_at[place]);
          given.visit(lanes, [&](Index j, Index e) { entry(places[j]) = given.values[e]; });
        } else if (lanes.own() == 0) {
          Index other = place - place % to.height;
          while (rows_at[other] < 0) ++other;
          entry(place) = from.values[from.g.find(rows_at[other], rows_at[other])];
        }
      });
  return padded;
}

#define NONZERO_INSTANTIATE_PADDING(Exec) template struct Padding<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE_PADDING)
#undef NONZERO_INSTANTIATE_PADDING
#define NONZERO_INSTANTIATE(Wide, Exec) \
  template NodeMatrix<Wide, Exec> Padding<Exec>::matrix(Context<Exec>&, const NodeMatrix<Wide, Exec>&) const;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
