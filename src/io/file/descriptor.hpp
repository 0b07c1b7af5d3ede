#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <string>

namespace selvage::detail::io {

/// Owns a POSIX file descriptor. It is negative, with `errno` set, if the file could not be opened.
class Descriptor {
 public:
  Descriptor(const std::string& path, int flags, mode_t mode = 0)
      : number_(::open(path.c_str(), flags | O_CLOEXEC, mode)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  operator int() const { return number_; }

 private:
  int number_;
};

}  // namespace selvage::detail::io
