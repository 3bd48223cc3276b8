#include "problems/share.hpp"

#include <cmath>
#include <cstdint>
#include <memory>
#include <nonzero/core/error.hpp>
#include <vector>

namespace bench {
namespace {

using Triple = std::array<int, 3>;

/// Of equal ways, the one that cuts x least, since a row's neighbours along x lie next to it in memory.
Triple pieces_of(const Triple& grid, int ranks) {
  Triple best{};
  double least = HUGE_VAL;
  for (int x = 1; x <= ranks; ++x) {
    for (int y = 1; y <= ranks / x; ++y) {
      if (ranks % (x * y) != 0) continue;
      const Triple pieces = {x, y, ranks / x / y};
      double surface = 0;
      for (int d = 0; d < 3; ++d) surface += (pieces[d] - 1.0) * grid[(d + 1) % 3] * grid[(d + 2) % 3];
      if (surface >= least) continue;
      least = surface;
      best = pieces;
    }
  }
  return best;
}

class Boxes {
 public:
  Boxes(const Triple& grid, const Triple& pieces) : grid_(grid), pieces_(pieces) {
    for (int d = 0; d < 3; ++d) {
      for (int k = 0; k < pieces[d]; ++k) around_[d].insert(around_[d].end(), piece(d, k).count, piece(d, k));
    }
  }

  Span of_rank(int rank) const {
    const Span x = piece(0, rank % pieces_[0]), y = piece(1, rank / pieces_[0] % pieces_[1]),
               z = piece(2, rank / pieces_[0] / pieces_[1]);
    return {first_of(x, y, z), x.count * y.count * z.count};
  }

  int renumbered(int node) const {
    const int i = node % grid_[0], j = node / grid_[0] % grid_[1], k = node / grid_[0] / grid_[1];
    const Span x = around_[0][i], y = around_[1][j], z = around_[2][k];
    return first_of(x, y, z) + (i - x.first) + x.count * (j - y.first + y.count * (k - z.first));
  }

  /// Undoes the terms of `first_of`, from the largest.
  int original(int node) const {
    const Span z = around_[2][node / (grid_[0] * grid_[1])];
    node -= z.first * grid_[0] * grid_[1];
    const Span y = around_[1][node / (z.count * grid_[0])];
    node -= y.first * z.count * grid_[0];
    const Span x = around_[0][node / (z.count * y.count)];
    node -= x.first * z.count * y.count;
    const int i = x.first + node % x.count, j = y.first + node / x.count % y.count;
    return i + grid_[0] * (j + grid_[1] * (z.first + node / x.count / y.count));
  }

 private:
  Span piece(int axis, int k) const {
    const auto start = [&](std::int64_t at) { return static_cast<int>(grid_[axis] * at / pieces_[axis]); };
    return {start(k), start(k + 1) - start(k)};
  }

  /// The nodes in the slabs below a box, in the bars before it in its slab, and in the boxes before it in its bar.
  int first_of(const Span& x, const Span& y, const Span& z) const {
    return z.first * grid_[0] * grid_[1] + z.count * (y.first * grid_[0] + y.count * x.first);
  }

  Triple grid_, pieces_;
  std::array<std::vector<Span>, 3> around_;  // for each position along an axis, the piece that holds it
};

}  // namespace

Share box_of(const Triple& grid, int rank, int ranks) {
  const Triple pieces = pieces_of(grid, ranks);
  const auto boxes = std::make_shared<const Boxes>(grid, pieces);
  return {boxes->of_rank(rank), [boxes](int node) { return boxes->original(node); },
          [boxes](int node) { return boxes->renumbered(node); },
          nonzero::detail::join(pieces[0], " x ", pieces[1], " x ", pieces[2], " boxes")};
}

}  // namespace bench
