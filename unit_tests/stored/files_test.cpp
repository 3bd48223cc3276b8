// The Matrix Market files that a release wrote must still open, bit for bit.
#include <gtest/gtest.h>

#include <nonzero/io/matrix_market.hpp>

#include "built/stored.hpp"
#include "support/expect.hpp"
#include "support/views.hpp"

namespace test {
namespace {

std::filesystem::path stored(const char* name) { return std::filesystem::path(built::stored) / "files" / name; }

/// All elements, along the rows.
template <class Scalar = double>
Numbers elements_of(const char* name) {
  const Model A = to_model(nonzero::read_matrix_market<Scalar>(stored(name)));
  Numbers elements(A.rows * A.cols);
  for (const Entry& e : A.entries) elements[e.row * A.cols + e.column] += e.value;
  return elements;
}

TEST(StoredFiles, ReadBackBitForBit) {
  using Limits = std::numeric_limits<double>;
  for (const char* name : {"general.mtx", "general.mtx.gz", "array.mtx"})
    EXPECT_EQ(elements_of(name), Numbers({0.1, 0, -1.0 / 3, Limits::denorm_min(), Limits::max(), -infinity})) << name;
  for (const char* name : {"symmetric.mtx", "symmetric_array.mtx"})
    EXPECT_EQ(elements_of(name), Numbers({2, -1, 0, -1, 2.5, -1, 0, -1, 2})) << name;
  EXPECT_EQ(elements_of("pattern.mtx"), Numbers({1, 1, 0, 1, 1, 1, 0, 1, 1}));
  EXPECT_EQ(elements_of("skew_integer.mtx"), Numbers({0, 1e22, -1e22, 0}));
  EXPECT_EQ(to_numbers(nonzero::read_matrix_market_vector<double>(stored("vector.mtx"))), Numbers({0.5, 0, 3.5}));
}

TEST(StoredFiles, ReadBackInSinglePrecision) {
#if NONZERO_HAS_FLOAT
  EXPECT_EQ(to_list(nonzero::read_matrix_market_vector<float>(stored("float.mtx"))),
            std::vector<float>({0.1F, 7.038531e-26F}));
#else
  GTEST_SKIP() << "NONZERO_SCALARS leaves out float";
#endif
}

TEST(StoredFiles, ReadBackAsComplex) {
  EXPECT_TRUE(refuses([] { elements_of("hermitian.mtx"); }, {"complex"}));
#if NONZERO_HAS_COMPLEX_DOUBLE
  EXPECT_EQ(elements_of<Kokkos::complex<double>>("hermitian.mtx"), Numbers({2, {0.1, -3}, {0.1, 3}, 5}));
#else
  GTEST_SKIP() << "NONZERO_SCALARS leaves out complex_double";
#endif
}

TEST(StoredFiles, TellTheirHeader) {
  using Options = nonzero::MatrixMarketOptions;
  const auto skew = nonzero::read_matrix_market_header(stored("skew_integer.mtx"));
  EXPECT_TRUE(skew.format == Options::Format::coordinate && skew.field == Options::Field::integer);
  EXPECT_TRUE(skew.symmetry == Options::Symmetry::skew_symmetric);
  EXPECT_TRUE(skew.rows == 2 && skew.cols == 2 && skew.entries == 1);
  const auto hermitian = nonzero::read_matrix_market_header(stored("hermitian.mtx"));
  EXPECT_TRUE(hermitian.field == Options::Field::complex && hermitian.symmetry == Options::Symmetry::hermitian);
}

}  // namespace
}  // namespace test
