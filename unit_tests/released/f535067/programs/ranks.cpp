// Across ranks. Each owns two nodes of a bar of unit elements.
#include <nonzero/mpi.hpp>
#include <nonzero/mpi/dirichlet.hpp>
#include <nonzero/mpi/distributed_matrix.hpp>
#include <nonzero/mpi/halo.hpp>
#include <nonzero/mpi/vectors.hpp>

#include "support.hpp"

namespace released {
namespace {

using namespace nonzero;

class AcrossRanks : public testing::Test {
 protected:
  AcrossRanks() {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    n = 2 * ranks;
    last = rank == ranks - 1;
    x = {2.0 * rank + 1, 2.0 * rank + 2};
    b = {0, last ? n + 1.0 : 0};
  }

  /// Of `scale` times tridiag(-1, 2, -1), with global columns.
  CrsMatrix<double, Device, std::int64_t> my_rows(double scale = 1) const {
    List dense(2 * n);
    for (int k = 0; k < 2 * n; ++k) {
      const int distance = std::abs(2 * rank + k / n - k % n);
      if (distance <= 1) dense[k] = distance == 0 ? 2 * scale : -scale;
    }
    return matrix_of<Device, std::int64_t>(2, n, dense);
  }

  /// The next rank's first node is a ghost.
  Halo make_halo(const HaloOptions& options) const {
    return {comm, 2, std::vector<int>(last ? 0 : 1, rank + 1), std::vector<int>(last ? 0 : 1, 0), options};
  }

  static List solution(const Solver<double>& solver, const Vector& f) {
    const Vector u("u", 2);
    EXPECT_TRUE(solver.solve(f, u).converged());
    return list_of(u);
  }

  MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0, ranks = 0, n = 0;
  bool last = false;
  List x, b;  // this rank's part of 1, 2, ..., n, and of its product with the matrix
};

TEST_F(AcrossRanks, AMatrixFromRowsMultipliesAndTakesNewValues) {
  const DistributedMatrix D(comm, my_rows());
  EXPECT_TRUE(D.rows() == 2 && D.cols() == 2 && D.global_rows() == n && D.global_cols() == n);
  EXPECT_TRUE(D.first_row() == 2 * rank && D.first_col() == 2 * rank && D.nnz() == my_rows().nnz());
  EXPECT_EQ(product(D, x), b);
  const Vector y = view_of(b);
  multiply(2.0, D, view_of(x), -1.0, y, Op::transpose);
  EXPECT_EQ(list_of(y), b);

  const DistributedMatrix<double> T = tune(D);
  EXPECT_FALSE(T.choice().empty() || T.report().empty());
  D.update_values(my_rows(2));
  T.update_values(D);
  EXPECT_EQ(product(T, x), List({0, 2 * b[1]}));
  T.update_values(Device(), my_rows());
  EXPECT_EQ(product(T, x), b);
  EXPECT_EQ(product(tune(Device(), T, {.choice = "v1:crs"}), x), b);
}

TEST_F(AcrossRanks, AMatrixMayBeRectangular) {
  const auto sums = matrix_of<Device, std::int64_t>(1, n, List(n, 1));
  const DistributedMatrix named(comm, sums, {.owned_cols = 2, .device_buffers = DeviceBuffers::staged});
  const DistributedMatrix ordered(Device(), comm, sums, DistributedOptions{2, DeviceBuffers::guess});
  EXPECT_EQ(product(named, x), List({n * (n + 1) / 2.0}));
  EXPECT_EQ(product(ordered, x), List({n * (n + 1) / 2.0}));
  EXPECT_EQ(HaloOptions{DeviceBuffers::direct}.device_buffers, DeviceBuffers::direct);
}

TEST_F(AcrossRanks, SolversAndSumsSpanTheRanks) {
  const DistributedMatrix D(comm, my_rows());
  EXPECT_TRUE(near(solution(Cg(tune(D), Jacobi(D), {.rtol = 1e-10}), view_of(b)), x));
  EXPECT_TRUE(near(solution(Gmres(D, BlockJacobi(D), {.rtol = 1e-10}), view_of(b)), x));
  const auto own = make_operator<double>(comm, 2, [D](const auto& exec, auto u, auto v) { multiply(exec, D, u, v); });
  EXPECT_TRUE(near(solution(Cg(own, {.rtol = 1e-10}), view_of(b)), x));

  const Vector ones = view_of({1, 1});
  EXPECT_EQ(dot(comm, ones, view_of(x)), n * (n + 1) / 2.0);
  EXPECT_EQ(dot(Device(), comm, ones, ones), n);
  EXPECT_DOUBLE_EQ(norm2(comm, ones), std::sqrt(n));
  EXPECT_DOUBLE_EQ(norm2(Device(), comm, ones), std::sqrt(n));
}

TEST_F(AcrossRanks, AHaloExchangesBothWays) {
  const Halo halo = make_halo({.device_buffers = DeviceBuffers::staged});
  EXPECT_TRUE(halo.owned_count() == 2 && halo.ghost_count() == (last ? 0 : 1));
  const auto with_ghost = [&](List owned, double ghost) {
    if (!last) owned.push_back(ghost);
    return owned;
  };
  const Vector whole = view_of(with_ghost(x, 0)), halves = view_of(with_ghost(x, 0));
  halo.update_ghosts(whole);
  halo.begin_update_ghosts(halves);
  halo.end_update_ghosts(halves);
  EXPECT_EQ(list_of(whole), with_ghost(x, x[1] + 1));
  halo.add_to_owners(Device(), whole);
  halo.begin_add_to_owners(halves);
  halo.end_add_to_owners(halves);
  EXPECT_EQ(list_of(whole), with_ghost({rank == 0 ? x[0] : 2 * x[0], x[1]}, x[1] + 1));
  EXPECT_EQ(list_of(halves), list_of(whole));
}

TEST_F(AcrossRanks, ABarFromDisjointElementsIsFixedAtBothEnds) {
  const Crs K = last ? matrix_of(2, 2, {1, -1, -1, 1}) : matrix_of(3, 3, {1, -1, 0, -1, 2, -1, 0, -1, 1});
  const DistributedMatrix G(make_halo({}), K);
  std::vector<int> dofs;
  if (rank == 0) dofs.push_back(0);
  if (last) dofs.push_back(1);
  List values(dofs.size());
  for (std::size_t k = 0; k < dofs.size(); ++k) values[k] = x[dofs[k]];

  const DistributedDirichlet<double> bc = Dirichlet(G, view_of<int>(dofs));
  G.update_values(K);
  bc.update_values(G);
  const Vector f("f", 2);
  bc.apply(f, view_of(values));
  EXPECT_TRUE(near(solution(Cg(G, {.rtol = 1e-10}), f), x));
}

}  // namespace
}  // namespace released

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(argc, argv);
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
