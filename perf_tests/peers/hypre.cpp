// hypre's CG with BoomerAMG or AMS, on a core or a GPU for each rank.
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

#include <array>
#include <memory>
#include <numeric>

#include "peers/hypre_memory.hpp"
#include "solving.hpp"

namespace bench::hypre {
namespace {

#ifdef HYPRE_SEQUENTIAL
constexpr bool has_mpi = false;
MPI_Comm all_ranks() { return 0; }
#else
constexpr bool has_mpi = true;
MPI_Comm all_ranks() { return MPI_COMM_WORLD; }
#endif

void check(HYPRE_Int status) {
  HYPRE_ClearAllErrors();
  if ((status & ~HYPRE_ERROR_CONV) != 0) throw Unsuited("hypre returned the error " + std::to_string(status));
}

/// A set-up or a solve can fail on some ranks only, and the others must not go on without them.
HYPRE_Int of_any_rank(HYPRE_Int status) {
#ifndef HYPRE_SEQUENTIAL
  MPI_Allreduce(MPI_IN_PLACE, &status, 1, HYPRE_MPI_INT, MPI_BOR, all_ranks());
#endif
  return status;
}

/// The matrix and the vectors as hypre's. Making them is not timed.
class System {
 public:
  explicit System(const RawSystem& s) : raw(s) {
    std::vector<int> rows(s.product.rows);
    std::iota(rows.begin(), rows.end(), s.product.first_row);
    rows_ = uploaded(rows);
    const RawProduct& p = s.product;
    A = make_matrix(p.offsets, p.columns, static_cast<const double*>(p.values), {p.first_row, p.rows});
    for (int k = 0; k < s.columns; ++k) {
      b.push_back(object_of(make_vector(s.column(k).b)));
      solutions_.push_back(make_vector(s.column(k).b));
      x.push_back(object_of(solutions_.back()));
    }
    if (!on_gpu) make_rotations();
    if (s.mesh.vertices.columns > 0) make_mesh();
    wait();
  }
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  ~System() {
    for (HYPRE_IJVector vector : vectors_) HYPRE_IJVectorDestroy(vector);
    for (HYPRE_IJMatrix matrix : matrices_) HYPRE_IJMatrixDestroy(matrix);
  }

  void clear_x() const {
    for (HYPRE_ParVector column : x) check(HYPRE_ParVectorSetConstantValues(column, 0));
    wait();
  }

  void fetch_x() const {
    for (int k = 0; k < raw.columns; ++k)
      check(
          HYPRE_IJVectorGetValues(solutions_[k], raw.product.rows, rows_.get(), static_cast<double*>(raw.column(k).x)));
    wait();
  }

  RawSystem raw;
  HYPRE_ParCSRMatrix A = nullptr, gradient = nullptr;
  std::vector<HYPRE_ParVector> b, x, rotations;
  std::array<HYPRE_ParVector, 3> axes = {};
  HYPRE_ParVector in_air = nullptr;

 private:
  /// It has this rank's rows. The arrays lie where hypre runs.
  HYPRE_ParCSRMatrix make_matrix(const int* starts, const int* columns, const double* values, Span own_columns) {
    const RawProduct& p = raw.product;
    std::vector<int> offsets(p.rows + 1), lengths(p.rows);
    copy(starts, offsets.data(), offsets.size());
    for (int i = 0; i < p.rows; ++i) lengths[i] = offsets[i + 1] - offsets[i];
    const auto counts = uploaded(lengths);
    HYPRE_IJMatrix& matrix = matrices_.emplace_back();
    HYPRE_ParCSRMatrix object = nullptr;
    check(HYPRE_IJMatrixCreate(all_ranks(), p.first_row, p.first_row + p.rows - 1, own_columns.first,
                               own_columns.first + own_columns.count - 1, &matrix));
    check(HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR));
    if (!on_gpu) check(HYPRE_IJMatrixSetRowSizes(matrix, lengths.data()));
    check(HYPRE_IJMatrixInitialize(matrix));
    check(HYPRE_IJMatrixSetValues(matrix, p.rows, counts.get(), rows_.get(), columns, values));
    check(HYPRE_IJMatrixAssemble(matrix));
    check(HYPRE_IJMatrixGetObject(matrix, reinterpret_cast<void**>(&object)));
    return object;
  }

  HYPRE_IJVector make_vector(const void* values) {
    return make_vector(static_cast<const double*>(values), {raw.product.first_row, raw.product.rows}, rows_.get());
  }

