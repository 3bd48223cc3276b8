// libnonzero_petsc.so, which registers the PC type. The PC itself, and with it Kokkos, is a module that this loads.
//
// PETSc may have loaded another Kokkos, as Debian's does through Trilinos. A plain library would get that one's
// functions, as they came first. So the module then takes the symbols of its own libraries first. That is wrong for a
// variable which the linker has moved into the program, as it does with MPI_COMM_WORLD and std::cout: the library's own
// is never set. So the module links neither PETSc nor MPI, and finds them in the process.
#include <dlfcn.h>
#include <petscpc.h>

#include <filesystem>
#include <iostream>

#include "built/kokkos_library.hpp"
#include "built/pc_module.hpp"

namespace {

bool has_only_another_kokkos() {
  const char* const finalize = "_ZN6Kokkos8finalizeEv";  // every version has it
  return dlsym(RTLD_DEFAULT, finalize) != nullptr && dlopen(built::kokkos_library, RTLD_LAZY | RTLD_NOLOAD) == nullptr;
}

/// Kokkos writes to the standard streams. If the module sees others than the program does, they get the same buffers.
void connect_stream(void* module, const char* symbol, std::ostream& programs) {
  void* const modules = dlsym(module, symbol);
  if (modules != nullptr && modules != &programs) (new (modules) std::ostream(programs.rdbuf()))->copyfmt(programs);
}

/// It stays loaded, since Kokkos ends with the process.
PetscErrorCode load_module(MPI_Comm comm, void** module) {
  PetscFunctionBegin;
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&load_module), &self);
  const auto path = std::filesystem::path(self.dli_fname).replace_filename(built::pc_module);
  const bool apart = has_only_another_kokkos();
  void* const loaded = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | (apart ? RTLD_DEEPBIND : 0));
  PetscCheck(loaded, comm, PETSC_ERR_FILE_OPEN, "nonzero: %s", dlerror());
  if (apart) {
    PetscCheck(!dlsym(loaded, "MPI_Init"), comm, PETSC_ERR_LIB,
               "nonzero: this program has loaded another Kokkos, and Nonzero's cannot be kept apart from it, because "
               "it links MPI. Build Nonzero on the program's Kokkos, or build it and its Kokkos without mpicxx");
    connect_stream(loaded, "_ZSt4cout", std::cout);
    connect_stream(loaded, "_ZSt4cerr", std::cerr);
  }
  *module = loaded;
  PetscFunctionReturn(0);
}

PetscErrorCode create(PC pc) {
  static void* module = nullptr;
  PetscFunctionBegin;
  if (module == nullptr) PetscCall(load_module(PetscObjectComm(reinterpret_cast<PetscObject>(pc)), &module));
  PetscCall(reinterpret_cast<decltype(&create)>(dlsym(module, "PCCreate_Nonzero"))(pc));
  PetscFunctionReturn(0);
}

}  // namespace

/// PETSc finds it by the name of the file.
extern "C" PetscErrorCode PetscDLLibraryRegister_nonzero_petsc() { return PCRegister("nonzero", create); }
