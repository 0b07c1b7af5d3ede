#include "io/file/checksum.hpp"

#include <libdeflate.h>
#include <zlib.h>

namespace selvage::detail::io {

std::uint32_t crc_of(std::string_view bytes, std::uint32_t before) {
  // This is zlib's CRC-32, but about three times as fast as zlib's own. libdeflate has no crc32_combine.
  return libdeflate_crc32(before, bytes.data(), bytes.size());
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
