// Preconditioners applied transposed and in place, for one process and for several.
#pragma once

#include "preconditioners/multigrid.hpp"
#include "support/saddle_systems.hpp"

namespace test::transposing {

using nonzero::Op;

/// A `Place` has `matrix<Scalar>(model)` and `own(vector)` for this rank's part, and `whole(own)`.
template <class Place, class Matrix>
Numbers applied_as(Op op, const Matrix& M, const Numbers& x) {
  using Scalar = typename Matrix::scalar_type;
  const auto y = to_scalars<Scalar>(Numbers(M.rows(), not_a_number));
  nonzero::multiply(M, to_scalars<Scalar>(Place::own(x)), y, op);
  return Place::whole(to_numbers(y));
}

inline Numbers conjugated(Numbers x) {
  for (Number& element : x) element = std::conj(element);
  return x;
}

/// Random in the rows from `first` to below `end`, and 0 in the others.
inline Numbers random_between(int rows, int first, int end, unsigned seed, bool complex) {
  Numbers x = random_numbers(rows, seed, complex);
  for (int i = 0; i < rows; ++i) x[i] = i >= first && i < end ? x[i] + 0.125 : 0;
  return x;
}

/// How far u^T (M v) is from v^T (op(M) u), as a share of the norm of their terms. The conjugate transpose has u^H.
template <class Place, class Matrix>
double mismatch(const Matrix& M, Op op, const Numbers& u, const Numbers& v) {
  const Numbers forth = applied_as<Place>(Op::none, M, v);
  const Numbers back =
      op == Op::conjugate_transpose ? conjugated(applied_as<Place>(op, M, conjugated(u))) : applied_as<Place>(op, M, u);
  Number difference = 0;
  double squares = 0;
  for (std::size_t i = 0; i < u.size(); ++i) {
    difference += u[i] * forth[i] - v[i] * back[i];
    squares += std::norm(u[i] * forth[i]) + std::norm(v[i] * back[i]);
  }
  return difference == Number(0) ? 0 : std::abs(difference) / std::sqrt(squares);
}

/// Returns the mismatch of M itself, which shows that M could not pass for its transpose.
template <class Place, class Matrix>
double expect_transposes(const Matrix& M, int rows, double tolerance) {
  constexpr bool complex = nonzero::detail::is_complex<typename Matrix::scalar_type>;
  const Numbers u = random_between(rows, 0, rows, 1, complex), v = random_between(rows, 0, rows, 2, complex);
  EXPECT_LE(mismatch<Place>(M, Op::transpose, u, v), tolerance);
  EXPECT_LE(mismatch<Place>(M, Op::conjugate_transpose, u, v), tolerance);
  return mismatch<Place>(M, Op::none, u, v);
}

/// With alpha, beta, and two columns side by side.
template <class Place, class Scalar>
void expect_same_in_place(const nonzero::Preconditioner<Scalar>& M, int rows, double tolerance) {
  constexpr bool complex = nonzero::detail::is_complex<Scalar>;
  const ColumnList R = random_columns(rows, 2, complex);
  for (const Op op : {Op::none, Op::conjugate_transpose}) {
    const Numbers expected = Place::own(applied_as<Place>(op, M, R[1])), own = Place::own(R[1]);
    const auto z = to_scalars<Scalar>(own);
    nonzero::multiply(M, z, z, op);
    EXPECT_TRUE(near(to_numbers(z), expected, tolerance));

    Numbers combined = expected;
    for (std::size_t i = 0; i < own.size(); ++i) combined[i] = 2.0 * expected[i] - own[i];
    const auto Z = to_columns<Scalar, Kokkos::LayoutRight>({Place::own(R[0]), own});
    nonzero::multiply(2, M, Z, -1, Z, op);
    EXPECT_TRUE(near(columns_of(Z)[1], combined, tolerance));
  }
}

/// Neither its values nor its pattern are symmetric.
inline Model lopsided(const GridKind& kind, bool complex) {
  Model model = definite_model(kind, complex, 0.5);
  std::erase_if(model.entries, [](const Entry& e) { return e.column > e.row && (e.row + e.column) % 7 == 0; });
  for (Entry& e : model.entries) e.value *= complex && e.row == e.column ? Number(1, 0.25) : Number(1);
  return model;
}

template <class Place, class Scalar>
void expect_each_kind() {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    const double tolerance = sizeof(nonzero::detail::real_t<Scalar>) == 4 ? 1e-4 : 1e-12;
    const Model model = lopsided({.edge = 13, .block = 2}, nonzero::detail::is_complex<Scalar>);
    const auto A = Place::template matrix<Scalar>(model);
    std::vector<std::string> kinds = preconditioners();
    kinds.insert(kinds.end(),
                 {"block-jacobi block_size=5", "chebyshev degree=2", "amg coarse_rows=10", "saddle-point"});
    if (has_kokkos_kernels) kinds.emplace_back("gauss-seidel sweeps=2 relaxation=1.25");
    for (const std::string& kind : kinds) {
      SCOPED_TRACE(kind);
      const auto M = nonzero::make_preconditioner(kind, A);
      const double asymmetry = expect_transposes<Place>(M, model.rows, tolerance);
      if (kind != "none" && kind != "jacobi" && kind != "block-jacobi") {
        EXPECT_GT(asymmetry, 1e-3);
      }
      expect_same_in_place<Place>(M, model.rows, 100 * tolerance);
    }
  } else {
    GTEST_SKIP() << "this scalar is not compiled";
  }
}

