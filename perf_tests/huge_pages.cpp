// Gives the peers the transparent huge pages that Nonzero asks for its own arrays.
//
// MKL, PETSc and hypre all allocate through malloc, which asks for huge pages under glibc's tunable
// glibc.malloc.hugetlb=1. Tunables are read when a program is loaded, so this one starts itself again.
#include <sys/auxv.h>
#include <unistd.h>

#include <string>
#include <string_view>
#include <vector>

namespace {

void restart_with_huge_pages(int /*argc*/, char** argv, char** environment) {
  if (getauxval(AT_SECURE) != 0) return;  // the loader would drop the tunable, and this would never end
  std::string tunables = "GLIBC_TUNABLES=";
  std::vector<char*> variables;
  for (; *environment != nullptr; ++environment) {
    const std::string_view variable = *environment;
    if (!variable.starts_with("GLIBC_TUNABLES=")) {
      variables.push_back(*environment);
    } else if (variable.find("glibc.malloc.hugetlb=") != std::string_view::npos) {
      return;  // the second start, or the user's own choice
    } else if (!variable.ends_with('=')) {
      tunables = std::string(variable) + ":";
    }
  }
  tunables += "glibc.malloc.hugetlb=1";
  variables.insert(variables.end(), {tunables.data(), nullptr});
  // NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval gives the path's address as a number
  execve(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), argv, variables.data());
}

// It must run before the libraries' initializers. Under OMP_PROC_BIND, OpenMP's binds this thread to one core, and a
// program started after that has only that core.
[[gnu::used, gnu::section(".preinit_array")]] auto* const before_libraries = restart_with_huge_pages;

}  // namespace
