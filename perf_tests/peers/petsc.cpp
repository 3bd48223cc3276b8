// PETSc's MatMult, and its CG with Jacobi or GAMG, on a core for each rank.
#include <petscksp.h>

#include <memory>
#include <utility>

#include "solving.hpp"

namespace bench {
namespace {

void check(PetscErrorCode status) {
  if (status != 0) throw Unsuited("PETSc returned the error " + std::to_string(status));
}

template <class Object, PetscErrorCode (*Destroy)(Object**)>
std::shared_ptr<Object> owned(Object* object) {
  return {object, [](Object* last) { Destroy(&last); }};
}

std::shared_ptr<_p_Vec> vector_over(const void* data, int length) {
  Vec v = nullptr;
  check(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, length, PETSC_DECIDE, static_cast<const double*>(data), &v));
  return owned<_p_Vec, VecDestroy>(v);
}

/// Filled row by row, because MatConvert takes minutes to make blocks across ranks.
std::shared_ptr<_p_Mat> assembled(const RawProduct& p, const char* type, int block) {
  // The blocks of each node's first row, in this rank's columns and in others', in all and from the diagonal on.
  std::vector<int> own(p.rows / block), other = own, own_upper = own, other_upper = own;
  for (int node = 0; node < p.rows / block; ++node) {
    for (int e = p.offsets[node * block], last = -1; e < p.offsets[node * block + 1]; ++e) {
      if (std::exchange(last, p.columns[e] / block) == p.columns[e] / block) continue;
      const bool is_own = p.columns[e] >= p.first_col && p.columns[e] < p.first_col + p.cols;
      ++(is_own ? own : other)[node];
      (is_own ? own_upper : other_upper)[node] += last >= p.first_row / block + node ? 1 : 0;
    }
  }
  Mat A = nullptr;
  check(MatCreate(PETSC_COMM_WORLD, &A));
  auto result = owned<_p_Mat, MatDestroy>(A);
  check(MatSetSizes(A, p.rows, p.cols, PETSC_DETERMINE, PETSC_DETERMINE));
  check(MatSetType(A, type));
  check(MatXAIJSetPreallocation(A, block, own.data(), other.data(), own_upper.data(), other_upper.data()));
  check(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  if (std::string_view(type) == MATSBAIJ) check(MatSetOption(A, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE));
  for (int i = 0; i < p.rows; ++i) {
    const int row = p.first_row + i, first = p.offsets[i];
    check(MatSetValues(A, 1, &row, p.offsets[i + 1] - first, p.columns + first,
                       static_cast<const double*>(p.values) + first, INSERT_VALUES));
  }
  check(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  return result;
}

/// The same on every rank.
int block_of(const RawProduct& p) {
  int misfit = p.rows % p.block + p.cols % p.block;
  MPI_Allreduce(MPI_IN_PLACE, &misfit, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return misfit > 0 ? 1 : p.block;
}

/// Every rank comes to the same refusal.
std::shared_ptr<_p_Mat> matrix_as(const RawProduct& p, const std::string& type) {
  const int block = block_of(p);
  if (type == MATBAIJ && block == 1) throw Unsuited("there are no blocks");
  if (type == MATBAIJ) return assembled(p, MATBAIJ, block);
  if (type == MATSBAIJ && !p.symmetric) throw Unsuited("the values are not symmetric");
  if (type == MATSBAIJ) return assembled(p, MATSBAIJ, block);
  const auto plain = assembled(p, MATAIJ, 1);
  if (type == MATAIJ) return plain;
  Mat A = nullptr;
  check(MatConvert(plain.get(), MATSELL, MAT_INITIAL_MATRIX, &A));
  return owned<_p_Mat, MatDestroy>(A);
}

/// With its blocks, and its near null space, which PETSc wants orthonormal. Making it is not timed.
std::shared_ptr<_p_Mat> matrix_for_gamg(const RawSystem& s) {
  auto A = assembled(s.product, MATAIJ, block_of(s.product));
  check(MatSetOption(A.get(), MAT_SPD, PETSC_TRUE));
  std::vector<std::shared_ptr<_p_Vec>> owners;
  std::vector<Vec> basis;
  for (int k = 0; k < s.near_null_space.columns; ++k) {
    Vec v = nullptr;
    check(MatCreateVecs(A.get(), &v, nullptr));
    owners.push_back(owned<_p_Vec, VecDestroy>(v));
    check(VecCopy(vector_over(s.near_null_space.column(k).data(), s.product.rows).get(), v));
    for (Vec earlier : basis) {
      PetscScalar share = 0;
      check(VecDot(v, earlier, &share));
      check(VecAXPY(v, -share, earlier));
    }
    check(VecNormalize(v, nullptr));
    basis.push_back(v);
  }
  if (basis.empty()) return A;
  MatNullSpace space = nullptr;
  check(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, static_cast<int>(basis.size()), basis.data(), &space));
  check(MatSetNearNullSpace(A.get(), owned<_p_MatNullSpace, MatNullSpaceDestroy>(space).get()));
  return A;
}

/// `settings` are as on PETSc's command line.
Solve conjugate_gradients(const RawSystem& s, const std::shared_ptr<_p_Mat>& A, const std::string& settings,
                          const std::string& note) {
  const Options& o = s.options;
  KSP created = nullptr;
  check(KSPCreate(PETSC_COMM_WORLD, &created));
  const auto cg = owned<_p_KSP, KSPDestroy>(created);
  check(KSPSetOperators(created, A.get(), A.get()));
  check(KSPSetType(created, KSPCG));
  check(KSPSetNormType(created, KSP_NORM_UNPRECONDITIONED));
  check(KSPSetTolerances(created, o.solve.rtol, o.solve.atol, PETSC_MAX_REAL, o.solve.max_iterations));
  check(KSPSetResidualHistory(created, nullptr, PETSC_DECIDE, PETSC_TRUE));
  check(PetscOptionsClear(nullptr));
  check(PetscOptionsInsertString(nullptr, settings.c_str()));
  check(KSPSetFromOptions(created));
  check(KSPSetUp(created));
  const auto solve_column = [cg, s](int column) {
    const auto b = vector_over(s.column(column).b, s.product.rows), x = vector_over(s.column(column).x, s.product.rows);
    Outcome outcome;
    KSPConvergedReason reason{};
    const PetscReal* norms = nullptr;
    PetscInt count = 0;
    check(KSPSolve(cg.get(), b.get(), x.get()));
    check(KSPGetIterationNumber(cg.get(), &outcome.iterations));
    check(KSPGetConvergedReason(cg.get(), &reason));
    check(KSPGetResidualHistory(cg.get(), &norms, &count));
    for (int k = 0; k < count; ++k) outcome.history.push_back(norms[k] / norms[0]);
    outcome.status = reason > 0 ? "converged" : reason == KSP_DIVERGED_ITS ? "iteration limit" : "breakdown";
    return outcome;
  };
  return {[=](bool) { return of_columns(s.columns, solve_column); }, s.product.crs_bytes(), note};
}

/// Smoothed aggregation, with PETSc's default of Chebyshev smoothing or with one symmetric sweep of Gauss-Seidel.
void add_gamg_ways(const RawSystem& s, SolveSetups& setups) {
  const auto A = matrix_for_gamg(s);
  const std::string aggressive_levels =
      PETSC_VERSION_LT(3, 18, 0) ? " -pc_gamg_square_graph " : " -pc_gamg_aggressive_coarsening ";
  std::string sweeps = " -mg_levels_ksp_type richardson -mg_levels_ksp_max_it 1 -mg_levels_pc_type sor";
  // An aggregate too small for all vectors has a singular diagonal block. A shift makes PETSc sweep by points instead.
  if (s.near_null_space.columns > 1) sweeps += " -mg_levels_pc_sor_diagonal_shift 1e-100";
  for (const char* threshold : {"0", "0.01", "0.04"}) {
    for (const bool aggressive : {true, false}) {
      if (!aggressive && std::string_view(threshold) != "0") continue;  // on meshes it sets up 2 to 20 times as long
      for (const bool sweep : {false, true}) {
        std::string settings = "-pc_type gamg -pc_gamg_threshold ", note = "GAMG, threshold ";
        settings += threshold + aggressive_levels + (aggressive ? "1" : "0");
        if (sweep) settings += sweeps;
        note += std::string(threshold) + (aggressive ? ", one aggressive level" : "") + (sweep ? ", Gauss-Seidel" : "");
        setups.emplace_back([=] { return conjugate_gradients(s, A, settings, note); });
      }
    }
  }
}

constexpr std::array<const char*, 4> types = {MATAIJ, MATSELL, MATBAIJ, MATSBAIJ};

void start() {
  check(PetscInitializeNoArguments());
  check(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
}

}  // namespace

extern "C" void bench_products(const RawProduct& p, Setups& setups) {
  if (p.vectors > 1) throw Unsuited("it is run on one column");
  start();
  for (const char* type : types) {
    setups.emplace_back([p, type] {
      const auto run = [A = matrix_as(p, type), x = vector_over(p.x, p.x_length()), y = vector_over(p.y, p.y_length()),
                        multiply = p.transposed ? MatMultTranspose : MatMult] {
        check(multiply(A.get(), x.get(), y.get()));
      };
      return Kernel{run, p.crs_bytes(), type};
    });
  }
}

extern "C" void bench_solves(const RawSystem& s, SolveSetups& setups) {
  const Options& o = s.options;
  if (o.solver != "cg" || (o.preconditioner != "none" && o.preconditioner != "jacobi" && o.preconditioner != "amg"))
    throw Unsuited("it is run as CG, with amg, jacobi or none");
  start();
  if (o.preconditioner == "amg") return add_gamg_ways(s, setups);
  for (const char* type : types) {
    setups.emplace_back([s, type] {
      return conjugate_gradients(s, matrix_as(s.product, type), "-pc_type " + s.options.preconditioner, type);
    });
  }
}

}  // namespace bench
