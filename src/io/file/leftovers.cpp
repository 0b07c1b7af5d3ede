#include "io/file/leftovers.hpp"

#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <functional>
#include <random>

#include "io/file/checksum.hpp"

namespace selvage::detail::io {

namespace {

// A name is this, and then three numbers of eight hexadecimal digits: for the target, the kernel and the
// lock.
constexpr std::string_view hidden_mark = ".selvage-";
constexpr std::size_t number_digits = 8;

/// It holds only a digest of the target's name, since that may already be as long as a name can be, or mean
/// something to MPI-IO.
std::string hidden_prefix(const std::filesystem::path& target) {
  return fmt::format("{}{:08x}", hidden_mark, crc_of(target.filename().native()));
}

/// Differs between nodes, and after a node has been restarted.
std::string kernel_number() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return fmt::format("{:08x}", id.empty() ? std::random_device()() : crc_of(id));
}

struct flock byte_lock(short type, std::uint32_t byte) {
  struct flock lock{};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = byte;
  lock.l_len = 1;
  return lock;
}

/// Open MPI's lock files start with a hidden file's name, so they go with it.
void remove_hidden_if(const std::filesystem::path& target,
                      const std::function<bool(const std::filesystem::path&)>& goes) {
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(target.parent_path(), ignored);
       entry != std::filesystem::directory_iterator(); entry.increment(ignored)) {
    const std::filesystem::path& file = entry->path();
    if (file.filename().native().starts_with(hidden_mark) && goes(file)) ::unlink(file.c_str());
  }
}

}  // namespace

HiddenName::HiddenName(const std::filesystem::path& target)
    : directory_(target.parent_path(), O_RDONLY | O_DIRECTORY) {
  const std::uint32_t byte = std::random_device()();
  struct flock lock = byte_lock(F_RDLCK, byte);
  const bool is_held = ::fcntl(directory_, F_OFD_SETLK, &lock) == 0;
  path_ =
      target.parent_path() / fmt::format("{}{}{:08x}.tmp", hidden_prefix(target),
                                         is_held ? kernel_number() : std::string(number_digits, '0'), byte);
}

void remove_abandoned_files(const std::filesystem::path& target) {
  const Descriptor directory(target.parent_path(), O_RDONLY | O_DIRECTORY);
  const std::string kernel = kernel_number();
  const std::string prefix = hidden_prefix(target);
  remove_hidden_if(target, [&](const std::filesystem::path& file) {
    const std::string name = file.filename();
    if (name.size() >= prefix.size() + 2 * number_digits &&
        name.substr(prefix.size(), number_digits) == kernel) {
      std::uint32_t byte = 0;
      const char* const digits = &name[prefix.size() + number_digits];
      std::from_chars(digits, digits + number_digits, byte, 16);
      struct flock lock = byte_lock(F_WRLCK, byte);
      return ::fcntl(directory, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
    }
    std::error_code unknown;
    const auto changed = std::filesystem::last_write_time(file, unknown);
    return name.starts_with(prefix) && !unknown &&
           changed < std::filesystem::file_time_type::clock::now() - std::chrono::minutes(10);
  });
}

void remove_hidden_files(const std::filesystem::path& target) {
  const std::string prefix = hidden_prefix(target);
  remove_hidden_if(target, [&](const std::filesystem::path& file) {
    return file.filename().native().starts_with(prefix);
  });
}

}  // namespace selvage::detail::io
