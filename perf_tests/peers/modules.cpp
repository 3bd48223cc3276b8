// PETSc and hypre are modules, loaded on demand. Debian's PETSc brings a second Kokkos, which must not meet ours.
#include <dlfcn.h>

#include "built/library_type.hpp"
#include "built/modules.hpp"
#include "solving.hpp"
#include "world.hpp"

namespace bench {
namespace {

/// Beside a shared Kokkos, a module takes its own symbols first. A static one is hidden anyway, and moves std::cout
/// into the program, so that such a module would find a stream that was never constructed.
constexpr int own_symbols_first = std::string_view(built::library_type) == "SHARED" ? RTLD_DEEPBIND : 0;

template <class Result, class Given>
Result from_module(const std::string& peer, const char* function, const Given& given, const RawProduct& product) {
  if (std::string_view(built::modules).find(peer) == std::string_view::npos) return {};
  if (product.single || product.complex) throw Unsuited("it is built for real numbers in double precision");
  void* const module = dlopen(("libnonzero-" + peer + ".so").c_str(), RTLD_NOW | RTLD_LOCAL | own_symbols_first);
  void* const entry = module == nullptr ? nullptr : dlsym(module, function);
  if (entry == nullptr) throw std::runtime_error(dlerror());
  if (dlsym(module, "MPI_Init") != nullptr) start_mpi();  // hypre may have been built without it
  Result result;
  reinterpret_cast<void (*)(const Given&, Result&)>(entry)(given, result);
  return result;
}

}  // namespace

Setups petsc(const RawProduct& product) { return from_module<Setups>("petsc", "bench_products", product, product); }

SolveSetups module_solves(std::string_view peer, const RawSystem& system) {
  return from_module<SolveSetups>(std::string(peer), "bench_solves", system, system.product);
}

}  // namespace bench
