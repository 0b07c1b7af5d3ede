// How an error on one rank becomes an error on all.
#pragma once

#include <mpi.h>

#include <functional>
#include <selvage/geometry/indices.hpp>
#include <span>
#include <string>

namespace selvage::detail {

[[nodiscard]] bool mpi_is_running();

/// Collective. Runs `work`, which must not communicate. If it throws on any rank, every rank throws an Error
/// with the text of the lowest such rank.
void collectively(MPI_Comm comm, const std::function<void()>& work);

/// Collective. Copies `bytes` at `data` from rank `root` to every rank.
void broadcast(MPI_Comm comm, int root, void* data, std::size_t bytes);

/// Collective, in place.
void all_reduce(MPI_Comm comm, std::span<Index> values, MPI_Op operation);

/// Waits for a request while pending exchanges go on, which a blocking MPI call would hold up.
void wait_for(MPI_Request& request);

/// Collective. The `text` of rank `root`, on every rank.
[[nodiscard]] std::string broadcast_text(MPI_Comm comm, int root, std::string text);

/// Collective. Throws an error in `call` on every rank, quoting two that differ, unless all give one `text`.
void require_agreement(MPI_Comm comm, const char* call, const std::string& text);

}  // namespace selvage::detail
