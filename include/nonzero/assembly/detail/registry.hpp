// Finding the eliminations of a matrix's values by the address of those, since several matrices may wrap them.
#pragma once

#include <map>
#include <mutex>
#include <nonzero/assembly/detail/elimination.hpp>
#include <nonzero/core/detail/columns.hpp>
#include <nonzero/formats/detail/pattern.hpp>

namespace nonzero::detail {

template <class Scalar, class Space>
class HistoryRegistry {
 public:
  using History = typename Elimination<Scalar, Space>::History;
  using Key = std::pair<const Scalar*, std::array<Index, 3>>;

  template <class Matrix>
  static Key key_of(const Matrix& K) {
    return {K.values().data(), pattern_of(K).size()};
  }

  /// Or null.
  static std::shared_ptr<History> find(const Key& key) {
    const std::lock_guard lock(all().mutex_);
    const auto found = all().histories_.find(key);
    return found == all().histories_.end() ? nullptr : found->second.lock();
  }

  /// An empty one, in the place of any other.
  static std::shared_ptr<History> start(const Key& key) {
    const std::shared_ptr<History> history(new History, [key](History* unused) {
      delete unused;
      const std::lock_guard lock(all().mutex_);
      if (all().histories_[key].expired()) all().histories_.erase(key);
    });
    const std::lock_guard lock(all().mutex_);
    all().histories_[key] = history;
    return history;
  }

 private:
  static HistoryRegistry& all() {
    static auto* const registry = new HistoryRegistry;  // never destroyed, because a matrix may have static storage
    return *registry;
  }

  std::mutex mutex_;
  std::map<Key, std::weak_ptr<History>> histories_;
};

/// What a copy of a matrix knows of the conditions on its original.
template <class Exec>
class Original {
 public:
  Original() = default;
  Original(const Original&) = delete;
  Original& operator=(const Original&) = delete;
  virtual ~Original() = default;

  /// The conditions that have been applied to b. They are valid until the next call to a Dirichlet.
  virtual std::vector<FixedDofsView> conditions_in(const Exec& exec, const AnyVector& b) const = 0;
};

template <class Scalar, class Space, class Exec>
class OriginalAt final : public Original<Exec> {
  using Registry = HistoryRegistry<Scalar, Space>;

 public:
  template <class Matrix>
  explicit OriginalAt(const Matrix& K) : key_(Registry::key_of(K)) {}

  std::vector<FixedDofsView> conditions_in(const Exec& exec, const AnyVector& b) const override {
    std::vector<FixedDofsView> found;
    const auto history = Registry::find(key_);
    if (!history) return found;
    for (const auto& done : *history) {
      const FixedDofs<Space>& fixed = *done->fixed;
      if (fixed.imprints.find(exec, fixed.view(), b, nullptr) != nullptr) found.push_back(fixed.view());
    }
    return found;
  }

 private:
  typename Registry::Key key_;
};

}  // namespace nonzero::detail
