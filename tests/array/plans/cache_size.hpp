#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace selvage::test {

/// While it lives, `compile` plans for a cache of so many bytes. With 0 it changes nothing.
class CacheSize {
 public:
  explicit CacheSize(long long bytes) {
    if (const char* given = std::getenv(variable)) before_ = given;
    if (bytes > 0) setenv(variable, std::to_string(bytes).c_str(), 1);
  }

  CacheSize(const CacheSize&) = delete;
  CacheSize& operator=(const CacheSize&) = delete;

  ~CacheSize() { before_ ? setenv(variable, before_->c_str(), 1) : unsetenv(variable); }

 private:
  static constexpr const char* variable = "SELVAGE_CACHE_BYTES";

  std::optional<std::string> before_;
};

}  // namespace selvage::test
