// PETSc's numbers and arrays as Nonzero's.
#pragma once

#include <petscvec.h>

#include <nonzero/core/detail/arrays.hpp>

#include "petsc/errors.hpp"

namespace nonzero::petsc {

using detail::Index;
using Host = Kokkos::DefaultHostExecutionSpace;
using Scalar = std::conditional_t<std::is_same_v<PetscScalar, PetscReal>, PetscReal, Kokkos::complex<PetscReal>>;

inline constexpr const char* pc_name = "PCNONZERO";

template <class Exec>
bool is_in_memory_of(PetscMemType memory) {
  return PetscMemTypeHost(memory) == detail::on_host<Exec>;
}

/// The array itself if it is in the memory of `exec`. Otherwise it is on the host, and is copied.
template <class Exec, class T>
detail::Array<T, Exec> within_reach(const Exec& exec, const T* data, Index count, PetscMemType memory) {
  if (is_in_memory_of<Exec>(memory)) return detail::Array<T, Exec>(const_cast<T*>(data), count);
  return detail::copied<Exec>(exec, "Nonzero::petsc", detail::Array<const T, Host>(data, count));
}

/// A Vec's entries while this lives: on the host for a host's `Exec`, and otherwise wherever the Vec has them. They
/// can be read if T is const, and else are to be written.
template <class T, class Exec>
class Entries {
 public:
  explicit Entries(Vec vector) : vector_(vector) {
    if constexpr (std::is_const_v<T>) {
      check(on_host ? VecGetArrayRead(vector, &data_) : VecGetArrayReadAndMemType(vector, &data_, &memory_));
    } else {
      check(on_host ? VecGetArrayWrite(vector, &data_) : VecGetArrayWriteAndMemType(vector, &data_, &memory_));
    }
  }
  ~Entries() {
    if constexpr (std::is_const_v<T>) {
      (void)(on_host ? VecRestoreArrayRead(vector_, &data_) : VecRestoreArrayReadAndMemType(vector_, &data_));
    } else {
      (void)(on_host ? VecRestoreArrayWrite(vector_, &data_) : VecRestoreArrayWriteAndMemType(vector_, &data_));
    }
  }
  Entries(const Entries&) = delete;
  Entries& operator=(const Entries&) = delete;

  T* data() const { return reinterpret_cast<T*>(data_); }
  PetscMemType memory() const { return memory_; }

 private:
  static constexpr bool on_host = detail::on_host<Exec>;

  Vec vector_;
  std::conditional_t<std::is_const_v<T>, const PetscScalar, PetscScalar>* data_ = nullptr;
  PetscMemType memory_ = PETSC_MEMTYPE_HOST;
};

}  // namespace nonzero::petsc
