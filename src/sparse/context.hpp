// Where the algebra of this folder runs: on one instance, with its memory, and among its ranks. A single process is the
// case of no ranks and no ghosts.
//
// Every function that takes a Context is collective. It runs inside `together`, and asks whether a rank has failed
// before each communication, so that a rank may throw at any point.
#pragma once

#include <nonzero/core/detail/sums.hpp>
#include <nonzero/formats/detail/split_matrix.hpp>

#include "core/arena.hpp"

namespace nonzero::detail {

/// How long a buffer will live. Those of each kind share memory.
enum class Life { temporary, kept };

template <class Exec>
class Context {
 public:
  /// For work on A and on matrices of about its size.
  template <class Scalar>
  Context(const Exec& instance, const Ranks* ranks, const SplitMatrix<Scalar, Exec>& A)
      : exec(instance),
        ranks_(ranks != nullptr && ranks->size() > 1 ? ranks : nullptr),
        any_exchange_(A.exchange.get()),
        temporary_((A.local.nnz() + A.ghost.nnz()) / 3 + 256),
        kept_((A.local.nnz() + A.ghost.nnz()) / 6 + 256) {}
  ~Context() { wait_for(exec); }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  template <class T>
  Buffer<T> take(Index count, Life life = Life::temporary) {
    return (life == Life::kept ? kept_ : temporary_).template take<T>(exec, count);
  }
  void free_unused() { temporary_.trim(exec); }
  template <class T>
  Buffer<T> filled(Index count, const T& value, Life life = Life::temporary) {
    const Buffer<T> buffer = take<T>(count, life);
    fill(exec, buffer.data(), count, value);
    return buffer;
  }
  template <class T>
  void copy(const T* from, Index count, T* to) const {
    if (count > 0) copy_view(exec, Array<T, Exec>(to, count), Array<const T, Exec>(from, count));
  }
  template <class T>
  void upload(const std::vector<T>& list, T* to) const {
    if (list.empty()) return;
    copy_view(exec, Array<T, Exec>(to, list.size()),
              Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size()));
    wait_for(exec);
  }
  template <class T>
  Buffer<T> upload(const std::vector<T>& list, Life life = Life::temporary) {
    const Buffer<T> buffer = take<T>(std::ssize(list), life);
    upload(list, buffer.data());
    return buffer;
  }
  template <class T>
  std::vector<T> download(const T* data, Index count) const {
    return count == 0 ? std::vector<T>() : downloaded(exec, Array<const T, Exec>(data, count));
  }

  /// Null in a single process. No rank has failed when it returns, so the caller may communicate.
  const Ranks* ranks_in_step() const {
    if (ranks_ != nullptr) ranks_->share(std::nullopt);
    return ranks_;
  }
  bool is_alone() const { return ranks_ == nullptr; }
  int rank() const { return is_alone() ? 0 : ranks_->rank(); }

  /// Of a struct of doubles, over the ranks.
  template <class Sums>
  Sums sum(const Sums& own) const {
    Reduced<Sums> all{own};
    if (const Ranks* const ranks = ranks_in_step()) ranks->sum(all.parts(), all.count);
    return all.sums;
  }
  Index sum(Index own) const { return static_cast<Index>(sum(static_cast<double>(own))); }
  template <class Sums>
  Sums largest(const Sums& own) const {
    Reduced<Sums> all{own};
    if (const Ranks* const ranks = ranks_in_step()) ranks->largest(all.parts(), all.count);
    return all.sums;
  }
  bool any(bool own) const { return largest(own ? 1.0 : 0.0) > 0; }
  std::vector<Index> starts(Index count) const {
    return is_alone() ? std::vector<Index>{0, count} : ranks_in_step()->starts(count);
  }

  /// These two are for several ranks only.
  std::vector<Message> exchange(const std::vector<Message>& outgoing) const { return ranks_->exchange(outgoing); }
  const Exchange<Exec>& any_exchange() const { return *any_exchange_; }

  const Exec& exec;

 private:
  const Ranks* ranks_;
  const Exchange<Exec>* any_exchange_;
  Arena<Exec> temporary_, kept_;  // their small buffers share chunks of 3% and 1.5% of A's bytes
};

}  // namespace nonzero::detail
