#include "whole_file.hpp"

#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <selvage/exchange/collectively.hpp>

#include "printing.hpp"
#include "wording.hpp"

namespace selvage::driver {

namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using Stream = std::unique_ptr<std::FILE, Close>;

std::string text_of_file(const std::string& path, std::size_t most_bytes) {
  const std::string label = wording::in_quotes(path);
  const Stream file(std::fopen(path.c_str(), "r"));
  if (!file) wording::fail("cannot read {}: {}", label, std::strerror(errno));
  std::string text;
  for (std::string block(1 << 16, '\0');;) {
    const ssize_t count = ::read(::fileno(file.get()), block.data(), block.size());
    if (count < 0) wording::fail("cannot read {}: {}", label, std::strerror(errno));
    if (count == 0) break;
    text.append(block, 0, count);
    if (text.find('\0', text.size() - count) != std::string::npos) {
      wording::fail("{} is not UTF-8 text; if it is UTF-16, save it again as UTF-8", label);
    }
    if (text.size() > most_bytes) {
      wording::fail("{} is too long; the most is {}", label,
                    wording::bytes_text(static_cast<double>(most_bytes)));
    }
  }
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

/// With an access control list, the mode alone would give the file's group the rights of all on the list.
bool copy_permissions(const fs::path& from, const fs::path& to) {
  constexpr const char* name = "system.posix_acl_access";
  std::error_code ignored;
  fs::permissions(to, fs::status(from, ignored).permissions(), ignored);
  ::removexattr(to.c_str(), name);
  std::string list(1 << 16, '\0');
  const ssize_t size = ::getxattr(from.c_str(), name, list.data(), list.size());
  return size < 0 || ::setxattr(to.c_str(), name, list.data(), size, 0) == 0;
}

/// Writes a hidden file and renames it, so that a kill never leaves a part of the bytes at `path`.
void replace_file(const std::string& path, const std::string& bytes) {
  std::error_code ignored;
  fs::path target = fs::absolute(path);
  for (int links = 0; links < 40 && fs::is_symlink(target, ignored); ++links)
    target = target.parent_path() / fs::read_symlink(target);
  // A target always has the same hidden name, so the next run replaces what a killed one has left.
  const fs::path hidden =
      target.parent_path() / fmt::format(".selvage-{:x}.tmp", fs::hash_value(target.filename()));
  const auto require = [&](bool succeeded) {
    if (succeeded) return;
    const int error = errno;
    fs::remove(hidden, ignored);
    const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
    wording::fail("cannot write {}: {}; {}", wording::in_quotes(path), std::strerror(error),
                  full ? "make room, or choose another disk" : "choose a path that you can write to");
  };

  const fs::file_status old = fs::status(target, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    wording::fail("cannot write {}: it is {}; give the path of a file", wording::in_quotes(path),
                  fs::is_directory(old) ? "a directory" : "not a regular file");
  }
  require(!fs::exists(old) || ::access(target.c_str(), W_OK) == 0);
  fs::remove(hidden, ignored);
  const Stream file(std::fopen(hidden.c_str(), "wx"));
  require(file != nullptr);
  if (fs::exists(old)) require(copy_permissions(target, hidden));
  require(std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
          std::fflush(file.get()) == 0);
  require(::fsync(::fileno(file.get())) == 0 || errno == EINVAL);
  require(std::rename(hidden.c_str(), target.c_str()) == 0);
}

}  // namespace

std::string read_text(const std::string& path, std::size_t most_bytes) {
  std::string text;
  collectively(MPI_COMM_WORLD, [&] {
    if (command::world_rank() == 0) text = text_of_file(path, most_bytes);
  });
  std::uint64_t size = text.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  text.resize(size);
  MPI_Bcast(text.data(), static_cast<int>(size), MPI_CHAR, 0, MPI_COMM_WORLD);
  return text;
}

void write_whole(const std::string& path, const std::function<std::string()>& make) {
  collectively(MPI_COMM_WORLD, [&] {
    if (command::world_rank() == 0) replace_file(path, make());
  });
}

}  // namespace selvage::driver
