#pragma once

#include <string>

#include "io/file/hdf5.hpp"

namespace selvage::detail::io {

/// A file that this rank has open by itself. Reading never goes through MPI-IO, so it needs no other rank.
struct Input {
  Handle file;
  std::string label;  ///< the path as the user gave it, in quotes
};

/// Whether the file system has the locks that HDF5 takes. HDF5 itself takes only ENOSYS to mean that it has
/// none, while NFS answers ENOLCK, and Cray's DVS answers 524.
[[nodiscard]] bool has_locks(const std::string& path);

/// Opens a file for reading, and locks it against writers if its file system has locks. If it is not an HDF5
/// file, the error says what it is and what to do. Errors call the file `label`, by default its path.
[[nodiscard]] Input open_input(const std::string& path, std::string label = {}, hid_t access = H5P_DEFAULT);

}  // namespace selvage::detail::io
