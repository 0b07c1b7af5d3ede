#include "comm/transport/buffer_pool.hpp"

#include "base/text.hpp"

namespace selvage::detail {

int BufferPool::search(std::size_t capacity) {
  for (;;) {
    if (spares_.empty()) {
      buffers_.emplace_back();
      spares_.emplace(0, static_cast<int>(buffers_.size()) - 1);
    }
    auto best = spares_.lower_bound({capacity, 0});
    if (best == spares_.end()) --best;
    const int index = best->second;
    ++visits_;
    buffers_[index].entry = spares_.extract(best);
    if (!buffers_[index].busy) return index;
  }
}

int BufferPool::fit(int index, std::size_t capacity) {
  Buffer& buffer = buffers_[index];
  if (!buffer.memory || buffer.capacity < capacity) {
    buffer.memory.reset();
    buffer.memory.reset(static_cast<std::byte*>(std::aligned_alloc(cache_line, cache_line + capacity)));
    buffer.capacity = buffer.memory ? capacity : 0;
    if (!buffer.memory) {
      give_back(index);
      fail("out of memory for a message of {}; use more ranks, or move less at once",
           bytes_text(static_cast<double>(capacity)));
    }
  }
  return index;
}

void BufferPool::give_back(int buffer) {
  Buffer& spare = buffers_[buffer];
  spare.busy = false;
  if (spare.entry.empty()) return;
  spare.entry.value().first = spare.capacity;
  spares_.insert(std::move(spare.entry));
}

}  // namespace selvage::detail
