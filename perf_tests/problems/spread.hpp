// A problem as this rank has it: generated in place, or made whole on rank 0 and spread from there.
#pragma once

#include <memory>

#include "problems/problem.hpp"
#include "problems/rows.hpp"

namespace nonzero {
class Partition;
}

namespace bench {

/// Row i of the result is the row `rows[i]`, or empty for `no_row`.
template <class Scalar>
HostMatrix<Scalar> picked(const HostMatrix<Scalar>& A, const std::vector<int>& rows, int cols,
                          const Renumbering& new_column) {
  using namespace nonzero::detail;
  const PickedPattern pattern = picked(A.row_offsets().data(), A.columns().data(), rows, new_column);
  const auto values = allocate<Scalar, Host>("bench::values", std::ssize(pattern.sources));
  for (std::size_t e = 0; e < values.size(); ++e) values(e) = A.values()(pattern.sources[e]);
  return {nonzero::unchecked,
          std::ssize(rows),
          cols,
          uploaded(Host(), "bench::row_offsets", pattern.offsets),
          uploaded(Host(), "bench::columns", pattern.columns),
          values};
}

template <class Scalar>
HostMatrix<Scalar> with_scalar(const HostMatrix<double>& A) {
  return {nonzero::unchecked, A.rows(),
          A.cols(),           A.row_offsets(),
          A.columns(),        nonzero::detail::shared_or_converted<Scalar, Host>(Host(), "bench::values", A.values())};
}

/// All its functions are collective. If the command line names any file, the problem is whole on rank 0.
template <class Scalar>
class Spread {
 public:
  Spread(const Problem& problem, const Options& options);

  /// Of what has a row for each of the problem's, and was made where its matrix was: as `body`, or read by rank 0.
  Table own_part(const Table& made) const;
  HostMatrix<Scalar> own_rows(const HostMatrix<Scalar>& made) const;

  HostMatrix<Scalar> A;  // this rank's rows, with global columns
  Body body;             // as it was made
  int global_rows = 0, first_row = 0;
  Span columns = {};  // the elements of x that are this rank's
  int block = 1;      // the rows of a node: as given, or as the coordinates or the pattern suggest
  /// The number in the problem as given, of any rank's row or column.
  Renumbering original = unchanged;
  std::string report;  // empty for one process in the given order

 private:
  void make_own_rows(const Problem& problem, const Options& options);
  HostMatrix<Scalar> make_whole(const Problem& problem, const Options& options);
  void spread_from_first(const HostMatrix<Scalar>& whole, const Options& options);
  HostMatrix<Scalar> arranged(const HostMatrix<Scalar>& whole) const;
  Table scattered(const Table& whole) const;

  /// On rank 0, the rows that the partition sees: shuffled, and with the last node filled up. Empty: as they are.
  std::vector<int> arrangement_;
  int filling_ = 0, filling_at_ = 0;  // how many rows fill that node, and where the partition put them
  std::shared_ptr<const nonzero::Partition> partition_;
};

}  // namespace bench
