// Where the time of work across ranks goes, for the benchmark. Free of Kokkos.
#pragma once

#include <chrono>

namespace nonzero::detail {

/// In seconds. While it is on, each phase waits for the device.
struct Profile {
  bool on = false;
  double local = 0, packing = 0, waiting = 0, reductions = 0;
};

inline Profile& profile() {
  static Profile instance;
  return instance;
}

/// Adds its lifetime to a phase if the profile is on.
template <class Exec>
class ProfiledPhase {
 public:
  ProfiledPhase(const Exec& exec, double Profile::*phase) : exec_(exec), seconds_(profile().*phase) {
    if (profile().on) seconds_ -= seconds_when_idle();
  }
  ~ProfiledPhase() {
    if (profile().on) seconds_ += seconds_when_idle();
  }
  ProfiledPhase(const ProfiledPhase&) = delete;
  ProfiledPhase& operator=(const ProfiledPhase&) = delete;

 private:
  double seconds_when_idle() const {
    static const auto start = std::chrono::steady_clock::now();
    exec_.fence();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  const Exec& exec_;
  double& seconds_;
};

}  // namespace nonzero::detail
