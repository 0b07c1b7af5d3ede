#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>

namespace selvage::test {

/// While it lives, the library's thresholds are those that the seed draws, so that small arrays take the
/// paths of large ones. One seed in four changes nothing. It must be made on all ranks alike, before any
/// grid.
class RandomThresholds {
 public:
  explicit RandomThresholds(std::uint64_t seed);
  RandomThresholds(const RandomThresholds&) = delete;
  RandomThresholds& operator=(const RandomThresholds&) = delete;
  ~RandomThresholds();

 private:
  std::optional<testing::ScopedTrace> trace_;
};

}  // namespace selvage::test
