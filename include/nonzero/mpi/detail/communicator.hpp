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
  std::optional<FortranCommunicators> communicators() const override;

 protected:
  /// An object's tags follow its first.
  enum Tag { discovery_tag, halo_tag, reduction_tag, tag_count };

  /// Replaces `values` with their reduction over the ranks.
  void reduce(void* values, int count, MPI_Datatype type, MPI_Op op) const;

  MPI_Comm comm_;
  int first_tag_ = 0;
  /// MPI's collectives have no tag. So where another thread may be in one on `comm_`, ours are made of messages.
  bool by_messages_ = false;

 private:
  std::vector<Message> receive_until_barrier(std::vector<MPI_Request>& sends) const;
  std::vector<Message> receive_counted(const std::vector<Message>& outgoing) const;
  Message receive(const MPI_Status& probed) const;

  int rank_ = 0, size_ = 1;
};

struct Duplicate;

/// An object's own tags on a duplicate, where its messages meet neither the application's nor another object's. MPI may
/// have only 2,048 communicators, so objects share duplicates. It may outlive MPI_Finalize.
class Communicator final : public RanksOf {
 public:
  Communicator(const char* function, MPI_Comm comm);

  int tag_of_halos() const { return first_tag_ + halo_tag; }

 private:
  std::shared_ptr<Duplicate> duplicate_;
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
