// Belos and Stratimikos with Nonzero's preconditioners, as a program in C++17 uses them.
#include <BelosLinearProblem.hpp>
#include <BelosPseudoBlockCGSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Stratimikos_DefaultLinearSolverBuilder.hpp>
#include <Teuchos_XMLParameterListHelpers.hpp>
#include <Thyra_TpetraLinearOp.hpp>
#include <Thyra_TpetraThyraWrappers.hpp>

#include "trilinos/models.hpp"

namespace test {
namespace {

using Operator = Tpetra::Operator<double>;
using Teuchos::ParameterList;

/// Solves for `wave`, expects to find it, and returns the iterations.
int iterations_of_cg(const Listed& A, const RCP<const Operator>& K, const RCP<const Operator>& P, int count = 1) {
  const auto x = Teuchos::rcp(new Vectors(K->getDomainMap(), count));
  const auto problem =
      Teuchos::rcp(new Belos::LinearProblem<double, Vectors, Operator>(K, x, times_wave(A, K->getRangeMap(), count)));
  problem->setLeftPrec(P);
  problem->setProblem();
  const auto control = Teuchos::parameterList();
  control->set("Convergence Tolerance", 1e-12).set("Maximum Iterations", 300);
  Belos::PseudoBlockCGSolMgr<double, Vectors, Operator> cg(problem, control);
  EXPECT_EQ(cg.solve(), Belos::Converged);
  EXPECT_LT(distance_from_wave(*x), 1e-7);
  return cg.getNumIters();
}

void write_values(const Listed& A, Crs& K) {
  const auto domain = K.getDomainMap(), range = K.getRangeMap();
  K.resumeFill();
  for (const auto& [at, value] : A.entries) {
    const Global column = at.second;
    if (K.getRowMap()->isNodeGlobalElement(at.first)) K.replaceGlobalValues(at.first, 1, &value, &column);
  }
  K.fillComplete(domain, range);
}

Listed shifted(Listed A, double shift) {
  for (int i = 0; i < A.rows; ++i) A.entries[{i, i}] += shift * (1 + i % 7);
  return A;
}

TEST(Belos, ConvergesUnderAnyMapAndAgainAfterNewValues) {
  const Listed A = diffusion(40), B = shifted(A, 5);
  for (const Spread spread : one_to_one) {
    SCOPED_TRACE(int(spread));
    const auto K = crs_of(A, {map_of(A.rows, spread), {}, {}, map_of(A.cols, Spread::everywhere)});
    const auto P = nonzero::tpetra_preconditioner(K, "amg");
    EXPECT_LE(iterations_of_cg(A, K, P, 2), 16);
    write_values(B, *K);
    P->update_values(K);
    EXPECT_LE(iterations_of_cg(B, K, P), 13);
  }
}

TEST(Belos, ConvergesOnRowsThatRanksShare) {
  const Listed A = diffusion(40);
  const auto K = crs_of(A, {map_of(A.rows, Spread::overlapping), map_of(A.rows, Spread::in_order)});
  EXPECT_LE(iterations_of_cg(A, K, nonzero::tpetra_preconditioner(*K)), 16);
}

constexpr int length = 90, height = 8;

RCP<Vectors> truss_coordinates(Spread spread) {
  return vectors_of(map_of(length * height, spread), 2,
                    [](int i, int axis) { return axis == 0 ? i / height : i % height; });
}

RCP<Vectors> truss_modes(const RCP<const Map>& map) {
  return vectors_of(map, 3, [](int i, int k) {
    const int node = i / 2, turned = i % 2 == 0 ? -(node % height) : node / height;
    return k == 2 ? turned : int(i % 2 == k);
  });
}

TEST(Belos, GainsFromModesOrCoordinatesHoweverTheyAreGiven) {
  const Listed A = truss(length, height);
  const Spread spread = Spread::first_rank_empty;
  const auto coordinates = truss_coordinates(spread);
  const RCP<const Operator> points = crs_of(A, {map_of(A.rows, spread, 2)}),
                            blocks = blocks_of(A, 2, {coordinates->getMap()});
  const auto modes = truss_modes(points->getDomainMap());
  const std::string text = "amg coarse_rows=50";
  for (const auto& K : {points, blocks}) {
    EXPECT_GE(iterations_of_cg(A, K, nonzero::tpetra_preconditioner(K, text, RCP<Vectors>())), 35);
    for (const auto& P :
         {nonzero::tpetra_preconditioner(K, text, modes), nonzero::tpetra_preconditioner(K, text, *modes),
          nonzero::tpetra_preconditioner(K, text, nonzero::rigid_body_modes(*coordinates)),
          nonzero::tpetra_preconditioner(K, ParameterList().set("Type", text).set("Coordinates", coordinates))})
      EXPECT_LE(iterations_of_cg(A, K, P), 26);
  }
}

TEST(TpetraPreconditioner, InvertsFromTheRangeMapToADomainMapThatDiffers) {
  const Listed A = diffusion(8, 3);
  for (const Spread domain : one_to_one) {
    const auto K = crs_of(A, {map_of(A.rows, Spread::interleaved), {}, map_of(A.cols, domain)});
    const auto P = nonzero::tpetra_preconditioner(K, "amg coarse_rows=100");  // one level, which is inverted
    EXPECT_TRUE(P->hasTransposeApply());
    Vectors x(P->getRangeMap(), 2), y(P->getDomainMap(), 2);
    x.putScalar(NAN), y.putScalar(NAN);
    P->apply(*times_wave(A, K->getRangeMap(), 2), x);
    EXPECT_LT(distance_from_wave(x), 1e-5);
    P->apply(*times_wave(A, K->getDomainMap(), 2, true), y, Teuchos::TRANS);
    EXPECT_LT(distance_from_wave(y), 1e-5);
    P->apply(*times_wave(A, K->getDomainMap(), 2, true), y, Teuchos::CONJ_TRANS, 3, -2);
    EXPECT_LT(distance_from_wave(y), 1e-4);
  }
}

TEST(TpetraPreconditioner, TakesModesOnEitherMap) {
  const Listed A = truss(length, height);
  const auto range = map_of(A.rows, Spread::backwards, 2), domain = map_of(A.rows, Spread::in_order, 2);
  const auto applied = [&](const RCP<const Map>& of_rows, const RCP<const Map>& of_modes) {
    Vectors x(domain, 1);
    nonzero::tpetra_preconditioner(crs_of(A, {of_rows, {}, domain}), "amg", truss_modes(of_modes))
        ->apply(*times_wave(A, of_rows), x);
    return x;
  };
  const Vectors expected = applied(domain, domain);
  EXPECT_LT(distance(applied(range, domain), expected), 1e-3);
  EXPECT_LT(distance(applied(range, range), expected), 1e-3);
  EXPECT_TRUE(refuses([&] { applied(domain, range); }, {"neither A's domain map nor its range map"}));
}

TEST(TpetraPreconditioner, WorksInPlaceAndOnScatteredVectors) {
  const Listed A = diffusion(8, 3);
  const auto map = map_of(A.rows, Spread::first_rank_empty);
  const auto P = nonzero::tpetra_preconditioner(crs_of(A, {map}), "amg coarse_rows=100");
  const auto v = times_wave(A, map, 3);
  const auto outer = v->subViewNonConst(Teuchos::tuple<std::size_t>(2, 0)), middle = v->subViewNonConst({1, 1});
  EXPECT_FALSE(outer->isConstantStride());
  P->apply(*outer, *outer);
  P->apply(*middle, *middle);
  EXPECT_LT(distance_from_wave(*v), 1e-5);
}

TEST(TpetraPreconditioner, TakesOptionsThatAreListsOrMatrices) {
  const Listed A = diffusion(30);
  Listed pairs{A.rows, A.rows / 2};
  for (int i = 0; i < A.rows; ++i) pairs.entries[{i, i / 2}] = 1;
  const auto map = map_of(A.rows, Spread::in_order);
  const auto K = crs_of(A, {map}), P = crs_of(pairs, {map, map, map_of(pairs.cols, Spread::in_order)});
  EXPECT_TRUE(contains(nonzero::tpetra_preconditioner(K, ParameterList().set("prolongation", P))->report(),
                       {"level 1: 450 rows"}));
  const auto listed = ParameterList().set("Type", "saddle-point").set("constraints", Teuchos::Array<int>(1, 9999));
  EXPECT_TRUE(refuses([&] { nonzero::tpetra_preconditioner(K, listed); }, {"constraints", "9999"}));
}

TEST(TpetraPreconditioner, TakesTheGradientAndTheVerticesOfEdgeElements) {
  constexpr int cells = 20, side = cells + 1, each_way = cells * side;
  Listed A{2 * each_way, 2 * each_way}, G{A.rows, side * side};
  for (int v = 0; v < G.cols; ++v) {
    const int i = v % side, j = v / side, along = j * cells + i, up = each_way + v;
    if (i < cells) G.entries[{along, v}] = -1, G.entries[{along, v + 1}] = 1;
    if (j < cells) G.entries[{up, v}] = -1, G.entries[{up, v + side}] = 1;
    const std::array edges = {along, up + 1, along + cells, up};
    for (int k = 0; k < 16 && i < cells && j < cells; ++k)
      A.entries[{edges.at(k / 4), edges.at(k % 4)}] += (k / 8 == k % 4 / 2 ? 1 : -1) + (k / 4 == k % 4 ? 1e-3 : 0);
  }
  const auto edges = map_of(A.rows, Spread::interleaved), vertices = map_of(G.cols, Spread::backwards);
  const auto K = crs_of(A, {edges});
  const Values position = [](int v, int axis) { return axis == 0 ? v % side : v / side; };
  ParameterList list;
  list.set("Type", "auxiliary-space").set("gradient", crs_of(G, {edges, edges, vertices}));
  list.set("Coordinates", vectors_of(vertices, 2, position));
  EXPECT_LE(iterations_of_cg(A, K, nonzero::tpetra_preconditioner(K, list)), 14);
  list.set("Coordinates", vectors_of(map_of(G.cols, Spread::in_order), 2, position));
  EXPECT_TRUE(refuses([&] { nonzero::tpetra_preconditioner(K, list); }, {"not the domain map of gradient"}));
}

TEST(TpetraPreconditioner, NamesBadInputOnAllRanks) {
  const Listed A = diffusion(6);
  const auto map = map_of(A.rows, Spread::interleaved), other = map_of(A.rows + 1, Spread::interleaved);
  const auto K = crs_of(A, {map});
  const auto refused = [&](const ParameterList& list, const std::vector<std::string>& parts) {
    return refuses([&] { nonzero::tpetra_preconditioner(K, list); }, parts);
  };
  EXPECT_TRUE(refused(ParameterList().set("Type", "amgg"), {"'amgg'"}));
  EXPECT_TRUE(refused(ParameterList().set("Type", 3), {"Type is of type int"}));
  EXPECT_TRUE(refused(ParameterList().set("degree", rank() == ranks() - 1 ? 0 : 2), {"degree is 0"}));
  EXPECT_TRUE(refused(ParameterList().set("degree", ParameterList()), {"degree is of type"}));
  EXPECT_TRUE(refused(ParameterList().set("Nullspace", "modes.mtx"), {"Nullspace is of type string"}));
  EXPECT_TRUE(refused(ParameterList().set("Nullspace", vectors_of(other, 1, wave)), {"near_null_space has"}));
  EXPECT_TRUE(refused(ParameterList().set("Coordinates", vectors_of(other, 2, wave)), {"Coordinates has", "37 nodes"}));
  EXPECT_TRUE(refuses([&] { nonzero::tpetra_preconditioner(crs_of(A, {map, map, other})); }, {"36 x 37"}));

  const auto P = nonzero::tpetra_preconditioner(K);
  Vectors one(map, 1), two(map, 2), longer(other, 1);
  EXPECT_TRUE(refuses([&] { P->apply(longer, one); }, {"X has", "A's range map"}));
  EXPECT_TRUE(refuses([&] { P->apply(one, longer); }, {"Y has", "A's domain map"}));
  EXPECT_TRUE(refuses([&] { P->apply(one, two); }, {"X has 1 vectors, but Y has 2"}));
  Listed wider = A;
  wider.entries[{0, 34}] = wider.entries[{34, 0}] = -0.1;
  EXPECT_TRUE(refuses([&] { P->update_values(crs_of(wider, {map})); }, {"pattern"}));
  EXPECT_TRUE(refuses([&] { P->update_values(crs_of(A, {map_of(A.rows, Spread::backwards)})); },
                      {"another domain or range map"}));
}

/// Belos' GMRES, with these parameters for Nonzero.
class FromXml {
 public:
  explicit FromXml(const std::string& parameters)
      : list_(Teuchos::getParametersFromXmlString(R"(
          <ParameterList>
            <Parameter name="Linear Solver Type" type="string" value="Belos"/>
            <Parameter name="Preconditioner Type" type="string" value="Nonzero"/>
            <ParameterList name="Preconditioner Types">
              <ParameterList name="Nonzero">)" + parameters +
                                                  R"(</ParameterList>
            </ParameterList>
          </ParameterList>)")) {
    gmres().set("Convergence Tolerance", 1e-12);
    nonzero::enable_in(builder_);
    builder_.setParameterList(list_);
    factory_ = builder_.createLinearSolveStrategy("");
    solver_ = factory_->createOp();
  }

