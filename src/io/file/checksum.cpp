#include "io/file/checksum.hpp"

#include <zlib.h>

#if defined(__x86_64__) && !defined(__NVCC__)
#define SELVAGE_CARRYLESS_MULTIPLY
#include <wmmintrin.h>
#endif

namespace selvage::detail::io {

#ifdef SELVAGE_CARRYLESS_MULTIPLY
namespace {

constexpr std::size_t fold_bytes = 64;

/// The CRC of whole blocks of `fold_bytes`, several times faster than zlib's tables. The first block is
/// folded onto the next, which keeps the remainder of the division, until one is left for zlib.
[[gnu::target("pclmul")]] std::uint32_t folded_crc(std::string_view bytes, std::uint32_t before) {
  // x^480 and x^544 modulo the polynomial, bit-reversed: they move the halves of a lane 512 bits on.
  const __m128i powers = _mm_set_epi64x(0x1c6e41596, 0x154442bd4);
  const auto* next = reinterpret_cast<const __m128i*>(bytes.data());
  __m128i lanes[fold_bytes / sizeof(__m128i)];
  for (__m128i& lane : lanes) lane = _mm_loadu_si128(next++);
  lanes[0] ^= _mm_cvtsi32_si128(static_cast<int>(~before));
  for (std::size_t done = fold_bytes; done < bytes.size(); done += fold_bytes) {
    for (__m128i& lane : lanes) {
      lane = _mm_clmulepi64_si128(lane, powers, 0x00) ^ _mm_clmulepi64_si128(lane, powers, 0x11) ^
             _mm_loadu_si128(next++);
    }
  }
  return crc32_z(0xffffffff, reinterpret_cast<const Bytef*>(lanes), fold_bytes);
}

}  // namespace
#endif

std::uint32_t crc_of(std::string_view bytes, std::uint32_t before) {
#ifdef SELVAGE_CARRYLESS_MULTIPLY
  if (const std::size_t whole = bytes.size() / fold_bytes * fold_bytes;
      whole > 0 && __builtin_cpu_supports("pclmul")) {
    before = folded_crc(bytes.substr(0, whole), before);
    bytes.remove_prefix(whole);
  }
#endif
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void ArrayCrc::add(const Band& band, const std::byte* cells) {
  // A CRC is linear: that of the whole is the XOR of each part's, moved past the bytes that follow it.
  const std::uint32_t own = crc_of({reinterpret_cast<const char*>(cells), band.bytes});
  crc_ ^= crc32_combine(own, 0, static_cast<z_off_t>(bytes_ - band.offset - band.bytes));
}

std::uint32_t ArrayCrc::total() const {
  std::uint32_t crc = 0;
  MPI_Allreduce(&crc_, &crc, 1, MPI_UINT32_T, MPI_BXOR, comm_);
  return crc;
}

}  // namespace selvage::detail::io
