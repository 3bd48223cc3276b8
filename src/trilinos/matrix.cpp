#include "trilinos/matrix.hpp"

#include <Tpetra_BlockCrsMatrix.hpp>
#include <Tpetra_CrsMatrix.hpp>

#include "trilinos/blocks.hpp"
#include "trilinos/scalars.hpp"

namespace nonzero::detail {
namespace {

/// Whether `points` has the dofs of each of the `nodes` in turn, with the global indices that Tpetra gives them.
bool lists_points_of(const TpetraMap& points, const TpetraMap& nodes, int block) {
  if (local_size(points) != local_size(nodes) * block) return false;
  const auto base = nodes.getIndexBase();
  for (int i = 0; i < local_size(points); ++i) {
    if (points.getGlobalElement(i) != base + (nodes.getGlobalElement(i / block) - base) * block + i % block)
      return false;
  }
  return true;
}

template <class Scalar>
TpetraRows<TpetraValue<Scalar>> local_rows(const char* function, const Tpetra::RowMatrix<Scalar>& A) {
  using BlockMatrix = Tpetra::BlockCrsMatrix<Scalar>;
  const auto* const crs = dynamic_cast<const Tpetra::CrsMatrix<Scalar>*>(&A);
  const auto* const blocked = dynamic_cast<const BlockMatrix*>(&A);
  if (crs == nullptr && blocked == nullptr)
    fail(function, "A is a ", Teuchos::typeName(A), ", but must be a Tpetra::CrsMatrix or BlockCrsMatrix");
  if (!A.isFillComplete()) fail(function, "A is not complete; call its fillComplete first");
  if (crs != nullptr) {
    const auto local = crs->getLocalMatrixDevice();
    return {crs->getCrsGraph().get(), local.graph, local.values};
  }

  const Tpetra::CrsGraph<>& graph = blocked->getCrsGraph();
  const int block = blocked->getBlockSize();
  if (!lists_points_of(*A.getDomainMap(), *graph.getDomainMap(), block) ||
      !lists_points_of(*A.getRangeMap(), *graph.getRangeMap(), block))
    fail(function, "A's point maps are not those that BlockMultiVector::makePointMap gives for the maps of its graph");
  constexpr bool by_rows = std::is_same_v<typename BlockMatrix::little_block_type::array_layout, Kokkos::LayoutRight>;
  return {&graph, graph.getLocalGraphDevice(), blocked->getValuesDevice(), block, by_rows};
}

/// The leading columns that are the domain map's entries, as far as Tpetra has found out.
int same_columns(const Tpetra::CrsGraph<>& graph) {
  const auto importer = graph.getImporter();
  return importer.is_null() ? local_size(*graph.getColMap()) : static_cast<int>(importer->getNumSameIDs());
}

/// Each node's number, as those of its dofs.
std::vector<Index> dofs_of(const std::vector<Index>& nodes, int block) {
  std::vector<Index> dofs(nodes.size() * block);
  for (Index k = 0; k < std::ssize(dofs); ++k) dofs[k] = nodes[k / block] * block + k % block;
  return dofs;
}

/// Sends each row of A, which follow the map `from`, to its owner in `to`. Rows of one global index are summed.
template <class Value>
DistributedMatrix<Value, TpetraExec> rows_moved(const char* function, MPI_Comm comm,
                                                const DistributedMatrix<Value, TpetraExec>& A, const TpetraMap& from,
                                                const TpetraMap& to, const char* name) {
  const TpetraExec exec;
  const Communicator ranks(function, comm);
  const SumPattern pattern = sum_pattern(function, ranks, from, to, name);
  CrsMatrix<Value, TpetraExec, Index> sum;
  together(&ranks, [&] {
    constexpr const char* label = "Nonzero::from_tpetra::sum";
    sum = {exec,
           local_size(to),
           A.global_rows(),
           uploaded(exec, label, pattern.offsets),
           uploaded(exec, label, pattern.columns),
           filled<Value, TpetraExec>(exec, label, std::ssize(pattern.columns), 1)};
  });
  return matrix_product(exec, DistributedMatrix<Value, TpetraExec>(exec, comm, sum, {.owned_cols = A.rows()}), A);
}

}  // namespace

template <class Scalar>
CopyOfTpetra<Scalar> copy_of_tpetra(const char* function, const Tpetra::Operator<Scalar>* A, RowsBy rows_by) {
  using Value = TpetraValue<Scalar>;
  static_assert(require_compiled<Value, TpetraExec>());
  const Region region("Nonzero::from_tpetra");
  if (A == nullptr) fail(function, "A is null");
  const auto* const matrix = dynamic_cast<const Tpetra::RowMatrix<Scalar>*>(A);
  if (matrix == nullptr)
    fail(function, "A is a ", Teuchos::typeName(*A), ", but must be a Tpetra::CrsMatrix or BlockCrsMatrix");
  if (matrix->getRowMap().is_null()) fail(function, "A is default-constructed");
  const RanksOf ranks(function, communicator_of(function, *matrix->getRowMap()));

  TpetraRows<Value> given;
  together(&ranks, [&] { given = local_rows(function, *matrix); });
  const Tpetra::CrsGraph<>& graph = *given.graph;
  const TpetraMap &rows = *graph.getRowMap(), &columns = *graph.getColMap(), &domain = *graph.getDomainMap();
  const int block = given.block;
  if (!domain.isOneToOne()) fail(function, "A's domain map has an entry on several ranks, but must be one to one");
  if (!graph.getRangeMap()->isOneToOne())
    fail(function, "A's range map has an entry on several ranks, but must be one to one");

  const ColumnPlaces places = place_columns(ranks, columns, domain, same_columns(graph));
  TpetraBlocks<Value> blocks;
  together(&ranks,
           [&] { blocks = split_rows(function, given, local_size(rows), local_size(domain), places, columns); });
  const MatrixOfTpetra<Scalar> copy(ranks.comm(), blocks.local, blocks.ghost, dofs_of(places.ghosts, block));

  const bool by_range = rows_by == RowsBy::range_map;
  if (rows.isSameAs(by_range ? *graph.getRangeMap() : domain)) return {copy, block};
  return {rows_moved(function, ranks.comm(), copy, Tpetra::BlockMultiVector<Scalar>::makePointMap(rows, block),
                     by_range ? *A->getRangeMap() : *A->getDomainMap(), by_range ? "range map" : "domain map"),
          block};
}

template <class Scalar>
MatrixOfTpetra<Scalar> matrix_of_tpetra(const Tpetra::Operator<Scalar>* A) {
  return copy_of_tpetra("from_tpetra", A, RowsBy::range_map).matrix;
}

#define NONZERO_INSTANTIATE(Scalar)                                                                   \
  template CopyOfTpetra<Scalar> copy_of_tpetra(const char*, const Tpetra::Operator<Scalar>*, RowsBy); \
  template MatrixOfTpetra<Scalar> matrix_of_tpetra(const Tpetra::Operator<Scalar>*);
NONZERO_FOR_TPETRA_SCALARS(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail
