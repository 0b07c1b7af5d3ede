// How far from its home a value is wanted. The answers are the same on every rank.
#pragma once

#include <optional>

#include "compiler/graph/tables.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

enum class Distance : std::uint8_t { local, near, far };

/// Decides whether a value is computed where it is read, and remembers what another limit would change.
class Placing {
 public:
  explicit Placing(Distance limit) : limit_(limit) {}

  /// For the cells at the offsets `around` from the shards of the place `reader`, of a value that lies at
  /// `home`.
  [[nodiscard]] std::optional<Distance> pull(const Tables& tables, const Rulebook& rules, int reader,
                                             const Box& around, int home);

  /// Whether a value was wanted at that distance.
  [[nodiscard]] bool met(Distance distance) const { return met_[static_cast<int>(distance)]; }

 private:
  Distance limit_;
  std::array<bool, 3> met_ = {};
};

/// If one sweep over `place` can also write a store at `other`, the offsets from its shards that hold those.
[[nodiscard]] std::optional<Box> companion_offsets(const Tables& tables, int place, int other);

}  // namespace selvage::detail
