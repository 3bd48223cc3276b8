// Runs nonzero-bench as its users do, in a folder of its own.
#pragma once

#include <sys/wait.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "built/bench.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace test {

inline std::string array_file(int rows, const std::vector<double>& by_columns) {
  std::ostringstream text;
  text << "%%MatrixMarket matrix array real general\n" << rows << ' ' << std::ssize(by_columns) / rows << '\n';
  for (const double number : by_columns) text << number << '\n';
  return text.str();
}

inline std::string diagonal_file(int rows, double value) {
  std::ostringstream text;
  text << "%%MatrixMarket matrix coordinate real general\n" << rows << ' ' << rows << ' ' << rows << '\n';
  for (int i = 1; i <= rows; ++i) text << i << ' ' << i << ' ' << value << '\n';
  return text.str();
}

/// [2 1 0; 1 0 1; 0 1 2], whose constraint stands in the middle. Its Schur complement is 1.
inline constexpr const char* constrained_file =
    "%%MatrixMarket matrix coordinate real symmetric\n3 3 4\n1 1 2\n2 1 1\n3 2 1\n3 3 2\n";

class Bench : public testing::Test {
 protected:
  /// Measuring the bandwidth on the default array would take longer than the rest.
  int run(const std::string& arguments, const std::string& bandwidth = " --bandwidth-mb 2") {
    const std::string command =
        "cd '" + scratch.path("") + "' && '" + built::bench + "' " + arguments + bandwidth + " >output 2>&1";
    const int status = std::system(command.c_str());
    output = read_file(scratch.path("output"));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }
  nlohmann::json json() const { return nlohmann::json::parse(read_file(scratch.path("out.json"))); }

  /// The result of the kernel crs alone.
  nlohmann::json of_crs(const std::string& arguments) {
    EXPECT_EQ(run(arguments + " --rounds 1 --only crs --json out.json"), 0) << arguments << '\n' << output;
    return json()["results"][0];
  }

  /// In x.mtx, column after column.
  void expect_solution(const std::vector<double>& expected) const {
    std::istringstream text(read_file(scratch.path("x.mtx")));
    for (std::string comment; text.peek() == '%';) std::getline(text, comment);
    std::size_t rows = 0, columns = 0;
    text >> rows >> columns;
    ASSERT_EQ(rows * columns, expected.size());
    for (const double element : expected) {
      double found = NAN;
      text >> found;
      EXPECT_NEAR(found, element, 1e-6);
    }
  }

  Scratch scratch;
  std::string output;
};

}  // namespace test
