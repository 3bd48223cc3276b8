// The MPI calls. They are compiled in src/mpi, free of Kokkos.
#pragma once

#include <mpi.h>
#include <nonzero/core/detail/profile.hpp>

#include <cstdint>
#include <nonzero/core/detail/ranks.hpp>
#include <vector>

namespace nonzero::detail {

/// Whether MPI is sure to take device memory. NONZERO_GPU_AWARE_MPI=0 or 1 in the environment decides instead.
/// `pooled`: the memory comes from cudaMallocAsync.
bool mpi_is_gpu_aware(bool pooled);

/// Throws unless `status` is success. A communicator's error handler may return instead of aborting.
void check_mpi(const char* call, int status);

/// From its Fortran handle; null while MPI is not running.
MPI_Comm communicator_of(int handle);

/// The ranks of a communicator that somebody else owns.
class RanksOf : public Ranks {
 public:
  /// Refuses a null communicator, and any while MPI is not running.
  RanksOf(const char* function, MPI_Comm comm);

  MPI_Comm comm() const { return comm_; }
  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void sum(double* values, int count) const override;
  void largest(double* values, int count) const override;
  void share(const std::optional<Failure>& failure) const override;

  std::vector<std::int64_t> starts(std::int64_t count) const override;
  /// Only on a Communicator, where no message of the application can meet these.
  std::vector<Message> exchange(const std::vector<Message>& outgoing) const override;

 protected:
  MPI_Comm comm_;

 private:
  int rank_ = 0, size_ = 1;
};

/// A duplicate, on which our messages cannot meet the application's. It may outlive MPI_Finalize.
class Communicator final : public RanksOf {
 public:
  Communicator(const char* function, MPI_Comm comm);
  ~Communicator() override;
};

/// The part of a buffer that goes to a rank, or comes from it.
struct Neighbour {
  int rank;
  std::int64_t first, count;
};

/// Messages under way. Their buffers must outlive it.
class Messages {
 public:
  Messages() = default;
  Messages(Messages&&) = default;
  ~Messages();

  void receive(const Communicator& ranks, const std::vector<Neighbour>& from, void* buffer, std::size_t element_size);
  void send(const Communicator& ranks, const std::vector<Neighbour>& to, const void* buffer, std::size_t element_size);
  /// Lets MPI move them, and returns whether all have arrived.
  bool test();
  void wait();

 private:
  std::vector<MPI_Request> requests_;
  int failure_ = MPI_SUCCESS;
};

}  // namespace nonzero::detail
