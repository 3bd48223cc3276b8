// The product of multigrid's levels, under the contract of a LinearMap.
#include "sparse/block_map.hpp"

#include "support/finishing.hpp"

namespace test {
namespace {

using namespace nonzero::detail;

TEST(BlockMap, HeedsStridesPartialSumsAndATranspose) {
  Model model = merged(grid_model({.edge = 13, .thinned = true}));
  model.entries[1].value += 1;
  const auto A = to_matrix(model);
  const Device exec;
  Context<Device> context(exec, nullptr, SplitMatrix<double, Device>{});
  const Ownership all({0, model.rows}, 0);
  const NodeGraph<Device> graph{all, NodeSet<Device>(context, all, {}), context.upload(to_list(A.row_offsets())),
                                context.upload(to_list(A.columns()))};
  const BlockMap<double, Device> map(context, graph, 1, 1);
  context.upload(to_list(to_matrix<float>(model).values()), map.blocks().values);

  for (const int count : {1, 3}) {
    for (const bool interleaved : {false, true}) {
      expect_right_finish(map, model, nonzero::Op::none, count, interleaved, std::identity());
      expect_right_finish(map, model, nonzero::Op::transpose, count, interleaved, std::identity());
    }
  }
}

}  // namespace
}  // namespace test
