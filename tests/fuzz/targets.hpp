// Each target gives any text to one of our parsers, and holds the outcome to an oracle.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace selvage::fuzz {

struct Target {
  const char* name;

  /// Returns whether the parser took the text. Any exception is a finding.
  bool (*check)(const std::string& text);

  std::vector<std::string> seeds;
};

[[nodiscard]] std::vector<Target> command_targets();
[[nodiscard]] std::vector<Target> pattern_targets();
[[nodiscard]] Target environment_target();

/// All, or the one that SELVAGE_FUZZ_TARGET names.
[[nodiscard]] std::vector<Target> chosen_targets();

inline void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("it is not true that ") + claim);
}

/// What `parse` returns, or none if it throws a `Refusal`. That must be one line, which cannot drive a
/// terminal.
template <class Refusal, class Parse>
auto outcome_of(const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Refusal& refusal) {
    const std::string message = refusal.what();
    require(!message.empty(), "a refusal has a message");
    for (const unsigned char c : message) require(c >= ' ' && c != 0x7F, "a refusal is one plain line");
    return {};
  }
}

/// The pieces between separators, empty ones included.
[[nodiscard]] std::vector<std::string> pieces_between(const std::string& text, char separator);

/// A whole decimal number of 64 bits, and any decimal number, as the C library reads them.
[[nodiscard]] std::optional<long long> c_integer(const std::string& text);
[[nodiscard]] std::optional<double> c_real(const std::string& text);

}  // namespace selvage::fuzz
