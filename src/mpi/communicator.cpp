#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <nonzero/mpi/detail/communicator.hpp>
#include <numeric>
#include <utility>

namespace nonzero::detail {
namespace {

constexpr int discovery_tag = 1, halo_tag = 2;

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

void RanksOf::sum(double* values, int count) const {
  const double start = profile().on ? MPI_Wtime() : 0;
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, comm_));
  if (profile().on) profile().reductions += MPI_Wtime() - start;
}

void RanksOf::largest(double* values, int count) const {
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, comm_));
}

void RanksOf::share(const std::optional<Failure>& failure) const {
  int first = failure ? rank_ : size_;
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm_));
  if (first == size_) return;
  std::string message = failure ? failure->what() : "";
  std::array header = {static_cast<int>(message.size()), failure ? static_cast<int>(failure->cause) : 0};
  check_mpi("MPI_Bcast", MPI_Bcast(header.data(), 2, MPI_INT, first, comm_));
  const auto [length, cause] = header;
  message.resize(length);
  check_mpi("MPI_Bcast", MPI_Bcast(message.data(), length, MPI_CHAR, first, comm_));
  throw SharedError(static_cast<Cause>(cause), join(message, " (on rank ", first, ")"));
}

std::vector<std::int64_t> RanksOf::starts(std::int64_t count) const {
  std::vector<std::int64_t> result(size_ + 1);
  check_mpi("MPI_Allgather", MPI_Allgather(&count, 1, MPI_INT64_T, &result[1], 1, MPI_INT64_T, comm_));
  std::partial_sum(result.begin(), result.end(), result.begin());
  return result;
}

Communicator::Communicator(const char* function, MPI_Comm comm) : RanksOf(function, comm) {
  check_mpi("MPI_Comm_dup", MPI_Comm_dup(comm, &comm_));
}

Communicator::~Communicator() {
  if (is_running()) MPI_Comm_free(&comm_);
}

// A synchronous send completes only once it is received. So when every rank has entered the barrier, which it does
// after its own sends, no message is left.
std::vector<Message> RanksOf::exchange(const std::vector<Message>& outgoing) const {
  together(this, [&] {  // also keeps these messages apart from those of the last exchange
    for (const Message& m : outgoing) as_count(m.words.size());
  });
  std::vector<MPI_Request> sends;
  for (const Message& m : outgoing) {
    check_mpi("MPI_Issend", MPI_Issend(m.words.data(), as_count(m.words.size()), MPI_INT64_T, m.rank, discovery_tag,
                                       comm_, &sends.emplace_back()));
  }
  std::vector<Message> incoming;
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int sent = 0, done = 0; done == 0;) {
    int found = 0, count = 0;
    MPI_Status status;
    check_mpi("MPI_Iprobe", MPI_Iprobe(MPI_ANY_SOURCE, discovery_tag, comm_, &found, &status));
    if (found != 0) {
      check_mpi("MPI_Get_count", MPI_Get_count(&status, MPI_INT64_T, &count));
      incoming.push_back({status.MPI_SOURCE, std::vector<std::int64_t>(count)});
      check_mpi("MPI_Recv", MPI_Recv(incoming.back().words.data(), count, MPI_INT64_T, status.MPI_SOURCE, discovery_tag,
                                     comm_, MPI_STATUS_IGNORE));
    } else if (sent != 0) {
      check_mpi("MPI_Test", MPI_Test(&barrier, &done, MPI_STATUS_IGNORE));
    } else {
      check_mpi("MPI_Testall", MPI_Testall(as_count(sends.size()), sends.data(), &sent, MPI_STATUSES_IGNORE));
      if (sent != 0) check_mpi("MPI_Ibarrier", MPI_Ibarrier(comm_, &barrier));
    }
  }
  std::sort(incoming.begin(), incoming.end(), [](const Message& a, const Message& b) { return a.rank < b.rank; });
  return incoming;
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
                        n.rank, halo_tag, ranks.comm(), &requests_.emplace_back(MPI_REQUEST_NULL)));
  }
}

void Messages::send(const Communicator& ranks, const std::vector<Neighbour>& to, const void* buffer,
                    std::size_t element_size) {
  for (const Neighbour& n : to) {
    check_mpi("MPI_Isend",
              MPI_Isend(static_cast<const char*>(buffer) + n.first * element_size, as_count(n.count * element_size),
                        MPI_BYTE, n.rank, halo_tag, ranks.comm(), &requests_.emplace_back(MPI_REQUEST_NULL)));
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
