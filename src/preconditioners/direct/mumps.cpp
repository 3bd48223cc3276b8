#include "preconditioners/direct/mumps.hpp"

#include <algorithm>
#include <array>
#include <complex>

#ifdef NONZERO_HAS_MUMPS
#include <dmumps_c.h>
#include <zmumps_c.h>
#endif

namespace nonzero::detail {

#ifdef NONZERO_HAS_MUMPS

static_assert(sizeof(MUMPS_INT) == 4, "Nonzero needs a MUMPS with 32-bit integers; or set NONZERO_USE_MUMPS=OFF");

/// The numbers are those of MUMPS' manual.
template <class T>
struct Mumps<T>::Instance {
  static constexpr bool complex = !std::is_same_v<T, double>;
  using Struct = std::conditional_t<complex, ZMUMPS_STRUC_C, DMUMPS_STRUC_C>;
  using Number = std::remove_pointer_t<decltype(Struct::a)>;

  enum class Job { end = -2, start = -1, analyse = 1, factor = 2, solve = 3 };
  enum Control {
    error_stream = 1,
    warning_stream = 2,
    progress_stream = 3,
    verbosity = 4,
    ordering = 7,
    scaling = 8,
    untransposed = 9,
    without_scalapack = 13,
    spare_percent = 14,
    finds_zero_pivots = 24,
  };
  enum Ordering { amf = 2, pord = 4, metis = 5, qamd = 6 };
  enum Finding {
    status = 1,
    detail = 2,
    ordering_taken = 7,
    negative_pivots = 12,
    foreseen_entries = 20,
    megabytes = 22,
    zero_pivots = 28,
    entries = 29,
  };

  int& operator[](Control control) { return id.icntl[control - 1]; }
  int operator[](Finding finding) const { return id.infog[finding - 1]; }

  void run(Job job) {
    id.job = static_cast<int>(job);
    library.call(&id);
  }

  /// A negative one counts millions.
  std::int64_t count(Finding finding) const {
    const std::int64_t given = (*this)[finding];
    return given < 0 ? -given * 1000000 : given;
  }

  /// Minimum fill is quick, and does as well as dissection on frames and shells. Solids have larger fronts, and repay
  /// the latter. Left to itself, MUMPS may take Scotch, which gave up to 38% more entries, and others in each run.
  void analyse(bool has_dense_row) {
    constexpr double most_operations_an_entry = 1000;
    (*this)[ordering] = has_dense_row ? qamd : amf;
    run(Job::analyse);
    if ((*this)[status] < 0 || (*this)[ordering_taken] != amf ||
        id.rinfog[0] <= most_operations_an_entry * static_cast<double>(count(foreseen_entries)))
      return;
    (*this)[ordering] = library.has_metis() ? metis : pord;
    run(Job::analyse);
  }

  bool is_any_of(std::initializer_list<int> statuses) const {
    return std::find(statuses.begin(), statuses.end(), (*this)[status]) != statuses.end();
  }
  /// Pivoting has made the factors larger than the analysis foresaw.
  bool needs_more_room() const { return is_any_of({-8, -9, -17, -20}); }
  bool is_singular() const { return is_any_of({-6, -10}); }

  void require_success() const {
    if ((*this)[status] >= 0) return;
    const std::string code = join("MUMPS' error ", (*this)[status], ", with the detail ", (*this)[detail]);
    if (needs_more_room() || is_any_of({-5, -7, -13}))
      throw Failure(Cause::memory, join("nonzero::Direct: out of memory on the host (", code, "). Amg needs far less"));
    throw Failure(Cause::other, join("nonzero::Direct: it has met ", code));
  }

