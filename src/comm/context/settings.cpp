#include "comm/context/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "base/quoting.hpp"
#include "comm/transport/mpi_check.hpp"

namespace selvage::detail {

namespace {

/// -1 if it is no such number.
int timeout_milliseconds() {
  const std::string_view text = environment("SELVAGE_TIMEOUT");
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  const bool valid = text.empty() || (error == std::errc() && end == text.data() + text.size() &&
                                      seconds >= 0 && seconds <= 1e6);
  return valid ? static_cast<int>(std::ceil(1000 * seconds)) : -1;
}

/// Collective. The place among `names` of a variable's value, which must be the same on all ranks. The first
/// name is the default.
int agreed_choice(MPI_Comm comm, const char* variable, const std::vector<std::string_view>& names) {
  const std::string_view name = environment(variable);
  const int unknown = static_cast<int>(names.size());
  const int mine = name.empty() ? 0 : static_cast<int>(std::ranges::find(names, name) - names.begin());
  std::array<int, 2> most = {mine, -mine};
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_INT, MPI_MAX, comm));
  if (most[0] == unknown) {
    fail("{} is {}; set it to {} or {}", variable,
         mine == unknown ? in_quotes(name) : "not valid on another rank",
         fmt::join(names.begin(), names.end() - 1, ", "), names.back());
  }
  if (most[0] != -most[1]) {
    fail("{} is {} on some ranks and {} on others; export it to all of them, as with mpirun -x", variable,
         names[most[0]], names[-most[1]]);
  }
  return mine;
}

}  // namespace

double Settings::own_timeout() { return std::max(timeout_milliseconds(), 0) / 1000.0; }

Settings Settings::from_environment(MPI_Comm comm) {
  const int transport = agreed_choice(comm, "SELVAGE_TRANSPORT", {"auto", "mpi", "shared", "nccl"});
  const int kernels = agreed_choice(comm, "SELVAGE_KERNELS", {"auto", "generated", "interpreted", "device"});
  const std::string_view report = environment("SELVAGE_REPORT");
  const int timeout = timeout_milliseconds();
  std::array<int, 3> most = {!report.empty() && report != "0" ? 1 : 0, timeout, -timeout};
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_INT, MPI_MAX, comm));
  if (most[2] > 0) {
    fail("SELVAGE_TIMEOUT is {}; set it to a number of seconds up to a million, or to 0 for none",
         timeout < 0 ? in_quotes(environment("SELVAGE_TIMEOUT")) : "not valid on another rank");
  }
  Settings settings{.transport = static_cast<Choice>(transport),
                    .report = most[0] != 0,
                    .timeout = most[1] / 1000.0,
                    .kernels = kernels < 3 ? static_cast<Kernels>(kernels) : Kernels::automatic,
                    .stage_all = kernels == 3};
#ifdef SELVAGE_WITH_NCCL
  settings.open_nccl = detail::open_nccl;
#endif
  return settings;
}

}  // namespace selvage::detail
