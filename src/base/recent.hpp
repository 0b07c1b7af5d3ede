#pragma once

#include <algorithm>
#include <memory>
#include <selvage/geometry/indices.hpp>
#include <span>
#include <vector>

#include "base/thresholds.hpp"

namespace selvage::detail {

/// The values that were used most recently, by exact key. Finding one allocates nothing.
template <class Value>
class Recent {
 public:
  [[nodiscard]] Value* find(std::span<const Index> key) {
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const auto& entry) { return std::ranges::equal(entry->key, key); });
    if (found == entries_.end()) return nullptr;
    std::rotate(entries_.begin(), found, found + 1);
    return &entries_.front()->value;
  }

  Value& add(std::span<const Index> key, Value value) {
    if (std::ssize(entries_) >= thresholds.recent_entries) entries_.pop_back();
    entries_.insert(entries_.begin(),
                    std::make_unique<Entry>(Entry{{key.begin(), key.end()}, std::move(value)}));
    return entries_.front()->value;
  }

  /// There must be one.
  [[nodiscard]] Value& latest() { return entries_.front()->value; }

 private:
  struct Entry {
    std::vector<Index> key;
    Value value;
  };

  std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace selvage::detail
