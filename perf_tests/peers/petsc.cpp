// PETSc's MatMult and CG, on a core for each rank.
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

/// Every rank comes to the same refusal.
std::shared_ptr<_p_Mat> matrix_as(const RawProduct& p, const std::string& type) {
  int misfit = p.rows % p.block + p.cols % p.block;
  MPI_Allreduce(MPI_IN_PLACE, &misfit, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  const int block = misfit > 0 ? 1 : p.block;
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

Solve conjugate_gradients(const RawSystem& s, const std::shared_ptr<_p_Mat>& A, const char* type) {
  const Options& o = s.options;
  KSP created = nullptr;
  PC preconditioner = nullptr;
  check(KSPCreate(PETSC_COMM_WORLD, &created));
  const auto cg = owned<_p_KSP, KSPDestroy>(created);
  check(KSPSetOperators(created, A.get(), A.get()));
  check(KSPSetType(created, KSPCG));
  check(KSPSetNormType(created, o.preconditioned_residual ? KSP_NORM_PRECONDITIONED : KSP_NORM_UNPRECONDITIONED));
  check(KSPSetTolerances(created, o.rtol, o.atol, PETSC_MAX_REAL, o.max_iterations));
  check(KSPSetResidualHistory(created, nullptr, PETSC_DECIDE, PETSC_TRUE));
  check(KSPGetPC(created, &preconditioner));
  check(PCSetType(preconditioner, o.preconditioner.c_str()));
  check(KSPSetUp(created));
  const auto run = [cg, b = vector_over(s.b, s.product.rows), x = vector_over(s.x, s.product.rows)](bool) {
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
  return {run, s.product.crs_bytes(), type};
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
  if (o.solver != "cg" || (o.preconditioner != "none" && o.preconditioner != "jacobi"))
    throw Unsuited("it is run as CG, with Jacobi or no preconditioner");
  start();
  for (const char* type : types)
    setups.emplace_back([s, type] { return conjugate_gradients(s, matrix_as(s.product, type), type); });
}

}  // namespace bench
