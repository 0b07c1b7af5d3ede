#include "io/file/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <limits>

#include "comm/transport/allocate_in_steps.hpp"
#include "comm/transport/mpi_check.hpp"
#include "exchange/collective.hpp"
#include "geometry/text.hpp"
#include "io/file/descriptor.hpp"
#include "io/file/names.hpp"
#include "io/file/protection.hpp"

namespace selvage::detail::io {

namespace {

namespace fs = std::filesystem;

/// Where `path` leads, also if a link points to a file that does not exist yet.
fs::path follow_links(const std::string& path) {
  constexpr int most_links = 40;
  fs::path target = fs::absolute(path);
  std::error_code unreadable;
  for (int links = 0; links < most_links && fs::is_symlink(target, unreadable); ++links) {
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

/// Returns 0 or an error number.
int allocate(int file, off_t from, off_t bytes) {
  const int error = allocate_in_steps(from, bytes, [&](off_t offset, off_t step) {
    return ::fallocate(file, 0, offset, step) == 0 ? 0 : errno;
  });
  if (error != EOPNOTSUPP && error != ENOSYS) return error;
  // posix_fallocate would write to every block here, which takes as long as the data will.
  return ::ftruncate(file, from + bytes) == 0 ? 0 : errno;
}

}  // namespace

AtomicFile::AtomicFile(MPI_Comm comm, const std::string& path, std::string label, Existing existing,
                       const Announce& announce)
    : comm_(comm), label_(std::move(label)), existing_(existing) {
  on_rank_zero(comm, [&] {
    require_no_null(path);
    if (path.empty()) fail("the path to write to is empty; give a file name");
    target_ = follow_links(path);
    require_writable_target();
    remove_abandoned_files(target_);
    path_ = name_.emplace(target_).path();
  });
  target_ = broadcast_text(comm, 0, target_);
  path_ = broadcast_text(comm, 0, path_);
  if (announce) announce(path_);
  on_rank_zero(comm, [&] { create(); });
  try {
    collectively(comm, [&] {
      if (Descriptor(path_, O_WRONLY) >= 0) return;
      fail("rank {} cannot write beside {}: {}; choose a directory that all ranks share", comm_rank(comm),
           label_, std::strerror(errno));
    });
  } catch (const Error&) {
    ::unlink(path_.c_str());
    throw;
  }
}

AtomicFile::~AtomicFile() { ::unlink(path_.c_str()); }

void AtomicFile::remove_leftovers(const std::string& path) {
  if (path.empty()) return;
  remove_hidden_files(follow_links(path));
}

void AtomicFile::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  if (!writer_) writer_.emplace(path_, O_WRONLY);
  if (*writer_ < 0) refuse(errno);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        ::pwrite(*writer_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) refuse(errno);
    done += std::max<ssize_t>(count, 0);
  }
  // The disk works on these while the caller prepares the next.
  ::sync_file_range(*writer_, static_cast<off_t>(offset), std::ssize(bytes), SYNC_FILE_RANGE_WRITE);
}

void AtomicFile::refuse(int error) const {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  fail("cannot write {}: {}; {}", label_, std::strerror(error),
       full ? "make room, or choose another disk" : "choose a path that you can write to");
}

void AtomicFile::require_writable_target() const {
  struct stat status{};
  if (::stat(target_.c_str(), &status) != 0) {
    if (errno != ENOENT) refuse(errno);
    if (fs::is_directory(fs::path(target_).parent_path())) return;
    fail("cannot write {}: there is no directory {}; make it first", label_,
         in_quotes(fs::path(target_).parent_path().string()));
  }
  if (!S_ISREG(status.st_mode)) {
    fail("cannot write {}: it is {}; give the path of a file", label_,
         S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
  }
  if (existing_ == Existing::refuse) fail("{} exists; remove it, or ask for it to be replaced", label_);
  // A rename would ignore the file's own protection.
  if (::access(target_.c_str(), W_OK) != 0) refuse(errno);
}

void AtomicFile::create() const {
  // What replaces a private file is private from the start.
  const mode_t mode = ::access(target_.c_str(), F_OK) == 0 ? 0600 : 0666;
  if (Descriptor(path_, O_WRONLY | O_CREAT | O_EXCL, mode) < 0) refuse(errno);
}

AtomicFile::Version AtomicFile::version_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec};
}