  HYPRE_IJVector make_vector(const double* values, Span own, const int* rows) {
    HYPRE_IJVector& vector = vectors_.emplace_back();
    check(HYPRE_IJVectorCreate(all_ranks(), own.first, own.first + own.count - 1, &vector));
    check(HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR));
    check(HYPRE_IJVectorInitialize(vector));
    check(HYPRE_IJVectorSetValues(vector, own.count, rows, values));
    check(HYPRE_IJVectorAssemble(vector));
    return vector;
  }

  void make_mesh() {
    const IncidenceRows& G = raw.mesh.gradient;
    gradient = make_matrix(G.offsets.data(), uploaded(G.columns).get(), uploaded(G.values).get(), G.own_columns);
    std::vector<int> own(G.own_columns.count);
    std::iota(own.begin(), own.end(), G.own_columns.first);
    const auto on_vertices = [&](const std::vector<double>& values) {
      return object_of(make_vector(uploaded(values).get(), G.own_columns, uploaded(own).get()));
    };
    for (int k = 0; k < raw.mesh.vertices.columns; ++k) axes.at(k) = on_vertices(raw.mesh.vertices.column(k));
    in_air = on_vertices(raw.mesh.is_in_air);
  }

  static HYPRE_ParVector object_of(HYPRE_IJVector vector) {
    HYPRE_ParVector object = nullptr;
    check(HYPRE_IJVectorGetObject(vector, reinterpret_cast<void**>(&object)));
    return object;
  }

  /// Among rigid-body modes they follow the translations, which hypre keeps by itself.
  void make_rotations() {
    const Table& modes = raw.near_null_space;
    const int block = raw.product.block;
    if ((block != 2 && block != 3) || modes.columns != block * (block + 1) / 2) return;
    for (int k = block; k < modes.columns; ++k) rotations.push_back(object_of(make_vector(modes.column(k).data())));
  }

  std::shared_ptr<int[]> rows_;
  std::vector<HYPRE_IJMatrix> matrices_;
  std::vector<HYPRE_IJVector> vectors_, solutions_;
};

/// By hypre's numbers.
enum Interpolation { two_stage_extended = 5, extended_i = 6, extended_e = 18 };

struct Way {
  double threshold;
  bool aggressive = false;  // on the first level
  bool chebyshev = false;
  bool filtered = false;  // of the couplings between a node's different dofs
  bool rotations = false;
  Interpolation interpolation = extended_i;
  int entries = 4;  // of a row of the interpolation

  std::string note() const {
    return "threshold " + std::to_string(threshold).substr(0, 4) +
           (interpolation == extended_e ? ", extended+e of " : ", extended+i of ") + std::to_string(entries) +
           (aggressive ? ", one aggressive level" : "") + (chebyshev ? ", Chebyshev" : "") +
           (filtered ? ", filtered" : "") + (rotations ? ", with rotations" : "");
  }
};

#define BENCH_HYPRE_FILTERS (HYPRE_RELEASE_NUMBER >= 23200)

std::vector<Way> ways_for(const System& s) {
  const bool filtered = BENCH_HYPRE_FILTERS && s.raw.product.block > 1;
  std::vector<Way> ways;
  for (const double threshold : {0.25, 0.5, 0.7}) {
    for (const bool aggressive : {false, true}) {
      ways.push_back({threshold, aggressive, false, filtered});
      if (on_gpu) ways.push_back({threshold, aggressive, true, filtered});
    }
    if (filtered) ways.push_back({threshold});
    if (filtered && on_gpu) ways.push_back({.threshold = threshold, .chebyshev = true});
  }
  // A thinner interpolation takes more iterations, but often wins by its cheaper set-up and cycle.
  for (const double threshold : {0.25, 0.5}) {
    for (const Interpolation interpolation : {extended_i, extended_e}) {
      for (const int entries : {2, 3, 4}) {
        if (interpolation == extended_i && entries == 4) continue;  // listed above
        ways.push_back(
            {.threshold = threshold, .filtered = filtered, .interpolation = interpolation, .entries = entries});
      }
    }
  }
  if (!s.rotations.empty()) ways.push_back({.threshold = 0.5, .rotations = true});
  return ways;
}

