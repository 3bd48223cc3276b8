// hypre's CG with BoomerAMG, on a core for each rank.
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

#include <memory>
#include <numeric>

#include "solving.hpp"

namespace bench {
namespace {

void check(HYPRE_Int status) {
  HYPRE_ClearAllErrors();
  if ((status & ~HYPRE_ERROR_CONV) != 0) throw Unsuited("hypre returned the error " + std::to_string(status));
}

/// The matrix and the vectors as hypre's. Making them is not timed.
class System {
 public:
  explicit System(const RawSystem& s) : raw(s), rows_(s.product.rows) {
    const RawProduct& p = s.product;
    const int last = p.first_row + p.rows - 1;
    std::iota(rows_.begin(), rows_.end(), p.first_row);
    std::vector<int> lengths(p.rows);
    for (int i = 0; i < p.rows; ++i) lengths[i] = p.offsets[i + 1] - p.offsets[i];
    check(HYPRE_IJMatrixCreate(MPI_COMM_WORLD, p.first_row, last, p.first_row, last, &matrix_));
    check(HYPRE_IJMatrixSetObjectType(matrix_, HYPRE_PARCSR));
    check(HYPRE_IJMatrixSetRowSizes(matrix_, lengths.data()));
    check(HYPRE_IJMatrixInitialize(matrix_));
    check(HYPRE_IJMatrixSetValues(matrix_, p.rows, lengths.data(), rows_.data(), p.columns,
                                  static_cast<const double*>(p.values)));
    check(HYPRE_IJMatrixAssemble(matrix_));
    check(HYPRE_IJMatrixGetObject(matrix_, reinterpret_cast<void**>(&A)));
    make_vector(given_, b);
    make_vector(solution_, x);
  }
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  ~System() {
    HYPRE_IJVectorDestroy(solution_);
    HYPRE_IJVectorDestroy(given_);
    HYPRE_IJMatrixDestroy(matrix_);
  }

  void return_x() const {
    check(HYPRE_IJVectorGetValues(solution_, raw.product.rows, rows_.data(), static_cast<double*>(raw.x)));
  }

  RawSystem raw;
  HYPRE_ParCSRMatrix A = nullptr;
  HYPRE_ParVector b = nullptr, x = nullptr;

 private:
  void make_vector(HYPRE_IJVector& vector, HYPRE_ParVector& object) const {
    const RawProduct& p = raw.product;
    check(HYPRE_IJVectorCreate(MPI_COMM_WORLD, p.first_row, p.first_row + p.rows - 1, &vector));
    check(HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR));
    check(HYPRE_IJVectorInitialize(vector));
    check(HYPRE_IJVectorSetValues(vector, p.rows, rows_.data(), static_cast<const double*>(raw.b)));
    check(HYPRE_IJVectorAssemble(vector));
    check(HYPRE_IJVectorGetObject(vector, reinterpret_cast<void**>(&object)));
  }

  std::vector<int> rows_;
  HYPRE_IJMatrix matrix_ = nullptr;
  HYPRE_IJVector given_ = nullptr, solution_ = nullptr;
};

/// The settings for 3D: HMIS coarsening, extended+i interpolation of 4 entries a row, and l1 Gauss-Seidel.
Solve set_up(const std::shared_ptr<System>& s, double threshold, int aggressive_levels) {
  const Options& o = s->raw.options;
  HYPRE_Solver created = nullptr;
  check(HYPRE_BoomerAMGCreate(&created));
  const std::shared_ptr<hypre_Solver_struct> amg(created, HYPRE_BoomerAMGDestroy);
  check(HYPRE_BoomerAMGSetCoarsenType(created, 10));
  check(HYPRE_BoomerAMGSetInterpType(created, 6));
  check(HYPRE_BoomerAMGSetPMaxElmts(created, 4));
  check(HYPRE_BoomerAMGSetStrongThreshold(created, threshold));
  check(HYPRE_BoomerAMGSetAggNumLevels(created, aggressive_levels));
  check(HYPRE_BoomerAMGSetNumFunctions(created, s->raw.product.block));
  check(HYPRE_BoomerAMGSetMaxIter(created, 1));
  check(HYPRE_BoomerAMGSetTol(created, 0));

  check(HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &created));
  const std::shared_ptr<hypre_Solver_struct> cg(created, HYPRE_ParCSRPCGDestroy);
  check(HYPRE_ParCSRPCGSetTol(created, o.rtol));
  check(HYPRE_ParCSRPCGSetAbsoluteTol(created, o.atol));
  check(HYPRE_ParCSRPCGSetMaxIter(created, o.max_iterations));
  check(HYPRE_ParCSRPCGSetTwoNorm(created, 1));
  check(HYPRE_ParCSRPCGSetPrecond(created, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg.get()));
  check(HYPRE_ParCSRPCGSetup(created, s->A, s->b, s->x));

  const auto run = [s, amg, cg](bool) {
    Outcome outcome;
    check(HYPRE_ParVectorSetConstantValues(s->x, 0));
    const HYPRE_Int status = HYPRE_ParCSRPCGSolve(cg.get(), s->A, s->b, s->x);
    check(status);
    check(HYPRE_ParCSRPCGGetNumIterations(cg.get(), &outcome.iterations));
    s->return_x();
    outcome.status = status == 0 ? "converged" : "iteration limit";
    return outcome;
  };
  return {
      run, s->raw.product.crs_bytes(),
      "threshold " + std::to_string(threshold).substr(0, 4) + (aggressive_levels > 0 ? ", one aggressive level" : "")};
}

}  // namespace

extern "C" void bench_solves(const RawSystem& raw, SolveSetups& setups) {
  const Options& o = raw.options;
  if (o.solver != "cg" || o.preconditioner != "amg" || o.preconditioned_residual)
    throw Unsuited("it is run as CG with amg, on the plain residual");
  [[maybe_unused]] static const HYPRE_Int once = HYPRE_Init();
  const auto system = std::make_shared<System>(raw);
  for (const double threshold : {0.25, 0.5}) {
    for (const int aggressive_levels : {0, 1})
      setups.emplace_back([=] { return set_up(system, threshold, aggressive_levels); });
  }
}

}  // namespace bench
