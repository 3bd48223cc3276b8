// A problem in the device's memory, with two vectors, as our kernels and the peers take it.
#pragma once

#include <any>
#include <nonzero/tuning/tuned_matrix.hpp>

#include "kernel.hpp"
#include "problems/spread.hpp"
#include "report/results.hpp"

namespace bench {

using Exec = Kokkos::DefaultExecutionSpace;

template <class Scalar>
using Map = nonzero::detail::MapPointer<Scalar, Exec>;

/// Whether --precision mixed runs under vectors of `Scalar`.
template <class Scalar>
inline constexpr bool takes_float_values = std::is_same_v<Scalar, double>&& nonzero::detail::is_compiled<float>;

/// The matrix in one of our formats.
template <class Scalar>
struct Stored {
  nonzero::Operator<Scalar> A;
  Kernel kernel;                              // its product on the Operands' vectors
  std::function<Map<Scalar>()> with_entries;  // for a preconditioner
};

template <class Scalar>
struct Operands {
  Operands(const Problem& problem, const Options& options);

  /// Makes the kernel of that name, which is no peer's. Throws Unsuited if the format refuses the matrix.
  Stored<Scalar> store(std::string_view kernel) const;

  const Problem& problem;
  const Options& options;
  Spread<Scalar> spread;

  nonzero::CrsMatrix<Scalar> A;         // this rank's rows
  nonzero::CrsMatrix<float> narrow;     // for --precision mixed: A, whose values are then all floats
  Kokkos::View<Scalar*> x, x_right, y;  // as in RawProduct
  RawProduct raw;
  ProblemResults results;  // with none yet
  /// Under mpirun, the DistributedMatrix that solvers start from. Like a peer's own matrix, it is made once, untimed.
  mutable std::any distributed;
};

template <class Scalar>
Stored<Scalar> distribute(const Operands<Scalar>& operands, std::string_view kernel);

/// A further matrix in the device's memory, from each rank's rows. Without `own_cols` it is square. Collective.
template <class Scalar>
Map<Scalar> on_ranks(const HostMatrix<Scalar>& own_rows, int own_cols = -1);

/// These two share an array that holds column after column.
template <class Array>
auto as_left(const Array& array, int rows, int count) {
  return Kokkos::View<typename Array::value_type**, Kokkos::LayoutLeft, typename Array::device_type>(array.data(), rows,
                                                                                                     count);
}
template <class Array>
Array column_in(const Array& array, int rows, int k) {
  return Array(array.data() + std::size_t{1} * rows * k, rows);
}

template <class Vector>
double norm_over_ranks(const Vector& v) {
  return nonzero::detail::norm_over(Exec(), world().ranks, nonzero::detail::as_vector<Exec>(v));
}

template <class KokkosLayout, class Scalar, class Matrix>
std::function<void()> product_of_columns(const RawProduct& p, const Matrix& A, nonzero::Op op, Scalar* x, Scalar* y) {
  using Columns = Kokkos::View<Scalar**, KokkosLayout>;
  return [A, op, from = Columns(x, p.x_length(), p.vectors), to = Columns(y, p.y_length(), p.vectors)] {
    nonzero::multiply(A, from, to, op);
  };
}

/// The product that the options ask for, on the operands' vectors. A second layout compiles a format's kernels once
/// more, so only the main ones have it.
template <bool BothLayouts, class Scalar, class Matrix>
Kernel kernel_of(const Operands<Scalar>& o, const Matrix& A, double bytes, const std::string& note = {}) {
  const nonzero::Op op = o.raw.transposed ? nonzero::Op::transpose : nonzero::Op::none;
  Kernel kernel{{}, bytes, note};
  if (o.raw.vectors == 1) {
    kernel.run = [A, op, &o] { nonzero::multiply(A, o.x, o.y, op); };
  } else if (o.options.variant.layout == Layout::left) {
    kernel.run = product_of_columns<Kokkos::LayoutLeft>(o.raw, A, op, o.x.data(), o.y.data());
  } else if constexpr (BothLayouts) {
    kernel.run = product_of_columns<Kokkos::LayoutRight>(o.raw, A, op, o.x_right.data(), o.y.data());
    kernel.layout = Layout::right;
  }
  return kernel;
}

/// Of the values and indices.
template <class Value>
double crs_bytes(const nonzero::CrsMatrix<Value>& A) {
  return (sizeof(Value) + 4.0) * A.nnz() + 4.0 * A.rows();
}

}  // namespace bench
