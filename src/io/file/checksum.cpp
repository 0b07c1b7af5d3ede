#include "io/file/checksum.hpp"

#include <libdeflate.h>
#include <zlib.h>

#include "io/file/bands.hpp"

namespace selvage::detail::io {

std::uint32_t crc_of(std::string_view bytes, std::uint32_t before) {
  // This is zlib's CRC-32, but about three times as fast as zlib's own. libdeflate has no crc32_combine.
  return libdeflate_crc32(before, bytes.data(), bytes.size());
}

void ArrayCrc::add(const Box& band, const std::byte* cells) {
  const std::uint64_t all = grid_.size() * cell_size_;
  for_each_run(band, grid_.shape(), cell_size_, [&](std::uint64_t offset, std::size_t at, std::size_t bytes) {
    // A CRC is linear: that of the whole is the XOR of each part's, moved past the bytes that follow it.
    const std::uint32_t part = crc_of({reinterpret_cast<const char*>(cells + at), bytes});
    crc_ ^= crc32_combine(part, 0, static_cast<z_off_t>(all - offset - bytes));
  });
}

std::uint32_t ArrayCrc::total() const {
  std::uint32_t crc = 0;
  MPI_Allreduce(&crc_, &crc, 1, MPI_UINT32_T, MPI_BXOR, grid_.comm());
  return crc;
}

}  // namespace selvage::detail::io
