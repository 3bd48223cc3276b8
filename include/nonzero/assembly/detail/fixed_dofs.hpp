// The dofs of one Dirichlet, and the entries that couple the free rows to them.
#pragma once

#include <nonzero/assembly/detail/imprints.hpp>
#include <nonzero/formats/crs_matrix.hpp>

namespace nonzero::detail {

/// A CrsMatrix as an elimination reads it. mpi/dirichlet.hpp has the same for a rank's two blocks.
template <class Scalar, class Ordinal, class Offset>
struct NumberedEntries {
  CrsView<Scalar, Ordinal, Offset> a;

  Index rows() const { return Index(a.rows); }
  Index cols() const { return Index(a.cols); }

  KOKKOS_FUNCTION Scalar& operator[](Index entry) const { return a.values[entry]; }

  /// Calls `visit(column, entry)`.
  template <class Visit>
  KOKKOS_FUNCTION void visit_row(Index i, const Visit& visit) const {
    for (Offset e = a.row_offsets[i]; e < a.row_offsets[i + 1]; ++e) visit(Index(a.columns[e]), Index(e));
  }
};

struct Coupling {
  Index entry, position;  // the latter of its column among the dofs
};

struct FixedDofsView {
  Index rows, count;
  const Index *dofs, *position, *starts;
  const Coupling* couplings;

  KOKKOS_FUNCTION bool is_fixed(Index column) const { return position[column] < count; }
  /// Whether `dofs[k]` has a row here, and is not listed earlier.
  KOKKOS_FUNCTION bool holds_row(Index k) const { return dofs[k] < rows && position[dofs[k]] == k; }
};

template <class Space>
struct FixedDofs {
  using Exec = typename Space::execution_space;

  /// Refuses a dof that is out of range, or whose row has no diagonal entry.
  template <class Matrix>
  void analyse(const Exec& exec, const Matrix& K, const Array<Index, Space>& listed) {
    rows = K.rows();
    dofs = listed;
    const Index count = length(dofs), own_rows = rows;
    check_indices(exec, "Dirichlet", "dofs", dofs, K.cols());
    position = filled<Index, Space>(exec, "Nonzero::Dirichlet::position", K.cols(), count);
    Index* const at = position.data();
    for_each(
        "Nonzero::Dirichlet::mark", exec, count,
        NONZERO_LAMBDA(Index k) { Kokkos::atomic_fetch_min(at + listed(k), k); });
    repeats =
        first_where(
            "Nonzero::Dirichlet::repeats", exec, count, NONZERO_LAMBDA(Index k) { return at[listed(k)] != k; }) < count;
    const Index bare = first_where(
        "Nonzero::Dirichlet::diagonal", exec, count, NONZERO_LAMBDA(Index k) {
          bool absent = listed(k) < own_rows;
          if (absent) K.visit_row(listed(k), [&](Index j, Index) { absent = absent && j != listed(k); });
          return absent;
        });
    if (bare < count)
      fail("Dirichlet", "row ", element(exec, dofs, bare), " of K has no diagonal entry to hold its condition");

    const auto offsets = starts = filled<Index, Space>(exec, "Nonzero::Dirichlet::starts", rows + 1);
    for_each(
        "Nonzero::Dirichlet::count", exec, rows, NONZERO_LAMBDA(Index i) {
          if (at[i] == count) K.visit_row(i, [&](Index j, Index) { offsets(i) += at[j] < count ? 1 : 0; });
        });
    const auto found = couplings =
        allocate<Coupling, Space>("Nonzero::Dirichlet::couplings", counts_to_offsets(exec, offsets));
    for_each(
        "Nonzero::Dirichlet::couplings", exec, rows, NONZERO_LAMBDA(Index i) {
          Index next = offsets(i);
          if (next == offsets(i + 1)) return;
          K.visit_row(i, [&](Index j, Index entry) {
            if (at[j] < count) found(next++) = {entry, at[j]};
          });
        });
    imprints.reserve(exec, count, 1);
  }

  FixedDofsView view() const {
    return {rows, length(dofs), dofs.data(), position.data(), starts.data(), couplings.data()};
  }

  Index serial = next_serial();  // an identity that, unlike an address, no later conditions get
  Index rows = 0;
  Array<Index, Space> dofs;
  Array<Index, Space> position;  // of each column in `dofs`, the first if it repeats; or beyond them
  bool repeats = false;
  Array<Index, Space> starts;  // of each row in `couplings`
  Array<Coupling, Space> couplings;
  Imprints<Space> imprints;
};

}  // namespace nonzero::detail
