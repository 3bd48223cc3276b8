// One matrix type and vector type behind a plain interface, so that one suite holds the contract of multiply
// for all of them without being compiled for each.
#pragma once

#include <functional>
#include <ostream>
#include <string>

#include "support/model.hpp"

namespace test {

/// How x and y lie in memory. The last two have two columns, which `Call` lists one after the other.
enum class Vectors { packed, shifted_by_one, strided, layout_left, layout_right };

struct Call {
  Number alpha = 1;
  Numbers x;
  Number beta = 0;
  Numbers y;
  bool transpose = false, conjugate = false;
  Vectors vectors = Vectors::packed;
  bool other_instance = false;
  /// If given, the product is repeated, and this gets the allocations and waits of the repeat.
  int* repeat_costs = nullptr;
};

/// Multiplies by one matrix, and returns y.
using Multiplier = std::function<Numbers(const Call&)>;

struct Subject {
  std::string name;
  bool complex_matrix, complex_vectors;
  std::function<Multiplier(const Model&)> make;
  int block = 1;  // the zeros that fill blocks of this size count as entries

  friend std::ostream& operator<<(std::ostream& out, const Subject& subject) { return out << subject.name; }
};

std::vector<Subject> crs_subjects();
std::vector<Subject> format_subjects();
std::vector<Subject> tuned_subjects();

}  // namespace test