  ParameterList& nonzero() { return list_->sublist("Preconditioner Types").sublist("Nonzero"); }

  /// Solves for `wave`, expects to find it, and returns the iterations.
  int iterations(const Listed& A, const RCP<const Crs>& K) {
    const auto x = Teuchos::rcp(new Vectors(K->getDomainMap(), 1));
    Thyra::initializeOp(*factory_, Thyra::createConstLinearOp(RCP<const Operator>(K)), solver_.ptr());
    const auto status =
        Thyra::solve(*solver_, Thyra::NOTRANS, *Thyra::createMultiVector(times_wave(A, K->getRangeMap())),
                     Thyra::createMultiVector(x).ptr());
    EXPECT_EQ(status.solveStatus, Thyra::SOLVE_STATUS_CONVERGED);
    EXPECT_LT(distance_from_wave(*x), 1e-8);
    return status.extraParameters->get<int>("Belos/Iteration Count");
  }

  /// What the factory makes of each matrix in turn, in one object.
  std::vector<RCP<const nonzero::TpetraPreconditioner<>>> preconditioners(
      const std::vector<RCP<const Operator>>& matrices) {
    const auto factory = builder_.createPreconditioningStrategy("");
    const auto holder = factory->createPrec();
    std::vector<RCP<const nonzero::TpetraPreconditioner<>>> made;
    for (const auto& K : matrices) {
      Thyra::initializePrec(*factory, Thyra::createConstLinearOp(K), holder.ptr());
      made.push_back(Teuchos::rcp_dynamic_cast<const nonzero::TpetraPreconditioner<>>(
          Thyra::TpetraOperatorVectorExtraction<double, int, Global, Map::node_type>::getConstTpetraOperator(
              holder->getUnspecifiedPrecOp())));
    }
    return made;
  }

