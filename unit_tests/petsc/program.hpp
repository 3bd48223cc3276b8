// What a PETSc program does: it makes a matrix, and solves with it as its options say.
#pragma once

#include <gtest/gtest.h>
#include <petscksp.h>

#include <array>
#include <cmath>
#include <cstdarg>
#include <memory>
#include <string>
#include <vector>

namespace program {

inline void ok(PetscErrorCode code) { EXPECT_EQ(code, 0); }

/// A PETSc object that is destroyed with this. `&object` is where PETSc creates it.
template <class Object, PetscErrorCode (*destroy)(Object*)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept { std::swap(object_, other.object_); }
  ~Owned() { ok(destroy(&object_)); }

  Object* operator&() { return &object_; }
  operator Object() const { return object_; }

 private:
  Object object_ = nullptr;
};
using Matrix = Owned<Mat, MatDestroy>;
using Vector = Owned<Vec, VecDestroy>;

/// A rectangle of nodes, held along its short side.
struct Grid {
  PetscInt width = 60, height = 20;
  PetscInt dofs = 1;  // 1: diffusion. 2: a truss of bars, with diagonals
  double wind = 0;    // makes diffusion unsymmetric
  MatType type = MATAIJ;
  bool first_rank_is_idle = false;  // if there are others
};

inline PetscInt own_nodes(const Grid& grid) {
  int rank = 0, size = 1;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &size);
  if (grid.first_rank_is_idle && size > 1) {
    if (rank-- == 0) return 0;
    --size;
  }
  const PetscInt nodes = grid.width * grid.height;
  return nodes * (rank + 1) / size - nodes * rank / size;
}

