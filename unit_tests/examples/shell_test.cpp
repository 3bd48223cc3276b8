// The examples' shell element, against the closed forms of a simply supported plate.
#include "mesh/shell.hpp"

#include "support/pencils.hpp"

namespace test {
namespace {

TEST(ShellFacet, OfAnyShapeAndDirectionIsNotStrainedByARigidMotion) {
  const auto in_space = [](double a, double b) { return mesh::Point{1 + a + 2 * b, 2 * a - b, 3 - a + b}; };
  const std::array corners = {in_space(0, 0), in_space(1, 0.1), in_space(1.3, 0.9), in_space(-0.2, 1.1)};
  const mesh::Facet::Matrix K = mesh::Facet(corners, {0.1, 1, 0.3, 1}).stiffness();
  const mesh::Point turn = {0.3, -0.5, 0.7};
  mesh::Facet::Vector u{};
  for (int k = 0; k < 12; ++k) {
    const int d = k % 3, next = (d + 1) % 3, last = (d + 2) % 3;
    u[6 * (k / 3) + d] = 1 + turn[next] * corners[k / 3][last] - turn[last] * corners[k / 3][next];
    u[6 * (k / 3) + 3 + d] = turn[d];
  }
  for (const auto& row : K) EXPECT_NEAR(std::inner_product(row.begin(), row.end(), u.begin(), 0.0), 0, 1e-14);
}

TEST(ShellFacet, GivesASquarePlatesFrequencyAndItsBucklingLoadsUnderThrustAndShear) {
  if (!has_lapack()) GTEST_SKIP() << no_lapack;
  if (!has_mumps) GTEST_SKIP() << no_mumps;
  constexpr int cells = 20, edge = cells + 1, rows = 6 * edge * edge;
  constexpr double h = 1.0 / cells, t = 1e-3, nu = 0.3, D = t * t * t / (12 - 12 * nu * nu);
  const std::array<mesh::Point, 4> corners = {{{0, 0, 0}, {h, 0, 0}, {h, h, 0}, {0, h, 0}}};
  const mesh::Facet facet(corners, {t, 1, nu, 1});
  const auto assembled = [](const mesh::Facet::Matrix& each) {
    Model model{rows, rows};
    for (int e = 0; e < cells * cells; ++e) {
      const auto dof = [&](int k) { return 6 * (e + e / cells + std::array{0, 1, edge + 1, edge}[k / 6]) + k % 6; };
      for (int k = 0; k < 24 * 24; ++k) {
        if (each[k / 24][k % 24] != 0) model.entries.push_back({dof(k / 24), dof(k % 24), each[k / 24][k % 24]});
      }
    }
    return to_matrix(model);
  };
  std::vector<int> fixed;
  for (int dof = 0; dof < rows; ++dof) {
    if (dof % 6 < 3 && (dof / 6 % edge % cells == 0 || dof / 6 / edge % cells == 0)) fixed.push_back(dof);
  }
  mesh::Facet::Vector thrust{}, shear{};  // each gives a membrane force of 1
  for (int k = 0; k < 4; ++k) {
    thrust[6 * k] = -corners[k][0] / t;
    thrust[6 * k + 1] = nu * corners[k][1] / t;
    shear[6 * k] = (2 + 2 * nu) * corners[k][1] / t;
  }
  const nonzero::Constrained A(assembled(facet.stiffness()), fixed);
  const nonzero::Direct lu(A);
  const auto first = [&](const mesh::Facet::Matrix& M) {
    return from_zeros(nonzero::Lobpcg(A, assembled(M), lu), rows, 1);
  };
  EXPECT_TRUE(has_eigenvalues(first(facet.mass()), {4 * std::pow(M_PI, 4) * D / t}, 0.02));
  EXPECT_TRUE(has_eigenvalues(first(facet.softening(thrust)), {4 * M_PI * M_PI * D}, 0.02));
  EXPECT_TRUE(has_eigenvalues(first(facet.softening(shear)), {9.34 * M_PI * M_PI * D}, 0.03));
}

}  // namespace
}  // namespace test
