// Building the layout of format.hpp.
#include "layouts/layout_map.hpp"
#include "layouts/slices/gpu_kernel.hpp"

namespace nonzero::detail {
namespace {

constexpr int window_slices = window_height / slice_height;
constexpr int too_many_steps = 1 << 20;

/// Calls `visit(offset, mask)` for each diagonal of a slice, ascending. Returns their number, or
/// `too_many_steps` as soon as that passes `limit`, or the first dozen prove nearly empty, as in most meshes.
template <class Visit>
KOKKOS_FUNCTION int visit_diagonals(const GraphView& g, Index slice, int limit, const Visit& visit) {
  const Index first = slice * slice_height;
  const int rows = static_cast<int>(smaller<Index>(slice_height, g.rows - first));
  int next[slice_height];
  for (int l = 0; l < rows; ++l) next[l] = g.offsets[first + l];
  for (int steps = 0, edges = 0; steps <= limit && (steps != 12 || edges > rows); ++steps) {
    int offset = 0;
    std::uint32_t mask = 0;
    for (int l = 0; l < rows; ++l) {
      if (next[l] == g.offsets[first + l + 1]) continue;
      const auto own = static_cast<int>(g.columns[next[l]] - (first + l));
      if (mask == 0 || own < offset) {
        offset = own;
        mask = 0;
      }
      if (own == offset) mask |= 1U << l;
    }
    if (mask == 0) return steps;
    for (int l = 0; l < rows; ++l) next[l] += static_cast<int>(mask >> l & 1U);
    edges += count_bits(mask);
    visit(offset, mask);
  }
  return too_many_steps;
}

/// The distinct pages of a slice's columns, in the order met.
struct Pages {
  int first_column[slice_height];
  int count = 0;

  /// The page's number, adding it if it is new; `slice_height` if there is no room.
  KOKKOS_FUNCTION int of(int column) {
    const int first = column >> page_bits << page_bits;
    int page = 0;
    while (page < count && first_column[page] != first) ++page;
    if (page == count && count < slice_height) first_column[count++] = first;
    return page;
  }
};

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

/// Where a part begins if the slices are cut into parts of equal work.
KOKKOS_INLINE_FUNCTION Index first_slice(const SlicesView& s, Index part, Index parts) {
  const Index count = divide_up(s.rows, slice_height), work = (s.slices[count].first_step + count) * part / parts;
  return bisect(0, count, [&](Index slice) { return s.slices[slice].first_step + slice >= work; });
}

template <class Exec>
class Slices : public LayoutOf<Exec, Slices<Exec>> {
  using Base = LayoutOf<Exec, Slices>;
  using Base::rows_, Base::cols_;

 public:
  using Base::size;
  static constexpr bool has_run_columns = true;

  Slices(const Exec& exec, const Graph<Exec>& graph, const Survey& survey, bool keep_uneven)
      : Base(graph),
        count_(divide_up(rows_, window_height) * window_slices),
        dictionary_(uploaded(exec, "Nonzero::slices::dictionary", survey.fullest_offsets(256, 0))) {
    const auto steps = allocate<int, Exec>("Nonzero::slices::steps", count_ + 1);
    const auto codings = allocate<Coding, Exec>("Nonzero::slices::codings", count_);
    choose_windows(exec, graph.view(), graph.block, steps.data(), codings.data());
    sort_windows(exec, graph.view(), keep_uneven ? longest_sliced_row : 16, steps.data(), codings.data());
    const Index all_steps = counts_to_offsets(exec, steps);
    size.column_step = slice_height * graph.block;
    size.slots = all_steps * size.column_step * graph.block;
    if (size.slots > largest_index<int>) return;
    choose_codings(exec, graph.view(), steps.data(), codings.data());
    encode(exec, graph.view());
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
            static_cast<int>(dictionary_.size())};
  }

