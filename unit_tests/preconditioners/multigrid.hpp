// What the tests of Amg share.
#pragma once

#include "preconditioners/amg/unit_diagonal_map.hpp"
#include "preconditioners/hard_systems.hpp"
#include "support/columns.hpp"
#include "support/solving.hpp"

namespace test {

template <class Scalar>
double complexity(const nonzero::Preconditioner<Scalar>& amg) {
  const std::string report = amg.report(), before = "operator complexity ";
  return std::stod(report.substr(report.find(before) + before.size()));
}

/// While it lives, it says from how many rows on a level may be narrow. So small models can stand for large ones.
class Narrowing {
 public:
  static constexpr std::int64_t never = std::int64_t(1) << 40;

  explicit Narrowing(std::int64_t rows = 100)
      : usual_(std::exchange(nonzero::detail::fewest_sliced_rows<Device>, rows)) {}
  ~Narrowing() { nonzero::detail::fewest_sliced_rows<Device> = usual_; }
  Narrowing(const Narrowing&) = delete;
  Narrowing& operator=(const Narrowing&) = delete;

 private:
  std::int64_t usual_;
};

/// The form that the solvers take.
inline nonzero::Operator<double> roughly(const nonzero::Operator<double>& M) {
  return nonzero::Operator<double>(nonzero::detail::MapPointer<double, Device>(map_of(M), &map_of(M)->roughly()));
}

inline Model held_square(int edge) { return to_model(nonzero::gallery::laplace2d<double>(edge)); }

inline nonzero::AmgOptions with_modes_of(const Body& body) {
  return {.near_null_space = nonzero::rigid_body_modes(to_columns(body.axes))};
}

/// A load that has an answer even if A is singular, and that answer.
struct Load {
  explicit Load(const Model& A) : x(random_numbers(A.rows, 1, false)), b(reference_product(A, x)) {}

  Numbers x, b;
};

/// For such a load. A solve that fails, or whose answer does not bear the load, counts as the largest number.
inline int iterations_of(const char* method, const Model& A, const nonzero::Preconditioner<double>& M,
                         int most = 1000) {
  const Load load(A);
  const auto [result, x] = solve(nonzero::make_solver(method, to_matrix(A), M, {.max_iterations = most}), load.b);
  return result.converged() && relative_residual(A, load.b, x) < 2e-8 ? result.iterations
                                                                      : std::numeric_limits<int>::max();
}

inline int amg_iterations(const Model& A, const nonzero::AmgOptions& options = {}) {
  return iterations_of("cg", A, nonzero::Amg(to_matrix(A), options));
}

}  // namespace test
