#include "io/checksum.hpp"

#include <zlib.h>

#include <selvage/io/checkpoint.hpp>

namespace selvage {

namespace detail::io {

std::uint32_t crc_of(std::string_view bytes, std::uint32_t before) {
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

}  // namespace detail::io

std::uint32_t checksum(const detail::AnyArray& x) {
  detail::io::ArrayCrc crc(x);
  detail::io::for_each_band(
      x, [&](const detail::io::Band& band, const std::byte* cells) { crc.add(band, cells); });
  return crc.total();
}

}  // namespace selvage
