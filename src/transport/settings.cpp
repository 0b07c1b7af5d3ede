#include "transport/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "geometry/quoting.hpp"
#include "transport/mpi_check.hpp"

namespace selvage::detail {

namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// -1 if it is no such number.
int timeout_milliseconds() {
  const std::string_view text = environment("SELVAGE_TIMEOUT");
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  const bool valid = text.empty() || (error == std::errc() && end == text.data() + text.size() &&
                                      seconds >= 0 && seconds <= 1e6);
  return valid ? static_cast<int>(std::ceil(1000 * seconds)) : -1;
}

}  // namespace

double Settings::own_timeout() { return std::max(timeout_milliseconds(), 0) / 1000.0; }

Settings Settings::from_environment(MPI_Comm comm) {
  constexpr std::array<std::string_view, 4> names = {"auto", "mpi", "shared", "nccl"};
  constexpr int unknown = 4;

  const std::string_view name = environment("SELVAGE_TRANSPORT");
  const int mine =
      name.empty() ? 0 : static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin());
  const std::string_view report = environment("SELVAGE_REPORT");
  const int timeout = timeout_milliseconds();
  std::array<int, 5> most = {mine, -mine, !report.empty() && report != "0" ? 1 : 0, timeout, -timeout};
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_INT, MPI_MAX, comm));

  if (most[0] == unknown) {
    fail("SELVAGE_TRANSPORT is {}; set it to auto, mpi, shared or nccl",
         mine == unknown ? in_quotes(name) : "not valid on another rank");
  }
  if (most[0] != -most[1]) {
    fail(
        "SELVAGE_TRANSPORT is {} on some ranks and {} on others; export it to all of them, as with mpirun -x",
        names[most[0]], names[-most[1]]);
  }
  if (most[4] > 0) {
    fail("SELVAGE_TIMEOUT is {}; set it to a number of seconds up to a million, or to 0 for none",
         timeout < 0 ? in_quotes(environment("SELVAGE_TIMEOUT")) : "not valid on another rank");
  }
  Settings settings{
      .transport = static_cast<Choice>(mine), .report = most[2] != 0, .timeout = most[3] / 1000.0};
#ifdef SELVAGE_WITH_NCCL
  settings.open_nccl = detail::open_nccl;
#endif
  return settings;
}

}  // namespace selvage::detail
