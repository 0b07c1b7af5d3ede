#pragma once

#include <mpi.h>

#include <selvage/transport/traffic.hpp>

namespace selvage::test {

inline int rank_in(MPI_Comm comm = MPI_COMM_WORLD) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int size_of(MPI_Comm comm = MPI_COMM_WORLD) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

/// Marks the current test as skipped, with the reason. The test goes on, and may still fail.
void skip_for_lack_of(int ranks);

/// Runs `body(comm)` on the first `ranks` ranks of the world. If it has fewer, the test is reported as
/// skipped.
template <class Body>
void on_ranks(int ranks, const Body& body) {
  if (size_of() < ranks) return skip_for_lack_of(ranks);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() < ranks ? 0 : MPI_UNDEFINED, 0, &comm);
  if (comm == MPI_COMM_NULL) return;
  body(comm);
  MPI_Comm_free(&comm);
}

/// What `body` sends: the most exchanges of any rank, and the messages and bytes of all ranks.
template <class Body>
Traffic total_traffic(MPI_Comm comm, const Body& body) {
  const Traffic before = traffic(comm);
  body();
  Traffic sent = traffic(comm) - before;
  MPI_Allreduce(MPI_IN_PLACE, &sent.exchanges, 1, MPI_INT64_T, MPI_MAX, comm);
  MPI_Allreduce(MPI_IN_PLACE, &sent.messages, 1, MPI_INT64_T, MPI_SUM, comm);
  MPI_Allreduce(MPI_IN_PLACE, &sent.bytes, 1, MPI_INT64_T, MPI_SUM, comm);
  return sent;
}

}  // namespace selvage::test
