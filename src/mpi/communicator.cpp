#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <map>
#include <mutex>
#include <nonzero/mpi/detail/communicator.hpp>
#include <numeric>
#include <utility>

namespace nonzero::detail {
namespace {

bool is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

int as_count(std::size_t count) {
  if (count > INT_MAX) throw Error(join("nonzero: a message of ", count, " units is more than MPI can count"));
  return static_cast<int>(count);
}

bool is_one(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace

void check_mpi(const char* call, int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int size = 0;
  MPI_Error_string(status, text.data(), &size);
  throw Error(join("nonzero: ", call, " failed: ", text.data()));
}

// Open MPI's MPIX_Query_cuda_support tells how it was built, and not whether the transport of this run takes device
// memory, so it is not asked. Cray MPICH cannot send from a pool.
bool mpi_is_gpu_aware([[maybe_unused]] bool pooled) {
  if (std::getenv("NONZERO_GPU_AWARE_MPI") != nullptr) return is_one("NONZERO_GPU_AWARE_MPI");
#ifdef CRAY_MPICH_VERSION
  return is_one("MPICH_GPU_SUPPORT_ENABLED") && !pooled;
#else
  return false;
#endif
}

MPI_Comm communicator_of(int handle) { return is_running() ? MPI_Comm_f2c(handle) : MPI_COMM_NULL; }

RanksOf::RanksOf(const char* function, MPI_Comm comm) : comm_(comm) {
  if (!is_running()) fail(function, "MPI has not been initialized, or has been finalized");
  if (comm == MPI_COMM_NULL) fail(function, "the communicator is MPI_COMM_NULL");
  check_mpi("MPI_Comm_rank", MPI_Comm_rank(comm, &rank_));
  check_mpi("MPI_Comm_size", MPI_Comm_size(comm, &size_));
}

// By messages, it goes up a binomial tree to rank 0 and down again, so all ranks get the same bits.
void RanksOf::reduce(void* values, int count, MPI_Datatype type, MPI_Op op) const {
  if (!by_messages_) return check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, values, count, type, op, comm_));
  const int tag = first_tag_ + reduction_tag;
  int bytes = 0, step = 1;
  check_mpi("MPI_Type_size", MPI_Type_size(type, &bytes));
  std::vector<char> of_child(std::size_t(bytes) * count);
  for (; step < size_ && (rank_ & step) == 0; step *= 2) {
    if (rank_ + step >= size_) continue;
    check_mpi("MPI_Recv", MPI_Recv(of_child.data(), count, type, rank_ + step, tag, comm_, MPI_STATUS_IGNORE));
    check_mpi("MPI_Reduce_local", MPI_Reduce_local(of_child.data(), values, count, type, op));
  }
  if (rank_ > 0) {
    check_mpi("MPI_Send", MPI_Send(values, count, type, rank_ - step, tag, comm_));
    check_mpi("MPI_Recv", MPI_Recv(values, count, type, rank_ - step, tag, comm_, MPI_STATUS_IGNORE));
  }
  for (step /= 2; step > 0; step /= 2) {
    if (rank_ + step < size_) check_mpi("MPI_Send", MPI_Send(values, count, type, rank_ + step, tag, comm_));
  }
}

void RanksOf::sum(double* values, int count) const {
  const double start = profile().on ? MPI_Wtime() : 0;
  reduce(values, count, MPI_DOUBLE, MPI_SUM);
  if (profile().on) profile().reductions += MPI_Wtime() - start;
}

void RanksOf::largest(double* values, int count) const { reduce(values, count, MPI_DOUBLE, MPI_MAX); }

// The other ranks add zeros to what the first has to say.
void RanksOf::share(const std::optional<Failure>& failure) const {
  int first = failure ? rank_ : size_;
  reduce(&first, 1, MPI_INT, MPI_MIN);
  if (first == size_) return;
  const bool tells = failure && first == rank_;
  std::string message = tells ? failure->what() : "";
  std::array header = {static_cast<int>(message.size()), tells ? static_cast<int>(failure->cause) : 0};
  reduce(header.data(), 2, MPI_INT, MPI_SUM);
  const auto [length, cause] = header;
  message.resize(length);
  reduce(message.data(), length, MPI_BYTE, MPI_BOR);
  throw SharedError(static_cast<Cause>(cause), join(message, " (on rank ", first, ")"));
}

std::vector<std::int64_t> RanksOf::starts(std::int64_t count) const {
  std::vector<std::int64_t> result(size_ + 1);
  if (by_messages_) {
    result[rank_ + 1] = count;
    reduce(&result[1], size_, MPI_INT64_T, MPI_SUM);
  } else {
    check_mpi("MPI_Allgather", MPI_Allgather(&count, 1, MPI_INT64_T, &result[1], 1, MPI_INT64_T, comm_));
  }
  std::partial_sum(result.begin(), result.end(), result.begin());
  return result;
}

std::vector<Message> RanksOf::exchange(const std::vector<Message>& outgoing) const {
  together(this, [&] {  // also keeps these messages apart from those of the last exchange
    for (const Message& m : outgoing) as_count(m.words.size());
  });
  std::vector<MPI_Request> sends;
  for (const Message& m : outgoing) {
    check_mpi("MPI_Issend", MPI_Issend(m.words.data(), as_count(m.words.size()), MPI_INT64_T, m.rank,
                                       first_tag_ + discovery_tag, comm_, &sends.emplace_back()));
  }
  std::vector<Message> incoming = by_messages_ ? receive_counted(outgoing) : receive_until_barrier(sends);
  check_mpi("MPI_Waitall", MPI_Waitall(as_count(sends.size()), sends.data(), MPI_STATUSES_IGNORE));
  std::sort(incoming.begin(), incoming.end(), [](const Message& a, const Message& b) { return a.rank < b.rank; });
  return incoming;
}

std::optional<FortranCommunicators> RanksOf::communicators() const {
  if (by_messages_) return std::nullopt;
  return FortranCommunicators{MPI_Comm_c2f(comm_), MPI_Comm_c2f(MPI_COMM_SELF)};
}

// A synchronous send completes only once it is received. So when every rank has entered the barrier, which it does
// after its own sends, no message is left.
std::vector<Message> RanksOf::receive_until_barrier(std::vector<MPI_Request>& sends) const {
  std::vector<Message> incoming;
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int sent = 0, done = 0; done == 0;) {
    int found = 0;
    MPI_Status status;
    check_mpi("MPI_Iprobe", MPI_Iprobe(MPI_ANY_SOURCE, first_tag_ + discovery_tag, comm_, &found, &status));
    if (found != 0) {
      incoming.push_back(receive(status));
    } else if (sent != 0) {
      check_mpi("MPI_Test", MPI_Test(&barrier, &done, MPI_STATUS_IGNORE));
    } else {
      check_mpi("MPI_Testall", MPI_Testall(as_count(sends.size()), sends.data(), &sent, MPI_STATUSES_IGNORE));
      if (sent != 0) check_mpi("MPI_Ibarrier", MPI_Ibarrier(comm_, &barrier));
    }
  }
  return incoming;
}

