// The ranks share the rows equally, so some nodes are cut in two.
#include "preconditioners/structures.hpp"

#include "mpi/ranks.hpp"

namespace test::structures {
namespace {

struct OnRanks {
  template <class Scalar>
  static nonzero::DistributedMatrix<Scalar> matrix(const Model& model) {
    return distributed<Scalar>(model);
  }
  static Numbers own(const Numbers& all) { return mine(all); }
  static Numbers whole(const Numbers& own) { return joined(own); }
};

TEST(StructuresAcrossRanks, OfBeams) { expect_beams_to_converge<OnRanks>(); }
TEST(StructuresAcrossRanks, WithUnevenNodes) { expect_uneven_nodes_to_be_found<OnRanks>(); }
TEST(StructuresAcrossRanks, InContact) { expect_any_penalty<OnRanks>(); }

}  // namespace
}  // namespace test::structures
