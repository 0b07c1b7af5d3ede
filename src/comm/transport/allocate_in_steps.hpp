#pragma once

#include <sys/types.h>

#include <algorithm>
#include <cerrno>

namespace selvage::detail {

/// Allocates a range of a file by calls of `allocate(offset, bytes)`. Both return 0 or an error number. After
/// an error, a part of the range may be allocated.
///
/// A signal makes tmpfs undo the whole call, so under a profiler's timer a long call would never end. Each
/// interruption therefore halves the step.
template <class Allocate>
[[nodiscard]] int allocate_in_steps(off_t offset, off_t bytes, const Allocate& allocate) {
  constexpr off_t page = 4096;
  for (off_t step = bytes; bytes > 0;) {
    step = std::min(step, bytes);
    const int error = allocate(offset, step);
    if (error == EINTR) {
      step = std::max(page, step / 2 / page * page);
    } else if (error != 0) {
      return error;
    } else {
      offset += step;
      bytes -= step;
    }
  }
  return 0;
}

}  // namespace selvage::detail
