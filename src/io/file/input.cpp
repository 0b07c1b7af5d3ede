#include "io/file/input.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <string_view>

#include "io/file/descriptor.hpp"

namespace selvage::detail::io {

namespace {

struct OtherFormat {
  std::string_view start;
  std::string_view diagnosis;
};

constexpr std::array<OtherFormat, 6> other_formats = {{
    {"CDF", "is classic netCDF, not HDF5"},
    {"MATLAB 5", "is a MATLAB file of a version before 7.3, not HDF5; save it again with -v7.3"},
    {"\x0E\x03\x13\x01", "is HDF4, not HDF5; convert it with h4toh5"},
    {"GRIB", "is GRIB, not HDF5; convert it to netCDF-4"},
    {"\x1F\x8B", "is a gzip archive, not HDF5; unpack it with gunzip"},
    {"version https://git-lfs", "is a Git LFS pointer, not the file itself; run `git lfs pull`"},
}};

std::string first_bytes(const std::string& path) {
  std::string bytes(32, '\0');
  std::ifstream stream(path, std::ios::binary);
  stream.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  bytes.resize(stream.gcount());
  return bytes;
}

/// How to open a file without a lock, and with it those that its links and virtual datasets lead to.
Handle access_without_locks() {
#if !H5_VERSION_GE(1, 14, 5)
  // These versions open the other files with the default properties.
  take_no_locks(H5P_FILE_ACCESS_DEFAULT);
#endif
  Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
  take_no_locks(access);
  return access;
}

/// What is wrong with a readable file that HDF5 refused for `reason`.
std::string diagnose(const std::string& path, const std::string& reason) {
  const auto says = [&](const char* words) { return reason.find(words) != std::string::npos; };
  if (says("truncated")) return "is truncated: it ends before its data does; copy or write it again";
  if (says("unable to lock") && !has_locks(path)) {
    return "is on a file system without locks; set HDF5_USE_FILE_LOCKING=FALSE";
  }
  if (says("unable to lock") || says("already open for write")) {
    return "is open for writing in another program, or was left so; close it there, or run `h5clear -s` on "
           "it";
  }
  if (!says("signature not found")) return fmt::format("is damaged, or too new for this HDF5: {}", reason);
  const std::string start = first_bytes(path);
  if (start.empty()) return "is empty, not an HDF5 file";
  for (const OtherFormat& format : other_formats) {
    if (start.starts_with(format.start)) return std::string(format.diagnosis);
  }
  return "is not an HDF5, netCDF or MATLAB 7.3 file";
}

}  // namespace

bool has_locks(const std::string& path) {
  const Descriptor file(path, O_RDONLY);
  return file < 0 || ::flock(file, LOCK_SH | LOCK_NB) == 0 || errno == EWOULDBLOCK;
}

Input open_input(const std::string& path, std::string label, hid_t access) {
  if (label.empty()) label = in_quotes(path);
  require_no_null(path);
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || ::access(path.c_str(), R_OK) != 0) {
    if (errno == ENOENT) fail("there is no file {}; check the path", label);
    fail("cannot open {}: {}", label, std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) {
    fail("{} is {}; give the path of an HDF5 or netCDF file", label,
         S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
  }
  const Handle unlocked = access == H5P_DEFAULT && !has_locks(path) ? access_without_locks() : Handle();
  Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, unlocked.valid() ? hid_t{unlocked} : access));
  if (!file.valid()) fail("{} {}", label, diagnose(path, hdf5_reason()));
  return {std::move(file), label};
}

}  // namespace selvage::detail::io
