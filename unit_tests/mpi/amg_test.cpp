// One multigrid hierarchy over all ranks.
#include <nonzero/nonzero_mpi.h>

#include <random>

#include "mpi/calls.hpp"
#include "mpi/ranks.hpp"
#include "preconditioners/multigrid.hpp"
#include "support/columns.hpp"
#include "support/drawn_systems.hpp"
#include "support/events.hpp"
#include "support/files.hpp"

namespace test {
namespace {

using nonzero::Amg;
using nonzero::AmgOptions;
using nonzero::Cg;
using nonzero::PartitionMethod;
using nonzero::detail::join;
using Table = Kokkos::View<double**, Kokkos::LayoutLeft>;

Model square(int edge) { return to_model(nonzero::gallery::laplace2d<double>(edge)); }

Numbers load(int rows) { return random_numbers(rows, 1, false); }

template <class T>
T largest_of_ranks(T own) {
  auto value = static_cast<double>(own);
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return static_cast<T>(value);
}

/// With `axes`, it is elasticity in three dimensions.
struct Problem {
  Model A;
  Numbers b = load(A.rows);
  ColumnList axes = {};
  std::string method = "cg";

  int block() const { return axes.empty() ? 1 : 3; }
  Table coordinates() const { return axes.empty() ? Table("none", A.rows, 0) : to_columns(axes); }
};

Problem with_shuffled_nodes(Problem p) {
  std::vector<int> of_node(p.A.rows / p.block()), of_row(p.A.rows);
  std::iota(of_node.begin(), of_node.end(), 0);
  std::shuffle(of_node.begin(), of_node.end(), std::mt19937(1));
  for (int i = 0; i < p.A.rows; ++i) of_row[i] = of_node[i / p.block()] * p.block() + i % p.block();
  for (Numbers& axis : p.axes) axis = renumbered(axis, of_node);
  return {renumbered(p.A, of_row), renumbered(p.b, of_row), p.axes, p.method};
}

template <class Matrix, class Coordinates>
Solution solve_with_amg(const std::string& method, const Matrix& A, const Numbers& b, const Coordinates& coordinates,
                        AmgOptions options) {
  if (coordinates.extent(1) > 0) options.near_null_space = nonzero::rigid_body_modes(coordinates);
  return solve(nonzero::make_solver(method, A, Amg(A, options), {.rtol = 1e-8, .max_iterations = 300}), b);
}

/// A quarter more than one process takes, and 2. Only rank 0 needs the problem.
int allowed_iterations(const Problem& p, const AmgOptions& options = {}) {
  if (my_rank() > 0) return largest_of_ranks(0);
  const auto alone = solve_with_amg(p.method, to_matrix(p.A), p.b, p.coordinates(), options).result;
  EXPECT_TRUE(alone.converged());
  return largest_of_ranks(static_cast<int>(alone.iterations) * 5 / 4 + 2);
}

/// Cut by METIS, and numbered at random and cut into rows, which leaves most couplings between the ranks.
void expect_iterations_of_one_rank(const Problem& given, const AmgOptions& options = {}) {
  for (const PartitionMethod method : {PartitionMethod::metis, PartitionMethod::rows}) {
    SCOPED_TRACE(method == PartitionMethod::metis ? "METIS" : "numbered at random");
    const Problem p = method == PartitionMethod::metis ? given : with_shuffled_nodes(given);
    const auto A = to_matrix(p.A);
    const nonzero::Partition parts(MPI_COMM_WORLD, A, {.block_size = p.block(), .method = method});
    const auto [result, x] =
        solve_with_amg(p.method, parts.distribute(A), to_numbers(parts.scatter(to_scalars<double>(p.b))),
                       parts.scatter(p.coordinates()), options);
    EXPECT_TRUE(result.converged());
    EXPECT_LE(result.iterations, allowed_iterations(p, options));
    const Numbers whole = to_numbers(parts.gather(to_scalars<double>(x)));
    if (my_rank() > 0) continue;
    EXPECT_LT(relative_residual(p.A, p.b, whole), 1.1e-8);
  }
}

/// The other ranks get an empty one.
Problem on_first(const std::function<Problem()>& make) { return my_rank() == 0 ? make() : Problem{}; }

TEST(AmgAcrossRanks, TakesOneRanksIterationsOnGrids) {
  expect_iterations_of_one_rank(on_first([] { return Problem{square(80)}; }), {.coarse_rows = 30});
  expect_iterations_of_one_rank(on_first([] { return Problem{to_model(nonzero::gallery::poisson3d<double>(16))}; }));
}

TEST(AmgAcrossRanks, TakesOneRanksIterationsWithRigidBodyModes) {
  const Body body = brick(5, true);
  expect_iterations_of_one_rank({.A = body.stiffness, .axes = body.axes}, {.coarse_rows = 60});
}

TEST(AmgAcrossRanks, TakesOneRanksIterationsWithoutSymmetry) {
  Model upwind = square(48), one_way = square(48);
  for (Entry& e : upwind.entries) e.value += e.row == e.column ? 1 : e.row == e.column + 1 ? -1 : 0;
  for (int i = 0; i + 200 < one_way.rows; i += 7)
    one_way.entries.insert(one_way.entries.end(), {{i, i + 200, -0.25}, {i, i, 0.25}});
  for (const Model& A : {upwind, merged(one_way)})
    expect_iterations_of_one_rank({.A = A, .method = "gmres"}, {.coarse_rows = 30});
}

TEST(AmgAcrossRanks, TakesOneRanksIterationsWithAHubInExtremeUnitsAndWhenSingular) {
  expect_iterations_of_one_rank({merged(with_hub(40, 1, true))}, {.coarse_rows = 30});
  expect_iterations_of_one_rank({scaled(square(32), 1e60)}, {.coarse_rows = 30});
  Model floating = square(32);
  const Numbers row_sums = reference_product(floating, Numbers(floating.rows, 1));
  for (Entry& e : floating.entries) e.value -= e.row == e.column ? row_sums[e.row] : 0;
  expect_iterations_of_one_rank({floating, reference_product(floating, load(floating.rows))}, {.coarse_rows = 30});
}

TEST(AmgAcrossRanks, TakesOneRanksIterationsOnFloatingParts) {
  const Model sheets = unconnected({neumann(37), neumann(3), scaled(neumann(20), 0.7)});
  expect_iterations_of_one_rank({sheets, Load(sheets).b});
  const Body solid = brick(4, false);
  expect_iterations_of_one_rank({solid.stiffness, Load(solid.stiffness).b, solid.axes});
}

TEST(AmgAcrossRanks, PinsAllRigidMotionsOfASlenderSolid) {
  const Body beam = free_beam(20);
  const auto K = to_matrix(beam.stiffness);
  const nonzero::Partition parts(MPI_COMM_WORLD, K, {.block_size = 3});
  const auto D = parts.distribute(K);
  const Amg amg(D, {.near_null_space = nonzero::rigid_body_modes(parts.scatter(to_columns(beam.axes)))});
  const auto result = solve(Cg(D, amg), to_numbers(parts.scatter(to_scalars<double>(Load(beam.stiffness).b)))).result;
  EXPECT_TRUE(result.converged());
  EXPECT_LE(result.iterations, 35);
  EXPECT_TRUE(near(applied(amg, Numbers(D.rows(), 1)), Numbers(D.rows()), 100 * std::pow(40.0, 4)));
}

TEST(AmgAcrossRanks, StaysSparseWithHubsThatOneRankOwns) {
  for (const double spring : {1e-3, 1.0}) {
    const Model model = with_far_ties(square(80), {.hubs = 32, .ties = 100, .spring = spring});
    const auto D = distributed(model);
    const Amg amg(D);
    EXPECT_LT(complexity(amg), 3);
    const auto [result, x] = solve(Cg(D, amg), mine(Load(model).b));
    EXPECT_LE(result.iterations, 30);
    EXPECT_TRUE(near(x, mine(Load(model).x), 1e-4));
  }
}

TEST(PublicData, TheBracketTakesOneRanksIterations) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  const auto array = [](const char* name) {
    return columns_of(nonzero::read_matrix_market_array<double>(public_data() / "systems" / name));
  };
  expect_iterations_of_one_rank(on_first([&] {
    return Problem{to_model(nonzero::read_matrix_market<double>(public_data() / "systems/bracket.A.mtx.gz")),
                   array("bracket.b.mtx.gz")[0], array("bracket.xyz.mtx.gz")};
  }));
}

// The ranks cut its lines of strong couplings at different places.
TEST(PublicData, TheBoundaryLayerTakes16IterationsOnAnyRanks) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  const auto whole = nonzero::read_matrix_market<double>(public_data() / "systems/boundary_layer.A.mtx.gz");
  const auto b = nonzero::read_matrix_market_array<double>(public_data() / "systems/boundary_layer.b.mtx.gz");
  const nonzero::Partition parts(MPI_COMM_WORLD, whole);
  const auto A = parts.distribute(whole);
  const auto result = solve(Cg(A, Amg(A), {.rtol = 1e-6}), to_numbers(parts.scatter(b))).result;
  EXPECT_TRUE(result.converged());
  EXPECT_LE(result.iterations, 16);
}

