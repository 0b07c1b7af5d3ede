// A checkpoint ends with a footer: a checksum of all of the file except the arrays' cells, which have their
// own. It is checked before HDF5 opens the file, since HDF5 does not survive every damaged structure.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/file/atomic_file.hpp"

namespace selvage::detail::io {

/// Where an array's cells are in a file.
struct ByteRange {
  std::uint64_t start = 0;
  std::uint64_t bytes = 0;
};

/// Call this on one rank, after HDF5 has closed the file. The ranges must be in ascending order.
void append_footer(const AtomicFile& temporary, const std::vector<ByteRange>& cells);

enum class FooterState { absent, broken, intact };

/// Checks the footer's checksum. For a file that cannot be read, the footer is `absent`.
[[nodiscard]] FooterState check_footer(const std::string& path);

}  // namespace selvage::detail::io