  template <int Block, class Value, class Scalar>
  Index run(const Exec& exec, const Value* values, const Column<Scalar>& column, double* /*dots*/) const {
    const SlicesView s = view();
    if constexpr (on_host<Exec> && Block == 1) {
      if (const auto* kernels = cpu_kernels<Value, Scalar>()) {
        const Index parts = DeviceTraits<Exec>::threads(exec);
        const CpuProduct<Value, Scalar> product{column, values};
        for_each("Nonzero::tuned::slices", exec, parts, [&](Index part) {
          in_stretches(first_slice(s, part, parts), first_slice(s, part + 1, parts), rows_between_polls / slice_height,
                       [&](Index first, Index last) { kernels->slices(s, product, first, last); });
        });
        return 0;
      }
    }
    multiply_slices<Block>(exec, s, values, column);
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
    const int block = graph.block;
    for_each(
        "Nonzero::slices::places", exec, rows_, NONZERO_LAMBDA(Index position) {
          const Slice slice = s.slices[position / slice_height];
          const auto lane = static_cast<int>(position % slice_height);
          const bool diagonal = coding_of(slice) == Coding::diagonals;
          const Index row = diagonal ? position : row_at(s, position);
          if (!diagonal && s.lanes[position].length == 0) return;
          int step = slice.first_step;
          for (int e = g.offsets[row]; e < g.offsets[row + 1]; ++e, ++step) {
            while (diagonal && (s.masks[step] >> lane & 1U) == 0) ++step;
            places[e] = (step * slice_height * block + lane) * block;
          }
        });
    return result;
  }

