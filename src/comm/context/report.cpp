#include "comm/context/report.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>

#include "comm/context/context.hpp"

namespace selvage::detail {

void print_report(const Context& context) {
  struct Row {
    const char* name;
    double value;
    int decimals;
  };
  const auto count = [](const char* name, std::int64_t value) {
    return Row{name, static_cast<double>(value), 0};
  };
  const auto& links = context.watchdog().ledger.links;
  const auto shared =
      std::ranges::count_if(links, [&](const auto& link) { return context.shares_memory_with(link.first); });
  const std::array rows = {count("exchanges", context.traffic.exchanges),
                           count("messages", context.traffic.messages),
                           count("bytes", context.traffic.bytes),
                           count("peers by shared memory", shared),
                           count("peers by MPI", std::ssize(links) - shared),
                           Row{"pack (s)", context.times.pack, 6},
                           Row{"local copies (s)", context.times.local, 6},
                           Row{"wait (s)", context.times.wait, 6},
                           Row{"unpack (s)", context.times.unpack, 6}};
  MPI_Comm comm = context.comm();
  const int size = context.size();
  char name[MPI_MAX_OBJECT_NAME] = {};
  int length = 0;
  MPI_Comm_get_name(context.user(), name, &length);

  std::string text = fmt::format("Selvage on {} rank{} of {}\n  {:<24}{:>16}{:>16}{:>16}{:>16}{:>9}\n", size,
                                 size == 1 ? "" : "s", length > 0 ? name : "an unnamed communicator", "",
                                 "total", "least", "mean", "most", "on rank");
  for (const Row& row : rows) {
    struct {
      double value;
      int rank;
    } most{row.value, context.rank()};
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
  if (const DevicePath& device = context.device; device.name != nullptr) {
    text += fmt::format("  device cells travel by {}{}{}\n", device.name,
                        device.why_not_nccl.empty() ? "" : "; not by NCCL, since ", device.why_not_nccl);
    if (!device.why_not_mpi.empty())
      text += fmt::format("  not by GPU-aware MPI, since {}\n", device.why_not_mpi);
  }
  if (context.rank() == 0) std::fputs(text.c_str(), stderr);
}

}  // namespace selvage::detail
