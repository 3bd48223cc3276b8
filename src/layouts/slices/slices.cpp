// Building the layout of format.hpp.
#include "core/arena.hpp"
#include "core/lanes.hpp"
#include "layouts/layout_map.hpp"
#include "layouts/slices/gpu_kernel.hpp"
#include "layouts/slices/pages.hpp"

namespace nonzero::detail {
namespace {

constexpr int too_many_steps = 1 << 20;

/// Calls `visit(offset, mask)` in each lane for each diagonal of a slice, ascending. Returns their number, or
/// `too_many_steps` as soon as that passes `limit`, or the first dozen prove nearly empty, as in most meshes.
template <class Exec, class Visit>
KOKKOS_FUNCTION int visit_diagonals(const GraphView& g, Index slice, const Lanes<Exec>& lanes, int limit,
                                    const Visit& visit) {
  const Index first = slice * slice_height;
  const int rows = static_cast<int>(smaller<Index>(slice_height, g.rows - first));
  int passed[slice_height];  // the edges that are done, for each of this lane's rows
  for (int l = lanes.own(), k = 0; l < rows; l += lanes.count(), ++k) passed[k] = 0;
  for (int steps = 0, edges = 0; steps <= limit && (steps != 12 || edges > rows); ++steps) {
    int least = largest_index<int>;
    std::uint32_t with_least = 0;
    for (int l = lanes.own(), k = 0; l < rows; l += lanes.count(), ++k) {
      const int e = g.offsets[first + l] + passed[k];
      if (e == g.offsets[first + l + 1]) continue;
      const auto own = static_cast<int>(g.columns[e] - (first + l));
      if (own < least) with_least = 0;
      if (own <= least) with_least |= 1U << l;
      least = smaller(least, own);
    }
    const int offset = -lanes.largest(-least);
    const std::uint32_t mask = lanes.sum(least == offset ? with_least : 0);
    if (mask == 0) return steps;
    for (int l = lanes.own(), k = 0; l < rows; l += lanes.count(), ++k) passed[k] += static_cast<int>(mask >> l & 1U);
    edges += count_bits(mask);
    visit(offset, mask);
  }
  return too_many_steps;
}

/// Of a lane's share of a sorted slice.
template <class Exec>
KOKKOS_FUNCTION Pages pages_of(const GraphView& g, const SlicesView& s, Index slice, const Lanes<Exec>& lanes) {
  Pages pages;
  for (Index p = slice * slice_height + lanes.own(); p < (slice + 1) * slice_height; p += lanes.count()) {
    if (s.lanes[p].length > 0) pages.add(g.columns + g.offsets[row_at(s, p)], s.lanes[p].length, largest_index<int>);
  }
  return pages;
}

/// Calls `visit(node, column)` for the edges of a sorted slice until it returns false. Whether it never did.
template <class Visit>
KOKKOS_FUNCTION bool for_all_edges(const GraphView& g, const SlicesView& s, Index slice, const Visit& visit) {
  for (Index p = slice * slice_height; p < (slice + 1) * slice_height; ++p) {
    const Index node = row_at(s, p);
    for (int k = 0; k < s.lanes[p].length; ++k) {
      if (!visit(node, g.columns[g.offsets[node] + k])) return false;
    }
  }
  return true;
}

/// In place of a slice's first column, where its columns are not near each other.
constexpr int too_far_apart = -1, on_pages = -2;

/// The least column of a sorted slice if all others lie within 16 bits of it, and else `too_far_apart`.
template <class Exec>
KOKKOS_FUNCTION int first_of_near_columns(const GraphView& g, const SlicesView& s, Index slice,
                                          const Lanes<Exec>& lanes) {
  int least = largest_index<int>, most = 0;
  for (Index p = slice * slice_height + lanes.own(); p < (slice + 1) * slice_height; p += lanes.count()) {
    const int length = s.lanes[p].length;
    const int* const columns = g.columns + (length == 0 ? 0 : g.offsets[row_at(s, p)]);
    for (int k = 0; k < length; ++k) {
      least = smaller(least, columns[k]);
      most = larger(most, columns[k]);
    }
  }
  most = lanes.largest(most);
  least = smaller(most, -lanes.largest(-least));
  return most - least <= 0xffff ? least : too_far_apart;
}

/// Gives the nodes of a window their lanes, by falling length. For CPUs: it counts the nodes of each length.
inline void sort_window(const std::uint8_t* lengths, Lane* lanes, int* steps) {
  int next[longest_sliced_row + 1] = {};
  for (int row = 0; row < window_height; ++row) ++next[lengths[row]];
  for (int length = longest_sliced_row, longer = 0; length >= 0; --length)
    longer += std::exchange(next[length], longer);
  for (int row = 0; row < window_height; ++row) lanes[next[lengths[row]]++] = {std::uint8_t(row), lengths[row]};
  for (int slice = 0; slice < window_slices; ++slice) steps[slice] = lanes[slice * slice_height].length;
}

/// Where a part begins if the slices are cut into parts of equal work, in `units` of slices.
KOKKOS_INLINE_FUNCTION Index first_unit(const SlicesView& s, Index unit, Index part, Index parts) {
  const Index count = divide_up(s.rows, slice_height * unit);
  const auto work_before = [&](Index k) { return s.slices[k * unit].first_step + k * unit; };
  const Index work = work_before(count) * part / parts;
  return bisect(0, count, [&](Index k) { return work_before(k) >= work; });
}

template <class Exec>
class Slices : public LayoutOf<Exec, Slices<Exec>> {
  using Base = LayoutOf<Exec, Slices>;
  using Base::rows_, Base::cols_;