  /// Gives a window diagonals where they cost fewer bytes than 16-bit codes, whose padding is about a tenth.
  void choose_windows(const Exec& exec, const GraphView& g, int block, int* steps, Coding* codings) const {
    for_each(
        "Nonzero::slices::count_diagonals", exec, count_, NONZERO_LAMBDA(Index slice) {
          int longest = 0;
          for (int l = 0; l < slice_height; ++l) longest = larger(longest, g.degree(slice * slice_height + l));
          steps[slice] =
              longest > 1024 ? too_many_steps : visit_diagonals(g, slice, 2 * longest, [](int, std::uint32_t) {});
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
  void sort_windows(const Exec& exec, const GraphView& g, int slack, int* steps, const Coding* codings) {
    const auto kept = allocate<std::uint8_t, Exec>("Nonzero::slices::lengths", count_ * slice_height);
    std::uint8_t* const lengths = kept.data();
    lanes_ = allocate<Lane, Exec>("Nonzero::slices::lanes", count_ * slice_height);
    Lane* const lanes = lanes_.data();
    size.edges = sum_of(
        "Nonzero::slices::lengths", exec, count_ * slice_height, NONZERO_LAMBDA(Index row) {
          if (codings[row / slice_height] == Coding::diagonals) return g.degree(row);
          const Index first = row - row % window_height, end = smaller<Index>(first + window_height, g.rows);
          const Index limit =
              smaller<Index>(longest_sliced_row, slack + 3 * Index(g.offsets[end] - g.offsets[first]) / (end - first));
          lengths[row] = static_cast<std::uint8_t>(g.degree(row) <= limit ? g.degree(row) : 0);
          return int(lengths[row]);
        });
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
    wait_for(exec);
  }

  void choose_codings(const Exec& exec, const GraphView& g, const int* steps, Coding* codings) {
    const Index diagonal_steps = max_of(
        "Nonzero::slices::diagonal_steps", exec, count_,
        NONZERO_LAMBDA(Index slice) { return codings[slice] == Coding::diagonals ? steps[slice + 1] : 0; });
    offsets_ = allocate<int, Exec>("Nonzero::slices::offsets", diagonal_steps);
    masks_ = allocate<std::uint32_t, Exec>("Nonzero::slices::masks", diagonal_steps);
    slices_ = allocate<Slice, Exec>("Nonzero::slices::slices", count_ + 1);
    const auto word_rows = allocate<int, Exec>("Nonzero::slices::word_rows", count_ + 1);
    const SlicesView s = view();
    const Index codes = length(dictionary_), count = count_;
    size.index_bytes_read = sum_of(
        "Nonzero::slices::codings", exec, count, NONZERO_LAMBDA(Index slice) {
          const int width = steps[slice + 1] - steps[slice];
          word_rows(slice) = 0;
          if (codings[slice] == Coding::diagonals) return 8 + 8 * width;
          Pages pages;
          if (for_all_edges(g, s, slice, [&](Index node, int column) {
                return look_up(s.dictionary, codes, column - node) < codes;
              })) {
            codings[slice] = Coding::bits8;
            word_rows(slice) = (width + 3) / 4;
          } else if (width > 2 &&
                     for_all_edges(g, s, slice, [&](Index, int column) { return pages.of(column) < slice_height; })) {
            codings[slice] = Coding::bits16;
            word_rows(slice) = 1 + (width + 1) / 2;
          } else {
            word_rows(slice) = width;
          }
          return 8 + slice_height * (2 + 4 * word_rows(slice));
        });
    words_ =
        filled<std::uint32_t, Exec>(exec, "Nonzero::slices::words", counts_to_offsets(exec, word_rows) * slice_height);
    Slice* const slices = slices_.data();
    for_each(
        "Nonzero::slices::headers", exec, count + 1, NONZERO_LAMBDA(Index slice) {
          slices[slice] = {steps[slice],
                           coding_count * word_rows(slice) + (slice < count ? std::uint32_t(codings[slice]) : 0)};
        });
    wait_for(exec);
  }

  void encode(const Exec& exec, const GraphView& g) const {
    const SlicesView s = view();
    int* const offsets = offsets_.data();
    std::uint32_t *const masks = masks_.data(), *const words = words_.data();
    const Index codes = length(dictionary_);
    for_each(
        "Nonzero::slices::tables", exec, count_, NONZERO_LAMBDA(Index i) {
          const Slice slice = s.slices[i];
          if (coding_of(slice) == Coding::diagonals) {
            int step = slice.first_step;
            visit_diagonals(g, i, s.slices[i + 1].first_step - step, [&](int offset, std::uint32_t mask) {
              offsets[step] = offset;
              masks[step++] = mask;
            });
          } else if (coding_of(slice) == Coding::bits16) {
            Pages pages;
            for_all_edges(g, s, i, [&](Index, int column) { return pages.of(column) < slice_height; });
            for (int p = 0; p < pages.count; ++p)
              words[first_word(slice) + p] = pages.first_column[p] - (p << page_bits);
          }
        });
    for_each(
        "Nonzero::slices::codes", exec, rows_, NONZERO_LAMBDA(Index position) {
          const Slice slice = s.slices[position / slice_height];
          if (coding_of(slice) == Coding::diagonals) return;
          const unsigned bits = bits_of(coding_of(slice)), per_word = 32 / bits;
          const Index node = row_at(s, position);
          const std::uint32_t* const pages = words + first_word(slice);
          std::uint32_t* const own =
              words + first_word(slice) + (bits == 16 ? slice_height : 0) + position % slice_height;
          for (unsigned k = 0; k < s.lanes[position].length; ++k) {
            const int column = g.columns[g.offsets[node] + k];
            auto code = static_cast<std::uint32_t>(bits == 8 ? look_up(s.dictionary, codes, column - node) : column);
            if (bits == 16) {
              unsigned page = 0;
              while ((code - pages[page]) >> page_bits != page) ++page;
              code -= pages[page];
            }
            own[k / per_word * slice_height] |= code << (k % per_word * bits);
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
LayoutPointer<Exec> make_slices(const Exec& exec, const Graph<Exec>& graph, const Survey& survey, bool keep_uneven) {
  return std::make_shared<Slices<Exec>>(exec, graph, survey, keep_uneven);
}

template <class Exec>
SlicesView view_of_slices(const Layout<Exec>& slices) {
  return static_cast<const Slices<Exec>&>(slices).view();
}

#define NONZERO_INSTANTIATE(Exec)                                                                 \
  template LayoutPointer<Exec> make_slices(const Exec&, const Graph<Exec>&, const Survey&, bool); \
  template SlicesView view_of_slices(const Layout<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
