#include "support/allocations.hpp"

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <new>

namespace {
std::atomic<std::int64_t> count{0};
std::atomic<std::int64_t> live{0};
std::atomic<std::int64_t> deletions{0};
}  // namespace

std::int64_t selvage::test::allocations() { return count; }
std::int64_t selvage::test::live_bytes() { return live; }
std::int64_t selvage::test::live_blocks() { return count - deletions; }

// nvcc would also compile these for the device, which keeps its own.
#ifndef __CUDA_ARCH__

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++count;
  void* const memory = std::malloc(bytes > 0 ? bytes : 1);
  live += static_cast<std::int64_t>(malloc_usable_size(memory));
  return memory;
}

void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  if (memory != nullptr) ++deletions;
  live -= static_cast<std::int64_t>(malloc_usable_size(memory));
  std::free(memory);
}

[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  operator delete(memory);
}

#endif
