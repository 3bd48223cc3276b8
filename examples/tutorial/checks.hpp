// Lets the manual's programs serve as tests: each states what its page claims, and fails if a claim is false.
#pragma once

#include <iostream>

class Checks {
 public:
  void expect(bool holds, const char* claim) {
    if (!holds) std::cout << "false: " << claim << '\n';
    passed_ = passed_ && holds;
  }

  /// Prints the verdict, and returns the program's exit status.
  int finish() const {
    std::cout << (passed_ ? "all checks passed\n" : "a check failed\n");
    return passed_ ? 0 : 1;
  }

 private:
  bool passed_ = true;
};
