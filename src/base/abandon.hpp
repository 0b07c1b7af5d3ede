#pragma once

#include <vector>

namespace selvage::detail {

/// Gives up an object that MPI may go on using after an error, and so must never be freed. It stays
/// reachable, so that a leak checker reports only the leaks that are mistakes.
inline void abandon(const void* object) {
  static auto* const abandoned = new std::vector<const void*>;
  abandoned->push_back(object);
}

}  // namespace selvage::detail
