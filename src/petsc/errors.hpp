// Between PETSc's error codes and exceptions, in both directions.
#pragma once

#include <petscsys.h>

#include <nonzero/core/detail/ranks.hpp>

namespace nonzero::petsc {

/// An error that PETSc has already reported. It is no std::exception, so that `together` lets it pass.
struct Reported {
  PetscErrorCode code;
};

inline void check(PetscErrorCode code) {
  if (code != 0) throw Reported{code};
}

template <class Object>
PetscObject as_object(Object object) {
  return reinterpret_cast<PetscObject>(object);
}

/// Runs `work` for PETSc, which called `function`. It reports an error once if all ranks of `object` have it.
template <class Object, class Work>
PetscErrorCode guarded(const char* function, Object object, const Work& work) noexcept {
  const auto raise = [&](MPI_Comm comm, PetscErrorCode code, PetscErrorType type, const char* message) {
    return PetscError(comm, __LINE__, function, __FILE__, code, type, "%s", message);
  };
  try {
    work();
    return PetscErrorCode{};
  } catch (const Reported& error) {
    return raise(PETSC_COMM_SELF, error.code, PETSC_ERROR_REPEAT, " ");
  } catch (const std::exception& error) {
    const bool is_shared = dynamic_cast<const detail::SharedError*>(&error) != nullptr;
    // PETSC_ERR_MEM would print PETSc's own allocations in place of the message.
    return raise(is_shared ? PetscObjectComm(as_object(object)) : PETSC_COMM_SELF,
                 detail::cause_of(error) == detail::Cause::argument ? PETSC_ERR_ARG_WRONG : PETSC_ERR_LIB,
                 PETSC_ERROR_INITIAL, error.what());
  }
}

}  // namespace nonzero::petsc
