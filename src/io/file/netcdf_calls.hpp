// What reading and writing through netCDF-C have in common.
#pragma once

#include <netcdf.h>

#include <array>
#include <string>

#include "io/file/attributes.hpp"

namespace selvage::detail::io {

using NetcdfName = std::array<char, NC_MAX_NAME + 1>;

inline void check_netcdf(int status) {
  if (status != NC_NOERR) throw LibraryError(nc_strerror(status));
}

/// The path by which to give netCDF-C an open file. It would take some of the user's own paths for URLs or
/// for those of Windows, and they may have been replaced since.
[[nodiscard]] inline std::string path_of_descriptor(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

/// netCDF's number or character type for a stored one, or NC_NAT.
[[nodiscard]] nc_type atomic_type_for(hid_t stored);

/// Sets an attribute of a file in define mode, if it holds text or plain numbers. Returns whether it does. An
/// integer that the file's format has no type for becomes an int32 or a float64 of the same value.
bool put_atomic_attribute(int file, int variable, const Attribute& attribute);

}  // namespace selvage::detail::io
