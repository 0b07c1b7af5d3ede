// What must be known of a classic netCDF file before netCDF-C opens it.
#pragma once

#include <string>

namespace selvage::detail::io {

/// Whether a regular file is there that starts as the classic, 64-bit offset or CDF-5 format does.
[[nodiscard]] bool is_classic_netcdf(const std::string& path);

/// Throws unless the file has a sound header, and all the bytes that this promises. netCDF-C would read zeros
/// past the end of a file that has been cut short.
void require_whole_classic_file(int descriptor, const std::string& label);

}  // namespace selvage::detail::io