std::vector<Message> RanksOf::receive_counted(const std::vector<Message>& outgoing) const {
  std::vector<int> counts(size_);
  for (const Message& m : outgoing) ++counts[m.rank];
  reduce(counts.data(), size_, MPI_INT, MPI_SUM);
  std::vector<Message> incoming;
  while (std::ssize(incoming) < counts[rank_]) {
    MPI_Status status;
    check_mpi("MPI_Probe", MPI_Probe(MPI_ANY_SOURCE, first_tag_ + discovery_tag, comm_, &status));
    incoming.push_back(receive(status));
  }
  return incoming;
}

Message RanksOf::receive(const MPI_Status& probed) const {
  int count = 0;
  check_mpi("MPI_Get_count", MPI_Get_count(&probed, MPI_INT64_T, &count));
  Message message{probed.MPI_SOURCE, std::vector<std::int64_t>(count)};
  check_mpi("MPI_Recv", MPI_Recv(message.words.data(), count, MPI_INT64_T, probed.MPI_SOURCE, probed.MPI_TAG, comm_,
                                 MPI_STATUS_IGNORE));
  return message;
}

/// It lives as long as an object that uses it.
struct Duplicate {
  explicit Duplicate(MPI_Comm original) {
    check_mpi("MPI_Comm_dup", MPI_Comm_dup(original, &comm));
    ++alive;
  }
  Duplicate(const Duplicate&) = delete;
  Duplicate& operator=(const Duplicate&) = delete;
  ~Duplicate() {
    --alive;
    if (is_running()) MPI_Comm_free(&comm);
  }

  static inline std::atomic<int> alive = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  int next_tag = 0;
};

namespace {

/// Which duplicate is shared by the objects of a communicator. That carries a number as an attribute, which needs no
/// callback when the application frees it.
class SharedDuplicates {
 public:
  SharedDuplicates() {
    check_mpi("MPI_Comm_create_keyval",
              MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key_, nullptr));
  }

