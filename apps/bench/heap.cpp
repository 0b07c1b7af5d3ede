#include "heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace bench {

namespace {

struct HeapUse {
  bool is_counted = false;
  std::int64_t held = 0;
  std::int64_t peak = 0;
};

thread_local HeapUse heap_use;

[[maybe_unused]] void count_block(void* block, int sign) {
  if (!heap_use.is_counted) return;
  heap_use.held += sign * static_cast<std::int64_t>(malloc_usable_size(block));
  heap_use.peak = std::max(heap_use.peak, heap_use.held);
}

}  // namespace

std::int64_t peak_heap_bytes(const std::function<void()>& work) {
  heap_use = {.is_counted = true};
  work();
  heap_use.is_counted = false;
  return heap_use.peak;
}

}  // namespace bench

// nvcc would also compile these for the device, which keeps its own.
#ifndef __CUDA_ARCH__

[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  void* const block = std::malloc(bytes > 0 ? bytes : 1);
  bench::count_block(block, 1);
  return block;
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* block = operator new(bytes, std::nothrow)) return block;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  bench::count_block(block, -1);
  std::free(block);
}

[[gnu::noinline]] void operator delete(void* block, std::size_t /*bytes*/) noexcept {
  operator delete(block);
}

#endif