 public:
  using Base::size;
  static constexpr bool has_run_columns = true;

  Slices(const Exec& exec, const Graph<Exec>& graph, const SliceWishes& wishes)
      : Base(graph), count_(divide_up(rows_, window_height) * window_slices) {
    if (!wishes.dictionary.empty()) dictionary_ = uploaded(exec, "Nonzero::slices::dictionary", wishes.dictionary);
    Arena<Exec> arena((count_ + 256) * (slice_height + 16));
    const auto steps = arena.template take<int>(exec, count_ + 1);
    const auto codings = arena.template take<Coding>(exec, count_);
    if (wishes.diagonals) {
      choose_windows(exec, graph.view(), graph.block, steps.data(), codings.data());
    } else {
      fill(exec, codings.data(), count_, Coding::bits32);
    }
    sort_windows(exec, arena, graph.view(), wishes.keep_uneven ? longest_sliced_row : 16, steps.data(), codings.data());
    const Index all_steps = counts_to_offsets(exec, steps.view(exec));
    size.column_step = slice_height * graph.block;
    size.slots = all_steps * size.column_step * graph.block;
    if (size.slots > largest_index<int>) return;
    if (wishes.diagonals) allocate_diagonals(exec, steps.data(), codings.data());
    const auto firsts = arena.template take<int>(exec, count_);
    choose_codings(exec, arena, graph.view(), steps.data(), codings.data(), firsts.data());
    encode(exec, graph.view(), firsts.data());
    size.index_bytes_held = bytes_in(slices_, offsets_, masks_, words_, lanes_, dictionary_);
  }

  SlicesView view() const {
    return {rows_,
            cols_,
            slices_.data(),
            offsets_.data(),
            dictionary_.data(),
            masks_.data(),
            words_.data(),
            lanes_.data(),
            static_cast<int>(dictionary_.size()),
            this->block()};
  }

  template <class Scalar>
  MapPointer<Scalar, Exec> bound_to(const Half* values) const {
    return this->template map_over<Scalar>(values);
  }

  template <int Block, class Value, class Scalar>
  Index run(const Exec& exec, const Value* values, const Column<Scalar>& column, double* /*dots*/) const {
    const SlicesView s = view();
    if constexpr (on_host<Exec> && (Block == 1 || std::is_same_v<Value, Half>)) {
      if (const auto* kernels = cpu_kernels<Value, Scalar>()) {
        constexpr Index unit = Block == 1 ? window_slices : 1;
        const Index parts = DeviceTraits<Exec>::threads(exec);
        const CpuProduct<Value, Scalar> product{column, values};
        for_each("Nonzero::tuned::slices", exec, parts, [&](Index part) {
          in_stretches(unit * first_unit(s, unit, part, parts), unit * first_unit(s, unit, part + 1, parts),
                       rows_between_polls / slice_height / Block,
                       [&](Index first, Index last) { kernels->slices(s, product, first, last); });
        });
        return 0;
      }
    }
    if constexpr (std::is_same_v<Value, Half>) {
      multiply_slices_by_nodes<Block>(exec, s, values, column);
    } else {
      multiply_slices<Block>(exec, s, values, column);
    }
    return 0;
  }

