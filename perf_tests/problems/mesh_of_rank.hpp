// What auxiliary-space and its peer get beside the matrix: this rank's part of the mesh, on the host.
#pragma once

#include <optional>

#include "problems/rows.hpp"

namespace bench {

/// This rank's rows of a gradient or a curl, with global columns.
struct IncidenceRows {
  std::vector<int> offsets, columns;
  std::vector<double> values;
  int global_columns = 0;
  Span own_columns = {};
};

struct MeshOfRank {
  enum class Air { nowhere, in_places, everywhere };

  IncidenceRows gradient;
  std::optional<IncidenceRows> curl;
  Table vertices;

  /// For a peer on edges, which has to be told where there is no mass term: 1 for such a vertex, and else 0.
  std::vector<double> is_in_air;
  Air air = Air::nowhere;
};

}  // namespace bench
