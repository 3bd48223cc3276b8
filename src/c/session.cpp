#include "c/session.hpp"

#include <array>
#include <cstdio>
#include <mutex>
#include <utility>

namespace nonzero::c {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

/// Never destroyed, so that a program may end without nz_finalize.
struct Library {
  std::recursive_mutex mutex;  // Kokkos::finalize calls back
  std::unique_ptr<Session> session;
  bool started_kokkos = false, hooked = false, kokkos_ended = false;
  bool in_call = false;  // another call would take its stages, or its solver
};

Library& library() {
  static auto* const instance = new Library;
  return *instance;
}

thread_local std::array<char, 2048> last_error = {};

template <class Work>
nz_status report(const char* function, const Work& work) noexcept {
  const auto failure = [&](nz_status status, const char* cause) {
    std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, cause);
    return status;
  };
  try {
    const std::lock_guard lock(library().mutex);
    work();
    return NZ_SUCCESS;
  } catch (const std::bad_alloc&) {
    return failure(NZ_OUT_OF_MEMORY, "out of memory on the host");
  } catch (const std::exception& error) {
    constexpr std::array by_cause = {NZ_INVALID_ARGUMENT, NZ_INVALID_HANDLE, NZ_NOT_INITIALIZED, NZ_OUT_OF_MEMORY,
                                     NZ_FAILURE};
    return failure(by_cause[static_cast<std::size_t>(detail::cause_of(error))], error.what());
  } catch (...) {
    return failure(NZ_FAILURE, "an exception of unknown type");
  }
}

void end_session() {
  Library& all = library();
  const std::lock_guard lock(all.mutex);
  if (all.session) detail::wait_for(all.session->exec);
  all.session.reset();
}

/// Kokkos aborts for a device that is not there.
void check_device(int device, void* stream) {
  if (stream != nullptr && !detail::has_streams) refuse("a stream is given, but this build is for ", Exec::name());
  if (detail::on_host<Exec>) {
    if (device > 0) refuse("device is ", device, ", but this build is for ", Exec::name());
    return;
  }
  if (const int count = detail::count_gpus(); device >= count) refuse("device is ", device, ", but there are ", count);
  if (Kokkos::is_initialized() && device >= 0 && device != detail::describe_gpu().number)
    refuse("device is ", device, ", but the application has started Kokkos on device ", detail::describe_gpu().number);
}

void initialize(int device, int threads, void* stream) {
  Library& all = library();
  if (all.session) refuse("it has been called before, and nz_finalize has not");
  if (all.kokkos_ended || detail::kokkos_has_ended())
    throw Failure{Cause::not_initialized, "Kokkos has been finalized, and cannot start again"};
  if (device < -1) refuse("device is ", device, ", but must be at least -1");
  if (threads < 0) refuse("threads is negative (", threads, ")");
  check_device(device, stream);
  if (!Kokkos::is_initialized()) {
    detail::start_kokkos(device, threads);
    all.started_kokkos = true;
  } else if (const Index running = detail::DeviceTraits<Host>::threads(Host()); threads > 0 && threads != running) {
    refuse("threads is ", threads, ", but the application has started Kokkos with ", running);
  }
  if (!std::exchange(all.hooked, true)) {
    Kokkos::push_finalize_hook([] {
      end_session();
      library().kokkos_ended = true;
    });
  }
  all.session = std::make_unique<Session>(stream == nullptr ? Exec() : detail::instance_on(stream));
}

}  // namespace

nz_status guarded(const char* function, const std::function<void(Session&)>& work) noexcept {
  return report(function, [&] {
    if (!library().session) {
      throw Failure{Cause::not_initialized,
                    library().hooked ? "Nonzero or Kokkos has been finalized" : "nz_initialize has not been called"};
    }
    if (std::exchange(library().in_call, true)) refuse("it cannot be called from a monitor");
    const std::unique_ptr<Library, void (*)(Library*)> leave(&library(), [](Library* all) { all->in_call = false; });
    work(*library().session);
  });
}

}  // namespace nonzero::c

using namespace nonzero;
using namespace nonzero::c;

const char* nz_last_error() { return last_error.data(); }

nz_status nz_initialize() { return nz_initialize_with(-1, 0, nullptr); }

nz_status nz_initialize_with(int device, int threads, void* stream) {
  return report("nz_initialize", [&] { initialize(device, threads, stream); });
}

nz_status nz_finalize() {
  return call("nz_finalize", [](Session&) {
    if (library().started_kokkos && detail::DeviceTraits<Host>::runs_only_ranges())
      detail::refuse_thread("Kokkos::finalize");
    end_session();
    if (library().started_kokkos) Kokkos::finalize();
  });
}

nz_status nz_synchronize() {
  return call("nz_synchronize", [](Session& session) { detail::wait_for(session.exec); });
}
