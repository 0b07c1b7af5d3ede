#include "comm/context/report.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>

#include "comm/transport/mpi_check.hpp"

namespace selvage::detail {

void print_report(MPI_Comm comm, MPI_Comm user, const RankReport& mine) {
  struct Row {
    const char* name;
    double value;
    int decimals;
  };
  const auto count = [](const char* name, std::int64_t value) {
    return Row{name, static_cast<double>(value), 0};
  };
  const std::array rows = {
      count("exchanges", mine.traffic.exchanges),   count("messages", mine.traffic.messages),
      count("bytes", mine.traffic.bytes),           count("peers by shared memory", mine.shared_peers),
      count("peers by MPI", mine.mpi_peers),        Row{"pack (s)", mine.times.pack, 6},
      Row{"local copies (s)", mine.times.local, 6}, Row{"wait (s)", mine.times.wait, 6},
      Row{"unpack (s)", mine.times.unpack, 6}};
  const int rank = comm_rank(comm);
  const int size = comm_size(comm);
  char name[MPI_MAX_OBJECT_NAME] = {};
  int length = 0;
  MPI_Comm_get_name(user, name, &length);

  std::string text = fmt::format("Selvage on {} rank{} of {}\n  {:<24}{:>16}{:>16}{:>16}{:>16}{:>9}\n", size,
                                 size == 1 ? "" : "s", length > 0 ? name : "an unnamed communicator", "",
                                 "total", "least", "mean", "most", "on rank");
  for (const Row& row : rows) {
    struct {
      double value;
      int rank;
    } most{row.value, rank};
    double least = row.value;
    double total = row.value;
    MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_DOUBLE_INT, MPI_MAXLOC, comm);
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, comm);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, comm);
    text += fmt::format("  {:<24}", row.name);
    for (const double value : {total, least, total / size, most.value}) {
      text += fmt::format("{:>16.{}f}", value, row.decimals);
    }
    text += fmt::format("{:>9}\n", most.rank);
  }
  if (mine.device_path != nullptr) {
    text += fmt::format("  device cells travel by {}{}{}\n", mine.device_path,
                        mine.why_not_nccl.empty() ? "" : "; not by NCCL, since ", mine.why_not_nccl);
    if (!mine.why_not_mpi.empty())
      text += fmt::format("  not by GPU-aware MPI, since {}\n", mine.why_not_mpi);
  }
  if (rank == 0) std::fputs(text.c_str(), stderr);
}

}  // namespace selvage::detail
