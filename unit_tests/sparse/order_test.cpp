// The breadth-first numbering, against a plain queue.
#include "graph/graph.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

std::vector<int> order_of_a_queue(const std::vector<int>& offsets, const std::vector<int>& columns, int seed) {
  std::vector<int> queue = {seed};
  std::vector<bool> is_reached(offsets.size() - 1);
  is_reached[seed] = true;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (int e = offsets[queue[next]]; e < offsets[queue[next] + 1]; ++e) {
      if (!is_reached[columns[e]]) queue.push_back(columns[e]);
      is_reached[columns[e]] = true;
    }
  }
  return queue;
}

// With blocks of 9, a row has 81 entries.
TEST(BreadthFirstOrder, IsThatOfAQueueFromTheFarEnd) {
  for (const int block : {1, 9}) {
    const auto A = to_matrix(grid_model({.edge = 12, .block = block, .shuffled = true}));
    const std::vector<int> offsets = to_list(A.row_offsets()), columns = to_list(A.columns());
    const nonzero::detail::Graph<Device> graph{A.rows(), A.cols(), A.row_offsets(), A.columns()};
    EXPECT_EQ(to_list(nonzero::detail::breadth_first_order(Device(), graph)),
              order_of_a_queue(offsets, columns, order_of_a_queue(offsets, columns, 0).back()))
        << block;
  }
}

}  // namespace
}  // namespace test
