#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace selvage::test {

/// While it lives, the library's thresholds are those that the seed draws, so that small arrays take the
/// paths of large ones. One seed in four changes nothing. It must be made on all ranks alike, before any
/// grid.
class RandomThresholds {
 public:
  /// No size is above `cap`.
  explicit RandomThresholds(std::uint64_t seed, std::int64_t cap = std::numeric_limits<std::int64_t>::max());
  RandomThresholds(const RandomThresholds&) = delete;
  RandomThresholds& operator=(const RandomThresholds&) = delete;
  ~RandomThresholds();

 private:
  std::optional<testing::ScopedTrace> trace_;
};

/// A fault at a change of strategy may show only at sizes within a few percent of it, which single draws
/// seldom hit. One case that is run under each of these caps has every threshold pass by its size.
[[nodiscard]] std::vector<std::int64_t> rising_caps(std::uint64_t seed);

}  // namespace selvage::test
