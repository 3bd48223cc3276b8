// A matrix of any type, as the compiled preconditioners take it.
#pragma once

#include <nonzero/formats/to_crs.hpp>
#include <nonzero/multiply/detail/erase.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>

namespace nonzero::detail {

template <class Scalar, class Exec>
using Entries = CrsMatrix<Scalar, Exec, int, Index>;

/// A preconditioner takes it as it takes a matrix.
template <class Scalar, class Exec>
struct Source {
  using scalar_type = Scalar;
  using execution_space = Exec;

  Index rows() const { return whole.rows; }
  Index cols() const { return whole.cols; }
  Erased<Scalar, Exec> whole;
  Entries<Scalar, Exec> local;  // this rank's rows and columns; only borrowed
  Index first_row = 0;          // of this rank
};

/// Shares what needs no converting.
template <class Scalar, class Exec, class Given, class Space, class Ordinal, class Offset>
Entries<Scalar, Exec> entries_of(const Exec& exec, const char* function,
                                 const CrsMatrix<Given, Space, Ordinal, Offset>& A) {
  require_reachable<Exec, Space>();
  const Pattern<Exec> pattern = compiled_pattern(exec, function, A);
  return {unchecked,       pattern.rows,    pattern.cols,
          pattern.offsets, pattern.columns, shared_or_converted<Scalar, Exec>(exec, "Nonzero::values", A.values())};
}

template <class Scalar, class Exec, template <class, class, class, class> class Format, class Given, class Space,
          class Ordinal, class Offset>
Entries<Scalar, Exec> entries_of(const Exec& exec, const char* function,
                                 const Format<Given, Space, Ordinal, Offset>& A) {
  return entries_of<Scalar>(exec, function, to_crs(exec, A));
}

template <class Scalar, class Exec, class Given, class Space>
Entries<Scalar, Exec> entries_of(const Exec& exec, const char* function, const TunedMatrix<Given, Space>& A) {
  return entries_of<Scalar>(exec, function, A.rows() == 0 ? Entries<Given, Exec>() : state_of(A).untuned(exec));
}

/// mpi/ specializes it too.
template <class Matrix>
struct SourceOf {
  template <class Scalar, class Exec>
  static Source<Scalar, Exec> as(const Exec& exec, const char* function, const Matrix& A) {
    static_assert(!AnyOperator<Matrix>, "nonzero: a preconditioner needs a matrix's entries, which an Operator hides");
    return {erase<Scalar, Exec>(A), entries_of<Scalar>(exec, function, A)};
  }
};

template <class Scalar, class Exec>
struct SourceOf<Source<Scalar, Exec>> {
  template <class>
  static Source<Scalar, Exec> as(const Exec& /*exec*/, const char* /*function*/, const Source<Scalar, Exec>& A) {
    return A;
  }
};

}  // namespace nonzero::detail
