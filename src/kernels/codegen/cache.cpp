#include "kernels/codegen/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

#include "base/arithmetic.hpp"
#include "base/text.hpp"

namespace selvage::detail::codegen {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_prefix = "selvage-kernels-";

std::string checksum_of(std::string_view text) {
  std::uint64_t sum = text.size();
  for (const char byte : text) sum = digest(std::array{Index{byte}}, sum);
  return fmt::format("{:016x}", sum);
}

/// What follows an entry's checksum, up to the code.
std::string heading_of(const std::string& key) { return fmt::format("\n{}\n{}", key.size(), key); }

/// Whether it names an entry, or one that a killed job left half written. The folder may hold the user's own
/// files.
bool is_entry_name(std::string_view name) {
  const std::size_t length = entry_prefix.size() + checksum_of("").size();
  return name.starts_with(entry_prefix) && (name.size() == length || name.size() == length + 7) &&
         name.find_first_not_of("0123456789abcdef", entry_prefix.size()) >= length;
}

/// Whether only this user, or root, can have written it.
bool is_private(const struct stat& status) {
  return (status.st_uid == geteuid() || status.st_uid == 0) && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

KernelCache::KernelCache(fs::path folder, std::uintmax_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes) {
  struct stat status = {};
  if (stat(folder_.c_str(), &status) != 0 || is_private(status)) return;
  complaint_ = fmt::format(
      "other users can write to the kernel cache {}, so it is not used; make it yours alone, with chmod go-w",
      in_quotes(folder_.string()));
  folder_.clear();
}

fs::path KernelCache::usual_folder() {
  if (const std::string_view given = environment("SELVAGE_KERNEL_CACHE"); !given.empty())
    return given == "off" ? "" : given;
  if (const fs::path caches = environment("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "selvage";
  const fs::path home = environment("HOME");
  return home.is_absolute() ? home / ".cache/selvage" : "";
}

fs::path KernelCache::path_of(const std::string& key) const {
  return folder_ / fmt::format("{}{}", entry_prefix, checksum_of(key));
}

std::optional<std::string> KernelCache::find(const std::string& key) const {
  const int file = folder_.empty() ? -1 : open(path_of(key).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return {};
  struct stat status = {};
  const bool is_usable = fstat(file, &status) == 0 && is_private(status) &&
                         static_cast<std::uintmax_t>(status.st_size) <= most_bytes_;
  std::string entry(is_usable ? status.st_size : 0, '\0');
  const bool is_whole = read(file, entry.data(), entry.size()) == std::ssize(entry);
  futimens(file, nullptr);
  close(file);
  const std::string heading = heading_of(key);
  const std::size_t sum = checksum_of("").size();
  if (!is_whole || entry.size() < sum + heading.size()) return {};
  const std::string_view rest = std::string_view(entry).substr(sum);
  if (!rest.starts_with(heading) || !entry.starts_with(checksum_of(rest))) return {};
  return std::string(rest.substr(heading.size()));
}

void KernelCache::add(const std::string& key, const std::string& code) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  fs::create_directories((folder_ / "").parent_path().parent_path(), ignored);
  mkdir(folder_.c_str(), S_IRWXU);
  std::string temporary = path_of(key).string() + ".XXXXXX";
  const int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0) return;
  const std::string rest = heading_of(key) + code;
  const std::string entry = checksum_of(rest) + rest;
  const bool is_whole = write(file, entry.data(), entry.size()) == std::ssize(entry);
  if (close(file) != 0 || !is_whole || rename(temporary.c_str(), path_of(key).c_str()) != 0)
    unlink(temporary.c_str());
  trim();
}

void KernelCache::trim() const {
  std::multimap<fs::file_time_type, std::pair<fs::path, std::uintmax_t>, std::greater<>> newest_first;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code gone;
    const std::uintmax_t size = entry->file_size(gone);
    if (!gone && is_entry_name(entry->path().filename().string()))
      newest_first.emplace(entry->last_write_time(gone), std::pair(entry->path(), size));
  }
  for (std::uintmax_t total = 0; const auto& [time, file] : newest_first) {
    total += file.second;
    if (total > most_bytes_) fs::remove(file.first, error);
  }
}

}  // namespace selvage::detail::codegen
