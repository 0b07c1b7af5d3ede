#pragma once

#include "support/variable.hpp"

namespace selvage::test {

/// While it lives, `compile` plans for a cache of so many bytes. With 0 it changes nothing.
class CacheSize {
 public:
  explicit CacheSize(long long bytes) {
    if (bytes > 0) variable_.emplace("SELVAGE_CACHE_BYTES", std::to_string(bytes));
  }

 private:
  std::optional<ScopedVariable> variable_;
};

}  // namespace selvage::test
