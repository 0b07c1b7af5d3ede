#include "kernels/device_copies.hpp"

#include <algorithm>

#include "kernels/combine.hpp"
#include "kernels/launch.hpp"

namespace selvage::detail {

namespace {

struct Entry {
  Copy copy;
  Index first_word;
  Index word_bytes;
  int twins;  ///< so many entries before it read the same cells, and have no words of their own
};

struct CombineWord {
  std::byte* to;
  const std::byte* from;
  const Copy& copy;

  template <class T>
  SELVAGE_HOST_DEVICE void operator()(T /*number*/) const {
    combine<T>(to, from, copy.action, copy.negate);
  }
};

/// Moves up to 8 bytes, in the widest pieces that `address` allows.
SELVAGE_HOST_DEVICE void move_word(void* to, const void* from, const void* address, Index bytes) {
  const auto alignment = reinterpret_cast<std::uintptr_t>(address) | bytes;
  if (alignment % 8 == 0) {
    memcpy(__builtin_assume_aligned(to, 8), __builtin_assume_aligned(from, 8), 8);
  } else if (bytes == 4 && alignment % 4 == 0) {
    memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 4);
  } else {
    for (int i = 0; i < 8; ++i) {
      if (i < bytes) static_cast<std::byte*>(to)[i] = static_cast<const std::byte*>(from)[i];
    }
  }
}

struct CopyWord {
  const Entry* table;
  int count;
  std::byte* const* slots;

  SELVAGE_HOST_DEVICE void operator()(Index word) const {
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (table[middle].first_word <= word ? low : high) = middle;
    }
    const Copy& copy = table[low].copy;
    const Index bytes = table[low].word_bytes;
    const Index position = (word - table[low].first_word) * bytes;
    Index row = copy.depth > 0 ? position / copy.row_bytes : 0;
    Index to = position - row * copy.row_bytes;
    const std::byte* from = slots[copy.from.slot] + copy.from.offset + to;
    for (int i = 0; i < copy.depth; ++i) {
      const Index rest = i + 1 < copy.depth ? row / copy.loops[i].count : 0;
      const Index index = row - rest * copy.loops[i].count;
      to += index * copy.loops[i].to_stride;
      from += index * copy.loops[i].from_stride;
      row = rest;
    }
    if (copy.computes())
      return with_number(copy.number, CombineWord{slots[copy.to.slot] + copy.to.offset + to, from, copy});

    std::uint64_t cell = 0;
    move_word(&cell, from, from, bytes);
    for (int twin = low - table[low].twins; twin <= low; ++twin) {
      std::byte* const target = slots[table[twin].copy.to.slot] + table[twin].copy.to.offset + to;
      move_word(target, &cell, target, bytes);
    }
  }
};

Index word_bytes_of(const Copy& copy) {
  if (copy.computes()) return size_of(copy.number);
  Index bytes = 8;
  while (copy.row_bytes % bytes != 0) bytes /= 2;
  return bytes;
}

bool are_twins(const Copy& a, const Copy& b) {
  return !a.computes() && !b.computes() && a.from.slot == b.from.slot && a.from.offset == b.from.offset &&
         a.row_bytes == b.row_bytes && std::ranges::equal(a.loops, b.loops);
}

}  // namespace

DeviceCopies::DeviceCopies(std::span<const Copy> copies) : count_(static_cast<int>(copies.size())) {
  std::vector<Entry> entries;
  for (const Copy& copy : copies) {
    if (!entries.empty() && are_twins(entries.back().copy, copy)) {
      entries.push_back(
          {copy, entries.back().first_word, entries.back().word_bytes, entries.back().twins + 1});
      continue;
    }
    entries.push_back({copy, words_, word_bytes_of(copy), 0});
    words_ += copy.bytes() / entries.back().word_bytes;
  }
  const auto bytes = std::as_bytes(std::span(entries));
  table_.reserve(bytes.size());
  const Queue queue;
  queue.upload(table_.data(), bytes.data(), bytes.size());
  queue.fence();
}

void DeviceCopies::run(const std::string& label, const Queue& queue, std::byte* const* slots) const {
  launch_on(queue.instance(), label, words_,
            CopyWord{reinterpret_cast<const Entry*>(table_.data()), count_, slots});
}

}  // namespace selvage::detail