 private:
  ParameterList& gmres() {
    return list_->sublist("Linear Solver Types").sublist("Belos").sublist("Solver Types").sublist("Pseudo Block GMRES");
  }

  RCP<ParameterList> list_;
  Stratimikos::DefaultLinearSolverBuilder builder_;
  RCP<Thyra::LinearOpWithSolveFactoryBase<double>> factory_;
  RCP<Thyra::LinearOpWithSolveBase<double>> solver_;
};

TEST(Stratimikos, SolvesAgainAfterNewValuesOrANewPattern) {
  for (const Spread spread : {Spread::interleaved, Spread::first_rank_empty}) {
    FromXml solver("");
    const Listed A = diffusion(40, 0.5), B = shifted(A, 5);
    Listed C = A;
    C.entries[{0, 800}] = -0.1;
    const auto K = crs_of(A, {map_of(A.rows, spread)});
    EXPECT_LE(solver.iterations(A, K), 14);
    write_values(B, *K);
    EXPECT_LE(solver.iterations(B, K), 6);
    EXPECT_LE(solver.iterations(C, crs_of(C, {map_of(C.rows, spread)})), 14);
  }
}

// On one rank this is large enough for a cycle on float vectors, which would mislead a GMRES that is not flexible.
TEST(Stratimikos, GivesGmresALinearPreconditioner) {
  const Listed A = diffusion(92);
  EXPECT_LE(FromXml("").iterations(A, crs_of(A, {map_of(A.rows, Spread::in_order)})), 16);
}

TEST(Stratimikos, SetsOptionsOfEachTypeAndTakesCoordinates) {
  const Listed A = truss(length, height);
  const auto K = crs_of(A, {map_of(A.rows, Spread::in_order, 2)});
  FromXml solver(R"(<Parameter name="degree" type="int" value="3"/>
                    <Parameter name="Strength Threshold" type="double" value="0.1"/>
                    <Parameter name="smoother" type="string" value="l1_jacobi"/>
                    <Parameter name="coarse_rows" type="string" value="20"/>)");
  solver.nonzero().set("Coordinates", truss_coordinates(Spread::in_order));
  const auto b = times_wave(A, K->getRangeMap());
  Vectors x(K->getDomainMap(), 1), expected(K->getDomainMap(), 1);
  solver.preconditioners({K})[0]->apply(*b, x);
  nonzero::tpetra_preconditioner(K, "amg degree=3 strength_threshold=0.1 smoother=l1_jacobi coarse_rows=20",
                                 truss_modes(K->getDomainMap()))
      ->apply(*b, expected);
  EXPECT_LT(distance(x, expected), 1e-6);
  EXPECT_TRUE(contains(
      FromXml(R"(<Parameter name="Type" type="string" value="ilu"/>)").preconditioners({K})[0]->report(), {"ILU"}));
}

TEST(Stratimikos, ReusesItsSetUpUnlessToldNotTo) {
  const Listed A = diffusion(6);
  const Maps maps{map_of(A.rows, Spread::interleaved)};
  const std::vector<RCP<const Operator>> matrices = {crs_of(A, maps), crs_of(shifted(A, 1), maps)};
  const auto reused = FromXml("").preconditioners(matrices);
  EXPECT_EQ(reused[0].get(), reused[1].get());
  const auto fresh = FromXml(R"(<Parameter name="Reuse" type="bool" value="false"/>)").preconditioners(matrices);
  EXPECT_NE(fresh[0].get(), fresh[1].get());
}

TEST(Stratimikos, NamesAWrongParameter) {
  const Listed A = diffusion(6);
  const auto K = crs_of(A, {map_of(A.rows, Spread::interleaved)});
  const auto refused = [&](const std::string& parameter, const std::vector<std::string>& parts) {
    return refuses([&] { FromXml("<Parameter " + parameter + "/>").iterations(A, K); }, parts);
  };
  EXPECT_TRUE(refused(R"(name="degre" type="int" value="3")", {"no parameter 'degre'", "did you mean 'degree'"}));
  EXPECT_TRUE(refused(R"(name="degree" type="double" value="2.5")", {"degree is 2.5"}));
  EXPECT_TRUE(refused(R"(name="smoother" type="string" value="sor")", {"smoother 'sor'"}));
  EXPECT_TRUE(refused(R"(name="Reuse" type="int" value="1")", {"Reuse is of type int"}));
}

}  // namespace
}  // namespace test
