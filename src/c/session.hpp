// What lives from nz_initialize to nz_finalize, and the boundary that every C function passes.
#pragma once

#include <nonzero/nonzero.h>

#include <functional>
#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/compiled.hpp>
#include <unordered_map>

namespace nonzero::c {

using detail::Array;
using detail::Cause;
using detail::Failure;
using detail::Index;
using Exec = Kokkos::DefaultExecutionSpace;

template <class... Parts>
[[noreturn]] void refuse(const Parts&... cause) {
  throw Error(detail::join(cause...));
}

template <class T>
T& required(const char* name, T* pointer) {
  if (pointer == nullptr) refuse(name, " is null");
  return *pointer;
}

struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

/// Reused buffers for an argument that kernels cannot take as it is.
struct Stage {
  Array<char, Exec> device;
  Array<char, detail::PinnedDevice> pinned;
};

class Session {
 public:
  explicit Session(const Exec& instance) : exec(instance) {}

  /// A handle is a number that is never given out again, so a destroyed one is always recognized.
  template <class Handle>
  Handle* add(std::shared_ptr<Object> object) {
    objects_.emplace(++last_number, std::move(object));
    return reinterpret_cast<Handle*>(last_number);  // NOLINT(performance-no-int-to-ptr)
  }

  template <class T>
  std::shared_ptr<T> find(const char* name, const void* handle) const {
    const auto found = objects_.find(reinterpret_cast<std::uintptr_t>(handle));
    auto object = found == objects_.end() ? nullptr : std::dynamic_pointer_cast<T>(found->second);
    if (object) return object;
    throw Failure{Cause::handle, detail::join(name, handle == nullptr         ? " is null, or was never created"
                                                    : found == objects_.end() ? " was destroyed, or is no handle"
                                                                              : " is a handle of another kind")};
  }

  template <class T>
  void destroy(const char* name, const void* handle) {
    find<T>(name, handle);
    detail::wait_for(exec);
    objects_.erase(reinterpret_cast<std::uintptr_t>(handle));
  }

  Exec exec;
  Stage input, output;
  Stage fixed;  // for an argument with a row for each constrained dof

 private:
  static inline std::uintptr_t last_number = 0;
  std::unordered_map<std::uintptr_t, std::shared_ptr<Object>> objects_;
};

/// Runs `work` while no other call does, and turns whatever it throws into a status and a message.
nz_status guarded(const char* function, const std::function<void(Session&)>& work) noexcept;

template <class Work>
nz_status call(const char* function, const Work& work) noexcept {
  return guarded(function, std::cref(work));  // by reference, which needs no allocation
}

/// Calls `work(Scalar())` for the scalar that `type` names.
template <class Work>
void with_scalar(nz_type type, const Work& work) {
  if (type != NZ_FLOAT && type != NZ_DOUBLE) refuse("the type is ", type, ", but must be NZ_FLOAT or NZ_DOUBLE");
  if constexpr (detail::is_compiled<float>) {
    if (type == NZ_FLOAT) return work(std::conditional_t<detail::is_compiled<float>, float, Work>());
  }
  if constexpr (detail::is_compiled<double>) {
    if (type == NZ_DOUBLE) return work(std::conditional_t<detail::is_compiled<double>, double, Work>());
  }
  refuse("this build's NONZERO_SCALARS leaves out ", type == NZ_FLOAT ? "float" : "double");
}

}  // namespace nonzero::c
