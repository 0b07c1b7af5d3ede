#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "comm/transport/transport.hpp"

namespace selvage::detail {

/// Host buffers for messages, referred to by index. The pool keeps as many as were ever in use at once.
/// Taking one costs logarithmic time, and allocates only if no spare buffer is large enough.
class BufferPool {
 public:
  /// Returns the smallest spare buffer with room for `bytes`, or else enlarges the largest. `hint` may be any
  /// number. If it is the index of a spare buffer of just that size, there is no search.
  [[nodiscard]] int take(std::size_t bytes, int hint) {
    const std::size_t capacity = (bytes + cache_line - 1) / cache_line * cache_line;
    const bool suits = static_cast<std::size_t>(hint) < buffers_.size() && buffers_[hint].memory &&
                       !buffers_[hint].busy && buffers_[hint].capacity == capacity;
    const int index = suits ? hint : fit(search(capacity), capacity);
    buffers_[index].busy = true;
    return index;
  }

  void give_back(int buffer);

  /// The data is aligned to a cache line. The line before it may be used too, for a header.
  [[nodiscard]] std::byte* data(int buffer) const { return buffers_[buffer].memory.get() + cache_line; }

  /// How many buffers all searches so far have looked at.
  [[nodiscard]] std::size_t visits() const { return visits_; }

 private:
  using BySize = std::set<std::pair<std::size_t, int>>;

  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  struct Buffer {
    std::unique_ptr<std::byte, Free> memory;
    std::size_t capacity = 0;
    bool busy = false;
    BySize::node_type entry;  ///< holds its node while that is not in `spares_`
  };

  /// Takes the best spare buffer out of `spares_`. If there is none, it makes an empty one.
  [[nodiscard]] int search(std::size_t capacity);

  /// Enlarges that buffer if it is too small, and returns it.
  [[nodiscard]] int fit(int index, std::size_t capacity);

  std::vector<Buffer> buffers_;
  BySize spares_;  ///< a buffer taken by a hint stays here until a search finds it busy
  std::size_t visits_ = 0;
};

}  // namespace selvage::detail
