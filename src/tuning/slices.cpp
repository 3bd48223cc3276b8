// Building the layout of slices_format.hpp.
#include "core/instantiate.hpp"
#include "tuning/layout.hpp"
#include "tuning/slices_kernel.hpp"

namespace nonzero::detail {
namespace {

constexpr int window_slices = window_height / slice_height;
constexpr int too_many_steps = 1 << 20;

/// Calls `visit(offset, mask)` for each diagonal of a slice, ascending. Returns their number, or
/// `too_many_steps` as soon as that passes `limit`.
template <class Visit>
KOKKOS_FUNCTION int visit_diagonals(const GraphView& g, Index slice, int limit, const Visit& visit) {
  const Index first = slice * slice_height;
  const int rows = static_cast<int>(smaller<Index>(slice_height, g.rows - first));
  int next[slice_height];
  for (int l = 0; l < rows; ++l) next[l] = g.offsets[first + l];
  for (int steps = 0; steps <= limit; ++steps) {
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
    visit(offset, mask);
  }
  return too_many_steps;
}

template <class Exec>
class Slices : public LayoutOf<Exec, Slices<Exec>> {
 public:
  Slices(const Exec& exec, const Graph<Exec>& graph)
      : rows_(graph.rows), cols_(graph.cols), count_(divide_up(rows_, window_height) * window_slices) {
    const auto steps = allocate<int, Exec>("Nonzero::slices::steps", count_ + 1);
    const auto codings = allocate<Coding, Exec>("Nonzero::slices::codings", count_);
    choose_windows(exec, graph.view(), steps.data(), codings.data());
    sort_windows(exec, graph.view(), steps.data(), codings.data());
    size_.slots = counts_to_offsets(exec, steps) * slice_height;
    if (size_.slots <= largest_index<int>) encode(exec, graph.view(), steps.data(), codings.data());
  }

  LayoutSize size() const override { return size_; }

  SlicesView view() const {
    return {rows_, cols_, slices_.data(), bases_.data(), masks_.data(), words_.data(), lanes_.data()};
  }

  template <class Scalar>
  void run(const Exec& exec, const Scalar* values, const Product<Scalar>& product) const {
    multiply_slices(exec, view(), values, product);
  }

  Array<int, Exec> places(const Exec& exec, const Graph<Exec>& graph) const override {
    return find_places(exec, graph);
  }

  Array<int, Exec> find_places(const Exec& exec, const Graph<Exec>& graph) const {
    const auto result = allocate<int, Exec>("Nonzero::slices::places", graph.edges());
    int* const places = result.data();
    const GraphView g = graph.view();
    const SlicesView s = view();
    for_each(
        "Nonzero::slices::places", exec, rows_, NONZERO_LAMBDA(Index position) {
          const Slice slice = s.slices[position / slice_height];
          const auto lane = static_cast<int>(position % slice_height);
          const bool diagonal = coding_of(slice) == Coding::diagonals;
          const Index row = diagonal ? position : row_at(s, position);
          const bool held = diagonal || s.lanes[position].length > 0;
          int step = slice.first_step;
          for (int e = g.offsets[row]; e < g.offsets[row + 1]; ++e, ++step) {
            while (diagonal && (s.masks[step] >> lane & 1U) == 0) ++step;
            places[e] = held ? step * slice_height + lane : left_over;
          }
        });
    return result;
  }

  /// Gives a window diagonals where their padding costs fewer bytes than 16-bit codes would.
  void choose_windows(const Exec& exec, const GraphView& g, int* steps, Coding* codings) const {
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
          const bool diagonal = total * (slice_height * 8 + 8) <= edges * 11 + Index(window_height) * 2;
          for (int s = 0; s < window_slices; ++s) {
            codings[window * window_slices + s] = diagonal ? Coding::diagonals : Coding::bits32;
          }
        });
  }