  MumpsLibrary& library;
  std::optional<FortranCommunicators> communicators;
  Struct id = {};
  bool is_analysed = false;
};

template <class T>
Mumps<T>::Mumps(bool symmetric, std::optional<FortranCommunicators> communicators)
    : instance_(new Instance{
          MumpsLibrary::of(communicators ? MumpsBuild::parallel : MumpsBuild::sequential, Instance::complex),
          communicators}) {
  constexpr int own_world = -987654, general_symmetric = 2;
  Instance& mumps = *instance_;
  if (const std::string obstacle = mumps.library.obstacle(); !obstacle.empty()) fail("Direct", obstacle);
  mumps.id.comm_fortran = communicators ? communicators->all : own_world;
  mumps.id.par = 1;
  mumps.id.sym = symmetric ? general_symmetric : 0;
  mumps.run(Instance::Job::start);
  mumps.require_success();
  for (const auto silenced :
       {Instance::error_stream, Instance::warning_stream, Instance::progress_stream, Instance::verbosity})
    mumps[silenced] = 0;
  mumps[Instance::scaling] = 0;
  mumps[Instance::without_scalapack] = 1;  // which would count neither negative pivots nor zero ones
  mumps[Instance::finds_zero_pivots] = 1;
  mumps.id.cntl[2] = -1e-100;  // a pivot below this size is one
}

// Ranks may drop an object at different times, so each ends its own part alone. After MPI_Finalize, none can.
template <class T>
Mumps<T>::~Mumps() {
  Instance& mumps = *instance_;
  if (!mumps.library.obstacle().empty()) return;
  if (mumps.communicators) mumps.id.comm_fortran = mumps.communicators->own;
  mumps.run(Instance::Job::end);
}

template <class T>
Pivoting Mumps<T>::factor(const ScaledMatrix<T>& A) {
  constexpr int most_spare_percent = 100000;
  Instance& mumps = *instance_;
  const bool is_first = !A.values.empty();
  if (is_first) {  // the others keep what the analysis has told them
    mumps.id.n = static_cast<int>(A.left.size());
    mumps.id.nnz = std::ssize(A.values);
    mumps.id.irn = const_cast<int*>(A.rows.data());
    mumps.id.jcn = const_cast<int*>(A.columns.data());
    mumps.id.a = reinterpret_cast<typename Instance::Number*>(const_cast<T*>(A.values.data()));
  }
  if (!mumps.is_analysed) {
    mumps.analyse(A.has_dense_row());
    if (mumps.is_singular()) return {.zero_row = unknown_row};
    mumps.require_success();
    mumps.is_analysed = true;
  }
  mumps.run(Instance::Job::factor);
  while (mumps.needs_more_room() && mumps[Instance::spare_percent] < most_spare_percent) {
    mumps[Instance::spare_percent] = 2 * mumps[Instance::spare_percent] + 20;
    mumps.run(Instance::Job::factor);
  }
  if (mumps.is_singular()) return {.zero_row = unknown_row};
  mumps.require_success();

  Pivoting found{mumps.count(Instance::entries), mumps[Instance::megabytes], mumps[Instance::negative_pivots]};
  if (mumps[Instance::zero_pivots] > 0)
    found.zero_row = is_first && mumps.id.pivnul_list != nullptr ? mumps.id.pivnul_list[0] - 1 : unknown_row;
  return found;
}

template <class T>
void Mumps<T>::solve(T* x, int count, bool transposed) {
  Instance& mumps = *instance_;
  mumps.id.rhs = reinterpret_cast<typename Instance::Number*>(x);
  mumps.id.nrhs = count;
  mumps.id.lrhs = mumps.id.n;
  mumps[Instance::untransposed] = transposed ? 0 : 1;
  mumps.run(Instance::Job::solve);
  mumps.require_success();
}

template <class T>
std::string Mumps<T>::describe() const {
  constexpr std::array orderings = {"AMD", "the caller", "AMF", "Scotch", "PORD", "METIS", "QAMD"};
  const auto taken = static_cast<std::size_t>((*instance_)[Instance::ordering_taken]);
  return join("MUMPS " MUMPS_VERSION, taken < orderings.size() ? join(", ordered by ", orderings[taken]) : "");
}

#else

template <class T>
struct Mumps<T>::Instance {};

template <class T>
Mumps<T>::Mumps(bool /*symmetric*/, std::optional<FortranCommunicators> /*communicators*/) {
  MumpsLibrary::require_any("Direct", !std::is_same_v<T, double>);  // throws, so nothing below is reached
}
template <class T>
Mumps<T>::~Mumps() = default;
template <class T>
Pivoting Mumps<T>::factor(const ScaledMatrix<T>& /*A*/) {
  return {};
}
template <class T>
void Mumps<T>::solve(T* /*x*/, int /*count*/, bool /*transposed*/) {}
template <class T>
std::string Mumps<T>::describe() const {
  return "";
}

#endif

template class Mumps<double>;
template class Mumps<std::complex<double>>;

}  // namespace nonzero::detail
