#include "trilinos/models.hpp"

namespace test {
namespace {

void expect_products(const Listed& A, const Tpetra::Operator<double>& K) {
  const auto D = nonzero::from_tpetra(K);
  for (const bool transposed : {false, true}) {
    const auto x = vectors_of(transposed ? K.getRangeMap() : K.getDomainMap(), 2, wave);
    Vectors y(transposed ? K.getDomainMap() : K.getRangeMap(), 2);
    nonzero::multiply(D, x->getLocalViewDevice(Tpetra::Access::ReadOnly),
                      y.getLocalViewDevice(Tpetra::Access::ReadWrite),
                      transposed ? nonzero::Op::transpose : nonzero::Op::none);
    EXPECT_LT(distance(y, *times_wave(A, y.getMap(), 2, transposed)), 1e-13);
  }
}

/// With no symmetry in its pattern, an empty row and an empty column.
Listed scattered(int rows, int cols) {
  Listed A{rows, cols};
  for (int i = 1; i < rows; ++i) {
    for (const int j : {i, 3 * i + 1, i * i}) A.entries[{i, j % (cols - 1)}] += wave(i, j);
  }
  return A;
}

TEST(FromTpetra, MultipliesRightUnderAnyRowColumnAndDomainMap) {
  for (const Listed& A : {scattered(18, 18), scattered(12, 21)}) {
    for (const Spread rows : one_to_one) {
      for (const Spread domain : one_to_one) {
        SCOPED_TRACE(testing::Message() << "rows " << int(rows) << ", domain " << int(domain));
        Maps maps{map_of(A.rows, rows), {}, map_of(A.cols, domain)};
        expect_products(A, *crs_of(A, maps));
        maps.columns = map_of(A.cols, Spread::everywhere);
        expect_products(A, *crs_of(A, maps));
      }
    }
  }
}

TEST(FromTpetra, SumsRowsToTheirOwnersInTheRangeMap) {
  const Listed A = scattered(15, 18);
  for (const Spread rows : {Spread::interleaved, Spread::overlapping, Spread::everywhere}) {
    for (const Spread range : one_to_one)
      expect_products(A, *crs_of(A, {map_of(A.rows, rows), map_of(A.rows, range), map_of(A.cols, Spread::backwards)}));
  }
}

TEST(FromTpetra, TakesBlocksUnderAnyMaps) {
  const Listed A = scattered(24, 30);
  for (const int size : {1, 2, 3}) {
    const int rows = A.rows / size, cols = A.cols / size;
    for (const Spread spread : one_to_one) {
      Maps maps{map_of(rows, spread), {}, map_of(cols, spread)};
      expect_products(A, *blocks_of(A, size, maps));
      maps = {maps.rows, map_of(rows, Spread::backwards), map_of(cols, Spread::interleaved),
              map_of(cols, Spread::everywhere)};
      expect_products(A, *blocks_of(A, size, maps));
    }
  }
}

TEST(FromTpetra, TakesUniformMapsWithAnIndexBaseAndAnyCommunicator) {
  const RCP<const Teuchos::Comm<int>> alone = Teuchos::rcp(new Teuchos::SerialComm<int>);
  for (const auto& comm : {Tpetra::getDefaultComm(), alone}) {
    const Global base = Global(1) << (4 * sizeof(Global) + 1);
    const auto map = Teuchos::rcp(new Map(7, base, comm));
    Crs shift(map, 1);
    for (int i = 0; i <= map->getMaxLocalIndex(); ++i) {
      const Global row = map->getGlobalElement(i);
      shift.insertGlobalValues(row, Teuchos::tuple<Global>(base + (row - base + 1) % 7), Teuchos::tuple(1.0));
    }
    shift.fillComplete();
    Vectors x(map, 1), y(map, 1), expected(map, 1);
    x.randomize();
    shift.apply(x, expected);
    nonzero::multiply(nonzero::from_tpetra(shift), x.getLocalViewDevice(Tpetra::Access::ReadOnly),
                      y.getLocalViewDevice(Tpetra::Access::ReadWrite));
    EXPECT_EQ(distance(y, expected), 0);
  }
}

TEST(FromTpetra, ServesNonzerosSolversOnTpetrasVectorsAndKeepsItsOwnValues) {
  const Listed A = diffusion(30);
  RCP<Crs> K = crs_of(A, {map_of(A.rows, Spread::interleaved)});
  const auto b = times_wave(A, K->getRangeMap());
  Vectors x(K->getDomainMap(), 1);
  const auto D = nonzero::from_tpetra(K);
  K->resumeFill();
  K->setAllToScalar(0);
  K = Teuchos::null;
  const nonzero::Cg cg(D, nonzero::Amg(D), {.rtol = 1e-11});
  EXPECT_TRUE(
      cg.solve(b->getLocalViewDevice(Tpetra::Access::ReadOnly), x.getLocalViewDevice(Tpetra::Access::ReadWrite))[0]
          .converged());
  EXPECT_LT(distance_from_wave(x), 1e-8);
}

TEST(FromTpetra, NamesWhatItCannotTakeOnAllRanks) {
  const auto refused = [](const auto& K, const std::string& cause) {
    return refuses([&] { nonzero::from_tpetra(K); }, {"from_tpetra", cause});
  };
  const Listed A = diffusion(3);
  const auto all = map_of(9, Spread::interleaved), fewer = map_of(8, Spread::interleaved);
  EXPECT_TRUE(refused(RCP<Crs>(), "A is null"));
  EXPECT_TRUE(refused(Crs(all, 1), "fillComplete"));
  EXPECT_TRUE(
      refused(nonzero::tpetra_preconditioner(crs_of(A, {all})), "must be a Tpetra::CrsMatrix or BlockCrsMatrix"));
  EXPECT_TRUE(
      refused(crs_of(A, {all, all, fewer, map_of(9, Spread::everywhere)}), "index 8, which its domain map lacks"));
  EXPECT_TRUE(refused(crs_of(A, {all, fewer, all}), "index 8, which its range map lacks"));
  const auto points = map_of(18, Spread::backwards);
  EXPECT_TRUE(refused(BlockCrs(*crs_of(A, {all})->getCrsGraph(), *points, *points, 2), "point maps"));
  if (ranks() == 1) return;
  const auto shared = map_of(9, Spread::overlapping);
  EXPECT_TRUE(refused(crs_of(A, {shared, shared, all}), "range map has an entry on several ranks"));
  EXPECT_TRUE(refused(crs_of(A, {all, all, shared}), "domain map has an entry on several ranks"));
}

}  // namespace
}  // namespace test
