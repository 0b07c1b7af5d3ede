#include "transport/settings.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "transport/mpi_check.hpp"

namespace selvage::detail {

namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Settings Settings::from_environment(MPI_Comm comm) {
  constexpr std::array<std::string_view, 4> names = {"auto", "mpi", "shared", "nccl"};
  constexpr int nccl = 3;
  constexpr int unknown = 4;

  const std::string_view name = environment("SELVAGE_TRANSPORT");
  const int mine =
      name.empty() ? 0 : static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin());
  const std::string_view report = environment("SELVAGE_REPORT");
  std::array<int, 3> most = {mine, -mine, !report.empty() && report != "0" ? 1 : 0};
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_INT, MPI_MAX, comm));

  if (most[0] == unknown) {
    fail("SELVAGE_TRANSPORT is {}; set it to auto, mpi or shared",
         mine == unknown ? fmt::format("\"{}\"", name) : "not valid on another rank");
  }
  if (most[0] != -most[1]) {
    fail(
        "SELVAGE_TRANSPORT is {} on some ranks and {} on others; export it to all of them, as with mpirun -x",
        names[most[0]], names[-most[1]]);
  }
  if (mine == nccl)
    fail("SELVAGE_TRANSPORT is nccl, which this build does not have; set it to auto, mpi or shared");
  return {.transport = static_cast<Choice>(mine), .report = most[2] != 0};
}

}  // namespace selvage::detail
