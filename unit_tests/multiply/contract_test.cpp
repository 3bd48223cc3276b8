// The contract of multiply, for every format, scalar and index type.
#include <gtest/gtest.h>

#include <cmath>

#include "multiply/subject.hpp"

namespace test {
namespace {

Numbers poison(std::size_t count) { return Numbers(count, {not_a_number, not_a_number}); }

class Contract : public testing::TestWithParam<Subject> {
 protected:
  static Numbers multiply(const Model& A, const Call& call) { return GetParam().make(A)(call); }
};

TEST_P(Contract, BetaZeroNeverReadsY) {
  EXPECT_EQ(multiply(tridiagonal(), {.x = {1, 2, 3}, .y = poison(3)}), Numbers({0, 0, 4}));
  EXPECT_EQ(multiply(tridiagonal(), {.x = {1, 2, 3}, .y = poison(3), .transpose = true}), Numbers({0, 0, 4}));
}

TEST_P(Contract, AlphaZeroNeverReadsX) {
  EXPECT_EQ(multiply(tridiagonal(), {.alpha = 0, .x = poison(3), .beta = 2, .y = {1, 2, 3}}), Numbers({2, 4, 6}));
  EXPECT_EQ(multiply(tridiagonal(), {.alpha = 0, .x = poison(3), .y = poison(3)}), Numbers(3));
}

TEST_P(Contract, OneRowAddsToY) {
  EXPECT_EQ(multiply(dense({{1, 0, 2}}), {.x = {1, 2, 3}, .beta = 1, .y = {10}}), Numbers{17});
}

TEST_P(Contract, EmptyMatricesOnlyScaleY) {
  for (const Model& A : {Model{0, 0}, Model{0, 3}, Model{3, 0}, Model{3, 3}}) {
    const Multiplier product = GetParam().make(A);
    EXPECT_EQ(product({.x = poison(A.cols), .beta = 2, .y = Numbers(A.rows, 5)}), Numbers(A.rows, 10));
    EXPECT_EQ(product({.x = poison(A.rows), .y = poison(A.cols), .transpose = true}), Numbers(A.cols));
  }
}

TEST_P(Contract, YMayStartOneElementIntoAnArray) {
  EXPECT_EQ(multiply(tridiagonal(), {.x = {1, 2, 3}, .y = poison(3), .vectors = Vectors::shifted_by_one}),
            Numbers({0, 0, 4}));
}

TEST_P(Contract, ATransposedProductDoesNotDisturbTheNext) {
  const Multiplier product = GetParam().make(dense({{1, 0, 2}, {0, 3, 4}}));
  EXPECT_EQ(product({.x = {1, 2, 3}, .y = poison(2)}), Numbers({7, 18}));
  EXPECT_EQ(product({.x = {1, 2}, .y = poison(3), .transpose = true}), Numbers({1, 6, 10}));
  EXPECT_EQ(product({.x = {1, 2, 3}, .y = poison(2)}), Numbers({7, 18}));
}

TEST_P(Contract, OnlyTheConjugateTransposeConjugates) {
  const Number a = GetParam().complex_matrix ? Number(0, 1) : 3;
  EXPECT_EQ(multiply(dense({{a}}), {.x = {1}, .y = {0}, .transpose = true}), Numbers{a});
  EXPECT_EQ(multiply(dense({{a}}), {.x = {1}, .y = {0}, .transpose = true, .conjugate = true}), Numbers{std::conj(a)});
}

TEST_P(Contract, RunsOnTheInstanceItIsGiven) {
  EXPECT_EQ(multiply(tridiagonal(), {.x = {1, 2, 3}, .y = poison(3), .other_instance = true}), Numbers({0, 0, 4}));
}

TEST_P(Contract, RepeatedColumnsAddUp) {
  EXPECT_EQ(multiply({1, 2, {{0, 1, 1}, {0, 0, 2}, {0, 1, 4}, {0, 1, 8}}}, {.x = {1, 2}, .y = poison(1)}), Numbers{28});
}

TEST_P(Contract, NonFiniteXReachesOnlyRowsWithAnEntryInItsColumn) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Model A = random_model(seed, GetParam().complex_matrix);
    const Multiplier product = GetParam().make(A);
    for (const bool transpose : {false, true}) {
      const Model M = with_full_blocks(transpose ? transposed(A, false) : A, GetParam().block);
      Numbers x = random_numbers(M.cols, seed, false);
      for (int j = 0; j < M.cols; j += 29) x[j] = j % 2 == 0 ? not_a_number : infinity;
      x.back() = not_a_number;
      const Numbers expected = reference_product(M, x),
                    y = product({.x = x, .y = poison(M.rows), .transpose = transpose});
      for (int i = 0; i < M.rows; ++i) {
        const bool finite = std::isfinite(std::abs(expected[i]));
        ASSERT_TRUE(finite ? y[i] == expected[i] : !std::isfinite(std::abs(y[i]))) << "seed " << seed << ", row " << i;
      }
    }
  }
}

