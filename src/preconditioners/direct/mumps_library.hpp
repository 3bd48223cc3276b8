// MUMPS' shared libraries, which are loaded when they are first needed.
//
// They cannot be linked. The parallel one would bring MPI to every program, and works only after MPI_Init. The
// sequential one defines MPI_Init and the like for itself, which would take the place of the application's.
#pragma once

#include <mutex>
#include <string>

namespace nonzero::detail {

enum class MumpsBuild { sequential, parallel };

class MumpsLibrary {
 public:
  /// It stays loaded.
  static MumpsLibrary& of(MumpsBuild build, bool complex);

  /// Throws, and says what to install, unless Nonzero was built with some MUMPS for that kind of scalar.
  static void require_any(std::string_view function, bool complex);

  /// Why it cannot be called now, or "". The parallel one needs the MPI that it links to be running.
  std::string obstacle() const;

  bool has_metis() const { return has_metis_; }

  /// Takes MUMPS' struct. Calls take turns, as its instances share variables.
  void call(void* instance);

 private:
  MumpsLibrary(MumpsBuild build, bool complex);

  void (*entry_)(void*) = nullptr;
  int (*has_started_)(int*) = nullptr, (*has_ended_)(int*) = nullptr;  // of MPI
  bool has_metis_ = false;
  std::string failure_;
  std::mutex& turn_;
};

}  // namespace nonzero::detail
