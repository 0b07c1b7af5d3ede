#include "io/file/protection.hpp"

#include <linux/limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "io/file/descriptor.hpp"
#include "io/file/names.hpp"

namespace selvage::detail::io {

namespace {

constexpr const char* access_list = "system.posix_acl_access";

/// The clients of NFS, CIFS and SMB2 refuse a lease whenever the server has not handed the file over to them.
bool has_reliable_leases(int file) {
  constexpr std::array<std::uint32_t, 3> others = {0x6969, 0xFF534D42, 0xFE534D42};
  struct statfs system{};
  return ::fstatfs(file, &system) == 0 &&
         std::ranges::count(others, static_cast<std::uint32_t>(system.f_type)) == 0;
}

}  // namespace

int copy_protection(const std::string& from, const std::string& to) {
  struct stat old{};
  if (::stat(from.c_str(), &old) != 0) return 0;
  // Only root may give a file away, and some file systems have no permissions, so these may fail.
  const bool has_group = ::chown(to.c_str(), old.st_uid, old.st_gid) == 0 ||
                         ::chown(to.c_str(), static_cast<uid_t>(-1), old.st_gid) == 0;
  // This one came from the directory.
  ::removexattr(to.c_str(), access_list);

  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(::listxattr(from.c_str(), names.data(), names.size()), 0));
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const std::string& name : split(names, '\0')) {
    const ssize_t size = ::getxattr(from.c_str(), name.c_str(), value.data(), value.size());
    const bool failed = size >= 0 && ::setxattr(to.c_str(), name.c_str(), value.data(), size, 0) != 0;
    if (failed && name == access_list) return errno;
  }
  // Another group gets only what everybody had.
  const mode_t lost = has_group ? 0 : S_IRWXG & ~((old.st_mode & S_IRWXO) << 3);
  const mode_t mode = old.st_mode & 0777 & ~lost;
  // NFS 4 drops a list when the mode is set.
  if (struct stat now{}; ::stat(to.c_str(), &now) != 0 || (now.st_mode & 0777) != mode)
    ::chmod(to.c_str(), mode);
  return 0;
}

Use use_of(const std::string& path) {
  const Descriptor file(path, O_RDWR);
  if (file < 0) return Use::some;
  // A lease is refused while the file is open elsewhere. One that is broken sends this signal, which by
  // default does nothing.
  ::fcntl(file, F_SETSIG, SIGURG);
  if (has_reliable_leases(file) && ::fcntl(file, F_SETLEASE, F_WRLCK) != 0 && errno == EAGAIN)
    return Use::some;
  const bool locked = ::flock(file, LOCK_EX | LOCK_NB) == 0;
  if (!locked && errno == EWOULDBLOCK) return Use::some;
  return locked ? Use::none : Use::unknown;
}

}  // namespace selvage::detail::io
