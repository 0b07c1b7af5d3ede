#pragma once

#include <map>

#include "base/arithmetic.hpp"

namespace selvage::detail {

/// Hands out offsets into memory that is allocated later, when its size is known.
class Arena {
 public:
  static constexpr Index alignment = 64;

  [[nodiscard]] Index take(Index bytes) {
    if (bytes == 0) return size_;
    bytes = round_up(bytes, alignment);
    const auto fit = free_.lower_bound(bytes);
    if (fit != free_.end()) {
      const Index offset = fit->second;
      free_.erase(fit);
      return offset;
    }
    sizes_[size_] = bytes;
    size_ += bytes;
    return size_ - bytes;
  }

  /// For what was taken with a size above 0.
  void give_back(Index offset) { free_.emplace(sizes_.at(offset), offset); }

  [[nodiscard]] Index size() const { return size_; }

 private:
  std::map<Index, Index> sizes_;      ///< by offset
  std::multimap<Index, Index> free_;  ///< offsets by size
  Index size_ = 0;
};

}  // namespace selvage::detail
