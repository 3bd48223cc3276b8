#include "preconditioners/amg/unit_diagonal_map.hpp"

#include "core/scatter.hpp"
#include "sparse/split_graph.hpp"

namespace nonzero::detail {

struct RoundingSums {
  double errors, sizes, refusals;
};

namespace {

/// Whether most rows have the columns of the row before them, moved on by one.
template <class Exec>
bool is_grid(const Exec& exec, const GraphView& g) {
  constexpr Index samples = 256;
  const auto follows = NONZERO_LAMBDA(Index sample) {
    const Index i = spread(sample, g.rows - 1);
    const int first = g.offsets[i], degree = g.degree(i);
    bool is_same = degree > 1 && degree <= longest_sliced_row && g.degree(i + 1) == degree;
    for (int e = first; is_same && e < first + degree; ++e) is_same = g.columns[e + degree] == g.columns[e] + 1;
    return is_same ? 1 : 0;
  };
  return g.rows > 1 && 2 * sum_of("Nonzero::Amg::is_grid", exec, samples, follows) > samples;
}

/// Of a row: its element of S, and that of its own leading mode in the units of S A S.
struct alignas(8) RowUnits {
  float scale, mode;
};

/// The entries of a definite matrix with a unit diagonal are below 1.
constexpr float largest_unit_entry = 2;

/// Of a diagonal entry. A row needs more only if a neighbour is far stiffer, as under a penalty.
constexpr float largest_correction = 0x1p-6F;

/// `Most` is at least the size of the blocks. The first edges of a row go to the slices, and the others to the `rest`.
template <int Most, class Exec>
RoundingSums round_rows(Context<Exec>& context, const LevelValues<double, Exec>& level, const RowUnits* units,
                        const SlicesView& s, Half* halves, const Blocks<float>& rest) {
  const Blocks<const double> A = level.matrix();
  const int leading = level.leading;
  return sum_over<RoundingSums>(
      "Nonzero::Amg::halves", context.exec, context.ranks_in_step(), level.rows(),
      NONZERO_LAMBDA(Index thread, RoundingSums & sums) {
        const int block = Most == 1 ? 1 : A.width;
        const Index position = quotient(thread, block);
        EdgePlaces places(s, position);
        const auto r = static_cast<int>(thread - position * block);
        const Index node = places.node(), i = node * block + r;
        const double* const values = A.row(node, r);
        const int* const nodes = A.g.columns + A.g.offsets[node];
        const int degree = A.g.degree(node), sliced = degree - rest.g.degree(node);
        const RowUnits own = units[i];
        float errors[Most] = {}, largest = 0;  // the former times the modes, by the dof of their column
        const auto round_edge = [&](int k, const auto& store) {
          NONZERO_UNROLL
          for (int c = 0; c < Most; ++c) {
            if (c >= block) break;
            const RowUnits other = units[Index(nodes[k]) * block + c];
            const float exact = static_cast<float>(values[Index(k) * block + c]) * (own.scale * other.scale);
            const RoundedHalf rounded = rounded_to_half(exact);
            largest = larger(largest, magnitude(exact));
            errors[c] += (exact - rounded.value) * other.mode;
            store(c, rounded);
          }
        };
        const int column_step = slice_height * block;
        int diagonal_place = -1;
        for (int k = 0; k < sliced; ++k) {
          const int place = places.next() + r;
          diagonal_place = nodes[k] == node ? place : diagonal_place;
          round_edge(k, [&](int c, RoundedHalf rounded) { halves[place + c * column_step] = rounded.half; });
        }
        float* diagonal_in_rest = nullptr;
        for (int k = sliced; k < degree; ++k) {
          float* const to = rest.row(node, r) + Index(k - sliced) * block;
          if (nodes[k] == node) diagonal_in_rest = to + r;
          round_edge(k, [&](int c, RoundedHalf rounded) { to[c] = rounded.value; });
        }
        float correction = 0, left = 0;
        NONZERO_UNROLL
        for (int c = 0; c < Most; ++c) {
          if (c == r && own.mode != 0) {
            correction = errors[c] / own.mode;
          } else if (c < leading && own.mode != 0) {
            left += errors[c] * errors[c];
          }
        }
        const bool fits = largest < largest_unit_entry && magnitude(correction) < largest_correction;
        if (diagonal_place >= 0) halves[diagonal_place + r * column_step] = rounded_to_half(correction).half;
        if (diagonal_in_rest != nullptr) *diagonal_in_rest = correction;
        sums.errors += left;
        sums.sizes += squared(own.mode);
        sums.refusals += fits ? 0 : 1;
      });
}

/// y += H^T x, for the `halves` H of the graph's edges that are not in the `rest`.
template <class Exec>
void add_transposed_halves(const Exec& exec, const GraphView& g, const GraphView& rest, const SlicesView& s,
                           const Half* halves, const float* x, float* y) {
  const Scatter scatter(exec);
  for_each(
      "Nonzero::Amg::halves_transposed", exec, g.rows, NONZERO_LAMBDA(Index position) {
        EdgePlaces places(s, position);
        const Index node = places.node();
        const int sliced = g.degree(node) - rest.degree(node), block = s.block;
        for (int k = 0; k < sliced; ++k) {
          const Half* const values = halves + places.next();
          float* const to = y + Index(g.columns[g.offsets[node] + k]) * block;
          for (int c = 0; c < block; ++c) {
            float sum = 0;
            for (int r = 0; r < block; ++r) sum += to_float(values[c * slice_height * block + r]) * x[node * block + r];
            scatter.add(to[c], sum);
          }
        }
      });
}

template <class Exec>
void set_singles(const Exec& exec, const NodeGraph<Exec>& graph, const double* exact, const float* scales,
                 const Blocks<float>& to) {
  for_each_row(
      "Nonzero::Amg::singles", exec, graph, to.height, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const ScalarRow row(to, i);
        const double* const from = exact + (row.values - to.values);
        const double own = scales[i];
        row.visit(lanes, [&](Index j, Index place) {
          row.values[place] = narrowed(from[place] * (own * scales[j]) - (j == i && own != 0 ? 1 : 0));
        });
      });
}

template <class Exec>
Buffer<RowUnits> units_of(Context<Exec>& context, const LevelValues<double, Exec>& level, float* scales) {
  const double *const inverse = level.inverse.data(), *const modes = level.right.data();
  for_each(
      "Nonzero::Amg::unit_scales", context.exec, level.rows(),
      NONZERO_LAMBDA(Index i) { scales[i] = static_cast<float>(sqrt(inverse[i])); });
  level.graph->columns.update(context, scales, level.block);
  const auto units = context.template take<RowUnits>(level.rows_and_ghosts());
  RowUnits* const to = units.data();
  const int block = level.block, count = level.count, leading = level.leading;
  for_each(
      "Nonzero::Amg::unit_scales", context.exec, units.size(), NONZERO_LAMBDA(Index i) {
        const Index dof = i - quotient(i, block) * block;
        to[i] = {scales[i],
                 dof < leading && scales[i] != 0 ? static_cast<float>(modes[i * count + dof] / scales[i]) : 0};
      });
  return units;
}

}  // namespace