/// The manual's settings for 3D: HMIS and l1 Gauss-Seidel on a CPU, and PMIS and l1-Jacobi on a GPU.
void configure(HYPRE_Solver amg, System& s, const Way& way) {
  enum { pmis = 8, hmis = 10 };
  enum { chebyshev = 16, l1_jacobi = 18 };
  check(HYPRE_BoomerAMGSetMaxIter(amg, 1));
  check(HYPRE_BoomerAMGSetTol(amg, 0));
  check(HYPRE_BoomerAMGSetCoarsenType(amg, on_gpu ? pmis : hmis));
  check(HYPRE_BoomerAMGSetInterpType(amg, way.interpolation));
  check(HYPRE_BoomerAMGSetPMaxElmts(amg, way.entries));
  check(HYPRE_BoomerAMGSetStrongThreshold(amg, way.threshold));
  check(HYPRE_BoomerAMGSetAggNumLevels(amg, way.aggressive ? 1 : 0));
  check(HYPRE_BoomerAMGSetNumFunctions(amg, s.raw.product.block));
  check(HYPRE_BoomerAMGSetKeepTranspose(amg, 1));
#if BENCH_HYPRE_FILTERS
  check(HYPRE_BoomerAMGSetFilterFunctions(amg, way.filtered ? 1 : 0));
#endif
  if (on_gpu) {
    check(HYPRE_BoomerAMGSetAggInterpType(amg, two_stage_extended));
    check(HYPRE_BoomerAMGSetAggPMaxElmts(amg, 4));
    check(HYPRE_BoomerAMGSetRelaxType(amg, way.chebyshev ? chebyshev : l1_jacobi));
    check(HYPRE_BoomerAMGSetRelaxOrder(amg, 0));
    check(HYPRE_BoomerAMGSetModuleRAP2(amg, 1));
  }
  if (way.rotations) {
    enum { by_row_sum_norm = 4, global_matrix_2 = 2 };
    check(HYPRE_BoomerAMGSetNodal(amg, by_row_sum_norm));
    check(HYPRE_BoomerAMGSetNodalDiag(amg, 1));
    check(HYPRE_BoomerAMGSetInterpVecVariant(amg, global_matrix_2));
    check(HYPRE_BoomerAMGSetInterpVecQMax(amg, 4));
    check(HYPRE_BoomerAMGSetInterpVectors(amg, static_cast<int>(s.rotations.size()), s.rotations.data()));
  }
}

/// By hypre's numbers for the cycle and the smoothers.
struct AmsWay {
  int cycle, smoother;
  bool aggressive;
  double threshold = 0.25;
  bool told_of_air = false;

  std::string note() const {
    return "AMS cycle " + std::to_string(cycle) + ", smoother " + std::to_string(smoother) + ", threshold " +
           std::to_string(threshold).substr(0, 4) + (aggressive ? ", one aggressive level" : "") +
           (told_of_air ? ", told of the air" : "");
  }
};

/// The cycles 1 and 7 have one multigrid for the vector fields, and those from 11 have one for each component.
std::vector<AmsWay> ams_ways_for(const System& s) {
  enum { l1_jacobi = 1, l1_gauss_seidel = 2, chebyshev = 16 };
  const bool has_air = s.raw.mesh.air != MeshOfRank::Air::nowhere;
  std::vector<AmsWay> ways;
  for (const int cycle : {1, 7, 11, 13, 14}) {
    for (const bool aggressive : {false, true}) {
      for (const double threshold : {0.25, 0.5})
        ways.push_back({cycle, on_gpu ? l1_jacobi : l1_gauss_seidel, aggressive, threshold, has_air});
      if (on_gpu) ways.push_back({cycle, chebyshev, aggressive, 0.25, has_air});
    }
  }
  if (s.raw.mesh.air == MeshOfRank::Air::in_places) ways.push_back({13, ways[0].smoother, true});
  return ways;
}

void configure(HYPRE_Solver ams, System& s, const AmsWay& way) {
  enum { pmis = 8, hmis = 10 };
  enum { l1_symmetric_gauss_seidel = 8, l1_jacobi = 18 };
  const int coarsening = on_gpu ? pmis : hmis, relaxation = on_gpu ? l1_jacobi : l1_symmetric_gauss_seidel;
  const int aggressive = way.aggressive ? 1 : 0;
  check(HYPRE_AMSSetMaxIter(ams, 1));
  check(HYPRE_AMSSetTol(ams, 0));
  check(HYPRE_AMSSetPrintLevel(ams, 0));
  check(HYPRE_AMSSetDimension(ams, s.raw.mesh.vertices.columns));
  check(HYPRE_AMSSetDiscreteGradient(ams, s.gradient));
  check(HYPRE_AMSSetCoordinateVectors(ams, s.axes[0], s.axes[1], s.axes[2]));
  check(HYPRE_AMSSetCycleType(ams, way.cycle));
  check(HYPRE_AMSSetSmoothingOptions(ams, way.smoother, 1, 1, 1));
  check(HYPRE_AMSSetAlphaAMGOptions(ams, coarsening, aggressive, relaxation, way.threshold, extended_i, 4));
  check(HYPRE_AMSSetBetaAMGOptions(ams, coarsening, aggressive, relaxation, way.threshold, extended_i, 4));
  check(HYPRE_AMSSetAlphaAMGCoarseRelaxType(ams, relaxation));  // the last level may be singular
  check(HYPRE_AMSSetBetaAMGCoarseRelaxType(ams, relaxation));
  if (!way.told_of_air) return;
  check(s.raw.mesh.air == MeshOfRank::Air::everywhere ? HYPRE_AMSSetBetaPoissonMatrix(ams, nullptr)
                                                      : HYPRE_AMSSetInteriorNodes(ams, s.in_air));
}

