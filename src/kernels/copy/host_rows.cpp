// A call to memcpy costs more than a short row does, so each range of lengths has a loop of its own, in which
// a row is one or two fixed moves that may overlap. They are compiled for each vector width and chosen at run
// time.
#include "kernels/copy/host_rows.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/thresholds.hpp"
#include "kernels/device/vector_width.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace selvage::detail {

namespace {

constexpr Index line = 64;

/// Moves `Bytes` in registers of at most `Width`.
template <int Width, int Bytes>
[[gnu::always_inline]] inline void move(std::byte* to, const std::byte* from) {
  if constexpr (Bytes <= 16) {
    std::memcpy(to, from, Bytes);
  } else if constexpr (Bytes > Width) {
    move<Width, Bytes / 2>(to, from);
    move<Width, Bytes / 2>(to + Bytes / 2, from + Bytes / 2);
  } else if constexpr (Bytes == 32) {
    using Vector [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = long long;
    *reinterpret_cast<Vector*>(to) = *reinterpret_cast<const Vector*>(from);
  } else {
    using Vector [[gnu::vector_size(64), gnu::aligned(1), gnu::may_alias]] = long long;
    *reinterpret_cast<Vector*>(to) = *reinterpret_cast<const Vector*>(from);
  }
}

/// A row of exactly `Bytes`.
template <int Bytes>
struct Exact {
  static constexpr int widest = Bytes;

  template <int Width>
  [[gnu::always_inline]] static void row(std::byte* to, const std::byte* from, Index /*bytes*/) {
    move<Width, Bytes>(to, from);
  }
};

/// A row of between `Bytes` and twice that.
template <int Bytes>
struct Overlapped {
  static constexpr int widest = Bytes;

  template <int Width>
  [[gnu::always_inline]] static void row(std::byte* to, const std::byte* from, Index bytes) {
    move<Width, Bytes>(to, from);
    move<Width, Bytes>(to + bytes - Bytes, from + bytes - Bytes);
  }
};

/// A row of more than two cache lines. All its stores but the first and the last are aligned.
struct Aligned {
  static constexpr int widest = line;

  template <int Width>
  [[gnu::always_inline]] static void row(std::byte* to, const std::byte* from, Index bytes) {
    move<Width, line>(to, from);
    const Index last = bytes - line;
    for (Index at = line - static_cast<Index>(reinterpret_cast<std::uintptr_t>(to) % line); at < last;
         at += line) {
      move<Width, line>(to + at, from + at);
      asm("" : "+r"(at));  // or the compiler turns the loop into a call to memmove
    }
    move<Width, line>(to + last, from + last);
  }
};

template <int Width, class Length, bool Twin>
struct MoveRow {
  Rows rows;

  [[gnu::always_inline]] void operator()(std::byte* to, const std::byte* from) const {
    Length::template row<Width>(to, from, rows.bytes);
    if constexpr (Twin) Length::template row<Width>(to + rows.twin_to, from + rows.twin_from, rows.bytes);
  }

  [[gnu::always_inline]] void run(std::byte* to, const std::byte* from) const {
    if constexpr (std::is_same_v<Length, Aligned>) {
      for_each_long_row(to, from, rows, *this);
    } else {
      for_each_row(to, from, rows, *this);
    }
  }
};

template <class Length, bool Twin>
void rows_128_bits(std::byte* to, const std::byte* from, const Rows& rows) {
  MoveRow<16, Length, Twin>{rows}.run(to, from);
}

#if defined(__x86_64__)
template <class Length, bool Twin>
[[gnu::target("avx2")]] void rows_256_bits(std::byte* to, const std::byte* from, const Rows& rows) {
  MoveRow<32, Length, Twin>{rows}.run(to, from);
}

template <class Length, bool Twin>
[[gnu::target("avx512f")]] void rows_512_bits(std::byte* to, const std::byte* from, const Rows& rows) {
  MoveRow<64, Length, Twin>{rows}.run(to, from);
}

[[gnu::target("avx2")]] void stream_row(std::byte* to, const std::byte* from, Index bytes) {
  Index at = std::min(bytes, static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % line));
  std::memcpy(to, from, at);
  for (; at + line <= bytes; at += line) {
    const auto* in = reinterpret_cast<const __m256i*>(from + at);
    auto* out = reinterpret_cast<__m256i*>(to + at);
    _mm256_stream_si256(out, _mm256_loadu_si256(in));
    _mm256_stream_si256(out + 1, _mm256_loadu_si256(in + 1));
  }
  std::memcpy(to + at, from + at, bytes - at);
}

void streaming_rows(std::byte* to, const std::byte* from, const Rows& rows) {
  for_each_row(to, from, rows,
               [&](std::byte* target, const std::byte* source) { stream_row(target, source, rows.bytes); });
  _mm_sfence();
}
#endif

void long_rows(std::byte* to, const std::byte* from, const Rows& rows) {
  for_each_row(to, from, rows, [bytes = rows.bytes](std::byte* target, const std::byte* source) {
    std::memcpy(target, source, bytes);
  });
}

template <int Bytes>
void transposed_rows(std::byte* to, const std::byte* from, const Rows& rows) {
  constexpr Index side = std::min<Index>(line / Bytes, 16);
  const Index to_stride = rows.outer.to_stride;
  const Index from_stride = rows.inner.from_stride;
  for (Index i = 0; i < rows.outer.count; i += side) {
    for (Index j = 0; j < rows.inner.count; j += side) {
      const Index ahead = std::min(j + 2 * side, rows.inner.count - 1);
      for (Index n = ahead; n < std::min(ahead + side, rows.inner.count); ++n)
        __builtin_prefetch(from + n * from_stride + i * Bytes);
      const Rows tile{Bytes,
                      {std::min(side, rows.inner.count - j), Bytes, from_stride},
                      {std::min(side, rows.outer.count - i), to_stride, Bytes}};
      for_each_row(to + i * to_stride + j * Bytes, from + j * from_stride + i * Bytes, tile,
                   MoveRow<16, Exact<Bytes>, false>{tile});
    }
  }
}

template <class Length, bool Twin>
RowKernel widest() {
#if defined(__x86_64__)
  if constexpr (Length::widest >= 64) {
    // The first processors with AVX-512 slow their clock for it. VBMI2 marks those that do not.
    if (widest_vector_bytes() >= 64 && __builtin_cpu_supports("avx512vbmi2"))
      return rows_512_bits<Length, Twin>;
  }
  if constexpr (Length::widest >= 32) {
    if (widest_vector_bytes() >= 32) return rows_256_bits<Length, Twin>;
  }
#endif
  return rows_128_bits<Length, Twin>;
}

/// For rows of more than half of `Bytes`.
template <int Bytes, bool Twin>
RowKernel short_kernel(Index bytes) {
  if constexpr (Bytes > 2) {
    if (bytes < Bytes) return widest<Overlapped<Bytes / 2>, Twin>();
  }
  if constexpr (Bytes < (Twin ? line : 2 * line)) {
    if (bytes > Bytes) return short_kernel<2 * Bytes, Twin>(bytes);
  } else if constexpr (!Twin) {
    if (bytes > Bytes) return widest<Aligned, false>();
  }
  return widest<Exact<Bytes>, Twin>();
}

}  // namespace

