#include "sparse/block_map.hpp"

#include <nonzero/core/detail/progress.hpp>

#include "core/column_ranges.hpp"
#include "sparse/transposed_product.hpp"

namespace nonzero::detail {
namespace {

/// A row ascends, so its ghosts come last.
KOKKOS_FORCEINLINE_FUNCTION bool has_ghost(const int* nodes, int degree, int owned) {
  return degree > 0 && nodes[degree - 1] >= owned;
}

/// The nodes that one pass multiplies: those that are `listed`, or else all that need no ghost.
struct Pass {
  const int* listed;
  int nodes;
  bool skips;  // some are not its own
};

/// `Width` is that of the blocks, or 0 for any. The kernels add the terms up in double precision, as a hub has
/// millions.
template <int Width, class Wide>
struct BlockProduct {
  using Narrow = narrow_t<Wide>;

  Blocks<const Narrow> A;
  const Wide *x, *ghosts;  // the latter as if the owned nodes came before them
  int owned, count;
  Finish<Wide> f;
  Wide* y;
  Pass pass = {};

  /// Row `i` of the pass, as a row of the matrix.
  KOKKOS_FORCEINLINE_FUNCTION Index row_of(Index i) const {
    if (pass.listed == nullptr) return i;
    const Index place = quotient(i, A.height);
    return (pass.listed[place] - place) * A.height + i;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool skips(const int* nodes, int degree) const {
    return pass.skips && has_ghost(nodes, degree, owned);
  }

  KOKKOS_FORCEINLINE_FUNCTION int width() const { return Width == 0 ? A.width : Width; }

  KOKKOS_FORCEINLINE_FUNCTION const Wide* at(int node, int k) const {
    return (node < owned ? x : ghosts) + Index(node) * (width() * count) + k;
  }

  /// A row of a block, times column k of x at `node`.
  KOKKOS_FORCEINLINE_FUNCTION Wide term(const Narrow* values, int node, int k) const {
    const Wide* const from = at(node, k);
    Wide sum = Wide(load_cached(values)) * load_cached(from);
    NONZERO_UNROLL
    for (int c = 1; c < width(); ++c) sum += Wide(load_cached(values + c)) * load_cached(from + c * count);
    return sum;
  }

  /// Element `at` of y becomes `factor` times the sum of its terms, plus `rest`. A GPU loads these before the terms.
  struct Ending {
    Wide factor, rest;
  };
  KOKKOS_FORCEINLINE_FUNCTION Ending ending(Index row, Index at) const {
    const Wide factor = weighted(f, row, Wide(1));
    return {factor, finished(Finish<Wide>{.alpha = factor, .beta = f.beta, .gamma = f.gamma}, Wide(0), f.b.data, x, y,
                             {row, at, at, at})};
  }
};

/// For GPUs: each element of y has its lanes, and each lane has `InFlight` blocks on their way at once.
template <int InFlight, int Width, class Wide, class Exec>
void multiply_in_lanes(const Exec& exec, const BlockProduct<Width, Wide>& p, Index edges) {
  const Index each = Index(p.A.height) * p.count, elements = p.pass.nodes * each;
  const int bits = lane_bits(exec, p.A.g.rows * each, edges * each, (Width == 1 ? 8 : 4) * p.count);
  for_each_in_lanes(
      "Nonzero::sparse::multiply", exec, elements, bits, NONZERO_LAMBDA(Index element, Lanes<Exec> lanes) {
        const Index place_in_pass = quotient(element, p.count);
        const auto k = static_cast<int>(element - place_in_pass * p.count);
        const Index i = p.row_of(place_in_pass), at = i * p.count + k;
        const ScalarRow row(p.A, i);
        if (p.skips(row.nodes, row.degree)) return;
        const auto end = p.ending(i, at);
        wide_t<Wide> sum = 0;
        for (int first = lanes.own(); first < row.degree; first += InFlight * lanes.count()) {
          int nodes[InFlight];
          NONZERO_UNROLL
          for (int u = 0; u < InFlight; ++u)
            nodes[u] = load_cached(row.nodes + smaller(first + u * lanes.count(), row.degree - 1));
          Wide terms = 0;
          NONZERO_UNROLL
          for (int u = 0; u < InFlight; ++u) {
            const int place = first + u * lanes.count();
            const Wide term = p.term(row.values + Index(smaller(place, row.degree - 1)) * p.width(), nodes[u], k);
            terms += place < row.degree ? term : Wide(0);
          }
          sum += terms;
        }
        const Wide all = lanes.sum(Wide(sum));
        if (lanes.own() == 0) p.y[at] = end.factor * all + end.rest;
      });
}

template <class T>
struct alignas(16) Four {
  T of[4];
};

/// The same for blocks of 1 x 1. A lane loads four aligned entries at once, and skips those of other rows: the loads of
/// single ones kept the first cache busier than x did. A buffer has room for whole fours.
template <class Wide, class Exec>
void multiply_in_fours(const Exec& exec, const BlockProduct<1, Wide>& p, Index edges) {
  using Narrow = narrow_t<Wide>;
  const int bits = lane_bits(exec, Index(p.A.g.rows) * p.count, edges * p.count, 8 * p.count);
  const auto* const columns = reinterpret_cast<const Four<int>*>(p.A.g.columns);
  const auto* const values = reinterpret_cast<const Four<Narrow>*>(p.A.values);
  for_each_in_lanes(
      "Nonzero::sparse::multiply", exec, Index(p.pass.nodes) * p.count, bits,
      NONZERO_LAMBDA(Index element, Lanes<Exec> lanes) {
        const Index place_in_pass = quotient(element, p.count);
        const auto k = static_cast<int>(element - place_in_pass * p.count);
        const Index i = p.row_of(place_in_pass), at = i * p.count + k;
        const int begin = p.A.g.offsets[i], end = p.A.g.offsets[i + 1];
        if (p.skips(p.A.g.columns + begin, end - begin)) return;
        const auto ending = p.ending(i, at);
        wide_t<Wide> sum = 0;
        for (int four = begin / 4 + lanes.own(); four < (end + 3LL) / 4; four += lanes.count()) {
          const Four<int> nodes = columns[four];
          const Four<Narrow> factors = values[four];
          Wide xs[4], terms = 0;
          NONZERO_UNROLL
          for (int u = 0; u < 4; ++u)
            xs[u] = 4 * four + u >= begin && 4 * four + u < end ? load_cached(p.at(nodes.of[u], k)) : Wide(0);
          NONZERO_UNROLL
          for (int u = 0; u < 4; ++u) terms += Wide(4 * four + u < end ? factors.of[u] : Narrow(0)) * xs[u];
          sum += terms;
        }
        const Wide all = lanes.sum(Wide(sum));
        if (lanes.own() == 0) p.y[at] = ending.factor * all + ending.rest;
      });
}

/// For CPUs. With `Plain`, there is one column, and no list.
template <bool Plain, int Width, class Wide>
void multiply_nodes(BlockProduct<Width, Wide> p, Index begin, Index end) {
  if (Plain) {
    p.count = 1;
    p.ghosts = p.x;
    p.pass.listed = nullptr;
  }
  for (Index place = begin; place < end; ++place) {
    const Index i = p.pass.listed != nullptr ? p.pass.listed[place] : place;
    const int* const nodes = p.A.g.columns + p.A.g.offsets[i];
    const int degree = p.A.g.offsets[i + 1] - p.A.g.offsets[i];
    if (p.skips(nodes, degree)) continue;
    prefetch(nodes, prefetched_entries * sizeof(int));
    for (int r = 0; r < p.A.height; ++r) {
      const auto* const values = p.A.row(i, r);
      for (int k = 0; k < p.count; ++k) {
        wide_t<Wide> even = 0, odd = 0;
        int e = 0;
        for (; e + 2 <= degree; e += 2) {
          prefetch(values + Index(e) * p.width(), 2 * prefetched_entries * sizeof(*values));
          even += p.term(values + Index(e) * p.width(), nodes[e], k);
          odd += p.term(values + Index(e + 1) * p.width(), nodes[e + 1], k);
        }
        if (e < degree) even += p.term(values + Index(e) * p.width(), nodes[e], k);
        const Index row = i * p.A.height + r, at = row * p.count + k;
        const auto ending = p.ending(row, at);
        p.y[at] = ending.factor * Wide(even + odd) + ending.rest;
      }
    }
  }
}

/// The same for blocks of 1 x 1 and the finish of a transfer, whose rows are so short that the rest would show.
template <class Wide>
void multiply_plain_rows(BlockProduct<1, Wide> p, Index begin, Index end) {
  const int* const nodes = p.A.g.columns;
  const auto term = [&](int e) { return Wide(p.A.values[e]) * p.x[nodes[e]]; };
  for (Index i = begin; i < end; ++i) {
    int e = p.A.g.offsets[i];
    const int last = p.A.g.offsets[i + 1];
    if (p.skips(nodes + e, last - e)) continue;
    Wide even = 0, odd = 0;
    for (; last - e > 4; e += 4) {
      prefetch(nodes + e, prefetched_entries * sizeof(int));
      prefetch(p.A.values + e, prefetched_entries * sizeof(*p.A.values));
      even += term(e) + term(e + 1);
      odd += term(e + 2) + term(e + 3);
    }
    if (e < last) {  // the last terms take no branch, which would often be mispredicted
      static constexpr real_t<Wide> counts[] = {1, 1, 1, 0, 0, 0};
      const real_t<Wide>* const count = counts + (4 - (last - e));
      even += term(e) + count[0] * term(smaller(e + 1, last - 1));
      odd += count[1] * term(smaller(e + 2, last - 1)) + count[2] * term(last - 1);
    }
    p.y[i] = p.f.beta == Wide(0) ? even + odd : p.y[i] + (even + odd);
  }
}

template <int Width, class Wide, class Exec>
void multiply_blocks(const Exec& exec, const BlockProduct<0, Wide>& any, Index edges) {
  const BlockProduct<Width, Wide> p{any.A, any.x, any.ghosts, any.owned, any.count, any.f, any.y, any.pass};
  if (p.pass.nodes == 0) return;
  if constexpr (on_host<Exec>) {
    const Index parts = DeviceTraits<Exec>::threads(exec);
    const bool listed = p.pass.listed != nullptr;
    const auto start = [&](Index part) {
      return listed ? p.pass.nodes * part / parts : start_of_share(p.A.g.offsets, p.A.g.rows, part, parts);
    };
    const bool is_plain = p.count == 1 && !listed;
    auto kernel = is_plain ? multiply_nodes<true, Width, Wide> : multiply_nodes<false, Width, Wide>;
    if constexpr (Width == 1) {
      const bool only_adds = p.f.only_scales() && p.f.alpha == Wide(1) && (p.f.beta == Wide(0) || p.f.beta == Wide(1));
      if (is_plain && p.A.height == 1 && only_adds) kernel = multiply_plain_rows<Wide>;
    }
    for_each("Nonzero::sparse::multiply", exec, parts, [&](Index part) {
      in_stretches(start(part), start(part + 1), rows_between_polls / p.A.height,
                   [&](Index begin, Index end) { kernel(p, begin, end); });
    });
  } else if (Width == 1 && p.A.height == 1) {
    if constexpr (Width == 1) multiply_in_fours(exec, p, edges);
  } else {
    multiply_in_lanes<Width == 1 ? 4 : Width == 3 ? 2 : 1>(exec, p, edges);
  }
}

/// The columns from `owned` on count as ghosts.
template <class Exec>
Buffer<int> nodes_beside_ghosts(Context<Exec>& context, const NodeGraph<Exec>& graph, int owned) {
  if (owned == graph.columns.size()) return {};
  const GraphView g = graph.view();
  const auto is_beside = NONZERO_LAMBDA(Index i) {
    return has_ghost(g.columns + g.offsets[i], g.degree(i), owned) ? 1 : 0;
  };
  const auto nodes =
      context.template take<int>(sum_of("Nonzero::sparse::border", context.exec, g.rows, is_beside), Life::kept);
  int* const listed = nodes.data();
  scan(
      "Nonzero::sparse::border", context.exec, 0, g.rows, NONZERO_LAMBDA(Index i, Index & before, bool final) {
        if (final && is_beside(i) == 1) listed[before] = static_cast<int>(i);
        before += is_beside(i);
      });
  return nodes;
}

}  // namespace

template <class Wide, class Exec>
BlockMap<Wide, Exec>::BlockMap(Context<Exec>& context, const NodeGraph<Exec>& graph, int height, int width,
                               Buffer<Narrow> values, MapPointer<Wide, Exec> bulk)
    : ColumnMap<Wide, Exec>(Index(graph.rows.count) * height, Index(graph.columns.own.count) * width, Finishes::all),
      graph_(graph),
      height_(height),
      width_(width),
      values_(std::move(values)),
      bulk_(std::move(bulk)),
      border_(nodes_beside_ghosts(context, graph, bulk_ ? 0 : graph.columns.own.count)) {
  ghosts_.lease(context.exec, std::ssize(graph.columns.ghosts()) * width);
  if (graph.columns.halo) graph.columns.halo->reserve(width * sizeof(Wide));
}

template <class Wide, class Exec>
void BlockMap<Wide, Exec>::add_transposed(const Exec& exec, Op op, const Wide* x, Wide* y) const {
  const auto room = ghosts_.lease(exec, std::ssize(graph_.columns.ghosts()) * width_);
  add_transposed_product(exec, graph_, blocks(), op, x, y, room.data);
}

template <class Wide, class Exec>
Index BlockMap<Wide, Exec>::apply_column(const Exec& exec, Op op, const Column<Wide>& column, double* /*dots*/) const {
  if (op == Op::none) {
    apply_at_once(exec, op, column.as_several(this->rows(), this->cols()));
    return 0;
  }
  if (bulk_) require_untransposed(op);
  const auto product = transposed_.lease(exec, this->cols());
  fill(exec, product.data, this->cols(), Wide(0));
  add_transposed(exec, op, column.x, product.data);
  UnfusedFinish<Wide, Exec>::store(exec, product.data, column.as_several(this->cols(), this->rows()), 0);
  return 0;
}

template <class Wide, class Exec>
bool BlockMap<Wide, Exec>::apply_at_once(const Exec& exec, Op op, const FinishedColumns<Wide>& to) const {
  if (op != Op::none) return false;
  const Columns<const Wide>& x = to.x;
  if (!is_side_by_side(x) || !is_side_by_side(to.y) || (to.f.b.data != nullptr && !is_side_by_side(to.f.b)))
    return false;
  const NodeSet<Exec>& nodes = graph_.columns;
  const Index each = width_ * x.count, ghosts = std::ssize(nodes.ghosts());
  const auto room = ghosts_.lease(exec, ghosts * each);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic before the array would be undefined
  const auto* const shifted = reinterpret_cast<const Wide*>(reinterpret_cast<std::uintptr_t>(room.data) -
                                                            nodes.own.count * each * sizeof(Wide));
  BlockProduct<0, Wide> p{blocks().as_const(),       x.data, shifted,  nodes.own.count,
                          static_cast<int>(x.count), to.f,   to.y.data};
  const auto multiply = width_ == 1   ? multiply_blocks<1, Wide, Exec>
                        : width_ == 3 ? multiply_blocks<3, Wide, Exec>
                        : width_ == 6 ? multiply_blocks<6, Wide, Exec>
                                      : multiply_blocks<0, Wide, Exec>;
  const auto border = static_cast<int>(border_.size());
  const bool exchanges = nodes.halo && nodes.halo->has_neighbours();
  if (exchanges) nodes.halo->begin_update(exec, Columns<const Wide>{x.data, nodes.own.count, each, each, 1});
  {
    std::optional<MessagesUnderWay> messages;
    if (exchanges) messages.emplace([&] { return nodes.halo->poll(); });
    p.pass = {nullptr, border == graph_.rows.count ? 0 : graph_.rows.count, border > 0};
    if (bulk_) {
      p.f.dots = nullptr;
      bulk_->apply(exec, op, x, p.f, to.y);
      p.f = {.alpha = to.f.alpha, .beta = 1, .d = to.f.d};
    } else {
      multiply(exec, p, graph_.edges());
    }
  }
  if (exchanges) nodes.halo->end_update(exec, Columns<Wide>{room.data, ghosts, each, each, 1});
  p.pass = {border_.data(), border, false};
  multiply(exec, p, graph_.edges());
  return true;
}

#define NONZERO_INSTANTIATE(Wide, Exec) template class BlockMap<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES
#define NONZERO_INSTANTIATE_NARROW(Exec) NONZERO_INSTANTIATE(float, Exec)
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE_NARROW)
#undef NONZERO_INSTANTIATE_NARROW

}  // namespace nonzero::detail