/// The functions of a preconditioner.
struct Kind {
  HYPRE_Int (*create)(HYPRE_Solver*);
  HYPRE_Int (*destroy)(HYPRE_Solver);
  HYPRE_PtrToParSolverFcn apply, set_up;
};

template <class AnyWay>
Solve set_up(const std::shared_ptr<System>& s, const Kind& kind, const AnyWay& way) {
  const Options& o = s->raw.options;
  HYPRE_Solver created = nullptr;
  check(kind.create(&created));
  // It uses the system's matrices and vectors until it is destroyed.
  const std::shared_ptr<hypre_Solver_struct> amg(created, [s, kind](HYPRE_Solver last) { kind.destroy(last); });
  configure(created, *s, way);

  check(HYPRE_ParCSRPCGCreate(all_ranks(), &created));
  const std::shared_ptr<hypre_Solver_struct> cg(created, HYPRE_ParCSRPCGDestroy);
  check(HYPRE_ParCSRPCGSetTol(created, o.solve.rtol));
  check(HYPRE_ParCSRPCGSetAbsoluteTol(created, o.solve.atol));
  check(HYPRE_ParCSRPCGSetMaxIter(created, o.solve.max_iterations));
  check(HYPRE_ParCSRPCGSetTwoNorm(created, 1));
  check(HYPRE_ParCSRPCGSetPrecond(created, kind.apply, kind.set_up, amg.get()));
  check(of_any_rank(HYPRE_ParCSRPCGSetup(created, s->A, s->b[0], s->x[0])));
  wait();

  const auto solve_column = [s, amg, cg](int k) {
    Outcome outcome;
    const HYPRE_Int status = of_any_rank(HYPRE_ParCSRPCGSolve(cg.get(), s->A, s->b[k], s->x[k]));
    wait();
    check(status);
    check(HYPRE_ParCSRPCGGetNumIterations(cg.get(), &outcome.iterations));
    const bool at_limit = outcome.iterations >= s->raw.options.solve.max_iterations;
    outcome.status = status == 0 ? "converged" : at_limit ? "iteration limit" : "breakdown";
    return outcome;
  };
  return {.run = [s, solve_column](bool) { return of_columns(s->raw.columns, solve_column); },
          .matrix_bytes = s->raw.product.crs_bytes(),
          .note = way.note(),
          .clear_x = [s] { s->clear_x(); },
          .fetch_x = [s] { s->fetch_x(); }};
}

}  // namespace

extern "C" void bench_solves(const RawSystem& raw, SolveSetups& setups) {
  const Options& o = raw.options;
  const bool on_edges = o.preconditioner == "auxiliary-space" && !raw.mesh.curl;
  if (o.solver != "cg" || (o.preconditioner != "amg" && !on_edges))
    throw Unsuited("it is run as CG with amg, or with auxiliary-space on edges");
  if (!has_mpi && raw.ranks > 1) throw Unsuited("this hypre was built without MPI");
  static const HYPRE_Int started = start();
  check(started);
  const auto system = std::make_shared<System>(raw);
  const auto add = [&](const Kind& kind, const auto& ways) {
    for (const auto& way : ways) setups.emplace_back([system, kind, way] { return set_up(system, kind, way); });
  };
  if (on_edges) return add({HYPRE_AMSCreate, HYPRE_AMSDestroy, HYPRE_AMSSolve, HYPRE_AMSSetup}, ams_ways_for(*system));
  add({HYPRE_BoomerAMGCreate, HYPRE_BoomerAMGDestroy, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup}, ways_for(*system));
}

}  // namespace bench::hypre
