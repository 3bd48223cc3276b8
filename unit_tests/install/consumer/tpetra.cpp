#include <Tpetra_Core.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <iostream>
#include <nonzero/interop/tpetra.hpp>

static_assert(__cplusplus == 201703L, "Nonzero::trilinos must leave its user's standard as it is");

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  const auto map = Teuchos::rcp(new Tpetra::Map<>(1, 0, Tpetra::getDefaultComm()));
  Tpetra::CrsMatrix<> A(map, 1);
  A.insertGlobalValues(0, Teuchos::tuple(map->getMinGlobalIndex()), Teuchos::tuple(4.0));
  A.fillComplete();
  Tpetra::Vector<> v(map);
  v.putScalar(12);
  nonzero::tpetra_preconditioner(A, "jacobi")->apply(v, v);
  std::cout << "v[0] = " << v.getData()[0] << '\n';
}