template <class Scalar>
void expect_iterations_of_one_rank_in() {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    const Model model = definite_model({.edge = 40, .shuffled = true}, nonzero::detail::is_complex<Scalar>);
    const auto iterations = [](const auto& A, const Numbers& b) {
      const auto result = solve(Cg(A, Amg(A, {.coarse_rows = 30}), {.rtol = 1e-4}), b).result;
      EXPECT_TRUE(result.converged());
      return result.iterations;
    };
    const Numbers b = load(model.rows);
    EXPECT_LE(iterations(distributed<Scalar>(model), mine(b)), iterations(to_matrix<Scalar>(model), b) * 5 / 4 + 2);
  } else {
    GTEST_SKIP() << "this scalar is not compiled";
  }
}
TEST(AmgAcrossRanks, TakesOneRanksIterationsInComplexFloat) {
  expect_iterations_of_one_rank_in<Kokkos::complex<float>>();
}

TEST(AmgAcrossRanks, LetsRanksOwnNothing) {
  const Body body = brick(4, true);
  const Problem p{.A = body.stiffness, .axes = body.axes};
  const int nodes = p.A.rows / 3, allowed = allowed_iterations(p, {.coarse_rows = 30});
  const auto only_the_last = [&](int rank) { return rank < rank_count() ? 0 : nodes; };
  const auto every_other = [&](int rank) { return nodes * ((rank + 1) / 2) / ((rank_count() + 1) / 2); };
  for (const auto& start : std::vector<std::function<int(int)>>{only_the_last, every_other}) {
    const int first = start(my_rank()), end = start(my_rank() + 1);
    const nonzero::DistributedMatrix D(MPI_COMM_WORLD, rows_between(p.A, 3 * first, 3 * end));
    ColumnList axes;
    for (const Numbers& axis : p.axes) axes.emplace_back(axis.begin() + first, axis.begin() + end);
    const Numbers b(p.b.begin() + 3 * first, p.b.begin() + 3 * end);
    // A rank without rows may give no vectors, too.
    for (const Table& coordinates : {to_columns(axes), first < end ? to_columns(axes) : Table()}) {
      const auto result = solve_with_amg("cg", D, b, coordinates, {.coarse_rows = 30}).result;
      EXPECT_TRUE(result.converged());
      EXPECT_LE(result.iterations, allowed);
    }
  }
  const auto empty = distributed(Model());
  EXPECT_TRUE(solve(Cg(empty, Amg(empty)), {}).result.converged());
}

