#include <sys/resource.h>

#include <csignal>
#include <cstring>
#include <nonzero/io/matrix_market.hpp>
#include <random>

#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using nonzero::read_matrix_market;
using nonzero::write_matrix_market;
using Options = nonzero::MatrixMarketOptions;
using Format = Options::Format;
using Field = Options::Field;
using Symmetry = Options::Symmetry;
using Complex = Kokkos::complex<double>;

std::string written(const Model& model, const Options& options) {
  const Scratch scratch;
  write_matrix_market(scratch.path("a.mtx"), to_matrix<Complex>(model), options);
  return read_file(scratch.path("a.mtx")).substr(std::strlen("%%MatrixMarket matrix "));
}

template <class Real>
void expect_bits_kept(const char* name) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values = {-Real(0), Limits::denorm_min(), Limits::max(), -Limits::infinity(), Limits::quiet_NaN()};
  for (std::mt19937_64 random(1); values.size() < 50000;) {
    const std::uint64_t bits = random();
    std::memcpy(&values.emplace_back(), &bits, sizeof(Real));
    if (std::isnan(values.back())) values.pop_back();
  }
  const auto count = static_cast<int>(values.size());
  std::vector<int> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  const Scratch scratch;
  write_matrix_market(scratch.path(name),
                      nonzero::CrsMatrix<Real>(1, count, to_view<int>({0, count}), to_view(columns), to_view(values)));
  EXPECT_EQ(std::memcmp(to_list(read_matrix_market<Real>(scratch.path(name)).values()).data(), values.data(),
                        count * sizeof(Real)),
            0);
  write_matrix_market(scratch.path(name), to_view(values));
  EXPECT_EQ(std::memcmp(to_list(nonzero::read_matrix_market_vector<Real>(scratch.path(name))).data(), values.data(),
                        count * sizeof(Real)),
            0);
  EXPECT_EQ(read_file(scratch.path(name)).starts_with("\x1f\x8b"), std::string(name).ends_with(".gz"));
}

TEST(Write, ValuesReadBackBitForBit) {
  expect_bits_kept<double>("a.mtx");
  expect_bits_kept<float>("a.mtx.gz");
}

TEST(Write, WritesEveryFormatFieldAndSymmetry) {
  const Model S = dense({{2, -1}, {-1, 0}});
  EXPECT_EQ(written(dense({{0, {1, 0.5}}}), {}), "coordinate complex general\n1 2 1\n1 2 1 0.5\n");
  EXPECT_EQ(written(S, {.field = Field::real, .symmetry = Symmetry::symmetric}),
            "coordinate real symmetric\n2 2 2\n1 1 2\n2 1 -1\n");
  EXPECT_EQ(written(S, {.field = Field::pattern}), "coordinate pattern general\n2 2 3\n1 1\n1 2\n2 1\n");
  EXPECT_EQ(written(dense({{1e10, 2}, {0, 3}}), {Format::array, Field::integer}),
            "array integer general\n2 2\n10000000000\n0\n2\n3\n");
  EXPECT_EQ(written(dense({{0, -3}, {3, 0}}), {Format::array, Field::real, Symmetry::skew_symmetric}),
            "array real skew-symmetric\n2 2\n3\n");
  EXPECT_EQ(written(dense({{1, {0, -2}}, {{0, 2}, 0}}), {.symmetry = Symmetry::hermitian}),
            "coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 0 2\n");
  EXPECT_EQ(written({1, 1, {{0, 0, 1}, {0, 0, 2}}}, {Format::array, Field::real}), "array real general\n1 1\n3\n");
}

TEST(Write, ACommentStaysAComment) {
  EXPECT_EQ(written({0, 0}, {.comment = "one\n1 1 1"}), "coordinate complex general\n% one\n% 1 1 1\n0 0 0\n");
}

TEST(Write, WritesARank2ViewByColumns) {
  const Scratch scratch;
  const auto storage = to_view<double>({1, 2, 3, 4});
  write_matrix_market(scratch.path("a.mtx"), Kokkos::View<double**, Kokkos::LayoutRight>(storage.data(), 2, 2));
  EXPECT_EQ(read_file(scratch.path("a.mtx")), "%%MatrixMarket matrix array real general\n2 2\n1\n3\n2\n4\n");
}

TEST(Write, RefusesAFormThatWouldLoseValues) {
  EXPECT_TRUE(refuses(
      [] {
        written(dense({{1, 2}, {3, 1}}), {.symmetry = Symmetry::symmetric});
      },
      {"not symmetric", "(1, 0)"}));
  EXPECT_TRUE(refuses(
      [] {
        written(dense({{1, 2}, {0, 1}}), {.symmetry = Symmetry::symmetric});
      },
      {"no entry at (1, 0)"}));
  EXPECT_TRUE(refuses([] { written(dense({{1.5}}), {.field = Field::integer}); }, {"1.5", "integer"}));
  EXPECT_TRUE(refuses([] { written({1, 1, {{0, 0, {0, 2}}}}, {.field = Field::real}); }, {"imaginary part 2"}));
}

TEST(Write, AFailedWriteLeavesTheOldFileWhole) {
  const Scratch scratch;
  const std::string path = scratch.write("a.mtx", "old");
  const auto A = to_matrix(random_model(1, false));
  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit full_disk{100, old.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full_disk);
  const auto refusal = refuses([&] { write_matrix_market(path, A); }, {"a.mtx", "cannot write", "too large"});
  setrlimit(RLIMIT_FSIZE, &old);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(refusal);
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(scratch.file_count(), 1);
  EXPECT_TRUE(refuses([&] { write_matrix_market(scratch.path("absent/a.mtx"), A); }, {"No such file"}));
}

TEST(Write, KeepsALinkAndThePermissions) {
  namespace fs = std::filesystem;
  const Scratch scratch;
  const std::string path = scratch.write("a.mtx", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("a.mtx", scratch.path("link"));
  write_matrix_market(scratch.path("link"), to_matrix(tridiagonal()));
  EXPECT_EQ(to_model(read_matrix_market<double>(path)), tridiagonal());
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
}  // namespace test
