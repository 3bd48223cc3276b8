// The Matrix Market files that the release wrote, and the functions that read and write such files.
#include <filesystem>
#include <limits>
#include <nonzero/core/config.hpp>
#include <nonzero/io/matrix_market.hpp>
#include <nonzero/io/matrix_market_stream.hpp>

#include "support.hpp"

namespace released {
namespace {

using namespace nonzero;
using Format = MatrixMarketOptions::Format;
using Field = MatrixMarketOptions::Field;
using Symmetry = MatrixMarketOptions::Symmetry;

std::filesystem::path stored(const char* name) { return std::filesystem::path(RELEASED_FOLDER) / "files" / name; }
List read_dense(const std::filesystem::path& path) { return dense_of(read_matrix_market<double>(path)); }

const List awkward = {0.1,
                      0,
                      -1.0 / 3,
                      std::numeric_limits<double>::denorm_min(),
                      std::numeric_limits<double>::max(),
                      -std::numeric_limits<double>::infinity()};
const List symmetric = {2, -1, 0, -1, 2.5, -1, 0, -1, 2};

TEST(StoredFiles, ReadBackBitForBit) {
  EXPECT_EQ(read_dense(stored("general.mtx")), awkward);
  EXPECT_EQ(read_dense(stored("general.mtx.gz")), awkward);
  EXPECT_EQ(read_dense(stored("array.mtx")), awkward);
  EXPECT_EQ(read_dense(stored("symmetric.mtx")), symmetric);
  EXPECT_EQ(read_dense(stored("symmetric_array.mtx")), symmetric);
  EXPECT_EQ(read_dense(stored("pattern.mtx")), List({1, 1, 0, 1, 1, 1, 0, 1, 1}));
  EXPECT_EQ(read_dense(stored("skew_integer.mtx")), List({0, 1e22, -1e22, 0}));
  EXPECT_EQ(list_of(read_matrix_market_vector<double>(stored("vector.mtx"))), List({0.5, 0, 3.5}));
  EXPECT_EQ(list_of(read_matrix_market_vector<double, Device>(Device(), stored("vector.mtx"))), List({0.5, 0, 3.5}));
  EXPECT_EQ(dense_of(read_matrix_market<double, Host, int, std::int64_t>(Host(), stored("general.mtx"))), awkward);
  EXPECT_THROW(read_dense(stored("hermitian.mtx")), Error);
}

TEST(StoredFiles, ReadBackInSinglePrecision) {
#if NONZERO_HAS_FLOAT
  EXPECT_EQ(list_of(read_matrix_market_vector<float>(stored("float.mtx"))), std::vector<float>({0.1F, 7.038531e-26F}));
#else
  GTEST_SKIP() << "NONZERO_SCALARS leaves out float";
#endif
}

TEST(StoredFiles, ReadBackAsComplex) {
#if NONZERO_HAS_COMPLEX_DOUBLE
  List parts;
  for (const auto& value : dense_of(read_matrix_market<Kokkos::complex<double>>(stored("hermitian.mtx"))))
    parts.insert(parts.end(), {value.real(), value.imag()});
  EXPECT_EQ(parts, List({2, 0, 0.1, -3, 0.1, 3, 5, 0}));
#else
  GTEST_SKIP() << "NONZERO_SCALARS leaves out complex_double";
#endif
}

TEST(StoredFiles, TellTheirHeader) {
  const MatrixMarketHeader header = read_matrix_market_header(stored("skew_integer.mtx"));
  EXPECT_TRUE(header.format == Format::coordinate && header.field == Field::integer);
  EXPECT_TRUE(header.symmetry == Symmetry::skew_symmetric && header.rows == 2 && header.cols == 2 &&
              header.entries == 1);
  const MatrixMarketHeader other = read_matrix_market_header(stored("hermitian.mtx"));
  EXPECT_TRUE(other.field == Field::complex && other.symmetry == Symmetry::hermitian);
  const MatrixMarketHeader ordered{Format::array, Field::pattern, Symmetry::general, 1, 2, 3};
  EXPECT_TRUE(ordered.rows == 1 && ordered.cols == 2 && ordered.entries == 3);
}

TEST(Files, AreWrittenWithTheirOptions) {
  const std::filesystem::path path = "released-written.mtx.gz";
  write_matrix_market(path, matrix_of(2, 3, awkward));
  EXPECT_EQ(read_dense(path), awkward);

  const Crs S = matrix_of(3, 3, symmetric);
  write_matrix_market(path, S,
                      {.format = Format::coordinate,
                       .field = Field::of_scalar,
                       .symmetry = Symmetry::symmetric,
                       .comment = "stiffness"});
  EXPECT_EQ(read_matrix_market_header(path).entries, 5);
  EXPECT_EQ(read_dense(path), symmetric);
  write_matrix_market(Device(), path, S, MatrixMarketOptions{Format::array, Field::real, Symmetry::general, "dense"});
  EXPECT_EQ(read_matrix_market_header(path).entries, 9);
  EXPECT_EQ(read_dense(path), symmetric);

  write_matrix_market(path, view_of({1, 0.1}));
  EXPECT_EQ(list_of(read_matrix_market_vector<double>(path)), List({1, 0.1}));
  write_matrix_market(Device(), path, table_of(2, 3, awkward));
  EXPECT_EQ(read_dense(path), awkward);
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace released