TEST_P(Contract, RandomProductsEqualTheReference) {
  const bool complex = GetParam().complex_vectors;
  for (unsigned seed = 0; seed < 18; ++seed) {
    const Model A = random_model(seed, GetParam().complex_matrix);
    const Multiplier product = GetParam().make(A);
    for (unsigned op = 0; op < 3; ++op) {
      const Model M = op == 0 ? A : transposed(A, op == 2);
      const Numbers scalars = random_numbers(2, seed + op, complex);
      Call call{scalars[0], {},      seed % 3 == 0 ? 0 : scalars[1], {},
                op > 0,     op == 2, Vectors((seed / 6 + op) % 5),   seed % 7 == 0};
      Numbers expected;
      for (unsigned k = 0; k < (call.vectors >= Vectors::layout_left ? 2 : 1); ++k) {
        const Numbers x = random_numbers(M.cols, seed + k, complex), y = random_numbers(M.rows, 99 + k, complex);
        const Numbers column = reference_product(call.alpha, M, x, call.beta, y);
        call.x.insert(call.x.end(), x.begin(), x.end());
        call.y.insert(call.y.end(), y.begin(), y.end());
        expected.insert(expected.end(), column.begin(), column.end());
      }
      ASSERT_EQ(product(call), expected) << "seed " << seed << ", op " << op;
    }
  }
}

TEST_P(Contract, VeryLongRowsAreSummedWhole) {
  Model A{6, 30000};
  for (const int row : {1, 2, 5}) {
    for (int j = 0; j < A.cols / row; ++j) A.entries.push_back({row, j, j % 3 - 1.0 + (j % 1000 == 0 ? 1 : 0)});
  }
  const Numbers x = random_numbers(A.cols, 1, false), y(6, 1);
  EXPECT_EQ(multiply(A, {.alpha = 2, .x = x, .beta = 3, .y = y}), reference_product(2, A, x, 3, y));
}

TEST_P(Contract, ARepeatedProductNeitherAllocatesNorFences) {
  const Model A = random_model(3, false);
  for (const Vectors vectors : {Vectors::packed, Vectors::strided}) {
    for (const bool transpose : {false, true}) {
      int costs = -1;
      multiply(A, {.x = Numbers(transpose ? A.rows : A.cols),
                   .y = Numbers(transpose ? A.cols : A.rows),
                   .transpose = transpose,
                   .vectors = vectors,
                   .repeat_costs = &costs});
      EXPECT_EQ(costs, 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Crs, Contract, testing::ValuesIn(crs_subjects()), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Formats, Contract, testing::ValuesIn(format_subjects()), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Tuned, Contract, testing::ValuesIn(tuned_subjects()), testing::PrintToStringParamName());

}  // namespace
}  // namespace test
