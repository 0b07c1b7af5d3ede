// What the targets share, and the two functions that libFuzzer calls.
#include <mpi.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "targets.hpp"

namespace selvage::fuzz {

std::vector<std::string> pieces_between(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text + separator);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

std::optional<long long> c_integer(const std::string& text) {
  if (text.empty() || text.find_first_not_of("+-0123456789") != std::string::npos) return {};
  char* end = nullptr;
  errno = 0;
  const long long value = std::strtoll(text.c_str(), &end, 10);
  return errno == 0 && *end == '\0' ? std::optional(value) : std::nullopt;
}

std::optional<double> c_real(const std::string& text) {
  if (text.empty() || text.find_first_not_of("+-0123456789.eE") != std::string::npos) return {};
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return *end == '\0' ? std::optional(value) : std::nullopt;
}

std::vector<Target> chosen_targets() {
  std::vector<Target> all = command_targets();
  for (const Target& target : pattern_targets()) all.push_back(target);
  all.push_back(environment_target());
  if (const char* const name = std::getenv("SELVAGE_FUZZ_TARGET"))
    std::erase_if(all, [&](const Target& target) { return std::string(target.name) != name; });
  require(!all.empty(), "SELVAGE_FUZZ_TARGET names a target");
  return all;
}

}  // namespace selvage::fuzz

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  MPI_Init(nullptr, nullptr);
  return std::atexit([] { MPI_Finalize(); });
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::vector<selvage::fuzz::Target> targets = selvage::fuzz::chosen_targets();
  for (const selvage::fuzz::Target& target : targets) target.check(std::string(data, data + size));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