TEST(AmgAcrossRanks, FollowsEachRanksOwnTunedOrdering) {
  const Problem p = with_shuffled_nodes({square(40)});
  const auto T = nonzero::tune(distributed(p.A), {.choice = my_rank() % 2 == 0 ? "v1:slices,reordered" : "v1:crs"});
  const Amg amg(T, {.coarse_rows = 30});
  EXPECT_TRUE(contains(amg.report(), {"tuned matrix's numbering"}));
  const auto [result, x] = solve(Cg(T, amg, {.rtol = 1e-8}), mine(p.b));
  EXPECT_LE(result.iterations, allowed_iterations(p, {.coarse_rows = 30}));
  EXPECT_TRUE(near(applied(distributed(p.A), x), mine(p.b), 1e-6));
}

TEST(AmgAcrossRanks, TakesNewValues) {
  const Model model = square(48);
  Model shifted = model, upwind = model;
  for (Entry& e : shifted.entries) e.value += e.row == e.column ? 0.001 * (e.row % 48) : 0;
  for (Entry& e : upwind.entries) e.value += e.row == e.column ? 1 : e.row == e.column + 1 ? -1 : 0;
  const Numbers b = mine(load(model.rows));
  const auto D = distributed(model);
  const Amg amg(D, {.coarse_rows = 30});
  const Numbers before = applied(amg, b);

  amg.update_values(distributed(scaled(model, 4)));
  Numbers quarter = before;
  for (Number& n : quarter) n /= 4;
  EXPECT_TRUE(near(applied(amg, b), quarter, 1e-5));
  amg.update_values(D);
  EXPECT_EQ(applied(amg, b), before);

  for (const Problem& p : {Problem{shifted}, Problem{.A = upwind, .method = "gmres"}}) {
    D.update_values(my_rows(p.A));
    amg.update_values(D);
    const auto result = solve(nonzero::make_solver(p.method, D, amg, {.rtol = 1e-8}), b).result;
    EXPECT_TRUE(result.converged());
    EXPECT_LE(result.iterations, allowed_iterations(p, {.coarse_rows = 30}));
  }
}

