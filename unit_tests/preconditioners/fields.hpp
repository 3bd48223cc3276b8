// What the tests of AuxiliarySpace share, in one process and across ranks.
#pragma once

#include "support/columns.hpp"
#include "support/drawn_systems.hpp"
#include "support/field_models.hpp"

namespace test {

inline nonzero::AuxiliarySpaceOptions mesh_of(const FieldModel& model) {
  return {.gradient = to_matrix(model.gradient),
          .curl = model.has_faces ? nonzero::SharedMatrix(to_matrix(model.curl)) : nonzero::SharedMatrix(),
          .coordinates = to_columns(model.axes)};
}

/// A stiff bar and a heavy block, by a factor of 10,000 each.
inline Material with_jumps(const Point& at) {
  const Material found = iron_and_copper(1)(at);
  return {found.mass == 2e6 ? 1e4 : 1, found.mass == 5.8e7 ? 1e4 : 1};
}

/// They are made once, as that takes longer than solving them.
inline const FieldModel& eddy_currents() {
  static const FieldModel model = edge_model(6, iron_and_copper(1e2));
  return model;
}
inline const FieldModel& fluxes() {
  static const FieldModel model = face_model(6, with_jumps);
  return model;
}

/// It also checks the answer: where it is not unique, its curl.
template <class Scalar = double>
int field_iterations(const FieldModel& model, const char* method = "cg", double rtol = 1e-8) {
  const auto A = to_matrix<Scalar>(model.A);
  const nonzero::AuxiliarySpace M(A, mesh_of(model));
  const auto [result, x] = solve(nonzero::make_solver(method, A, M, {.rtol = rtol}), model.load());
  EXPECT_TRUE(result.converged()) << result.cause;
  EXPECT_LT(model.error_of_derivative(x), 1e3 * rtol);
  return result.iterations;
}

}  // namespace test
