// The Galerkin plan and composed preconditioners against plain lists, for one process and for several.
#pragma once

#include "preconditioners/amg/amg.hpp"
#include "preconditioners/compose.hpp"
#include "sparse/galerkin.hpp"
#include "sparse/import.hpp"
#include "support/algebra.hpp"
#include "support/finishing.hpp"

namespace test::composing {

namespace detail = nonzero::detail;
using Compose = detail::Compose<double, Device>;
using Map = Compose::Map;

/// This rank's part of a matrix, with its entries, and of a vector.
struct Cut {
  std::function<Map(const Model&)> matrix;
  std::function<Numbers(const Numbers&)> vector;
};

/// Unsymmetric, with two small multiples of 1/4 in each row, so that all sums of products are exact.
inline Model two_a_row(int rows, int cols, int seed) {
  Model model{rows, cols};
  for (int i = 0; i < rows; ++i) {
    model.entries.push_back({i, i * cols / rows, 1});
    model.entries.push_back({i, (7 * i + seed) % cols, 0.25 * ((i + seed) % 5 - 2)});
  }
  return merged(model);
}

inline Model plus(Model A, const Model& B) {
  A.entries.insert(A.entries.end(), B.entries.begin(), B.entries.end());
  return merged(A);
}

inline Model triple(const Model& A, const Model& B, const Model& C) {
  return reference_matrix_product(A, reference_matrix_product(B, C));
}

/// The inverse M, followed by N on the residual of A: M + N - N A M.
inline Model followed(const Model& A, const Model& M, const Model& N) {
  return plus(plus(M, N), scaled(triple(N, A, M), -1));
}

inline void expect_map_of(const Map& map, const Model& expected, const Cut& cut) {
  expect_right_finish(*map, expected, nonzero::Op::none, 1, false, cut.vector);
  expect_right_finish(*map, expected, nonzero::Op::none, 3, true, cut.vector);

  const Numbers x = random_numbers(expected.rows, 1, false), y = random_numbers(expected.rows, 2, false);
  const auto from = to_scalars<double>(cut.vector(x)), to = to_scalars<double>(cut.vector(y));
  (*map)(Device(), from.data(), to.data(), {.alpha = 2, .beta = -0.5});
  EXPECT_EQ(to_numbers(to), cut.vector(reference_product(2, expected, x, -0.5, y)));
  const auto transpose = [&] {
    map->apply(Device(), nonzero::Op::transpose, {from.data(), map->rows()}, {}, {to.data(), map->rows()});
  };
  EXPECT_TRUE(refuses(transpose, {"no transposed product"}));
}

/// With few `coarse` rows, some ranks have none of them.
inline void expect_right_compositions(const Cut& cut, int coarse) {
  constexpr int n = 23;
  const Model A = two_a_row(n, n, 1), S = two_a_row(n, n, 2), T = two_a_row(n, n, 3);
  const Model P = two_a_row(n, coarse, 4), M = two_a_row(coarse, coarse, 5), R = two_a_row(coarse, n, 6);
  const Map a = cut.matrix(A), s = cut.matrix(S), t = cut.matrix(T);
  const Map through = Compose::through(cut.matrix(P), cut.matrix(M), cut.matrix(R));
  const Model PMR = triple(P, M, R);

  expect_map_of(through, PMR, cut);
  expect_map_of(Compose::at_once({s}), S, cut);
  expect_map_of(Compose::at_once({s, through, t}), plus(plus(S, PMR), T), cut);
  expect_map_of(Compose::in_turn(a, {s}), S, cut);
  expect_map_of(Compose::in_turn(a, {s, t}), followed(A, S, T), cut);
  expect_map_of(Compose::in_turn(a, {s, Compose::at_once({through, t}), s}),
                followed(A, followed(A, S, plus(PMR, T)), S), cut);
  expect_map_of(Compose::at_once({t, Compose::in_turn(a, {s, through})}), plus(T, followed(A, S, PMR)), cut);
}

/// This rank's rows, in their places in the whole matrix.
inline Model own_rows_of(const detail::Context<Device>& context, const detail::NodeMatrix<double, Device>& A) {
  const auto offsets = context.download(A.graph.offsets.data(), A.graph.offsets.size());
  const auto nodes = context.download(A.graph.indices.data(), A.graph.edges());
  const auto values = context.download(A.values.data(), A.values.size());
  const int block = A.block, size = static_cast<int>(A.graph.rows.total()) * block;
  Model model{size, size};
  auto value = values.begin();
  for (int i = 0; i < A.graph.rows.count * block; ++i) {
    for (int k = offsets[i / block] * block; k < offsets[i / block + 1] * block; ++k) {
      const auto node = static_cast<int>(A.graph.columns.host_numbers().global(nodes[k / block]));
      model.entries.push_back({static_cast<int>(A.graph.rows.first) * block + i, node * block + k % block, *value++});
    }
  }
  return merged(model);
}

/// One plan gives P' A P for two sets of values, and multigrid on it is that of the same matrix from a caller. The
/// matrices have full blocks of `block`, of which the plan knows if `planned` is the same. A `skew` makes A
/// unsymmetric.
inline void expect_right_coarse_matrices(const Cut& cut, int block, int planned, double skew) {
  SCOPED_TRACE(detail::join("blocks of ", block, ", planned as ", planned, ", skew ", skew));
  const Model first = merged(with_full_blocks(definite_model({.edge = 12, .block = block}, false, skew), block));
  const Model second = plus(first, band(first.rows, 3, 0));
  const Model P = merged(with_full_blocks(two_a_row(first.rows, first.rows / 2, 1), block));
  const Numbers b = cut.vector(random_numbers(P.cols, 1, false));
  const nonzero::AmgOptions options{.coarse_rows = 10};

  const Device exec;
  const Map fine = cut.matrix(first);
  const auto of_A = fine->entries(exec), of_P = cut.matrix(P)->entries(exec);
  detail::Context<Device> context(exec, fine->ranks().get(), *of_A);
  const auto a = detail::Import<double, Device>::of(context, *of_A, planned, {}),
             p = detail::Import<double, Device>::of(context, *of_P, planned, {});
  const auto plan = detail::Galerkin<Device>::of(context, a.graph, p.graph);
  const auto amg = detail::Multigrid<double, Device>::make(std::ssize(b), fine->ranks(), options);
  const auto callers = detail::Multigrid<double, Device>::make(std::ssize(b), fine->ranks(), options);

  for (const Model& A : {first, second}) {
    const Map given = cut.matrix(A);
    const auto A_values = a.values(context, "test", *given->entries(exec)), P_values = p.values(context, "test", *of_P);
    const auto coarse = plan.matrix(context, blocks_on(a.graph, A_values, planned, planned),
                                    blocks_on(p.graph, P_values, planned, planned));
    const Model whole = triple(transposed(P, true), A, P);
    Model own = whole;
    std::erase_if(own.entries, [&](const Entry& e) { return !coarse.graph.rows.has(e.row / planned); });
    EXPECT_EQ(own_rows_of(context, coarse), own);

    amg->set_values(context, coarse);
    callers->update_values(exec, cut.matrix(whole));
    const auto from = to_scalars<double>(b), found = to_scalars<double>(b), expected = to_scalars<double>(b);
    (*amg)(exec, from.data(), found.data());
    (*callers)(exec, from.data(), expected.data());
    EXPECT_TRUE(near(to_numbers(found), to_numbers(expected)));
  }
}

inline void expect_right_coarse_matrices(const Cut& cut) {
  for (const double skew : {0.0, 0.5}) {
    expect_right_coarse_matrices(cut, 1, 1, skew);
    expect_right_coarse_matrices(cut, 2, 2, skew);
    expect_right_coarse_matrices(cut, 2, 1, skew);
  }
}

}  // namespace test::composing
