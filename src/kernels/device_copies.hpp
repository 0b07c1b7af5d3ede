#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/copy.hpp"
#include "kernels/memory.hpp"
#include "kernels/queue.hpp"

namespace selvage::detail {

/// Copies that do not overlap, run by one kernel with a thread per word, in the default execution space.
/// Neighbours in the list that read the same cells share their threads.
class DeviceCopies {
 public:
  explicit DeviceCopies(std::span<const Copy> copies);

  /// `slots` lies in device memory.
  void run(const std::string& label, const Queue& queue, std::byte* const* slots) const;

  /// How many words it reads, which is its number of threads.
  [[nodiscard]] Index words() const { return words_; }

 private:
  DeviceBuffer table_;
  int count_;
  Index words_ = 0;
};

}  // namespace selvage::detail
