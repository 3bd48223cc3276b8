// Cutting a matrix's nodes into parts, by METIS where this build has it.
#include <algorithm>
#include <limits>
#include <nonzero/mpi/detail/placement.hpp>
#include <numeric>

#ifdef NONZERO_HAS_METIS
#include <metis.h>
#include <pthread.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#endif

namespace nonzero::detail {
namespace {

NodeParts blocks_of_rows(std::int64_t nodes, int ranks, const std::string& why) {
  NodeParts parts{std::vector<int>(nodes), false, join("blocks of rows", why.empty() ? "" : ", because ", why)};
  for (int rank = 0; rank < ranks; ++rank)
    std::fill(parts.rank_of_node.begin() + nodes * rank / ranks,
              parts.rank_of_node.begin() + nodes * (rank + 1) / ranks, rank);
  return parts;
}

#ifdef NONZERO_HAS_METIS

std::int64_t total_of(const std::vector<std::int64_t>& list) { return std::reduce(list.begin(), list.end()); }

/// A node weighs as much as its entries, but at most a quarter of a part: after a heavier one METIS may be left with
/// parts to fill and no nodes, and then it prints.
std::vector<std::int64_t> weights_of(const HostPattern& A, int ranks, int block) {
  const std::int64_t nodes = A.rows / block;
  std::vector<std::int64_t> weights(nodes);
  for (std::int64_t node = 0; node < nodes; ++node)
    weights[node] = (A.offsets[(node + 1) * block] - A.offsets[node * block]) / block / block + 2;
  const std::int64_t most = total_of(weights) / ranks / 4;
  for (std::int64_t& weight : weights) weight = std::min(weight, most);
  return weights;
}

/// METIS wants each edge in both directions, once, and none from a node to itself.
std::vector<std::vector<idx_t>> neighbours_of(const HostPattern& A, int block) {
  const std::int64_t nodes = A.rows / block;
  std::vector<std::vector<idx_t>> lists(nodes);
  std::vector<idx_t> last_row(nodes, -1);
  for (idx_t node = 0; node < nodes; ++node) {
    for (auto e = A.offsets[std::int64_t{node} * block]; e < A.offsets[std::int64_t{node + 1} * block]; ++e) {
      const auto other = static_cast<idx_t>(A.columns[e] / block);
      if (other == node || last_row[other] == node) continue;
      last_row[other] = node;
      lists[node].push_back(other);
      lists[other].push_back(node);
    }
  }
  return lists;
}

using SignalAction = struct sigaction;

/// METIS seeds rand(), and replaces two handlers, which it puts back without their flags. This keeps the application's.
class KeptProcessState {
 public:
  // The C library of Linux draws rand() from the state of random().
  KeptProcessState() : random_state_(initstate(1, own_random_state_.data(), own_random_state_.size())) {
    sigaction(SIGTERM, nullptr, &on_termination_);
    sigaction(SIGABRT, nullptr, &on_abort_);
    pthread_sigmask(SIG_SETMASK, nullptr, &blocked_);
  }
  KeptProcessState(const KeptProcessState&) = delete;
  KeptProcessState& operator=(const KeptProcessState&) = delete;
  ~KeptProcessState() {
    setstate(random_state_);
    sigaction(SIGTERM, &on_termination_, nullptr);
    sigaction(SIGABRT, &on_abort_, nullptr);
    pthread_sigmask(SIG_SETMASK, &blocked_, nullptr);
  }

 private:
  alignas(int) std::array<char, 128> own_random_state_{};  // as large as the default, for the same numbers
  char* random_state_;
  SignalAction on_termination_{}, on_abort_{};
  sigset_t blocked_{};
};

/// A SIGTERM ends METIS with METIS_ERROR, as its own errors do. But those come again, so an error that does not was a
/// signal, which is passed on. Blocking it instead would hand it to METIS's handler on another thread.
template <class Call>
int call_metis(const Call& call) {
  constexpr int most_tries = 4;
  static std::mutex one_at_a_time;
  int status = METIS_ERROR, tries = 0;
  for (; status == METIS_ERROR && tries < most_tries; ++tries) {
    const std::lock_guard lock(one_at_a_time);
    const KeptProcessState kept;
    status = call();
  }
  if (status != METIS_ERROR && tries > 1) std::raise(SIGTERM);
  return status;
}

NodeParts cut_by_metis(const HostPattern& A, int ranks, int block) {
  constexpr std::int64_t largest = std::numeric_limits<idx_t>::max();
  constexpr const char* too_large = "the matrix is too large for the integers of this METIS";
  const std::int64_t nodes = A.rows / block;
  const std::vector<std::int64_t> wide_weights = weights_of(A, ranks, block);
  if (total_of(wide_weights) > largest) return blocks_of_rows(nodes, ranks, too_large);
  std::vector<idx_t> weights(wide_weights.begin(), wide_weights.end()), offsets = {0}, neighbours;
  for (std::vector<idx_t>& list : neighbours_of(A, block)) {
    std::sort(list.begin(), list.end());
    std::unique_copy(list.begin(), list.end(), std::back_inserter(neighbours));
    if (std::ssize(neighbours) > largest) return blocks_of_rows(nodes, ranks, too_large);
    offsets.push_back(static_cast<idx_t>(neighbours.size()));
    list = std::vector<idx_t>();
  }
  if (neighbours.empty()) return blocks_of_rows(nodes, ranks, "no two nodes are coupled");

  auto count = static_cast<idx_t>(nodes);
  idx_t constraints = 1, parts = ranks, cut = 0;
  std::vector<idx_t> part_of(nodes);
  const int status = call_metis([&] {
    return METIS_PartGraphKway(&count, &constraints, offsets.data(), neighbours.data(), weights.data(), nullptr,
                               nullptr, &parts, nullptr, nullptr, nullptr, &cut, part_of.data());
  });
  if (status != METIS_OK) return blocks_of_rows(nodes, ranks, join("METIS returned the error ", status));
  return {{part_of.begin(), part_of.end()},
          true,
          join("METIS, which cut ", cut, " of ", neighbours.size() / 2, " couplings")};
}

#else

NodeParts cut_by_metis(const HostPattern& A, int ranks, int block) {
  return blocks_of_rows(A.rows / block, ranks, "this Nonzero was built without METIS");
}

#endif

}  // namespace

NodeParts partition_nodes(const HostPattern& A, int ranks, const PartitionOptions& options) {
  const std::int64_t nodes = A.rows / options.block_size;
  if (options.method == PartitionMethod::rows || ranks == 1) return blocks_of_rows(nodes, ranks, "");
  if (nodes < std::int64_t{8} * ranks) return blocks_of_rows(nodes, ranks, "the nodes are too few for METIS");
  return cut_by_metis(A, ranks, options.block_size);
}

}  // namespace nonzero::detail
