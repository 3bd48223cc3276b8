// Constrained across ranks.
#include "assembly/constraint_cases.hpp"
#include "mpi/ranks.hpp"

namespace test {
namespace {

/// A rank's part of the constraints.
struct OwnConstraints {
  explicit OwnConstraints(const HeldBody& body) : T{0, body.K.rows} {
    for (int k = 0; k < std::ssize(body.dofs); ++k) {
      if (owner_of(body.K.rows, body.dofs[k]) != my_rank()) continue;
      for (const Entry& e : body.T.entries) {
        if (e.row == k) T.entries.push_back({T.rows, e.column, e.value});
      }
      T.rows += 1;
      places.push_back(k);
      dofs.push_back(body.dofs[k] - start_of(body.K.rows));
    }
  }

  Numbers share(const Numbers& of_all_dofs) const {
    Numbers own;
    for (const int k : places) own.push_back(of_all_dofs[k]);
    return own;
  }

  /// A rank without ties gives no T.
  template <class Matrix>
  nonzero::Constrained<double> on(const Matrix& K) const {
    return {K, dofs, {.ties = T.entries.empty() ? nonzero::Ties() : to_matrix<double, Device, std::int64_t>(T)}};
  }

  std::vector<int> places, dofs;
  Model T;
};

/// With a second column that is twice the first.
void expect_shared_answer(const nonzero::Solver<double>& solver, const nonzero::Constrained<double>& A,
                          const HeldBody& body, const HeldAnswer& answer) {
  const OwnConstraints own(body);
  const auto with_double = [](const Numbers& first) {
    const Kokkos::View<double**> both("both", first.size(), 2);
    for (const int k : {0, 1})
      nonzero::axpby(k + 1, to_scalars<double>(first), 0, Kokkos::subview(both, Kokkos::ALL, k));
    return both;
  };
  const auto F = with_double(mine(body.f)), U = with_double(Numbers(A.rows(), 3));
  for (const auto& result :
       solver.solve(F, U, nonzero::fixed_at(with_double(own.share(body.g))), {.rtol = 1e-11, .restart = 200}))
    EXPECT_TRUE(result.converged()) << to_string(result.status) << ": " << result.cause;
  EXPECT_TRUE(agrees(columns_of(U)[0], mine(answer.u), answer.u));
  EXPECT_TRUE(agrees(columns_of(U)[1], columns_of(with_double(mine(answer.u)))[1], answer.u));
  EXPECT_TRUE(agrees(columns_of(A.reactions(F, U))[0], own.share(answer.reactions), answer.reactions));
}

TEST(ConstrainedAcrossRanks, GivesTheDirectAnswerForEachKindOfTie) {
  for (const HeldBody& body : held_bodies()) {
    SCOPED_TRACE(body.name);
    const HeldAnswer answer = answer_of(body);
    const OwnConstraints own(body);
    const auto D = distributed(body.K);
    const auto A = own.on(D);
    const nonzero::Amg amg(A, {.coarse_rows = 30});
    amg.update_values(A);
    expect_shared_answer(nonzero::Cg(A, amg), A, body, answer);
    expect_shared_answer(nonzero::Gmres(A, nonzero::Ilu(A)), A, body, answer);

    const auto hidden = own.on(nonzero::make_operator<double>(
        MPI_COMM_WORLD, D.rows(), [D](const auto& exec, auto x, auto y) { nonzero::multiply(exec, D, x, y); }));
    expect_shared_answer(nonzero::Cg(hidden, amg), hidden, body, answer);

    const auto [Ke, fe] = nonzero::eliminate<std::int64_t>(A, to_scalars<double>(mine(body.f)),
                                                           nonzero::fixed_at(to_scalars<double>(own.share(body.g))));
    const nonzero::DistributedMatrix E(MPI_COMM_WORLD, Ke);
    const Solution found = solve(nonzero::Cg(E, nonzero::Amg(E), {.rtol = 1e-12}), to_numbers(fe));
    EXPECT_TRUE(agrees(found.x, mine(answer.u), answer.u));
  }
}

TEST(ConstrainedAcrossRanks, TiesDofsOfReorderedBlocksAndSeesNewValues) {
  HeldBody body{"shuffled", definite_model({.edge = 12, .shuffled = true})};
  for (int i = 0; i < 12; ++i) body.hold(12 * i, i, {{143 - 12 * i, 0.5}, {1, 0.25}});
  body.hold(1, 2);
  const auto tuned = nonzero::tune(distributed(body.K), {.choice = "v1:slices,reordered"});
  const auto A = OwnConstraints(body).on(tuned);
  const nonzero::Cg cg(A, nonzero::Amg(A, {.coarse_rows = 30}));
  expect_shared_answer(cg, A, body, answer_of(body));
  body.K = scaled(body.K, 3);
  tuned.update_values(my_rows(body.K));
  expect_shared_answer(cg, A, body, answer_of(body));
}

TEST(ConstrainedAcrossRanks, PassesForcesToMastersOnOtherRanksBeforeItMeasures) {
  HeldBody body{"ring", bar(3)};  // so that a fourth rank has no rows
  body.hold(2, 0, {{0, 2}});
  const auto A = OwnConstraints(body).on(distributed(body.K));
  EXPECT_DOUBLE_EQ(A.free_norm(to_scalars<double>(mine({1, 4, 1}))), 5);
}

TEST(ConstrainedAcrossRanks, RefusesOnAllRanksWhatIsWrongOnOne) {
  const auto D = distributed(bar(8));
  const std::vector<int> foreign = {is_last_rank() ? D.rows() : 0};
  EXPECT_TRUE(refuses([&] { nonzero::Constrained bad(D, foreign); }, {"outside the range", "rows that it owns"}));

  HeldBody chain{"chain", bar(8)};
  chain.hold(0, 0, {{7, 1}});
  chain.hold(7, 0, {{3, 1}});
  EXPECT_TRUE(refuses([&] { OwnConstraints(chain).on(D); }, {"chain", "column 7"}));

  const nonzero::Constrained A(D, {0});
  const Vector f("f", D.rows()), u("u", D.rows()), longer("longer", D.rows() + (is_last_rank() ? 1 : 0));
  const auto g = nonzero::fixed_at(is_last_rank() ? not_a_number : 0);
  EXPECT_TRUE(refuses([&] { (void)nonzero::Cg(A).solve(f, u, g); }, {"not finite"}));
  EXPECT_TRUE(refuses([&] { nonzero::eliminate(A, f, g); }, {"not finite"}));
  EXPECT_TRUE(refuses([&] { A.reactions(f, longer); }, {"u has length"}));
}

}  // namespace
}  // namespace test