  /// A CPU does better with rows.
  bool takes_columns() const override { return !on_host<Exec> || instruction_set_in_use() == InstructionSet::none; }

  template <int Block, class Value, class Scalar>
  void run_columns(const Exec& exec, const Value* values, const FinishedColumns<Scalar>& to, PlanCache& scratch) const {
    multiply_slices<Block>(exec, view(), values, to, scratch);
  }

  Array<int, Exec> places(const Exec& exec, const Graph<Exec>& graph) const override {
    const auto result = filled<int, Exec>(exec, "Nonzero::slices::places", graph.edges(), left_over);
    int* const places = result.data();
    const GraphView g = graph.view();
    const SlicesView s = view();
    for_each(
        "Nonzero::slices::places", exec, rows_, NONZERO_LAMBDA(Index position) {
          EdgePlaces own(s, position);
          if (own.is_left_over()) return;
          for (int e = g.offsets[own.node()]; e < g.offsets[own.node() + 1]; ++e) places[e] = own.next();
        });
    return result;
  }

  /// Gives a window diagonals where they cost fewer bytes than 16-bit codes, whose padding is about a tenth.
  void choose_windows(const Exec& exec, const GraphView& g, int block, int* steps, Coding* codings) const {
    for_each_in_lanes(
        "Nonzero::slices::count_diagonals", exec, count_, lane_bits(exec, 1, slice_height, 1),
        NONZERO_LAMBDA(Index slice, Lanes<Exec> lanes) {
          int longest = 0;
          for (int l = lanes.own(); l < slice_height; l += lanes.count())
            longest = larger(longest, g.degree(slice * slice_height + l));
          longest = lanes.largest(longest);
          const int count = longest > 1024 ? too_many_steps
                                           : visit_diagonals(g, slice, lanes, 2 * longest, [](int, std::uint32_t) {});
          if (lanes.own() == 0) steps[slice] = count;
        });
    for_each(
        "Nonzero::slices::choose", exec, count_ / window_slices, NONZERO_LAMBDA(Index window) {
          const Index first = window * window_height;
          const Index edges = g.offsets[smaller<Index>(first + window_height, g.rows)] - g.offsets[first];
          Index total = 0;
          for (int s = 0; s < window_slices; ++s) total += steps[window * window_slices + s];
          const bool diagonal = total < too_many_steps && total * (slice_height * 8 * block * block + 8) <=
                                                              edges * (9 * block * block + 2) + 2 * window_height;
          for (int s = 0; s < window_slices; ++s) {
            codings[window * window_slices + s] = diagonal ? Coding::diagonals : Coding::bits32;
          }
        });
  }

  /// A row far longer than its window's mean would pad a whole slice, so it is left over, with length 0.
  void sort_windows(const Exec& exec, Arena<Exec>& arena, const GraphView& g, int slack, int* steps,
                    const Coding* codings) {
    const auto kept = arena.template take<std::uint8_t>(exec, count_ * slice_height);
    std::uint8_t* const lengths = kept.data();
    lanes_ = allocate<Lane, Exec>("Nonzero::slices::lanes", count_ * slice_height);
    Lane* const lanes = lanes_.data();
    size.edges = sum_of(
        "Nonzero::slices::lengths", exec, count_ * slice_height, NONZERO_LAMBDA(Index row) {
          if (codings[row / slice_height] == Coding::diagonals) return g.degree(row);
          const Index first = row - row % window_height, end = smaller<Index>(first + window_height, g.rows);
          const Index degree = g.degree(row), edges = g.offsets[end] - g.offsets[first];
          const bool is_kept = degree <= longest_sliced_row && (degree - slack) * (end - first) <= 3 * edges;
          lengths[row] = static_cast<std::uint8_t>(is_kept ? degree : 0);
          return int(lengths[row]);
        });
    if (on_host<Exec> && instruction_set_in_use() != InstructionSet::none) {
      return sort_on_host(exec, lengths, steps, codings);
    }
    for_each(
        "Nonzero::slices::sort", exec, count_ * slice_height, NONZERO_LAMBDA(Index row) {
          if (codings[row / slice_height] == Coding::diagonals) return;
          const auto own = static_cast<int>(row % window_height);
          const std::uint8_t* const window = lengths + (row - own);
          const std::uint8_t length = window[own];
          std::uint8_t rank = 0;
          for (int other = 0; other < own; ++other) rank += window[other] >= length ? 1 : 0;
          for (int other = own; other < window_height; ++other) rank += window[other] > length ? 1 : 0;
          const Index position = row - own + rank;
          lanes[position] = {static_cast<std::uint8_t>(own), length};
          if (position % slice_height == 0) steps[position / slice_height] = length;
        });
  }

