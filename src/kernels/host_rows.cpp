// A call to memcpy costs more than a short row does, so each range of lengths has a loop of its own, in which a
// row is one or two fixed moves that may overlap. They are compiled for each vector width and chosen at run time.
#include "kernels/host_rows.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace selvage::detail {

namespace {

constexpr Index line = 64;

/// Rows from here on are left to memcpy.
constexpr Index long_row = 2048;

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
template <int Width, int Bytes>
struct Exact {
  Index bytes;
  [[gnu::always_inline]] void operator()(std::byte* to, const std::byte* from) const { move<Width, Bytes>(to, from); }
};

/// A row of between `Bytes` and twice that.
template <int Width, int Bytes>
struct Overlapped {
  Index bytes;
  [[gnu::always_inline]] void operator()(std::byte* to, const std::byte* from) const {
    move<Width, Bytes>(to, from);
    move<Width, Bytes>(to + bytes - Bytes, from + bytes - Bytes);
  }
};

/// A row of more than twice `Bytes`. All its stores but the first and the last are aligned.
template <int Width, int Bytes>
struct Aligned {
  Index bytes;
  [[gnu::always_inline]] void operator()(std::byte* to, const std::byte* from) const {
    move<Width, Bytes>(to, from);
    const Index last = bytes - Bytes;
    for (Index at = Bytes - static_cast<Index>(reinterpret_cast<std::uintptr_t>(to) % Bytes); at < last; at += Bytes) {
      move<Width, Bytes>(to + at, from + at);
      asm("" : "+r"(at));  // or the compiler turns the loop into a call to memmove
    }
    move<Width, Bytes>(to + last, from + last);
  }
};

template <template <int, int> class Row, int Bytes>
void rows_128_bits(std::byte* to, const std::byte* from, const Rows& rows) {
  for_each_row(to, from, rows, Row<16, Bytes>{rows.bytes});
}

#if defined(__x86_64__)
template <template <int, int> class Row, int Bytes>
[[gnu::target("avx2")]] void rows_256_bits(std::byte* to, const std::byte* from, const Rows& rows) {
  for_each_row(to, from, rows, Row<32, Bytes>{rows.bytes});
}

template <template <int, int> class Row, int Bytes>
[[gnu::target("avx512f")]] void rows_512_bits(std::byte* to, const std::byte* from, const Rows& rows) {
  for_each_row(to, from, rows, Row<64, Bytes>{rows.bytes});
}

void streaming_rows(std::byte* to, const std::byte* from, const Rows& rows) {
  for_each_row(to, from, rows, [bytes = rows.bytes](std::byte* target, const std::byte* source) {
    Index at = std::min(bytes, static_cast<Index>(-reinterpret_cast<std::uintptr_t>(target) % line));
    std::memcpy(target, source, at);
    for (; at + line <= bytes; at += line) {
      const auto* in = reinterpret_cast<const __m128i*>(source + at);
      auto* out = reinterpret_cast<__m128i*>(target + at);
      for (int i = 0; i < 4; ++i) _mm_stream_si128(out + i, _mm_loadu_si128(in + i));
    }
    std::memcpy(target + at, source + at, bytes - at);
  });
  _mm_sfence();
}
#endif

void long_rows(std::byte* to, const std::byte* from, const Rows& rows) {
  for_each_row(to, from, rows,
               [bytes = rows.bytes](std::byte* target, const std::byte* source) { std::memcpy(target, source, bytes); });
}

template <template <int, int> class Row, int Bytes>
RowKernel widest() {
#if defined(__x86_64__)
  if constexpr (Bytes >= 64) {
    // The first processors with AVX-512 slow their clock for it. VBMI2 marks those that do not.
    if (__builtin_cpu_supports("avx512vbmi2")) return rows_512_bits<Row, Bytes>;
  }
  if constexpr (Bytes >= 32) {
    if (__builtin_cpu_supports("avx2")) return rows_256_bits<Row, Bytes>;
  }
#endif
  return rows_128_bits<Row, Bytes>;
}

template <int Bytes>
RowKernel short_kernel(Index bytes) {
  if (bytes == Bytes) return widest<Exact, Bytes>();
  if constexpr (Bytes < 2 * line) {
    return bytes < 2 * Bytes ? widest<Overlapped, Bytes>() : short_kernel<2 * Bytes>(bytes);
  } else {
    return widest<Aligned, line>();
  }
}

}  // namespace

RowKernel moving_kernel(Index bytes, [[maybe_unused]] bool streaming) {
#if defined(__x86_64__)
  if (streaming && bytes >= 8 * line) return streaming_rows;
#endif
  return bytes >= long_row ? long_rows : short_kernel<1>(bytes);
}

}  // namespace selvage::detail
