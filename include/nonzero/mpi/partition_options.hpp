// The options of Partition.
#pragma once

#include <nonzero/core/detail/option_table.hpp>

namespace nonzero {

enum class PartitionMethod { metis, rows };

/// Those of rank 0 hold.
struct PartitionOptions {
  /// The consecutive rows of a node, which stay together; the constraints of a saddle point need not count. 0: as the
  /// pattern shows them, up to 6.
  int block_size = 0;
  /// `metis`: parts with about equally many entries, and few couplings between them. `rows`: blocks of consecutive
  /// rows.
  PartitionMethod method = PartitionMethod::metis;

  friend detail::OptionTable table_of(PartitionOptions& o) {
    return {"Partition",
            {{"block_size", o.block_size, detail::Interval::at_least(0)},
             detail::Field::of_words("method", o.method, {"metis", "rows"})}};
  }
};

}  // namespace nonzero