TEST(AmgAcrossRanks, HasASymmetricCycleWithTheSameBitsEveryTime) {
  const Model model = with_shuffled_nodes({square(64)}).A;
  const Numbers x = mine(load(model.rows)), y = mine(random_numbers(model.rows, 2, false));
  const auto dot = [](const Numbers& u, const Numbers& v) {
    return nonzero::dot(MPI_COMM_WORLD, to_scalars<double>(u), to_scalars<double>(v));
  };
  const Amg amg(distributed(model), {.coarse_rows = 30});
  const Numbers Mx = applied(amg, x), My = applied(amg, y);
  EXPECT_GT(dot(x, Mx), 0);
  EXPECT_NEAR(dot(y, Mx), dot(x, My), 1e-7 * dot(x, Mx));
  EXPECT_EQ(applied(amg, x), Mx);
  EXPECT_EQ(applied(Amg(distributed(model), {.coarse_rows = 30}), x), Mx);

  const Table both("both", x.size(), 2);
  nonzero::multiply(amg, to_columns({x, y}), both);
  EXPECT_TRUE(near(columns_of(both)[0], Mx, 1e-10));
  EXPECT_TRUE(near(columns_of(both)[1], My, 1e-10));
}

TEST(AmgAcrossRanks, ReportsAllLevelsAndTheMessagesOfACycleWhichNeitherAllocatesNorReduces) {
  const auto D = distributed(square(64));
  const Amg amg(D, {.coarse_rows = 30});
  const Vector x("x", D.rows()), y("y", D.rows());
  const Events events;
  const MpiCalls cycle = calls_of([&] { nonzero::multiply(amg, x, y); });
  EXPECT_EQ(events.allocations, 0);
  EXPECT_EQ(cycle.reductions, 0);

  const std::string report = amg.report(), without_times = report.substr(0, report.find("set-up"));
  const auto hash = static_cast<int>(std::hash<std::string>()(without_times) % 1000003);
  EXPECT_EQ(largest_of_ranks(hash), hash) << report;
  EXPECT_TRUE(contains(report, {"level 0: 4096 rows, 20224 entries", "level 2"}));
  if (rank_count() == 1) return;
  EXPECT_TRUE(contains(report, {join("20224 entries, on ", rank_count(), " ranks"), "on 1 rank, solved directly",
                                join("at most ", largest_of_ranks(cycle.receives), " messages and ",
                                     largest_of_ranks(cycle.received_bytes), " bytes")}));
}