  /// A row far longer than its window's mean would pad a whole slice, so it is left over, with length 0.
  void sort_windows(const Exec& exec, const GraphView& g, int* steps, const Coding* codings) {
    const auto kept = allocate<std::uint8_t, Exec>("Nonzero::slices::lengths", count_ * slice_height);
    std::uint8_t* const lengths = kept.data();
    lanes_ = allocate<Lane, Exec>("Nonzero::slices::lanes", count_ * slice_height);
    Lane* const lanes = lanes_.data();
    size_.edges = sum_of(
        "Nonzero::slices::lengths", exec, count_ * slice_height, NONZERO_LAMBDA(Index row) {
          if (codings[row / slice_height] == Coding::diagonals) return g.degree(row);
          const Index first = row - row % window_height, end = smaller<Index>(first + window_height, g.rows);
          const Index limit = smaller<Index>(255, 16 + 3 * Index(g.offsets[end] - g.offsets[first]) / (end - first));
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
    exec.fence();
  }

  void encode(const Exec& exec, const GraphView& g, const int* steps, Coding* codings) {
    bases_ = allocate<int, Exec>("Nonzero::slices::bases", size_.slots / slice_height);
    masks_ = allocate<std::uint32_t, Exec>("Nonzero::slices::masks", size_.slots / slice_height);
    slices_ = allocate<Slice, Exec>("Nonzero::slices::slices", count_ + 1);
    const auto word_rows = allocate<int, Exec>("Nonzero::slices::word_rows", count_ + 1);
    int* const bases = bases_.data();
    std::uint32_t* const masks = masks_.data();
    const SlicesView s = view();
    size_.index_bytes = sum_of(
        "Nonzero::slices::bases", exec, count_, NONZERO_LAMBDA(Index slice) {
          const int width = steps[slice + 1] - steps[slice];
          int step = steps[slice];
          if (codings[slice] == Coding::diagonals) {
            visit_diagonals(g, slice, width, [&](int offset, std::uint32_t mask) {
              bases[step] = offset;
              masks[step++] = mask;
            });
            word_rows(slice) = 0;
            return 8 + 8 * width;
          }
          bool narrow = true;
          for (int k = 0; k < width; ++k) {
            int lowest = g.cols, highest = 0;
            for (Index p = slice * slice_height; p < (slice + 1) * slice_height && k < s.lanes[p].length; ++p) {
              const int column = g.columns[g.offsets[row_at(s, p)] + k];
              lowest = smaller(lowest, column);
              highest = larger(highest, column);
            }
            bases[step + k] = lowest;
            narrow = narrow && highest - lowest <= 0xffff;
          }
          codings[slice] = narrow ? Coding::bits16 : Coding::bits32;
          word_rows(slice) = narrow ? (width + 1) / 2 : width;
          return 8 + (narrow ? 4 * width : 0) + slice_height * (2 + 4 * word_rows(slice));
        });
    words_ =
        filled<std::uint32_t, Exec>(exec, "Nonzero::slices::words", counts_to_offsets(exec, word_rows) * slice_height);

    Slice* const slices = slices_.data();
    std::uint32_t* const words = words_.data();
    const Index count = count_;
    for_each(
        "Nonzero::slices::headers", exec, count + 1, NONZERO_LAMBDA(Index slice) {
          slices[slice] = {steps[slice], 4U * word_rows(slice) + (slice < count ? std::uint32_t(codings[slice]) : 0)};
        });
    for_each(
        "Nonzero::slices::codes", exec, rows_, NONZERO_LAMBDA(Index position) {
          const Slice slice = slices[position / slice_height];
          if (coding_of(slice) == Coding::diagonals) return;
          const bool narrow = coding_of(slice) == Coding::bits16;
          const int* const columns = g.columns + g.offsets[row_at(s, position)];
          std::uint32_t* const own = words + Index(slice.codes / 4) * slice_height + position % slice_height;
          for (Index k = 0; k < s.lanes[position].length; ++k) {
            const std::uint32_t code = columns[k] - (narrow ? bases[slice.first_step + k] : 0);
            own[(narrow ? k / 2 : k) * slice_height] |= code << (narrow ? k % 2 * 16 : 0);
          }
        });
    exec.fence();
  }

 private:
  int rows_, cols_;
  Index count_;  // of slices, in whole windows
  LayoutSize size_;
  Array<Slice, Exec> slices_;
  Array<int, Exec> bases_;
  Array<std::uint32_t, Exec> masks_, words_;
  Array<Lane, Exec> lanes_;
};

}  // namespace

template <class Exec>
std::shared_ptr<const Layout<Exec>> make_slices(const Exec& exec, const Graph<Exec>& graph) {
  return std::make_shared<Slices<Exec>>(exec, graph);
}

#define NONZERO_INSTANTIATE(Exec) \
  template std::shared_ptr<const Layout<Exec>> make_slices(const Exec&, const Graph<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