  std::shared_ptr<Duplicate> find(MPI_Comm comm) {
    void* number = nullptr;
    int found = 0;
    check_mpi("MPI_Comm_get_attr", MPI_Comm_get_attr(comm, key_, static_cast<void*>(&number), &found));
    const std::lock_guard lock(mutex_);
    const auto entry = found != 0 ? by_number_.find(reinterpret_cast<std::uintptr_t>(number)) : by_number_.end();
    return entry != by_number_.end() ? entry->second.lock() : nullptr;
  }

  /// It also serves the objects that are made from those on it. Collective.
  std::shared_ptr<Duplicate> make(MPI_Comm comm) {
    auto duplicate = std::make_shared<Duplicate>(comm);
    const std::lock_guard lock(mutex_);
    std::erase_if(by_number_, [](const auto& entry) { return entry.second.expired(); });
    by_number_[++last_number_] = duplicate;
    for (MPI_Comm user : {comm, duplicate->comm}) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): an attribute has the type of a pointer
      check_mpi("MPI_Comm_set_attr", MPI_Comm_set_attr(user, key_, reinterpret_cast<void*>(last_number_)));
    }
    return duplicate;
  }

 private:
  int key_ = MPI_KEYVAL_INVALID;
  std::mutex mutex_;
  std::map<std::uintptr_t, std::weak_ptr<Duplicate>> by_number_;
  std::uintptr_t last_number_ = 0;
};

}  // namespace

// Where threads may call MPI at once, the first objects get a duplicate each, and so keep MPI's own collectives.
Communicator::Communicator(const char* function, MPI_Comm comm) : RanksOf(function, comm) {
  constexpr int largest_tag = 32767;  // that every MPI has
  constexpr int most_unshared = 256;  // an eighth of MPICH's communicators
  static SharedDuplicates shared;
  duplicate_ = shared.find(comm);
  int level = MPI_THREAD_SINGLE;
  check_mpi("MPI_Query_thread", MPI_Query_thread(&level));

  // Objects may end at different times on different ranks.
  std::array<int, 3> on_any_rank = {level == MPI_THREAD_MULTIPLE, Duplicate::alive >= most_unshared,
                                    !duplicate_ || duplicate_->next_tag > largest_tag - tag_count};
  reduce(on_any_rank.data(), on_any_rank.size(), MPI_INT, MPI_MAX);
  const auto [has_threads, has_many, needs_new] = on_any_rank;
  if (has_threads != 0 && has_many == 0) {
    duplicate_ = std::make_shared<Duplicate>(comm);
  } else if (needs_new != 0) {
    duplicate_ = shared.make(comm);
  }
  comm_ = duplicate_->comm;
  first_tag_ = std::exchange(duplicate_->next_tag, duplicate_->next_tag + tag_count);
  by_messages_ = has_threads != 0 && has_many != 0;
}

Messages::~Messages() {
  if (!requests_.empty() && is_running())
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
}

void Messages::receive(const Communicator& ranks, const std::vector<Neighbour>& from, void* buffer,
                       std::size_t element_size) {
  for (const Neighbour& n : from) {
    check_mpi("MPI_Irecv",
              MPI_Irecv(static_cast<char*>(buffer) + n.first * element_size, as_count(n.count * element_size), MPI_BYTE,
                        n.rank, ranks.tag_of_halos(), ranks.comm(), &requests_.emplace_back(MPI_REQUEST_NULL)));
  }
}

void Messages::send(const Communicator& ranks, const std::vector<Neighbour>& to, const void* buffer,
                    std::size_t element_size) {
  for (const Neighbour& n : to) {
    check_mpi("MPI_Isend", MPI_Isend(static_cast<const char*>(buffer) + n.first * element_size,
                                     as_count(n.count * element_size), MPI_BYTE, n.rank, ranks.tag_of_halos(),
                                     ranks.comm(), &requests_.emplace_back(MPI_REQUEST_NULL)));
  }
}

// It runs inside kernels, which must not throw. `wait` reports a failure.
bool Messages::test() {
  int done = 0;
  const int status = MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
  if (status != MPI_SUCCESS) failure_ = status;
  return done != 0 || status != MPI_SUCCESS;
}

void Messages::wait() {
  check_mpi("MPI_Testall", std::exchange(failure_, MPI_SUCCESS));
  check_mpi("MPI_Waitall", MPI_Waitall(as_count(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE));
  requests_.clear();
}

}  // namespace nonzero::detail
