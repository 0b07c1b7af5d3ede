// Compiled kernels on disk. Nothing here throws: a cache that does not work is one in which nothing is found.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace selvage::detail::codegen {

/// Each entry is one file, which holds a checksum, the whole key and the code. It appears by a rename, so
/// jobs may share a folder.
class KernelCache {
 public:
  static constexpr std::uintmax_t usual_bytes = std::uintmax_t{64} << 20;

  /// With an empty path there is no cache.
  explicit KernelCache(std::filesystem::path folder, std::uintmax_t most_bytes = usual_bytes);

  /// The folder that SELVAGE_KERNEL_CACHE names, or else the user's own.
  [[nodiscard]] static std::filesystem::path usual_folder();

  /// Why the folder is not used, if other users could write to it.
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;

  /// Also removes the entries that were used least recently, if the folder has grown too large.
  void add(const std::string& key, const std::string& code) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(const std::string& key) const;
  void trim() const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
  std::string complaint_;
};

}  // namespace selvage::detail::codegen
