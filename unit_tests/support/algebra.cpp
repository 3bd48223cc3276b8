#include "support/algebra.hpp"

namespace test {
namespace {

std::vector<std::vector<Entry>> by_row(const Model& A) {
  std::vector<std::vector<Entry>> rows(A.rows);
  for (const Entry& e : merged(A).entries) rows[e.row].push_back(e);
  return rows;
}

}  // namespace

Model reference_submatrix(const Model& A, const std::vector<int>& rows, const std::vector<int>& columns) {
  Model S{static_cast<int>(rows.size()), static_cast<int>(columns.size())};
  std::vector<int> place(A.cols, -1);
  for (int j = 0; j < S.cols; ++j) place[columns[j]] = j;
  const auto of_A = by_row(A);
  for (int i = 0; i < S.rows; ++i) {
    for (const Entry& e : of_A[rows[i]]) {
      if (place[e.column] >= 0) S.entries.push_back({i, place[e.column], e.value});
    }
  }
  return merged(S);
}

Model reference_matrix_product(const Model& A, const Model& B) {
  Model C{A.rows, B.cols};
  const auto of_B = by_row(B);
  for (const Entry& a : A.entries) {
    for (const Entry& b : of_B[a.column]) C.entries.push_back({a.row, b.column, a.value * b.value});
  }
  return merged(C);
}

}  // namespace test
