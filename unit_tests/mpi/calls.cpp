#include "mpi/calls.hpp"

#include <mpi.h>

namespace {

test::MpiCalls calls;
bool messages_are_slow = false;

}  // namespace

test::MpiCalls test::calls_of(const std::function<void()>& work, bool slow) {
  calls = {};
  messages_are_slow = slow;
  work();
  messages_are_slow = false;
  return calls;
}

extern "C" {

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  ++calls.reductions;
  return PMPI_Allreduce(from, to, count, type, op, comm);
}

int MPI_Isend(const void* from, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request) {
  ++calls.sends;
  return PMPI_Isend(from, count, type, rank, tag, comm, request);
}

int MPI_Irecv(void* to, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request) {
  int size = 0;
  MPI_Type_size(type, &size);
  ++calls.receives;
  calls.received_bytes += std::int64_t{count} * size;
  return PMPI_Irecv(to, count, type, rank, tag, comm, request);
}

int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  ++calls.polls;
  *done = 0;
  return messages_are_slow ? MPI_SUCCESS : PMPI_Testall(count, requests, done, statuses);
}
}