  void sort_on_host(const Exec& exec, const std::uint8_t* lengths, int* steps, const Coding* codings) const {
    if constexpr (on_host<Exec>) {
      for_each("Nonzero::slices::sort", exec, count_ / window_slices, [&](Index window) {
        const Index slice = window * window_slices, row = window * window_height;
        if (codings[slice] != Coding::diagonals) sort_window(lengths + row, lanes_.data() + row, steps + slice);
      });
    }
  }

  void allocate_diagonals(const Exec& exec, const int* steps, const Coding* codings) {
    const Index diagonal_steps = max_of(
        "Nonzero::slices::diagonal_steps", exec, count_,
        NONZERO_LAMBDA(Index slice) { return codings[slice] == Coding::diagonals ? steps[slice + 1] : 0; });
    offsets_ = allocate<int, Exec>("Nonzero::slices::offsets", diagonal_steps);
    masks_ = allocate<std::uint32_t, Exec>("Nonzero::slices::masks", diagonal_steps);
  }

  /// `firsts` gets the first column of each slice whose columns are near each other.
  void choose_codings(const Exec& exec, Arena<Exec>& arena, const GraphView& g, const int* steps, Coding* codings,
                      int* firsts) {
    slices_ = allocate<Slice, Exec>("Nonzero::slices::slices", count_ + 1);
    const auto rows_of_words = arena.template take<int>(exec, count_ + 1);
    int* const word_rows = rows_of_words.data();
    const SlicesView s = view();
    const Index codes = length(dictionary_), count = count_;
    for_each_in_lanes(
        "Nonzero::slices::spans", exec, count, lane_bits(exec, 1, slice_height, 1),
        NONZERO_LAMBDA(Index slice, Lanes<Exec> lanes) {
          if (codings[slice] == Coding::diagonals) return;
          const int first = first_of_near_columns(g, s, slice, lanes);
          const bool is_paged = first < 0 && pages_of(g, s, slice, lanes).fit(lanes);
          if (lanes.own() == 0) firsts[slice] = is_paged ? on_pages : first;
        });
    size.index_bytes_read = sum_of(
        "Nonzero::slices::codings", exec, count, NONZERO_LAMBDA(Index slice) {
          const int width = steps[slice + 1] - steps[slice];
          word_rows[slice] = 0;
          if (codings[slice] == Coding::diagonals) return 8 + 8 * width;
          if (codes > 0 && for_all_edges(g, s, slice, [&](Index node, int column) {
                return look_up(s.dictionary, codes, column - node) < codes;
              })) {
            codings[slice] = Coding::bits8;
            word_rows[slice] = (width + 3) / 4;
          } else if (width > 2 && firsts[slice] != too_far_apart) {
            codings[slice] = firsts[slice] >= 0 ? Coding::near : Coding::bits16;
            word_rows[slice] = 1 + (width + 1) / 2;
          } else {
            word_rows[slice] = width;
          }
          return 8 + slice_height * (2 + 4 * word_rows[slice]);
        });
    words_ = filled<std::uint32_t, Exec>(exec, "Nonzero::slices::words",
                                         counts_to_offsets(exec, rows_of_words.view(exec)) * slice_height);
    Slice* const slices = slices_.data();
    for_each(
        "Nonzero::slices::headers", exec, count + 1, NONZERO_LAMBDA(Index slice) {
          slices[slice] = {steps[slice], std::uint32_t(word_rows[slice]) << coding_bits |
                                             (slice < count ? std::uint32_t(codings[slice]) : 0)};
        });
  }