/// The rows and the columns have units of their own, and the levels the tuned matrix's numbering.
template <class Place>
void expect_scaled_and_tuned() {
  Model model = lopsided({.edge = 24, .shuffled = true}, false);
  for (Entry& e : model.entries) e.value *= 1e25 * (1 + e.row % 5);
  const auto T = tune(Place::template matrix<double>(model), {.choice = "v1:slices,reordered"});
  const nonzero::Amg amg(T, {.coarse_rows = 10});
  EXPECT_TRUE(contains(amg.report(), {"scaled", "tuned matrix's numbering", "level 2"}));
  EXPECT_GT(expect_transposes<Place>(amg, model.rows, 1e-12), 1e-3);
  EXPECT_GT(expect_transposes<Place>(nonzero::Chebyshev(T), model.rows, 1e-12), 1e-3);
}

/// Dirichlet rows whose columns stay leave the cycle narrow, but not symmetric. The hub's row lies outside the slices.
template <class Place>
void expect_narrow_cycles() {
  const Narrowing small_ones_too(50);
  for (const int block : {1, 3}) {
    Model model = merged(with_hub(20, block, false, 0.1));
    for (Entry& e : model.entries) e.value *= e.row / block % 9 == 0 && e.column != e.row ? 0 : 1;
    const nonzero::Amg amg(Place::template matrix<double>(model), {.block_size = block, .coarse_rows = 20});
    EXPECT_TRUE(contains(amg.report(), {"vectors in single precision", "rounded to 16 bits"}));
    EXPECT_GT(expect_transposes<Place>(amg, model.rows, 1e-5), 1e-3) << block;
    expect_same_in_place<Place>(amg, model.rows, 1e-4);
  }
}

/// The last dof of each rank is tied to the first of all, and the one before it is fixed.
template <class Place, class Scalar>
void expect_under_constraints() {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    constexpr bool complex = nonzero::detail::is_complex<Scalar>;
    const Model model = lopsided({.edge = 12}, complex);
    const auto K = Place::template matrix<Scalar>(model);
    const std::vector<int> dofs = {K.rows() - 1, K.rows() - 2};
    const auto ties = to_matrix<Scalar>(Model{2, model.rows, {{0, 0, {0.5, complex ? 0.25 : 0}}}});
    for (const auto& A : {nonzero::Constrained(K, dofs), nonzero::Constrained(K, dofs, {.ties = ties})}) {
      EXPECT_GT(expect_transposes<Place>(A, model.rows, 1e-12), 1e-3);
      EXPECT_GT(expect_transposes<Place>(nonzero::Chebyshev(A), model.rows, 1e-12), 1e-3);
    }
  } else {
    GTEST_SKIP() << "this scalar is not compiled";
  }
}

/// In both forms, and block by block, as each has its own size.
template <class Place, class Scalar>
void expect_saddle_point(const SaddleSystem& system) {
  constexpr bool complex = nonzero::detail::is_complex<Scalar>;
  const Model model = in_block_units(system, {2, 8, 1, 0.25}).A;
  const nonzero::SaddlePoint P(Place::template matrix<Scalar>(complex ? with_phases(model) : model),
                               {.amg = {.coarse_rows = 30}});
  SCOPED_TRACE(P.report());
  const nonzero::Operator<Scalar> definite({map_of(P), &map_of(P)->definite()});
  const auto parts = [&](unsigned seed) {
    return ColumnList{random_between(model.rows, 0, system.free(), seed, complex),
                      random_between(model.rows, system.free(), model.rows, seed, complex)};
  };
  for (const Numbers& u : parts(1)) {
    for (const Numbers& v : parts(2)) {
      EXPECT_LE(mismatch<Place>(P, Op::transpose, u, v), 1e-6);
      EXPECT_LE(mismatch<Place>(definite, Op::conjugate_transpose, u, v), 1e-6);
    }
  }
  EXPECT_GT(mismatch<Place>(P, Op::none, parts(1)[0], parts(2)[1]), 1e-3);
}

/// They have springs, a border, and each Schur complement that is made from the matrix.
template <class Place, class Scalar>
void expect_saddle_points() {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    SaddleSystem pinned_flow = cavity_with_mean_pressure(5);
    for (Entry& e : pinned_flow.A.entries) e.value *= e.column > e.row ? 1.25 : 1;
    for (const SaddleSystem& system : {pinned_flow, held_in_the_mean(6, 1, 1), tied_cubes(3, true), wells(8),
                                       channel(2, 30), consolidation(2, 10, 0.1)})
      expect_saddle_point<Place, Scalar>(system);
  } else {
    GTEST_SKIP() << "this scalar is not compiled";
  }
}

}  // namespace test::transposing