TEST(AmgAcrossRanks, TakesOnlyItsShareOfMemory) {
  const Narrowing never(Narrowing::never);  // or else only the one process has enough rows
  // On GPUs, a level below 5,000 rows for each rank is gathered, so the second one has to be larger.
  const Model model = square(nonzero::detail::on_host<Kokkos::DefaultExecutionSpace> ? 96 : 400);
  const auto peak = [](const auto& A) {
    const Events events;
    const Amg amg(A, {.coarse_rows = 30});
    return events.peak_bytes;
  };
  const auto alone = largest_of_ranks(my_rank() == 0 ? peak(to_matrix(model)) : 0);
  const auto own = peak(distributed(model));
  // One process reads A in place. A rank copies its values, and extends P by its ghosts' rows.
  EXPECT_LE(own, 2.25 * alone / rank_count());
}

TEST(AmgAcrossRanks, TakesTheLargestOptionsOfAnyRank) {
  const auto D = distributed(square(24));
  const AmgOptions largest{.degree = 3, .coarse_rows = 50};
  const Numbers b = mine(load(24 * 24));
  EXPECT_EQ(applied(Amg(D, is_last_rank() ? largest : AmgOptions{.degree = 1, .coarse_rows = 5}), b),
            applied(Amg(D, largest), b));
}

TEST(OptionsAcrossRanks, AgreeOrAreRefusedOnAll) {
  const auto D = distributed(square(24));
  const auto make = [&](const char* on_last, const char* on_others) {
    return nonzero::make_preconditioner(is_last_rank() ? on_last : on_others, D);
  };
  EXPECT_TRUE(contains(make("chebyshev degree=7", "Chebyshev degree=3").report(), {"degree 7"}));
  EXPECT_TRUE(contains(make("block-jacobi block_size=3", "block-jacobi block_size=2").report(),
                       {is_last_rank() ? "blocks of 3" : "blocks of 2"}));
  EXPECT_TRUE(refuses([&] { make("amg degre=3", "amg"); }, {"did you mean 'degree'?"}));
  if (rank_count() == 1) return;
  EXPECT_TRUE(refuses([&] { make("ilu", "jacobi"); }, {"the preconditioner is not the same on all ranks"}));
  EXPECT_TRUE(
      refuses([&] { nonzero::make_solver(is_last_rank() ? "cg" : "gmres", D); }, {"the method is not the same"}));
}

TEST(AmgAcrossRanks, RaisesOneRanksBadArgumentOnAll) {
  const std::string where = join("(on rank ", rank_count() - 1, ")");
  const auto D = distributed(square(24));
  const auto refuses_on_last = [&](const AmgOptions& bad, const AmgOptions& good, const std::string& cause) {
    return refuses([&] { const Amg amg(D, is_last_rank() ? bad : good); }, {cause, where});
  };
  const Numbers ones(D.rows(), 1);
  Numbers holed = ones;
  holed[5] = not_a_number;
  const AmgOptions constant{to_columns({ones})};
  EXPECT_TRUE(refuses_on_last({.degree = 0}, {}, "degree is 0"));
  EXPECT_TRUE(refuses_on_last({to_columns({Numbers(3, 1)})}, constant, "near_null_space has 3 rows"));
  EXPECT_TRUE(refuses_on_last({to_columns({holed})}, constant, "near_null_space(5, 0) is not finite"));
  EXPECT_TRUE(refuses([&] { const Amg amg(D, {.block_size = is_last_rank() ? 5 : 0}); }, {"block_size is 5"}));
  if (rank_count() == 1) return;
  EXPECT_TRUE(refuses_on_last({}, constant, "0 vectors, but 1 on another rank"));
}

TEST(AmgAcrossRanks, RaisesOneRanksBadMatrixOnAllAndKeepsItsValues) {
  const Model model = square(24);
  const Amg amg(distributed(model), {.coarse_rows = 30});
  const Numbers b = mine(load(model.rows)), before = applied(amg, b);
  const auto with_last_row = [&](int column, double added) {
    Model changed = scaled(model, 2);
    changed.entries.push_back({575, column, added});
    return distributed(merged(changed));
  };
  for (const auto& bad : {with_last_row(575, -8), with_last_row(574, infinity)}) {
    EXPECT_TRUE(refuses([&] { const Amg other(bad); }, {"row 575"}));
    EXPECT_TRUE(refuses([&] { amg.update_values(bad); }, {"row 575"}));
  }
  for (const int column : {0, 570})
    EXPECT_TRUE(refuses([&] { amg.update_values(with_last_row(column, -1)); }, {"another pattern"}));
  EXPECT_EQ(applied(amg, b), before);
}

