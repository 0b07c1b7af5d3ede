#include "comm/context/node_survey.hpp"

#include <array>

#include "comm/transport/mpi_check.hpp"

namespace selvage::detail {

namespace {

template <std::size_t Count>
std::array<int, Count> combined(std::array<int, Count> values, MPI_Op operation, MPI_Comm comm) {
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, values.data(), Count, MPI_INT, operation, comm));
  return values;
}

}  // namespace

NodeMap survey_nodes(MPI_Comm comm, MPI_Comm node) {
  const int rank = comm_rank(comm);
  const int ranks = comm_size(comm);
  const int node_ranks = comm_size(node);
  if (node_ranks == ranks) return {};

  const auto [first, minus_last] = combined<2>({rank, -rank}, MPI_MIN, node);
  NodeMap nodes{.count = combined<1>({rank == first ? 1 : 0}, MPI_SUM, comm)[0],
                .run = combined<1>({first == 0 ? ranks : rank}, MPI_MIN, comm)[0]};
  const auto [dealt, consecutive] = combined<2>(
      {nodes.node_of(rank) * nodes.run == first ? 1 : 0, first + node_ranks - 1 == -minus_last ? 1 : 0},
      MPI_MIN, comm);
  if (dealt == 0) nodes.order = consecutive != 0 ? NodeMap::Order::uneven : NodeMap::Order::scattered;
  return nodes;
}

}  // namespace selvage::detail
