// Whether a value is computed on its own grid, its home, or on that of its reader. The answers are the same
// on every rank.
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

  /// How far from their owners at `home` the cells at the offsets `around` from the shards of `reader` lie.
  /// There is no answer if that is past the limit.
  [[nodiscard]] std::optional<Distance> pull(const Tables& tables, const Rules& rules, GridId reader,
                                             const Box& around, GridId home);

  /// Whether a value was wanted at that distance.
  [[nodiscard]] bool met(Distance distance) const { return met_[static_cast<int>(distance)]; }

 private:
  Distance limit_;
  std::array<bool, 3> met_ = {};
};

/// A sweep over `grid` can also write a store on a grid with nearly the same cuts. Returns the offsets from
/// its shards that hold the shards of `other`, if that is such a grid.
[[nodiscard]] std::optional<Box> companion_offsets(const Tables& tables, GridId grid, GridId other);

}  // namespace selvage::detail
