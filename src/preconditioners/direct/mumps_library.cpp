#include "preconditioners/direct/mumps_library.hpp"

#include <dlfcn.h>

#include <nonzero/core/error.hpp>

#include "built/dmumps_parallel.hpp"
#include "built/dmumps_sequential.hpp"
#include "built/zmumps_parallel.hpp"
#include "built/zmumps_sequential.hpp"

namespace nonzero::detail {
namespace {

/// Empty if it was not found.
std::string path_of_mumps(MumpsBuild build, bool complex) {
  if (build == MumpsBuild::sequential) return complex ? built::zmumps_sequential : built::dmumps_sequential;
  return complex ? built::zmumps_parallel : built::dmumps_parallel;
}

std::string lack_of(std::string_view what) {
  return join("it needs ", what,
              ", and this Nonzero was built without. Install MUMPS as a shared library (on Debian, libmumps-seq-dev), "
              "and build Nonzero again");
}

/// A library takes the process's functions before its own. The sequential MUMPS must not get those of a real MPI, or of
/// a parallel MUMPS. AddressSanitizer refuses the lighter way to keep it from that.
void* load_apart(const char* path) {
#ifdef __GLIBC__
  const auto has = [](const char* symbol) { return dlsym(RTLD_DEFAULT, symbol) != nullptr; };
  if (has("mpi_bcast_") || has("numroc_") || has("mumps_abort_"))
    return has("__asan_init") ? dlmopen(LM_ID_NEWLM, path, RTLD_NOW) : dlopen(path, RTLD_NOW | RTLD_DEEPBIND);
#endif
  return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/// The real and the complex library have a part in common.
std::mutex& turn_of(MumpsBuild build) {
  static std::mutex sequential, parallel;
  return build == MumpsBuild::sequential ? sequential : parallel;
}

}  // namespace

MumpsLibrary::MumpsLibrary(MumpsBuild build, bool complex) : turn_(turn_of(build)) {
  const std::string path = path_of_mumps(build, complex);
  const bool is_parallel = build == MumpsBuild::parallel;
  if (path.empty()) {
    failure_ = lack_of(is_parallel ? "the parallel MUMPS" : "the sequential MUMPS");
    return;
  }
  void* const library = is_parallel ? dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) : load_apart(path.c_str());
  if (library != nullptr)
    entry_ = reinterpret_cast<decltype(entry_)>(dlsym(library, complex ? "zmumps_c" : "dmumps_c"));
  if (entry_ == nullptr) {
    const char* const cause = dlerror();
    failure_ = join("the MUMPS that Nonzero was built with cannot be loaded: ", cause != nullptr ? cause : path);
    return;
  }
  has_metis_ = dlsym(library, "METIS_NodeND") != nullptr;
  if (is_parallel) {
    has_started_ = reinterpret_cast<decltype(has_started_)>(dlsym(library, "MPI_Initialized"));
    has_ended_ = reinterpret_cast<decltype(has_ended_)>(dlsym(library, "MPI_Finalized"));
    if (has_started_ == nullptr || has_ended_ == nullptr) failure_ = join(path, " links no MPI");
  }
}

// They are never destroyed, since a static object of the application may hold factors.
MumpsLibrary& MumpsLibrary::of(MumpsBuild build, bool complex) {
  static std::mutex loading;
  static MumpsLibrary* loaded[2][2] = {};
  const std::lock_guard lock(loading);
  MumpsLibrary*& library = loaded[static_cast<int>(build)][complex ? 1 : 0];
  if (library == nullptr) library = new MumpsLibrary(build, complex);
  return *library;
}

void MumpsLibrary::require_any(std::string_view function, bool complex) {
  if (path_of_mumps(MumpsBuild::sequential, complex).empty() && path_of_mumps(MumpsBuild::parallel, complex).empty())
    fail(function, lack_of(complex ? "MUMPS for complex numbers" : "MUMPS"));
}

std::string MumpsLibrary::obstacle() const {
  if (!failure_.empty() || has_started_ == nullptr) return failure_;
  int started = 0, ended = 0;
  has_started_(&started);
  has_ended_(&ended);
  return started != 0 && ended == 0 ? "" : "the MPI that MUMPS links is not running";
}

void MumpsLibrary::call(void* instance) {
  const std::lock_guard lock(turn_);
  entry_(instance);
}

}  // namespace nonzero::detail
