// The hidden files in which files are written, and those of them that killed jobs leave behind.
#pragma once

#include <filesystem>
#include <string>

#include "io/file/descriptor.hpp"

namespace selvage::detail::io {

/// A new name for a hidden file beside `target`. While this lives, no other job takes that file for a
/// leftover.
///
/// It holds a lock on one byte of the directory, which the kernel drops when the process ends. The name says
/// which byte, and which kernel. The file itself has no such lock, since HDF5 and MPI-IO may lock all of it.
class HiddenName {
 public:
  explicit HiddenName(const std::filesystem::path& target);

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  Descriptor directory_;
  std::string path_;
};

/// Removes the hidden files beside `target` whose jobs have ended. If a job ran on another node, that cannot
/// be known. Its file then goes only if it was for this target, and has not changed for ten minutes.
void remove_abandoned_files(const std::filesystem::path& target);

/// Removes all hidden files for `target`, which no other job may be writing.
void remove_hidden_files(const std::filesystem::path& target);

}  // namespace selvage::detail::io