void AtomicFile::copy_target() {
  known_ = version_of(target_);
  // Copying sets the mode, which without the list that goes with it would let others in.
  if (const int error = copy_protection(target_, path_); error != 0) refuse(error);
  std::error_code error;
  fs::copy_file(target_, path_, fs::copy_options::overwrite_existing, error);
  if (error) refuse(error.value());
}

void AtomicFile::reserve(std::uint64_t bytes) const {
  const Descriptor file(path_, O_WRONLY);
  struct stat status{};
  if (file < 0 || ::fstat(file, &status) != 0) refuse(errno);
  // Asking for too much would fill the disk for a moment before it failed.
  struct statvfs disk{};
  if (::fstatvfs(file, &disk) == 0 && disk.f_blocks > 0 && bytes / disk.f_frsize > disk.f_bavail) {
    fail("cannot write {}: it needs {} more, but its disk has {} free; make room, or choose another disk",
         label_, bytes_text(static_cast<double>(bytes)),
         bytes_text(static_cast<double>(disk.f_bavail) * static_cast<double>(disk.f_frsize)));
  }
  if (bytes > static_cast<std::uint64_t>(std::numeric_limits<off_t>::max() - status.st_size)) refuse(EFBIG);
  if (const int error = allocate(file, status.st_size, static_cast<off_t>(bytes)); error != 0) refuse(error);
}

void AtomicFile::take_targets_place(bool keeps_twin) {
  require_writable_target();
  if (const int error = copy_protection(target_, path_); error != 0) refuse(error);
  // The target is never without a file, so the old one needs a second name first.
  const std::string spare = path_ + ".old";
  has_twin_ = keeps_twin && known_ != Version() && version_of(target_) == known_ &&
              ::link(target_.c_str(), spare.c_str()) == 0;
  known_ = version_of(path_);
  // Unlike a rename, a link fails if a file has appeared there since the check.
  if (existing_ == Existing::refuse && ::link(path_.c_str(), target_.c_str()) == 0) {
    ::unlink(path_.c_str());
  } else {
    if (existing_ == Existing::refuse) require_writable_target();
    if (::rename(path_.c_str(), target_.c_str()) != 0) {
      const int error = errno;
      ::unlink(spare.c_str());
      refuse(error);
    }
  }
  has_twin_ = has_twin_ && ::rename(spare.c_str(), path_.c_str()) == 0;
  const Descriptor directory(fs::path(target_).parent_path(), O_RDONLY | O_DIRECTORY);
  if (directory >= 0) ::fsync(directory);
}

void AtomicFile::flush() {
  // Each node flushes its own cache.
  collectively(comm_, [&] {
    // Only a descriptor that was open when a write failed is sure to hear of it.
    if (!writer_) writer_.emplace(path_, O_WRONLY);
    if (*writer_ < 0 || (::fsync(*writer_) != 0 && errno != EINVAL)) refuse(errno);
    writer_.reset();
  });
}

void AtomicFile::publish(bool keeps_twin) {
  flush();
  on_rank_zero(comm_, [&] { take_targets_place(keeps_twin); });
  broadcast(comm_, 0, &has_twin_, sizeof(has_twin_));
  existing_ = Existing::replace;
}

bool AtomicFile::reopen(bool trusts) {
  on_rank_zero(comm_, [&] {
    require_writable_target();
    std::error_code gone;
    const bool is_ours = has_twin_ && version_of(target_) == known_ && fs::hard_link_count(path_, gone) == 1;
    const Use use = is_ours ? use_of(path_) : Use::some;
    has_twin_ = use == Use::none || (use == Use::unknown && trusts);
    if (has_twin_) return;
    ::unlink(path_.c_str());
    create();
  });
  broadcast(comm_, 0, &has_twin_, sizeof(has_twin_));
  return std::exchange(has_twin_, false);
}

}  // namespace selvage::detail::io
