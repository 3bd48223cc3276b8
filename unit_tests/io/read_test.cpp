#include <clocale>
#include <cmath>
#include <nonzero/io/matrix_market.hpp>
#include <nonzero/multiply/multiply.hpp>

#include "io/memory_cap.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using Complex = Kokkos::complex<double>;

const std::string real_general = "%%MatrixMarket matrix coordinate real general\n";

template <class Scalar = double>
Model read(const std::string& text) {
  return to_model(nonzero::read_matrix_market<Scalar>(Scratch().write("a.mtx", text)));
}

template <class Scalar = double>
testing::AssertionResult is_refused(const std::string& text, const std::vector<std::string>& parts) {
  return refuses([&] { read<Scalar>(text); }, parts);
}

Number read_value(const std::string& word) {
  return read(real_general + "1 1 1\n1 1 " + word + "\n").entries.at(0).value;
}

TEST(Read, SortsRowsSumsRepeatsAndKeepsZeros) {
  EXPECT_EQ(read(real_general + "2 3 5\n2 3 1\n1 2 0\n2 1 4\n2 3 2\n1 1 7\n"),
            (Model{2, 3, {{0, 0, 7}, {0, 1, 0}, {1, 0, 4}, {1, 2, 3}}}));
}

TEST(Read, ExpandsEverySymmetry) {
  const auto file = [](const std::string& kind, const std::string& body) {
    return read<Complex>("%%MatrixMarket matrix " + kind + "\n" + body);
  };
  EXPECT_EQ(file("coordinate integer symmetric", "2 2 2\n1 1 3\n2 1 5\n"), dense({{3, 5}, {5, 0}}));
  EXPECT_EQ(file("coordinate real skew-symmetric", "2 2 1\n1 2 5\n"), dense({{0, 5}, {-5, 0}}));
  EXPECT_EQ(file("coordinate complex hermitian", "2 2 1\n2 1 1 2\n"), dense({{0, {1, -2}}, {{1, 2}, 0}}));
  EXPECT_EQ(file("coordinate complex symmetric", "2 2 1\n2 1 1 2\n"), dense({{0, {1, 2}}, {{1, 2}, 0}}));
  EXPECT_EQ(file("coordinate pattern symmetric", "3 3 2\n2 1\n2 3\n"), dense({{0, 1, 0}, {1, 0, 1}, {0, 1, 0}}));
  EXPECT_EQ(file("array real general", "2 2\n1\n2\n3\n4\n"), dense({{1, 3}, {2, 4}}));
  EXPECT_EQ(file("array real symmetric", "2 2\n1\n2\n3\n"), dense({{1, 2}, {2, 3}}));
  EXPECT_EQ(file("array real skew-symmetric", "3 3\n1\n2\n3\n"), dense({{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
}

TEST(Read, TakesFilesAsPeopleSaveThem) {
  for (const char* text : {
           "%%MatrixMarket matrix coordinate real general\r\n2 2 2\r\n1 1 0.5\r\n2 2 1\r\n",
           "%%MatrixMarket matrix coordinate real general\r2 2 2\r1 1 0.5\r2 2 1\r",
           "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate REAL General\n2 2 2\n1 1 0.5\n2 2 1",
           "\n% saved\n  %%MatrixMarket\tmatrix coordinate real general \n\n%\n2\t2\t2\n1 1 0.5\n2 2 1\n",
           "%%MatrixMarket matrix coordinate real general\n2 2 2\n\n% one\n\t1 1 .5 % half\n\n+2 +2 +1\n% end\n\n",
           "%%MatrixMarket matrix coordinate double general\n2 2 2\n1.0 1e0 5.0D-01\n2 2 1.0d+00\n",
       }) {
    EXPECT_EQ(read(text), dense({{0.5, 0}, {0, 1}})) << text;
  }
}

TEST(Read, TakesNumbersAtTheEdgesOfTheRange) {
  EXPECT_EQ(read_value("1.5-100"), 1.5e-100);
  EXPECT_EQ(read_value("4.9e-324"), std::numeric_limits<double>::denorm_min());
  EXPECT_EQ(read_value("1e-400"), 0.0);
  EXPECT_EQ(read_value("-Inf"), -infinity);
  EXPECT_TRUE(std::isnan(read_value("NaN").real()));
  // Through double, this one would be rounded twice, to the next float.
  EXPECT_EQ(read<float>(real_general + "1 1 1\n1 1 7.038531e-26\n").entries[0].value.real(), 7.038531e-26F);
}

/// Numbers beyond every floating-point type, by their exponent, their digits or both.
std::vector<std::string> extreme_numbers(bool tiny) {
  const std::string sign = tiny ? "-" : "+", zeros(6000, '0');
  return {"1e" + sign + "5000",
          "+2.5E" + sign + "99999",
          "1.0D" + sign + "5000",
          "1.0Q" + sign + "5000",
          "1.5" + sign + "5000",
          ".1d" + sign + "99999999999999999999999",
          tiny ? "0." + zeros + "1" : "1" + zeros,
          tiny ? "0." + zeros + "1e+10" : "1" + zeros + "e-10",
          tiny ? "1" + zeros + "e-12000" : "0." + zeros + "1e12000"};
}

std::string complex_entry(const std::string& real, const std::string& imaginary) {
  return "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 " + real + " " + imaginary + "\n";
}

TEST(Read, TakesAnyNumberThatIsTooSmallAsZero) {
  for (const std::string& word : extreme_numbers(true)) {
    SCOPED_TRACE(word.substr(0, 40));
    EXPECT_EQ(read_value(word), 0.0);
    EXPECT_EQ(read<Complex>(complex_entry(word, "2")).entries.at(0).value, Number(0, 2));
    EXPECT_EQ(read<Kokkos::complex<float>>(complex_entry("2", word)).entries.at(0).value, Number(2, 0));
  }
  EXPECT_TRUE(std::signbit(read_value("-1e-5000").real()));
  EXPECT_EQ(read_value("0e99999999999999999999"), 0.0);
  EXPECT_EQ(read<float>(real_general + "1 1 1\n1 1 1D-60\n").entries.at(0).value, 0.0);
}

TEST(Read, CallsAnyNumberThatIsTooLargeSo) {
  for (const std::string& word : extreme_numbers(false)) {
    EXPECT_TRUE(is_refused<Complex>(complex_entry(word, "2"), {":3:", "too large for double"}));
    EXPECT_TRUE(is_refused<Kokkos::complex<float>>(complex_entry("2", word), {":3:", "too large for float"}));
  }
  EXPECT_TRUE(is_refused(real_general + "1 1 1\n1 1 -1e5000\n", {"too large for double"}));
  EXPECT_TRUE(is_refused(real_general + "1 1 1\n1 1 1e-5000x\n", {"not a number"}));
}

TEST(Read, NamesWhatIsAppendedToTheEntries) {
  const std::string banner = "%%MatrixMarket matrix coordinate ", entries = "2 2 2\n1 2 3\n2 1 4\n";
  const std::string rhs = "a right-hand side seems to be appended";
  EXPECT_TRUE(is_refused(real_general + "%%AMGX rhs\n2 2 4\n1 1 2\n1 2 1\n2 1 1\n2 2 2\n5\n6\n", {":8:", rhs}));
  EXPECT_TRUE(is_refused("%%NVAMG 1 1 rhs\n" + real_general + entries + "2\n5\n6\n", {":6:", rhs, "AmgX"}));
  EXPECT_TRUE(is_refused(real_general + "%%AMGX sorted rhs solution\n" + entries + "5\n6\n0\n0\n",
                         {"a right-hand side and a solution seem to be appended"}));
  EXPECT_TRUE(is_refused(real_general + "%%AMGX diagonal\n" + entries + "5\n6\n", {"diagonal seems to be appended"}));
  EXPECT_TRUE(is_refused("%%MatrixMarket matrix array real general\n%%AMGX rhs\n1 1\n3\n5\n", {":5:", rhs}));

  // Without a word from the file, the shape of the line tells.
  EXPECT_TRUE(is_refused(real_general + entries + "\n5.0D0\n6.0D0\n", {":6:", rhs}));
  EXPECT_TRUE(is_refused(real_general + entries + "%%MatrixMarket matrix array real general\n2 1\n5\n6\n", {rhs}));
  EXPECT_TRUE(is_refused(banner + "pattern symmetric\n2 2 1\n2 1\n5\n6\n", {":4:", rhs}));
  EXPECT_TRUE(is_refused<Complex>(complex_entry("1", "2") + "5 6\n", {":4:", rhs}));
  EXPECT_TRUE(is_refused(real_general + entries + "the end\n", {":5:", "unexpected 'the end'"}));

  EXPECT_EQ(read(real_general + "%%AMGX rhs\n" + entries), dense({{0, 3}, {4, 0}}));
}

std::string repeated(const std::string& line, int times) {
  std::string text;
  for (int k = 0; k < times; ++k) text += line;
  return text;
}

const std::string real_symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";

TEST(Read, RefusesAPairListedTwiceLongBeforeTheFileEnds) {
  // Had it read on, it would have found the file cut short.
  EXPECT_TRUE(is_refused(real_symmetric + "2 2 3000001\n2 1 1\n" + repeated("1 2 1\n", 2000),
                         {":4:", "both (1, 2) and (2, 1)"}));
}

TEST(Read, FindsThePairAmongManyEntriesOfBothTriangles) {
  std::string entries;
  for (int i = 2; i <= 3001; ++i) entries += std::to_string(i) + (i % 2 == 0 ? " 1 1\n" : " 3002 1\n");
  EXPECT_EQ(read(real_symmetric + "3002 3002 6000\n" + entries + entries).entries.size(), 6000);
  EXPECT_TRUE(is_refused(real_symmetric + "3002 3002 6001\n" + entries + entries + "3002 5 1\n",
                         {":6:", "both (5, 3002) and (3002, 5)"}));
}

TEST(Read, NeedsNoMoreMemoryForRepeatsInTheOtherTriangle) {
  if (!MemoryCap::is_possible()) GTEST_SKIP() << MemoryCap::impossible;
  const Scratch scratch;
  const std::string path = scratch.write("a.mtx", real_symmetric + "3 3 600001\n2 1 1\n" + repeated("1 3 1\n", 600000));
  nonzero::CrsMatrix<double, Host> A;
  {
    const MemoryCap cap(600000 * 60);  // the size line suggests 40 bytes an entry
    A = nonzero::read_matrix_market<double, Host>(path);
  }
  EXPECT_EQ(to_model(A), dense({{0, 1, 600000}, {1, 0, 0}, {600000, 0, 0}}));
}

TEST(Read, NamesTheFileWhenMemoryRunsOut) {
  if (!MemoryCap::is_possible()) GTEST_SKIP() << MemoryCap::impossible;
  const Scratch scratch;
  const std::string many_entries = scratch.write("entries.mtx", real_general + "9 9 20000000\n");
  const std::string many_rows = scratch.write("rows.mtx", real_general + "100000000 1 0\n");
  const MemoryCap cap(50000000);
  EXPECT_TRUE(refuses([&] { nonzero::read_matrix_market<double>(many_entries); }, {"entries.mtx", "out of memory"}));
  EXPECT_TRUE(refuses([&] { nonzero::read_matrix_market<double>(many_rows); }, {"rows.mtx", "out of memory"}));
  EXPECT_TRUE(refuses([&] { nonzero::read_matrix_market_vector<double>(many_rows); }, {"rows.mtx", "out of memory"}));
}

TEST(Read, IgnoresTheLocale) {
  if (std::setlocale(LC_ALL, "de_DE.UTF-8") == nullptr) GTEST_SKIP() << "the locale de_DE.UTF-8 is not installed";
  const std::locale old = std::locale::global(std::locale("de_DE.UTF-8"));
  const Scratch scratch;
  nonzero::write_matrix_market(scratch.path("a.mtx"), to_matrix({1, 2000, {{0, 1999, 1234.5}}}));
  const Number plain = read_value("1234.5"), fortran = read_value("1.5D0");
  std::locale::global(old);
  EXPECT_EQ(read_file(scratch.path("a.mtx")), real_general + "1 2000 1\n1 2000 1234.5\n");
  EXPECT_EQ(plain, 1234.5);
  EXPECT_EQ(fortran, 1.5);
}

TEST(Read, NamesTheFileTheLineAndTheCause) {
  const std::string head = real_general + "% comment\n2 2 2\n1 1 1\n";
  EXPECT_TRUE(is_refused(head + "2 2 1,5\n", {"a.mtx:5:", "'1,5'", "decimal comma"}));
  EXPECT_TRUE(is_refused(head + "0 1 1\n", {":5:", "0-based"}));
  EXPECT_TRUE(is_refused(head + "2 3 1\n", {":5:", "column 3", "1 to 2"}));
  EXPECT_TRUE(is_refused(head + "2 1.5 1\n", {":5:", "'1.5'", "whole number"}));
  EXPECT_TRUE(is_refused(head + "2,2,1\n", {":5:", "blanks"}));
  EXPECT_TRUE(is_refused(head + "2 2\n", {":5:", "value"}));
  EXPECT_TRUE(is_refused(head + "2 2 1 3\n", {":5:", "unexpected '3'"}));
  EXPECT_TRUE(is_refused(head + "2 2 1x\n", {":5:", "'1x' is not a number"}));
  EXPECT_TRUE(is_refused(head + "2 2 1e999\n", {":5:", "too large for double"}));
  EXPECT_TRUE(is_refused<float>(head + "2 2 1e39\n", {":5:", "too large for float"}));
  EXPECT_TRUE(is_refused(head, {"ends after 1 of its 2 entries"}));
  EXPECT_TRUE(is_refused(head + "2 2 1\n1 2 1\n", {":6:", "more entries"}));
}

TEST(Read, NamesCharactersThatCannotBeSeen) {
  EXPECT_TRUE(is_refused("%%MatrixMarket\xC2\xA0matrix array real general\n", {":1:", "no-break space"}));
  EXPECT_TRUE(is_refused(real_general + "\x1B[32m1 1 0\n", {":2:", "colour code"}));
  EXPECT_TRUE(is_refused(real_general + "1 1 1\n1 1 5" + '\0', {":3:", "NUL byte"}));
}

TEST(Read, RefusesABadHeader) {
  const std::string banner = "%%MatrixMarket matrix coordinate ";
  EXPECT_TRUE(is_refused("", {"empty"}));
  EXPECT_TRUE(is_refused("1 1 1\n1 1 1\n", {":1:", "banner"}));
  EXPECT_TRUE(is_refused(std::string("\xFF\xFE%\0%\0", 6), {"UTF-16"}));
  EXPECT_TRUE(is_refused(banner + "rational general\n", {":1:", "'rational'"}));
  EXPECT_TRUE(is_refused(banner + "complex general\n1 1 1\n1 1 1 0\n", {"complex", "read as real"}));
  EXPECT_TRUE(is_refused(banner + "real symmetric\n2 3 0\n", {":2:", "square"}));
  EXPECT_TRUE(is_refused(real_general, {"size line"}));
  EXPECT_TRUE(is_refused(real_general + "2 -2 0\n", {":2:", "negative"}));
  EXPECT_TRUE(refuses([] { nonzero::read_matrix_market<double>("absent.mtx"); }, {"absent.mtx", "No such file"}));
}

TEST(Read, TellsBinaryFilesFromWideText) {
  using namespace std::string_literals;
  const std::string foreign = "not a Matrix Market file";
  EXPECT_TRUE(is_refused("\0\x12\x7B\x50\0\0\0\2\0\0\0\2\0\0\0\4"s, {foreign, "PETSc"}));
  EXPECT_TRUE(is_refused("\0\0\0\0\0\x12\x7B\x4E\0\0\0\0\0\0\0\2"s, {foreign, "PETSc"}));
  // ANSYS starts with a record of 100 integers. With no line's end, this one is longer than a line may be.
  EXPECT_TRUE(is_refused("\x64\0\0\0\0\0\0\x80\4\0\0\0"s + std::string(2 << 20, '\0'), {foreign, "binary"}));
  EXPECT_TRUE(is_refused("MATLAB 5.0 MAT-file" + std::string(105, ' ') + "\0\1IM"s, {foreign, "binary"}));
  EXPECT_TRUE(is_refused("Stiffness matrix in Harwell-Boeing format\n 4 1 1 2\nRSA 2 2 3 0\n", {foreign, "Stiffness"}));

  for (const auto& [before, after] : {std::pair{0, 1}, {1, 0}, {0, 3}, {3, 0}}) {
    std::string wide;
    for (const char c : real_general + "1 1 0\n") wide.append(before, '\0').append(1, c).append(after, '\0');
    EXPECT_TRUE(is_refused(wide, {"UTF-16 or UTF-32", "save it as UTF-8"}));
  }
}

TEST(Read, TakesTheMatrixAndTheVectorsThatLisWrites) {
  const auto file = [](const std::string& flags, const std::string& vectors) {
    return real_general + "2 2 4 " + flags + "\n1 1 2\n1 2 1\n2 1 3\n2 2 4\n" + vectors;
  };
  const std::string vector = "1 5\n2 6\n";
  for (const std::string& text :
       {file("1 0", vector), file("0 1", vector), file("1 1", vector + vector), file("0 0", ""), file("1 0", "")}) {
    EXPECT_EQ(read(text), dense({{2, 1}, {3, 4}})) << text;
  }
  EXPECT_EQ(read<Complex>("%%MatrixMarket matrix coordinate complex general\n1 1 1 1 0\n1 1 2 3\n1 4 5\n"),
            dense({{{2, 3}}}));
  EXPECT_EQ(read("%%MatrixMarket vector coordinate real general\n2\n" + vector), dense({{5}, {6}}));

  EXPECT_TRUE(is_refused(file("1 0", "2 2 7\n" + vector), {":7:", "Lis", "'2 2 7'"}));
  EXPECT_TRUE(is_refused(file("1 1", vector), {"ends within", "Lis"}));
  EXPECT_TRUE(is_refused(file("1 0", vector + vector), {":9:", "appended"}));
  EXPECT_TRUE(is_refused(file("2 0", vector), {":2:", "'2 0'"}));
}

TEST(Read, RefusesEntriesThatContradictTheBanner) {
  const std::string banner = "%%MatrixMarket matrix coordinate ";
  EXPECT_TRUE(is_refused(banner + "real symmetric\n2 2 2\n2 1 1\n1 2 1\n", {":4:", "both (1, 2) and (2, 1)"}));
  EXPECT_TRUE(is_refused(banner + "real skew-symmetric\n2 2 1\n1 1 1\n", {":3:", "diagonal"}));
  EXPECT_TRUE(is_refused<Complex>(banner + "complex hermitian\n2 2 1\n1 1 1 1\n", {":3:", "must be real"}));
  EXPECT_TRUE(is_refused(banner + "integer general\n1 1 1\n1 1 1.5\n", {":3:", "integer"}));
}

TEST(Read, RefusesAHeaderBeyondTheIndexTypeOrTheMemory) {
  EXPECT_TRUE(is_refused(real_general + "3000000000 1 0\n", {":2:", "rows", "32-bit"}));
  EXPECT_TRUE(is_refused(real_general + "9 9 3000000000\n", {":2:", "entries", "32-bit"}));
  EXPECT_TRUE(is_refused(real_general + "9 9 99999999999999999999\n", {":2:", "any index type"}));
  EXPECT_TRUE(is_refused("%%MatrixMarket matrix array real general\n5000000000 5000000000\n", {"any index type"}));
  const Scratch scratch;
  const std::string path = scratch.write("a.mtx", real_general + "9 9 1000000000000000\n");
  EXPECT_TRUE(
      refuses([&] { nonzero::read_matrix_market<double, Device, std::int64_t>(path); }, {":2:", "GB of host memory"}));
}

TEST(Read, RefusesGzipThatIsCutShort) {
  const Scratch scratch;
  const std::string path = scratch.path("a.mtx.gz");
  nonzero::write_matrix_market(path, to_matrix(tridiagonal()));
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 4);
  EXPECT_TRUE(refuses([&] { nonzero::read_matrix_market<double>(path); }, {"a.mtx.gz", "cut short"}));
}

TEST(Read, TakesVectorsInEveryForm) {
  const auto vector = [](const std::string& text) {
    return to_numbers(nonzero::read_matrix_market_vector<double>(Scratch().write("v.mtx", "%%MatrixMarket " + text)));
  };
  EXPECT_EQ(vector("vector array real general\n3\n1\n0\n2\n"), Numbers({1, 0, 2}));
  EXPECT_EQ(vector("vector coordinate real\n3 3\n3 1\n1 1\n3 1\n"), Numbers({1, 0, 2}));
  EXPECT_EQ(vector("matrix array real general\n1 3\n1\n0\n2\n"), Numbers({1, 0, 2}));
  EXPECT_TRUE(refuses([&] { vector("matrix coordinate real general\n2 2 0\n"); }, {"one column", "2 x 2"}));
}

template <class Scalar = double>
std::vector<Numbers> read_columns(const std::string& text) {
  return columns_of(nonzero::read_matrix_market_array<Scalar>(Scratch().write("b.mtx", "%%MatrixMarket " + text)));
}

TEST(Read, TakesArraysInEveryForm) {
  using List = std::vector<Numbers>;
  const List three_by_two = {{1, 0, 3}, {4, 5, 0}};
  EXPECT_EQ(read_columns("matrix array real general\n3 2\n1\n0\n3\n4\n5\n0\n"), three_by_two);
  EXPECT_EQ(read_columns("matrix coordinate real general\n3 2 5\n2 2 5\n3 1 1\n1 2 4\n1 1 1\n3 1 2\n"), three_by_two);
  EXPECT_EQ(read_columns("vector array real general\n2\n1\n2\n"), List(1, {1, 2}));
  EXPECT_EQ(read_columns("matrix array real skew-symmetric\n2 2\n3\n"), (List{{0, 3}, {-3, 0}}));
  EXPECT_EQ(read_columns<Complex>("matrix coordinate complex hermitian\n2 2 1\n2 1 1 2\n"),
            (List{{0, Number(1, 2)}, {Number(1, -2), 0}}));
  EXPECT_EQ(read_columns("matrix array real general\n0 2\n"), List(2));
  EXPECT_EQ(read_columns("matrix array real general\n2 0\n"), List());
}

TEST(Read, RefusesAnArrayThatIsCutShortComplexOrBeyondTheMemory) {
  EXPECT_TRUE(refuses([] { read_columns("matrix array real general\n2 2\n1\n2\n3\n"); }, {"b.mtx", "3 of"}));
  EXPECT_TRUE(refuses([] { read_columns("matrix array complex general\n1 1\n1 2\n"); }, {"b.mtx", "complex"}));
  for (const std::string symmetry : {"general", "symmetric"}) {
    EXPECT_TRUE(refuses([&] { read_columns("matrix coordinate real " + symmetry + "\n5000000000 5000000000 0\n"); },
                        {"b.mtx:2", "memory"}));
  }
}

template <class Scalar>
void expect_reference_values(std::map<std::string, std::string> row) {
  const auto A = nonzero::read_matrix_market<Scalar>(public_data() / row["file"]);
  EXPECT_EQ(A.rows(), std::stoi(row["rows"]));
  EXPECT_EQ(A.cols(), std::stoi(row["cols"]));
  EXPECT_EQ(A.nnz(), std::stoi(row["entries"]));
  Numbers x(A.cols());
  for (int j = 0; j < A.cols(); ++j) x[j] = 1 + j % 7 / 8.0;
  const Kokkos::View<Scalar*> y("y", A.rows());
  nonzero::multiply(A, to_scalars<Scalar>(x), y);
  double sum = 0, squares = 0;
  for (const Number& element : to_numbers(y)) {
    sum += element.real();
    squares += std::norm(element);
  }
  const double tolerance = 1e-13 * std::stod(row["sum_absA_x"]);
  EXPECT_NEAR(sum, std::stod(row["sum_Ax"]), tolerance);
  EXPECT_NEAR(std::sqrt(squares), std::stod(row["norm2_Ax"]), tolerance);
}

TEST(PublicData, GivesItsReferenceValues) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  ASSERT_FALSE(reference_rows().empty());
  for (const auto& row : reference_rows()) {
    SCOPED_TRACE(row.at("file"));
    row.at("field") == "complex" ? expect_reference_values<Complex>(row) : expect_reference_values<double>(row);
  }
}

TEST(PublicData, InvalidFilesAreRefusedByName) {
  if (public_data().empty()) GTEST_SKIP() << no_public_data;
  for (const auto& file : std::filesystem::directory_iterator(public_data() / "format" / "invalid")) {
    EXPECT_TRUE(refuses([&] { nonzero::read_matrix_market<double>(file.path()); }, {file.path().string() + ":"}));
  }
}

}  // namespace
}  // namespace test