inline void assemble(Mat A) {
  ok(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  ok(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
}

/// Adds the couplings of one node to its eight neighbours. Those before the first column are the supports.
inline void add_node(Mat A, const Grid& grid, PetscInt node) {
  for (PetscInt dx = -1; dx <= 1; ++dx) {
    for (PetscInt dy = -1; dy <= 1; ++dy) {
      const PetscInt x = node / grid.height + dx, y = node % grid.height + dy, other = x * grid.height + y;
      if (other == node || x >= grid.width || y < 0 || y >= grid.height) continue;
      std::array<PetscScalar, 4> block = {PetscReal(1 + grid.wind * (dx < 0))};
      if (grid.dofs == 2) block = {PetscReal(dx * dx), PetscReal(dx * dy), PetscReal(dx * dy), PetscReal(dy * dy)};
      ok(MatSetValuesBlocked(A, 1, &node, 1, &node, block.data(), ADD_VALUES));
      for (PetscScalar& value : block) value = -value;
      if (x >= 0) ok(MatSetValuesBlocked(A, 1, &node, 1, &other, block.data(), ADD_VALUES));
    }
  }
}

inline Matrix matrix_of(const Grid& grid) {
  const PetscInt nodes = own_nodes(grid), rows = nodes * grid.dofs;
  const std::vector<PetscInt> room(nodes + 1, 9);
  Matrix A;
  ok(MatCreate(PETSC_COMM_WORLD, &A));
  ok(MatSetSizes(A, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE));
  ok(MatSetBlockSize(A, grid.dofs));
  ok(MatSetType(A, grid.type));
  ok(MatXAIJSetPreallocation(A, grid.dofs, room.data(), room.data(), room.data(), room.data()));
  ok(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  if (std::string(grid.type) == MATSBAIJ) ok(MatSetOption(A, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE));
  PetscInt first = 0;
  ok(MatGetOwnershipRange(A, &first, nullptr));
  for (PetscInt k = 0; k < nodes; ++k) add_node(A, grid, first / grid.dofs + k);
  assemble(A);
  return A;
}

/// x and y of this rank's nodes, each `times` over.
inline std::vector<PetscReal> coordinates_of(const Grid& grid, Mat A, int times = 1) {
  PetscInt first = 0, end = 0;
  ok(MatGetOwnershipRange(A, &first, &end));
  std::vector<PetscReal> points;
  for (PetscInt node = first / grid.dofs; node < end / grid.dofs; ++node) {
    const PetscInt x = node / grid.height, y = node % grid.height;
    for (int k = 0; k < times; ++k) points.insert(points.end(), {PetscReal(x), PetscReal(y)});
  }
  return points;
}

/// The same on any number of ranks, and both smooth and rough.
inline Vector known_vector(Mat A, double phase = 0) {
  Vector x;
  PetscInt first = 0, end = 0;
  ok(MatCreateVecs(A, &x, nullptr));
  ok(VecGetOwnershipRange(x, &first, &end));
  for (PetscInt i = first; i < end; ++i) ok(VecSetValue(x, i, 1 + std::sin(1e-2 * i * i + phase), INSERT_VALUES));
  ok(VecAssemblyBegin(x));
  ok(VecAssemblyEnd(x));
  return x;
}

/// Relative to `expected`.
inline double distance(Vec found, Vec expected) {
  Vector difference;
  PetscReal error = 0, size = 0;
  ok(VecDuplicate(found, &difference));
  ok(VecWAXPY(difference, -1, found, expected));
  ok(VecNorm(difference, NORM_2, &error));
  ok(VecNorm(expected, NORM_2, &size));
  return error / size;
}

/// What `work` prints through PETSc on the first rank, on all of them.
template <class Work>
std::string printed_by(const Work& work) {
  static std::string text;
  text.clear();
  const auto before = PetscVFPrintf;
  PetscVFPrintf = [](FILE*, const char* format, va_list arguments) {
    std::array<char, 4096> line{};
    const PetscErrorCode code = PetscVSNPrintf(line.data(), line.size(), format, nullptr, arguments);
    text += line.data();
    return code;
  };
  work();
  PetscVFPrintf = before;
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, 0, PETSC_COMM_WORLD);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, 0, PETSC_COMM_WORLD);
  return text;
}

/// The message of the error that `call` has to return on this rank.
template <class Call>
std::string error_of(const Call& call) {
  std::string message;
  const auto keep = [](MPI_Comm, int, const char*, const char*, PetscErrorCode code, PetscErrorType type,
                       const char* text, void* kept) {
    if (type == PETSC_ERROR_INITIAL) *static_cast<std::string*>(kept) = text;
    return code;
  };
  ok(PetscPushErrorHandler(keep, &message));
  EXPECT_EQ(call(), PETSC_ERR_ARG_WRONG) << message;
  ok(PetscPopErrorHandler());
  return message;
}

inline testing::AssertionResult has(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in:\n" << text;
}

/// A KSP whose command line has `-pc_type nonzero` and then `options`. Only one may live at a time.
class Solver {
 public:
  explicit Solver(Mat A, const std::string& options = "") {
    ok(PetscOptionsCreate(&options_));
    ok(PetscOptionsPush(options_));
    ok(KSPCreate(PETSC_COMM_WORLD, &ksp_));
    ok(KSPSetOperators(ksp_, A, A));
    ok(take("-pc_type nonzero -ksp_rtol 1e-10 -ksp_max_it 200 " + options));
  }
  ~Solver() { ok(PetscOptionsPop()); }

  operator KSP() const { return ksp_; }
  PC pc() const {
    PC pc = nullptr;
    ok(KSPGetPC(ksp_, &pc));
    return pc;
  }

  PetscErrorCode take(const std::string& options) const {
    ok(PetscOptionsInsertString(nullptr, options.c_str()));
    return KSPSetFromOptions(ksp_);
  }

  /// Solves for a known answer, expects to find it, and returns the iterations.
  PetscInt solve(bool transposed = false) const {
    Mat A = nullptr;
    ok(KSPGetOperators(ksp_, &A, nullptr));
    const Vector answer = known_vector(A), b = known_vector(A), x = known_vector(A, 1);
    ok((transposed ? MatMultTranspose : MatMult)(A, answer, b));
    ok((transposed ? KSPSolveTranspose : KSPSolve)(ksp_, b, x));
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    PetscInt iterations = 0;
    ok(KSPGetConvergedReason(ksp_, &reason));
    ok(KSPGetIterationNumber(ksp_, &iterations));
    EXPECT_GT(reason, 0);
    EXPECT_LT(distance(x, answer), 1e-8);
    return iterations;
  }

  /// What -ksp_view prints.
  std::string view() const {
    return printed_by([&] { ok(KSPView(ksp_, PETSC_VIEWER_STDOUT_WORLD)); });
  }

 private:
  Owned<PetscOptions, PetscOptionsDestroy> options_;
  Owned<KSP, KSPDestroy> ksp_;
};

}  // namespace program
