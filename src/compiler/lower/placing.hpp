// Whether a value is computed on its own grid, its home, or on that of its reader. The answers are the same
// on every rank.
#pragma once

#include <optional>

#include "compiler/rewrite/slabs.hpp"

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

/// How the shards of a root lie beside those of its sweep, as in `Root`.
struct Companion {
  Box around;
  Point origin;
};

/// A sweep over `grid` can also write a store on a grid with nearly the same cuts, or a slab that lies within
/// its shards. Returns how, if `other` is such a grid.
[[nodiscard]] std::optional<Companion> companion_of(const Tables& tables, GridId grid, GridId other,
                                                    const Anchor& anchor);

}  // namespace selvage::detail
