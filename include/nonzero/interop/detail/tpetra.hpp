// What src/trilinos compiles, for Tpetra's default ordinals and node. It is C++17.
#pragma once

#include <Teuchos_AbstractFactory.hpp>
#include <Teuchos_ParameterList.hpp>
#include <Tpetra_MultiVector.hpp>
#include <Tpetra_Operator.hpp>
#include <nonzero/core/error.hpp>

namespace Thyra {
template <class Scalar>
class PreconditionerFactoryBase;
}  // namespace Thyra

namespace nonzero {

template <class Scalar, class Space>
class DistributedMatrix;
template <class Scalar>
class TpetraPreconditioner;

namespace detail {

using TpetraDevice = Tpetra::Map<>::device_type;
using TpetraExec = TpetraDevice::execution_space;
using TpetraModes = Kokkos::View<const double**, Kokkos::LayoutStride, TpetraDevice>;

/// Tpetra's std::complex is Kokkos::complex in its Views.
template <class Scalar>
using TpetraValue = typename Tpetra::MultiVector<Scalar>::impl_scalar_type;
template <class Scalar>
using MatrixOfTpetra = DistributedMatrix<TpetraValue<Scalar>, TpetraExec>;

template <class Scalar>
const Tpetra::Operator<Scalar>* as_tpetra_operator(const Tpetra::Operator<Scalar>& A) {
  return &A;
}
template <class Matrix>
const Tpetra::Operator<typename Matrix::scalar_type>* as_tpetra_operator(const Teuchos::RCP<Matrix>& A) {
  return A.get();
}

template <class Scalar>
MatrixOfTpetra<Scalar> matrix_of_tpetra(const Tpetra::Operator<Scalar>* A);

template <class Scalar>
Teuchos::RCP<TpetraPreconditioner<Scalar>> preconditioner_of_tpetra(const Tpetra::Operator<Scalar>* A,
                                                                    const Teuchos::ParameterList& parameters,
                                                                    const TpetraModes& modes = {});

template <class Scalar, class Modes>
auto preconditioner_with_modes(const Tpetra::Operator<Scalar>* A, const std::string& text, const Modes& modes) {
  using Vectors = Tpetra::MultiVector<Scalar>;
  Teuchos::ParameterList parameters;
  parameters.set("Type", text);
  if constexpr (Kokkos::is_view<Modes>::value) {
    return preconditioner_of_tpetra(A, parameters, modes);
  } else if constexpr (std::is_base_of_v<Vectors, Modes>) {
    return preconditioner_of_tpetra(A, parameters.set("Nullspace", Teuchos::rcpFromRef<const Vectors>(modes)));
  } else {
    return preconditioner_of_tpetra(A, parameters.set("Nullspace", Teuchos::RCP<const Vectors>(modes)));
  }
}

Teuchos::RCP<const Teuchos::AbstractFactory<Thyra::PreconditionerFactoryBase<double>>> thyra_factories();

}  // namespace detail
}  // namespace nonzero
