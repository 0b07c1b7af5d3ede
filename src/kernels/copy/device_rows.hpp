// What one thread of a device's copy kernels does: it writes one aligned chunk of a row of the target.
#pragma once

#include <bit>
#include <selvage/kernels/launch.hpp>

#include "kernels/copy/combine.hpp"
#include "kernels/device/cell_math.hpp"

namespace selvage::detail::copying {

/// The most that a GPU's thread moves at once.
inline constexpr int chunk_bytes = 16;

/// A GPU moves a warp's chunks fastest if they start at a multiple of this.
inline constexpr int line_bytes = 128;

/// A block of `Bytes` that one instruction can move.
template <int Bytes>
struct [[gnu::may_alias]] alignas(Bytes) Word {
  using Part =
      std::conditional_t<Bytes == 1, std::uint8_t,
                         std::conditional_t<Bytes == 2, std::uint16_t,
                                            std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

  Part parts[Bytes == 16 ? 2 : 1];
};

template <int Bytes>
SELVAGE_HOST_DEVICE Word<Bytes>& word_at(std::byte* address) {
  return *reinterpret_cast<Word<Bytes>*>(address);
}

SELVAGE_HOST_DEVICE inline unsigned low_bits(const std::byte* address) {
  return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address));
}

/// Reads a chunk in the widest words that its address allows.
template <int Bytes = chunk_bytes>
SELVAGE_HOST_DEVICE Word<chunk_bytes> read_chunk(std::byte* from) {
  if constexpr (Bytes > 1) {
    if (low_bits(from) % Bytes != 0) return read_chunk<Bytes / 2>(from);
  }
  if constexpr (Bytes == chunk_bytes) {
    return word_at<Bytes>(from);
  } else {
    static_assert(std::endian::native == std::endian::little);
    Word<chunk_bytes> chunk = {};
    for (int at = 0; at < chunk_bytes; at += Bytes)
      chunk.parts[at / 8] |= std::uint64_t{word_at<Bytes>(from + at).parts[0]} << 8 * (at % 8);
    return chunk;
  }
}

/// Moves at most a chunk, in the widest words that its length and its addresses allow.
template <int Bytes = chunk_bytes / 2>
SELVAGE_HOST_DEVICE void move_words(std::byte* to, std::byte* from, int bytes) {
  if constexpr (Bytes > 1) {
    if ((low_bits(to) | low_bits(from) | bytes) % Bytes != 0) return move_words<Bytes / 2>(to, from, bytes);
  }
  SELVAGE_NO_UNROLL
  for (int at = 0; at < bytes; at += Bytes) word_at<Bytes>(to + at) = word_at<Bytes>(from + at);
}

SELVAGE_HOST_DEVICE inline void move_chunk(std::byte* to, std::byte* from, int bytes) {
  if (bytes < chunk_bytes || low_bits(to) % chunk_bytes != 0) return move_words(to, from, bytes);
  word_at<chunk_bytes>(to) = read_chunk(from);
}

struct CombineChunk {
  std::byte* to;
  std::byte* from;
  int bytes;
  Action action;
  bool negate;

  template <class T>
  SELVAGE_HOST_DEVICE void operator()(T /*number*/) const {
    using cell_math::aligned_for;
    const bool is_aligned = (low_bits(to) | low_bits(from)) % sizeof(T) == 0;
    SELVAGE_NO_UNROLL
    for (int at = 0; at < bytes; at += sizeof(T)) {
      is_aligned ? combine<T>(aligned_for<T>(to + at), aligned_for<T>(from + at), action, negate)
                 : combine<T>(to + at, from + at, action, negate);
    }
  }
};

/// Where a copy writes and reads.
struct Ends {
  Address to;
  Address from;
};

/// Distances in bytes from a copy's two ends.
struct Offsets {
  Index to = 0;
  Index from = 0;
};

/// The loops of a copy that is small enough for one launch. Its threads have the chunks of a row as x, the
/// first loop as y, and all other loops as z.
struct DeviceRows {
  struct Level {
    Divisor count;
    Offsets stride;
  };

  explicit DeviceRows(const Copy& copy);

  Dim3 threads;
  int row_bytes;
  int depth;

  /// Clearing these bits of a row's target address gives its first chunk's start. It is 0 for short rows.
  unsigned skew_mask;
  Action action;
  bool negate;
  Number number;
  Level levels[max_view_axes];

  /// The offsets of one turn of the loops from `first` on.
  [[nodiscard]] SELVAGE_HOST_DEVICE Offsets offsets(int first, int turn) const {
    Offsets sum;
    SELVAGE_NO_UNROLL
    for (int level = first; level < depth; ++level) {
      const int index = levels[level].count.divide(turn);
      sum.to += index * levels[level].stride.to;
      sum.from += index * levels[level].stride.from;
    }
    return sum;
  }

  /// One thread's work, for `count` copies with these loops.
  template <bool Computes>
  SELVAGE_HOST_DEVICE void run(std::byte* const* slots, const Ends* ends, int count, int x, int y,
                               int z) const {
    Offsets at = offsets(1, z);
    at.to += y * levels[0].stride.to;
    at.from += y * levels[0].stride.from;
    const unsigned skew = low_bits(slots[ends[0].to.slot] + ends[0].to.offset + at.to) & skew_mask;
    const int start = x * chunk_bytes - static_cast<int>(skew);
    const int first = start > 0 ? start : 0;
    const int bytes = (start + chunk_bytes < row_bytes ? start + chunk_bytes : row_bytes) - first;
    if (bytes <= 0) return;
    SELVAGE_NO_UNROLL
    for (int i = 0; i < count; ++i) {
      std::byte* const to = slots[ends[i].to.slot] + (ends[i].to.offset + at.to + first);
      std::byte* const from = slots[ends[i].from.slot] + (ends[i].from.offset + at.from + first);
      if constexpr (Computes) {
        with_number(number, CombineChunk{to, from, bytes, action, negate});
      } else {
        move_chunk(to, from, bytes);
      }
    }
  }

  [[nodiscard]] SELVAGE_HOST_DEVICE bool computes() const { return negate || action != Action::assign; }
};

}  // namespace selvage::detail::copying
