// Submatrices and products of plain lists, with sorted rows and repeats summed. No Kokkos here.
#pragma once

#include "support/model.hpp"

namespace test {

Model reference_submatrix(const Model& A, const std::vector<int>& rows, const std::vector<int>& columns);
Model reference_matrix_product(const Model& A, const Model& B);

}  // namespace test
