// The kernels of a reduction within one rank.
#pragma once

#include "kernels/device/memory.hpp"
#include "kernels/device/queue.hpp"
#include "kernels/reduce/totals.hpp"

namespace selvage::detail::reducing {

/// A dense shard as three axes, of which the middle one is reduced.
struct Extents {
  Index outer = 1;
  Index along = 1;
  Index inner = 1;

  [[nodiscard]] SELVAGE_HOST_DEVICE Index results() const { return outer * inner; }
};

/// Where totals go.
struct Output {
  std::byte* first = nullptr;
  bool is_final = false;  ///< they are cells of the result, and not partial results

  template <class Total>
  SELVAGE_HOST_DEVICE void put(Index place, Total& total) const {
    if (is_final) {
      reinterpret_cast<typename Total::Cell*>(first)[place] = total.result();
    } else {
      total.save(reinterpret_cast<typename Total::Partial*>(first)[place]);
    }
  }

  /// Puts a sum of `T` that is exactly `high + low`. It returns false, and puts nothing, if the sum has to go
  /// through an `ExactSum` instead.
  template <class T>
  [[nodiscard]] SELVAGE_HOST_DEVICE bool put_pair(Index place, double high, double low) const {
    // Adding a low part of 0 would lose the sign of -0, and a float would be rounded twice.
    const bool rounds_once = low == 0 || std::is_same_v<T, double>;
    if (!is_final || !rounds_once) return false;
    reinterpret_cast<T*>(first)[place] = static_cast<T>(low == 0 ? high : high + low);
    return true;
  }
};

/// Divides the reduced axis into shares, and writes the totals of one share after another.
struct Sweep {
  TotalKind kind;
  Extents extents;
  Index shares = 1;
  const std::byte* source = nullptr;
  Output output;
};

/// Gives the totals of `count` partial results and, unless `second` is null, as many others.
struct Merge {
  TotalKind kind;
  Index count = 0;
  const std::byte* first = nullptr;
  const std::byte* second = nullptr;
  Output output;
};

/// The kind and the count with which a merge joins so many bytes, of which each is 0 on one side.
[[nodiscard]] inline Merge merge_of_bits(Index bytes) {
  const bool has_words = bytes % 8 == 0;
  return {.kind = {.number = has_words ? Number::u64 : Number::u8},
          .count = has_words ? bytes / 8 : bytes,
          .output = {}};
}

/// The kernels for one kind of memory. The order in which they combine cells follows from the extents alone.
struct Steps {
  /// Returns how many shares it takes to keep the threads busy when the results are few.
  Index (*shares_for)(const TotalKind& kind, const Extents& extents);
  void (*sweep)(const Queue& queue, const Sweep& sweep);

  /// Merges all shares of partial results into the first.
  void (*fold)(const Queue& queue, const TotalKind& kind, Index results, Index shares, std::byte* partials);
  void (*merge)(const Queue& queue, const Merge& merge);
};

[[nodiscard]] Steps host_steps();
[[nodiscard]] Steps device_steps();
[[nodiscard]] inline Steps steps_for(Space space) {
  return space == Space::device ? device_steps() : host_steps();
}

}  // namespace selvage::detail::reducing
