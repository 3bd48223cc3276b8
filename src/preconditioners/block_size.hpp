// The dofs of a node, as the pattern of a matrix shows them on all ranks.
#pragma once

#include "graph/structure.hpp"
#include "sparse/context.hpp"

namespace nonzero::detail {

/// The size of the blocks that all ranks have, or 0. A rank without rows has no say.
template <class Exec>
int block_size_on_all_ranks(Context<Exec>& context, const Pattern<Exec>& pattern) {
  const int own = pattern.rows == 0 ? 0 : Structure<Exec>::block_size(context.exec, pattern);
  struct Objections {
    double to[largest_block + 1];
  } objections{};
  for (int block = 2; block <= largest_block; ++block) objections.to[block] = own % block == 0 ? 0 : 1;
  objections.to[0] = own;
  objections = context.largest(objections);
  int block = larger(static_cast<int>(objections.to[0]), 1);
  while (block > 1 && objections.to[block] > 0) --block;
  return block > 1 ? block : 0;
}

}  // namespace nonzero::detail
