// All that solvers and preconditioners know of MPI. A null pointer stands for a single process.
#pragma once

#include <cstdint>
#include <memory>
#include <nonzero/core/error.hpp>
#include <optional>
#include <vector>

namespace nonzero::detail {

/// Every rank throws it at the same point.
class SharedError : public Failure {
 public:
  using Failure::Failure;
};

struct Message {
  int rank;
  std::vector<std::int64_t> words;
};

/// As Fortran names them.
struct FortranCommunicators {
  int all, own;  ///< of the ranks, and of this one alone
};

class Ranks : public std::enable_shared_from_this<Ranks> {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  /// Replaces each of `values`, in host memory, with its sum over the ranks.
  virtual void sum(double* values, int count) const = 0;

  /// The same with the largest.
  virtual void largest(double* values, int count) const = 0;

  /// The sums of `count` over the ranks before each, and then over all.
  virtual std::vector<std::int64_t> starts(std::int64_t count) const = 0;

  /// Sends to ranks that do not know of it, and returns what came here, in the order of the senders.
  virtual std::vector<Message> exchange(const std::vector<Message>& outgoing) const = 0;

  /// If any rank has a `failure`, throws that of the first as a SharedError.
  virtual void share(const std::optional<Failure>& failure) const = 0;

  /// For a library that calls MPI itself. Nothing where another thread may be in a collective on the same communicator.
  virtual std::optional<FortranCommunicators> communicators() const = 0;
};

/// Learns over which ranks this thread exchanges ghosts while it lives. By that, a solver finds the communicator of an
/// operator that did not name one.
class RanksListener {
 public:
  RanksListener();
  ~RanksListener();
  RanksListener(const RanksListener&) = delete;
  RanksListener& operator=(const RanksListener&) = delete;

  /// Every rank of `ranks` calls it at the same point.
  static void announce(const std::shared_ptr<const Ranks>& ranks);

  /// The most that were announced, or null.
  const std::shared_ptr<const Ranks>& heard() const { return heard_; }

 private:
  RanksListener* outer_;
  std::shared_ptr<const Ranks> heard_;
};

/// Collective. Each refuses, in the name of `function`, `what` is not the same on all ranks, which would then wait for
/// each other in different places.
void require_same(const Ranks* ranks, std::string_view function, std::string_view what, double value);
void require_same(const Ranks* ranks, std::string_view function, std::string_view what, std::string_view name);

/// Runs `work`, and throws on every rank if it throws on one. Calls may nest. Before `work` communicates in any other
/// way, all that can fail has to be inside an inner `together`.
template <class Work>
void together(const Ranks* ranks, const Work& work) {
  if (ranks == nullptr) return work();
  std::optional<Failure> failure;
  try {
    work();
  } catch (const SharedError&) {
    throw;
  } catch (const std::exception& error) {
    failure.emplace(cause_of(error), error.what());
  }
  ranks->share(failure);
}

}  // namespace nonzero::detail
