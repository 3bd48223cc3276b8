// Nonzero for Tpetra, Belos and Stratimikos. This header needs only C++17, and its target is Nonzero::trilinos.
// Every function is collective. A matrix `A` is a Tpetra::CrsMatrix or BlockCrsMatrix, or an RCP to one.
#pragma once

#include <nonzero/interop/detail/tpetra.hpp>

#if __cplusplus > 201703L
#include <nonzero/mpi.hpp>
#endif

namespace nonzero {

/// A DistributedMatrix with a copy of A's entries. Its x has the local entries of A's domain map, and its y those of
/// the range map, so it takes the local Views of Tpetra's vectors. Calling it needs C++20.
template <class Matrix>
auto from_tpetra(const Matrix& A) {
  return detail::matrix_of_tpetra(detail::as_tpetra_operator(A));
}

/// An approximate inverse of A, from its range map to its domain map. It can be applied transposed, and in place.
template <class Scalar = double>
class TpetraPreconditioner : public Tpetra::Operator<Scalar> {
 public:
  /// Takes the values of a matrix with the same maps and pattern, and keeps what depends only on those.
  template <class Matrix>
  void update_values(const Matrix& A) {
    take_values(detail::as_tpetra_operator(A));
  }

  /// What was set up. For people: its form may change.
  virtual std::string report() const = 0;

 private:
  virtual void take_values(const Tpetra::Operator<Scalar>* A) = 0;
};

/// An RCP to a TpetraPreconditioner, from a name and any options, such as "amg degree=3".
template <class Matrix>
auto tpetra_preconditioner(const Matrix& A, const std::string& text = "amg") {
  return detail::preconditioner_of_tpetra(detail::as_tpetra_operator(A), Teuchos::ParameterList().set("Type", text));
}

/// `modes` is the near null space: a MultiVector, an RCP to one, or a View of doubles, row by vector.
template <class Matrix, class Modes>
auto tpetra_preconditioner(const Matrix& A, const std::string& text, const Modes& modes) {
  return detail::preconditioner_with_modes(detail::as_tpetra_operator(A), text, modes);
}

/// From the parameters that trilinos.md lists.
template <class Matrix>
auto tpetra_preconditioner(const Matrix& A, const Teuchos::ParameterList& parameters) {
  return detail::preconditioner_of_tpetra(detail::as_tpetra_operator(A), parameters);
}

/// The translations and rotations of a body in 2 or 3 dimensions, from a vector for each axis with a row for each node.
Kokkos::View<double**, detail::TpetraDevice> rigid_body_modes(const Tpetra::MultiVector<double>& coordinates);

/// Lets the parameters of a Stratimikos builder choose "Preconditioner Type" = "Nonzero".
template <class Builder>
void enable_in(Builder& builder) {
  builder.setPreconditioningStrategyFactory(detail::thyra_factories(), "Nonzero");
}

}  // namespace nonzero