/// While it lives, the library's allocation of that number fails.
class FailingAllocation {
 public:
  explicit FailingAllocation(int number) {
    left = number;
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t size) {
          if (size > 0 && std::string_view(label).starts_with("Nonzero") && left-- == 0)
            throw std::runtime_error("the test has no memory left");
        });
  }
  ~FailingAllocation() { Kokkos::Tools::Experimental::set_callbacks({}); }
  FailingAllocation(const FailingAllocation&) = delete;
  FailingAllocation& operator=(const FailingAllocation&) = delete;

  static bool happened() { return left < 0; }

 private:
  static inline int left = 0;
};

void expect_each_failed_allocation_on_all(const std::function<void()>& work) {
  int failures = 0;
  for (int number = 0;; ++number, ++failures) {
    const FailingAllocation failing(is_last_rank() ? number : std::numeric_limits<int>::max());
    const auto refused = refuses(work, {join("on rank ", rank_count() - 1)});
    if (!largest_of_ranks(FailingAllocation::happened())) break;
    EXPECT_TRUE(refused) << "allocation " << number;
  }
  EXPECT_GT(failures, 0);
}

TEST(AmgAcrossRanks, RaisesOneRanksLackOfMemoryOnAll) {
  const auto D = distributed(square(12));
  expect_each_failed_allocation_on_all([&] { const Amg amg(D, {.coarse_rows = 30}); });
}

TEST(SetUpsAcrossRanks, RaiseOneRanksLackOfMemoryOnAll) {
  const auto D = distributed(square(12));
  for (const char* name : {"jacobi", "block-jacobi", "chebyshev", "ilu"}) {
    SCOPED_TRACE(name);
    expect_each_failed_allocation_on_all([&] { nonzero::make_preconditioner(name, D); });
  }
  expect_each_failed_allocation_on_all([&] { nonzero::matrix_product(D, D); });
}

TEST(SetUpsAcrossRanks, MirrorATriangle) {
  const Model whole = definite_model({.edge = 7, .shuffled = true});
  Model upper = whole;
  std::erase_if(upper.entries, [](const Entry& e) { return e.column < e.row; });
  const Numbers x = load(whole.rows);
  EXPECT_TRUE(near(applied(nonzero::from_triangle(distributed(upper)), mine(x)), mine(reference_product(whole, x))));
  EXPECT_TRUE(refuses([&] { nonzero::from_triangle(distributed(whole)); }, {"not a triangle"}));
}

TEST(CInterface, HasTheSameAmgAcrossRanks) {
  const Problem p{square(48)};
  const auto rows = my_rows(p.A);
  const std::vector<double> b = to_list(to_scalars<double>(mine(p.b)));
  std::vector<double> x(b.size());
  nz_matrix* A = nullptr;
  nz_solver* cg = nullptr;
  nz_result result{};
  EXPECT_EQ(nz_initialize(), NZ_SUCCESS);
  EXPECT_EQ(nz_matrix_from_rows_d(&A, MPI_COMM_WORLD, rows.rows(), rows.rows(), rows.row_offsets().data(),
                                  rows.columns().data(), rows.values().data(), 0, NZ_DEVICE),
            NZ_SUCCESS);
  EXPECT_EQ(nz_solver_create(&cg, A, "cg", "amg"), NZ_SUCCESS);
  EXPECT_EQ(nz_solve_d(cg, b.data(), x.data(), NZ_HOST, &result), NZ_SUCCESS);
  EXPECT_EQ(nz_finalize(), NZ_SUCCESS);
  EXPECT_LE(result.iterations, allowed_iterations(p));
  EXPECT_TRUE(near(applied(distributed(p.A), Numbers(x.begin(), x.end())), mine(p.b), 1e-6));
}

}  // namespace
}  // namespace test
