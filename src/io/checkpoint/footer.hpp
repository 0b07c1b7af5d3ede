// The last bytes of a checkpoint: a checksum of all in the file but the arrays' cells, which have their own.
// It is checked before HDF5 sees the file, since HDF5 does not come out of every damaged structure cleanly.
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

/// For one rank to call, once HDF5 has closed the file. The ranges are in ascending order.
void append_footer(const AtomicFile& temporary, const std::vector<ByteRange>& cells);

enum class FooterState { absent, broken, intact };

/// A file that cannot be read has none.
[[nodiscard]] FooterState check_footer(const std::string& path);

}  // namespace selvage::detail::io
