// Life patterns, from the RLE and plaintext formats.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace life {

/// The longest side of a pattern.
inline constexpr std::int32_t most_side = 1 << 20;

/// Live cells next to each other in a row.
struct Run {
  std::int32_t row = 0;
  std::int32_t column = 0;
  std::int32_t length = 0;

  friend bool operator==(const Run&, const Run&) = default;
};

/// Cut to its live cells, with its runs in order and as long as can be, so that equal patterns compare equal.
struct Pattern {
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::vector<Run> runs;

  friend bool operator==(const Pattern&, const Pattern&) = default;
};

/// The text tells its format. An error is a selvage::Error that starts with `file` and the line.
[[nodiscard]] Pattern parse_pattern(const std::string& text, const std::string& file);

}  // namespace life
