#include "exchange/collective.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "exchange/flight.hpp"
#include "geometry/arithmetic.hpp"
#include "transport/mpi_check.hpp"

namespace selvage::detail {

namespace {

constexpr Index nobody = std::numeric_limits<Index>::max();

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

/// The lowest rank for which `condition` holds.
Index first_rank_where(MPI_Comm comm, bool condition) {
  std::array<Index, 1> first = {condition ? rank_in(comm) : nobody};
  all_reduce(comm, first, MPI_MIN);
  return first[0];
}

}  // namespace

bool mpi_is_running() {
  int started = 0;
  int stopped = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  return started != 0 && stopped == 0;
}

void wait_for(MPI_Request& request) {
  for (Waiter waiter(nullptr);; waiter.pause()) {
    int done = 0;
    check_mpi("MPI_Test", MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    if (done != 0) return;
  }
}

void all_reduce(MPI_Comm comm, std::span<Index> values, MPI_Op operation) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi("MPI_Iallreduce", MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                                             MPI_INT64_T, operation, comm, &request));
  wait_for(request);
}

void broadcast(MPI_Comm comm, int root, void* data, std::size_t bytes) {
  const std::size_t piece = Settings{}.piece_bytes;
  for (std::size_t at = 0; at < bytes; at += piece) {
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi("MPI_Ibcast",
              MPI_Ibcast(static_cast<std::byte*>(data) + at, static_cast<int>(std::min(piece, bytes - at)),
                         MPI_BYTE, root, comm, &request));
    wait_for(request);
  }
}

std::string broadcast_text(MPI_Comm comm, int root, std::string text) {
  std::uint64_t length = text.size();
  broadcast(comm, root, &length, sizeof(length));
  text.resize(length);
  broadcast(comm, root, text.data(), length);
  return text;
}

void collectively(MPI_Comm comm, const std::function<void()>& work) {
  bool failed = true;
  std::string text;
  try {
    work();
    failed = false;
  } catch (const std::bad_alloc&) {
    text = fmt::format("rank {} ran out of memory", rank_in(comm));
  } catch (const std::exception& error) {
    text = error.what();
  }
  const Index first = first_rank_where(comm, failed);
  if (first != nobody) throw Error(broadcast_text(comm, static_cast<int>(first), std::move(text)));
}

void require_agreement(MPI_Comm comm, const char* call, const std::string& text) {
  const auto mine = static_cast<Index>(digest(std::vector<Index>(text.begin(), text.end())) >> 1);
  std::array<Index, 2> least = {mine, -mine};
  all_reduce(comm, least, MPI_MIN);
  if (least[0] == -least[1]) return;
  const std::string first = broadcast_text(comm, 0, text);
  const auto other = static_cast<int>(first_rank_where(comm, text != first));
  fail("{}: rank 0 gave {}, but rank {} gave {}; every rank must give the same", call, first, other,
       broadcast_text(comm, other, text));
}

}  // namespace selvage::detail
