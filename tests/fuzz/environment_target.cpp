// The values of the SELVAGE_ variables.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <selvage/geometry/error.hpp>

#include "runtime/survey.hpp"
#include "targets.hpp"

namespace selvage::fuzz {

namespace {

template <class Read>
auto outcome_with(const char* variable, const std::string& value, const Read& read) {
  setenv(variable, value.c_str(), 1);
  auto outcome = outcome_of<Error>(read);
  unsetenv(variable);
  return outcome;
}

bool check_environment(const std::string& text) {
  const std::string value = text.substr(0, text.find('\0'));
  if (value.empty()) return false;
  const auto settings = [] { return detail::Settings::from_environment(MPI_COMM_SELF); };

  const std::vector<std::string> names = {"auto", "mpi", "shared", "nccl"};
  const auto transport = outcome_with("SELVAGE_TRANSPORT", value, settings);
  require(transport ? names.at(static_cast<int>(transport->transport)) == value
                    : std::ranges::count(names, value) == 0,
          "a transport is known by its name");

  const auto kernels = outcome_with("SELVAGE_KERNELS", value, settings);
  const std::string_view choices[] = {"auto", "generated", "interpreted", "device"};
  require(kernels ? value == choices[kernels->stage_all ? 3 : static_cast<int>(kernels->kernels)]
                  : std::ranges::count(choices, value) == 0,
          "kernels are known by their name");

  const auto timeout = outcome_with("SELVAGE_TIMEOUT", value, settings);
  const double seconds = value.starts_with('+') ? -1 : c_real(value).value_or(-1);
  if (timeout) {
    require(seconds >= 0 && std::abs(timeout->timeout - seconds) <= 1.001e-3,
            "a time-out is its number, to a millisecond");
    require((timeout->timeout > 0) == (seconds > 0), "only 0 turns the time-out off");
  } else {
    require(!(seconds > 1e-300 && seconds <= 1e6), "every time-out up to a million seconds is taken");
  }

  const auto cache = outcome_with("SELVAGE_CACHE_BYTES", value, detail::cache_bytes);
  const Index bytes = value.starts_with('+') ? 0 : c_integer(value).value_or(0);
  require(cache == (bytes >= 64 && bytes <= Index{1} << 40 ? std::optional(bytes) : std::nullopt),
          "a cache has the bytes given");
  return transport || kernels || timeout || cache;
}

}  // namespace

Target environment_target() {
  return {"environment", check_environment, {"auto", "shared", "device", "0.25", "1e3", "65536"}};
}

}  // namespace selvage::fuzz