template <class Exec>
UnitDiagonalMap<Exec>::UnitDiagonalMap(Context<Exec>& context, const NodeGraph<Exec>& graph, int block)
    : LinearMap<float, Exec>(Index(graph.rows.count) * block, Index(graph.rows.count) * block),
      graph_(graph),
      block_(block),
      scales_(context.template take<float>(Index(graph.columns.size()) * block, Life::kept)) {
  if (is_worth_slices<Exec>(graph.rows, block)) make_slices(context);
  if (!has_halves())
    without_identity_ = singles_ = std::make_shared<BlockMap<float, Exec>>(context, graph, block, block);
}

template <class Exec>
void UnitDiagonalMap<Exec>::make_slices(Context<Exec>& context) {
  const Exec& exec = context.exec;
  const SplitGraph<Exec> parts = SplitGraph<Exec>::of(context, graph_, longest_sliced_row);
  const Graph<Exec> inside = parts.inside_as_graph(exec, block_);
  const auto slices =
      detail::make_slices(exec, inside, {.diagonals = is_grid(exec, inside.view()), .keep_uneven = true});
  if (context.any(slices->size.slots > largest_index<int>)) return;
  slices_ = slices;
  halves_ = context.filled(slices->size.slots, Half(), Life::kept);
  without_identity_ = bind_slices(*slices, halves_.data());
  if (!parts.rest) return;
  const auto values = context.template take<float>(parts.rest->edges() * block_ * block_, Life::kept);
  without_identity_ = singles_ =
      std::make_shared<BlockMap<float, Exec>>(context, *parts.rest, block_, block_, values, without_identity_);
}

template <class Exec>
void UnitDiagonalMap<Exec>::set_values(Context<Exec>& context, const LevelValues<double, Exec>& level) {
  const Buffer<RowUnits> units = units_of(context, level, scales_.data());
  if (!has_halves()) return set_singles(context.exec, graph_, level.values.data(), scales_.data(), singles_->blocks());
  const auto round = block_ == 1   ? round_rows<1, Exec>
                     : block_ <= 3 ? round_rows<3, Exec>
                                   : round_rows<largest_block, Exec>;
  const RoundingSums sums = round(context, level, units.data(), view_of_slices(*slices_), halves_.data(),
                                  singles_ ? singles_->blocks() : Blocks<float>{});
  rounding_ = sums.refusals == 0 && sums.sizes > 0 && is_finite(sums.sizes) ? sums.errors / sums.sizes : HUGE_VAL;
}

template <class Exec>
void UnitDiagonalMap<Exec>::give_up_halves(Context<Exec>& context, const Buffer<double>& exact) {
  wait_for(context.exec);
  without_identity_ = singles_ = nullptr;
  slices_ = nullptr;
  halves_ = {};
  rounding_ = 0;
  without_identity_ = singles_ = std::make_shared<BlockMap<float, Exec>>(context, graph_, block_, block_);
  set_singles(context.exec, graph_, exact.data(), scales_.data(), singles_->blocks());
}

template <class Exec>
Index UnitDiagonalMap<Exec>::apply(const Exec& exec, Op op, Columns<const float> x, const Finish<float>& finish,
                                   Columns<float> y) const {
  if (finish.d != nullptr) fail("Amg", "a level with a unit diagonal takes no weights");
  Finish<float> with_identity = finish;
  with_identity.gamma += finish.alpha;
  if (op == Op::none || !has_halves()) return without_identity_->apply(exec, op, x, with_identity, y);

  if (x.count != 1 || x.row_step != 1) fail("Amg", "a level's transposed product takes one column, with no gaps");
  const auto product = transposed_.lease(exec, y.rows);
  fill(exec, product.data, y.rows, 0.0F);
  add_transposed_halves(exec, graph_.view(), singles_ ? singles_->graph().view() : GraphView{},
                        view_of_slices(*slices_), halves_.data(), x.data, product.data);
  if (singles_) singles_->add_transposed(exec, op, x.data, product.data);
  UnfusedFinish<float, Exec>::store(exec, product.data, {x, with_identity, y}, 0);
  return UnfusedFinish<float, Exec>::dots(exec, x, finish, y);
}

#define NONZERO_INSTANTIATE(Exec) template class UnitDiagonalMap<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
