// A PROBLEM of the command line, checked as far as is quick.
#pragma once

#include <string>

#include "options.hpp"

namespace bench {

struct Problem {
  std::string name;
  std::string family;     // empty for a file
  int size = 0;           // N, or a mesh's refinements
  std::string mesh = {};  // its file, or box:N; empty for other problems
  int order = 1;          // of a mesh's elements
  int block = 1;          // unknowns a node
  bool complex = false;
  std::string values = "its own";
};

/// Throws nonzero::Error for a problem that cannot be made.
Problem parse_problem(const std::string& name, Values values);

/// Throws nonzero::Error if a matrix of about that size, shared among the ranks, is too large.
void require_room(const std::string& problem, double rows, double entries);

}  // namespace bench
