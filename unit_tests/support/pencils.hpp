// Small eigenproblems as plain lists, and their eigenvalues by a dense solve.
#pragma once

#include "solvers/lobpcg/dense.hpp"
#include "support/columns.hpp"

namespace test {

struct PencilModel {
  Model K, M;
};

/// The smallest, by LAPACK on M x = mu (K + M) x. K and M are semidefinite.
inline std::vector<double> dense_eigenvalues(const PencilModel& pencil, int count) {
  const int n = pencil.K.rows;
  nonzero::detail::Dense mass(n, n);
  for (const Entry& e : pencil.M.entries) mass(e.row, e.column) += e.value;
  nonzero::detail::Dense sum = mass;
  for (const Entry& e : pencil.K.entries) sum(e.row, e.column) += e.value;
  const std::vector<double> inverses = nonzero::detail::hermitian_eigenpairs(mass, sum).value().values;
  std::vector<double> values(count);
  for (int k = 0; k < count; ++k) values[k] = 1 / inverses[n - 1 - k] - 1;
  return values;
}

/// Whether it has converged, and each value is within `tolerance` of the expected one, relative to that or to `least`.
inline testing::AssertionResult has_eigenvalues(const nonzero::EigenResult& result, const std::vector<double>& expected,
                                                double tolerance = 1e-9, double least = 0) {
  if (!result.converged()) {
    return testing::AssertionFailure() << to_string(result.status) << " after " << result.iterations << ": "
                                       << result.cause;
  }
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const double error = result.eigenvalues.at(k) - expected[k];
    if (!(std::abs(error) <= tolerance * std::max(std::abs(expected[k]), least)))
      return testing::AssertionFailure() << "eigenvalue " << k << " of " << expected[k] << " is off by " << error;
  }
  return testing::AssertionSuccess();
}

template <class Solver>
nonzero::EigenResult from_zeros(const Solver& solver, std::int64_t rows, int count) {
  return find_modes(solver, ColumnList(count, Numbers(rows))).result;
}

/// A string of linear elements with free ends, or held by a spring of 1 beyond each.
inline PencilModel string_pencil(int nodes, bool free) {
  PencilModel string{band(nodes, 2, -1), band(nodes, 4.0 / 6, 1.0 / 6)};
  for (const int end : {0, nodes - 1}) {
    if (!free) break;
    string.K.entries[end].value /= 2;
    string.M.entries[end].value /= 2;
  }
  return string;
}

/// u(dofs) = T u, with a row of T for each of the dofs.
struct TiedDofs {
  std::vector<int> dofs;
  Model T;

  /// P^H A P on the free dofs.
  Model reduced(const Model& A) const {
    std::vector<std::vector<Entry>> rows_of_P(A.rows);
    std::vector<int> place(A.rows, -1);
    int free = 0;
    for (int i = 0; i < A.rows; ++i) {
      if (std::find(dofs.begin(), dofs.end(), i) == dofs.end()) rows_of_P[i] = {{i, place[i] = free++, 1}};
    }
    for (const Entry& e : T.entries) rows_of_P[dofs[e.row]].push_back({dofs[e.row], place[e.column], e.value});
    Model result{free, free};
    for (const Entry& e : A.entries) {
      for (const Entry& left : rows_of_P[e.row]) {
        for (const Entry& right : rows_of_P[e.column])
          result.entries.push_back({left.column, right.column, std::conj(left.value) * e.value * right.value});
      }
    }
    return result;
  }

  /// Whether the modes meet the constraints, and X^H M X is the identity.
  testing::AssertionResult are_met_by(const ColumnList& X, const Model& M) const {
    for (std::size_t k = 0; k < X.size(); ++k) {
      Numbers found, products, unit(X.size());
      for (const int dof : dofs) found.push_back(X[k][dof]);
      if (auto met = near(found, reference_product(T, X[k]), 1e-13); !met) return met << ", of the dofs of mode " << k;
      for (const Numbers& other : X) products.push_back(inner(other, reference_product(M, X[k])));
      unit[k] = 1;
      if (auto met = near(products, unit, 1e-10); !met) return met << ", of column " << k << " of X^H M X";
    }
    return testing::AssertionSuccess();
  }
};

/// For a string: one fixed node, its ends tied to each other, and a node that hangs between its neighbours.
inline TiedDofs ring_with_a_fixed_and_a_hanging_node(int nodes) {
  return {{3, nodes - 1, nodes / 2}, {3, nodes, {{1, 0, 1}, {2, nodes / 2 - 1, 0.25}, {2, nodes / 2 + 1, 0.75}}}};
}

}  // namespace test