static_assert(Thresholds().twin_bytes <= line);

bool takes_parts(Index bytes) { return bytes >= thresholds.long_row_bytes; }

RowKernel moving_kernel(Index bytes, [[maybe_unused]] bool streaming) {
#if defined(__x86_64__)
  if (streaming && bytes >= thresholds.streaming_row_bytes && widest_vector_bytes() >= 32)
    return streaming_rows;
#endif
  return takes_parts(bytes) ? long_rows : short_kernel<1, false>(bytes);
}

int transposed_loop(const Copy& copy) {
  const Loop& inner = copy.loops[0];
  if (copy.computes() || copy.row_bytes > 16 || !std::has_single_bit<std::uint64_t>(copy.row_bytes) ||
      inner.to_stride != copy.row_bytes || std::abs(inner.from_stride) < thresholds.least_touched_bytes ||
      inner.count < thresholds.least_transposed_side)
    return 0;
  for (int i = 1; i < copy.depth; ++i) {
    if (copy.loops[i].from_stride == copy.row_bytes &&
        copy.loops[i].count >= thresholds.least_transposed_side)
      return i;
  }
  return 0;
}

RowKernel transposing_kernel(Index bytes) {
  constexpr RowKernel kernels[] = {transposed_rows<1>, transposed_rows<2>, transposed_rows<4>,
                                   transposed_rows<8>, transposed_rows<16>};
  return kernels[std::countr_zero<std::uint64_t>(bytes)];
}

RowKernel caching_kernel(Index bytes) { return short_kernel<1, false>(bytes); }

RowKernel twin_kernel(Index bytes) { return short_kernel<1, true>(bytes); }

}  // namespace selvage::detail