  void encode(const Exec& exec, const GraphView& g, const int* firsts) const {
    const SlicesView s = view();
    int* const offsets = offsets_.data();
    std::uint32_t *const masks = masks_.data(), *const words = words_.data();
    const Index codes = length(dictionary_);
    for_each_in_lanes(
        "Nonzero::slices::tables", exec, count_, lane_bits(exec, 1, slice_height, 1),
        NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
          const Slice slice = s.slices[i];
          const bool stores = lanes.own() == 0;
          if (coding_of(slice) == Coding::diagonals) {
            int step = slice.first_step;
            visit_diagonals(g, i, lanes, s.slices[i + 1].first_step - step, [&](int offset, std::uint32_t mask) {
              if (!stores) return;
              offsets[step] = offset;
              masks[step++] = mask;
            });
          } else if (coding_of(slice) == Coding::bits16) {
            pages_of(g, s, i, lanes).merge(lanes, [&](int page, int first_column) {
              if (stores) words[first_word(slice) + page] = first_column - (page << page_bits);
            });
          } else if (coding_of(slice) == Coding::near && stores) {
            words[first_word(slice)] = firsts[i];
          }
        });
    for_each(
        "Nonzero::slices::codes", exec, rows_, NONZERO_LAMBDA(Index position) {
          const Slice slice = s.slices[position / slice_height];
          if (coding_of(slice) == Coding::diagonals) return;
          const Coding coding = coding_of(slice);
          const unsigned bits = bits_of(coding), length = s.lanes[position].length;
          if (length == 0) return;
          const Index node = row_at(s, position);
          const int* const columns = g.columns + g.offsets[node];
          const std::uint32_t* const pages = words + first_word(slice);
          std::uint32_t* own = words + first_word(slice) + (bits == 16 ? slice_height : 0) + position % slice_height;
          const std::uint32_t first = coding == Coding::near ? pages[0] : 0;
          std::uint32_t word = 0;
          for (unsigned k = 0, shift = 0; k < length; ++k) {
            auto code =
                static_cast<std::uint32_t>(bits == 8 ? look_up(s.dictionary, codes, columns[k] - node) : columns[k]) -
                first;
            if (coding == Coding::bits16) {
              unsigned page = 0;
              while ((code - pages[page]) >> page_bits != page) ++page;
              code -= pages[page];
            }
            *own = word = (shift == 0 ? 0 : word) | code << shift;
            shift = (shift + bits) % 32;
            own += shift == 0 ? slice_height : 0;
          }
        });
    wait_for(exec);
  }

 private:
  Index count_;  // of slices, in whole windows
  Array<int, Exec> dictionary_, offsets_;
  Array<Slice, Exec> slices_;
  Array<std::uint32_t, Exec> masks_, words_;
  Array<Lane, Exec> lanes_;
};

}  // namespace

template <class Exec>
LayoutPointer<Exec> make_slices(const Exec& exec, const Graph<Exec>& graph, const SliceWishes& wishes) {
  return std::make_shared<Slices<Exec>>(exec, graph, wishes);
}

template <class Exec>
bool is_too_scattered(const Exec& exec, const GraphView& g, int* room) {
  if (g.rows <= slice_height << page_bits) return false;
  for_each_in_lanes(
      "Nonzero::slices::scatter", exec, scatter_samples, lane_bits(exec, 1, slice_height, 1),
      NONZERO_LAMBDA(Index sample, Lanes<Exec> lanes) {
        const Index first = spread(sample, g.rows - slice_height);
        Pages pages;
        for (Index i = first + lanes.own(); i < first + slice_height; i += lanes.count()) {
          if (g.degree(i) <= longest_sliced_row) pages.add(g.columns + g.offsets[i], g.degree(i), g.rows);
        }
        const bool fit = pages.fit(lanes);
        if (lanes.own() == 0) room[sample] = fit ? 0 : 1;
      });
  return 2 * sum_of(
                 "Nonzero::slices::scatter", exec, scatter_samples,
                 NONZERO_LAMBDA(Index sample) { return room[sample]; }) >
         scatter_samples;
}

template <class Scalar, class Exec>
MapPointer<Scalar, Exec> bind_slices(const Layout<Exec>& slices, const Half* values) {
  return static_cast<const Slices<Exec>&>(slices).template bound_to<Scalar>(values);
}

template <class Exec>
SlicesView view_of_slices(const Layout<Exec>& slices) {
  return static_cast<const Slices<Exec>&>(slices).view();
}

#define NONZERO_INSTANTIATE(Exec)                                                                \
  template LayoutPointer<Exec> make_slices(const Exec&, const Graph<Exec>&, const SliceWishes&); \
  template bool is_too_scattered(const Exec&, const GraphView&, int*);                           \
  template MapPointer<float, Exec> bind_slices(const Layout<Exec>&, const Half*);                \
  template MapPointer<double, Exec> bind_slices(const Layout<Exec>&, const Half*);               \
  template SlicesView view_of_slices(const Layout<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
