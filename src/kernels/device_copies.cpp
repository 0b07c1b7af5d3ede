#include "kernels/device_copies.hpp"

#include <selvage/kernels/spaces.hpp>

#include "kernels/combine.hpp"

namespace selvage::detail {

namespace {

struct Entry {
  Copy copy;
  Index first_word;
  Index word_bytes;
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

template <class Word>
SELVAGE_HOST_DEVICE void move_words(std::byte* to, const std::byte* from, Index bytes) {
  for (Index at = 0; at < bytes; at += sizeof(Word)) {
    *reinterpret_cast<Word*>(to + at) = *reinterpret_cast<const Word*>(from + at);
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
    std::byte* to = slots[copy.to.slot] + copy.to.offset + position % copy.row_bytes;
    const std::byte* from = slots[copy.from.slot] + copy.from.offset + position % copy.row_bytes;
    Index row = position / copy.row_bytes;
    for (int i = 0; i < copy.depth; row /= copy.loops[i++].count) {
      to += row % copy.loops[i].count * copy.loops[i].to_stride;
      from += row % copy.loops[i].count * copy.loops[i].from_stride;
    }

    const auto alignment =
        reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) | bytes;
    if (copy.computes()) {
      with_number(copy.number, CombineWord{to, from, copy});
    } else if (alignment % 8 == 0) {
      move_words<std::uint64_t>(to, from, bytes);
    } else if (alignment % 4 == 0) {
      move_words<std::uint32_t>(to, from, bytes);
    } else {
      move_words<std::byte>(to, from, bytes);
    }
  }
};

Index word_bytes_of(const Copy& copy) {
  if (copy.computes()) return size_of(copy.number);
  Index bytes = 8;
  while (copy.row_bytes % bytes != 0) bytes /= 2;
  return bytes;
}

}  // namespace

DeviceCopies::DeviceCopies(std::span<const Copy> copies) : count_(static_cast<int>(copies.size())) {
  std::vector<Entry> entries;
  for (const Copy& copy : copies) {
    entries.push_back({copy, words_, word_bytes_of(copy)});
    words_ += copy.bytes() / entries.back().word_bytes;
  }
  const auto bytes = std::as_bytes(std::span(entries));
  table_.reserve(bytes.size());
  const Queue queue;
  queue.upload(table_.data(), bytes.data(), bytes.size());
  queue.fence();
}

void DeviceCopies::run(const std::string& label, const Queue& queue, std::byte* const* slots) const {
  const auto* given = static_cast<const ExecutionSpace*>(queue.instance());
  Kokkos::parallel_for(label,
                       IndexRange<ExecutionSpace>(given != nullptr ? *given : ExecutionSpace(), 0, words_),
                       CopyWord{reinterpret_cast<const Entry*>(table_.data()), count_, slots});
}

}  // namespace selvage::detail
