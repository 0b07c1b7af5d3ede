#pragma once

#include <string>

#include "io/file/hdf5.hpp"

namespace selvage::detail::io {

/// A file that this rank has open by itself. Reading never goes through MPI-IO, so it needs no other rank.
struct Input {
  Handle file;
  std::string label;  ///< the path as the user gave it, in quotes
};

/// Opens a file for reading, or says what it is instead and what to do about that. It is locked against
/// writers, if its file system has locks.
[[nodiscard]] Input open_input(const std::string& path);

/// The same for a file that messages know by another name.
[[nodiscard]] Input open_input(const std::string& path, const std::string& label, hid_t access = H5P_DEFAULT);

}  // namespace selvage::detail::io
