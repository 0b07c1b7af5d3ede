// The device's copy kernels, byte by byte, at any alignment.
#include <gtest/gtest.h>

#include <cstring>

#include "base/thresholds.hpp"
#include "kernels/copy/copy_list.hpp"
#include "support/random.hpp"
#include "support/thresholds.hpp"

namespace selvage::test {
namespace {

using namespace detail;

/// One source and some targets, in one piece of memory with room between them. Cells are opaque, or else
/// 32-bit integers that are subtracted from their targets.
class BoxCopies {
 public:
  /// The source has the axes of the targets in the order `order`, the last innermost, and lies backwards
  /// along `mirrored`. Each axis has `padding` more cells than are copied.
  BoxCopies(const Ints& shape, const Ints& order, Index mirrored, Index cell_bytes, Index padding)
      : shape_(shape), cell_bytes_(cell_bytes), loops_(shape.size()) {
    Index to_stride = cell_bytes;
    Index from_stride = cell_bytes;
    for (std::size_t a = shape.size(); a-- > 0;) {
      loops_[a].count = shape[a];
      loops_[a].to_stride = std::exchange(to_stride, to_stride * (shape[a] + padding));
      loops_[order[a]].from_stride = std::exchange(from_stride, from_stride * (shape[order[a]] + padding));
    }
    if (mirrored >= 0) {
      first_read_ = (shape[mirrored] - 1) * loops_[mirrored].from_stride;
      loops_[mirrored].from_stride *= -1;
    }
    room_ = (to_stride / 256 + 2) * 256;
  }

  /// Every array starts at a random multiple of `alignment`.
  void expect_copied(Random& random, int targets, Index alignment, bool subtracts = false) const {
    std::vector<std::byte> memory(room_ * (targets + 1));
    std::uint64_t noise = random.between(0, 1000);
    for (std::byte& byte : memory)
      byte = static_cast<std::byte>((noise = noise * 6364136223846793005U + 1) >> 56);
    std::vector<std::byte> expected = memory;
    DeviceBuffer device;
    device.reserve(memory.size() + (targets + 1) * sizeof(std::byte*));
    const auto skew = [&] { return random.between(0, 120 / alignment) * alignment; };
    const Index source = skew();
    std::vector<std::byte*> slots = {device.data() + source};
    std::vector<Copy> copies;
    for (int t = 1; t <= targets; ++t) {
      const Index target = t * room_ + skew();
      const Index from = first_read_ + skew();
      slots.push_back(device.data() + target);
      const CellType type =
          subtracts ? cell_type_of<std::uint32_t>() : CellType{static_cast<std::size_t>(cell_bytes_)};
      copies.push_back(
          make_copy({t, 0}, {0, from}, loops_, type, subtracts ? Action::add : Action::assign, subtracts));
      apply(&expected[target], &expected[source + from], 0, subtracts);
    }
    const Queue queue;
    std::byte* const device_slots = device.data() + memory.size();
    queue.upload(device.data(), memory.data(), memory.size());
    queue.upload(device_slots, reinterpret_cast<std::byte*>(slots.data()), slots.size() * sizeof(std::byte*));
    CopyList("test", copies, Space::device, {}).run(queue, reinterpret_cast<Slots>(device_slots));
    queue.download(memory.data(), device.data(), memory.size());
    queue.fence();
    EXPECT_TRUE(memory == expected) << testing::PrintToString(shape_) << " of " << cell_bytes_ << " bytes";
  }

 private:
  void apply(std::byte* to, const std::byte* from, std::size_t axis, bool subtracts) const {
    if (axis < loops_.size()) {
      const Loop& loop = loops_[axis];
      for (Index i = 0; i < loop.count; ++i)
        apply(to + i * loop.to_stride, from + i * loop.from_stride, axis + 1, subtracts);
    } else if (subtracts) {
      std::uint32_t cells[2] = {};
      std::memcpy(&cells[0], to, 4);
      std::memcpy(&cells[1], from, 4);
      cells[0] -= cells[1];
      std::memcpy(to, &cells[0], 4);
    } else {
      std::memcpy(to, from, cell_bytes_);
    }
  }

  Ints shape_;
  Index cell_bytes_;
  std::vector<Loop> loops_;
  Index first_read_ = 0;
  Index room_ = 0;
};

TEST(DeviceCopies, MoveRandomBoxesAtAnyAlignment) {
  constexpr Index cell_sizes[] = {1, 2, 3, 4, 8, 16, 24, 32};
  constexpr Index longest[] = {0, 700, 70, 12, 5, 4, 3, 2, 2};
  for (int seed = 0; seed < 1200; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const RandomThresholds small(seed);
    Random random(seed);
    const Index axes = random.one_in(2) ? 2 : random.between(0, max_view_axes);
    Ints shape;
    for (Index a = 0; a < axes; ++a) shape.push_back(random.between(1, longest[axes]));
    Ints order = random.permutation(axes);
    if (random.one_in(2)) std::ranges::sort(order);
    const bool subtracts = random.one_in(6);
    const Index mirrored = random.one_in(4) ? random.between(-1, axes - 1) : -1;
    const Index cell_bytes = subtracts ? 4 : cell_sizes[random.between(0, std::ssize(cell_sizes) - 1)];
    const BoxCopies copies(shape, order, mirrored, cell_bytes, random.between(0, axes < 5 ? 2 : 1));
    const auto targets = static_cast<int>(random.one_in(2) ? 1 : random.between(2, 10));
    copies.expect_copied(random, targets, Index{1} << random.between(0, 5), subtracts);
  }
}

TEST(DeviceCopies, TransposeCellsOfEverySizeAlignedOrNot) {
  thresholds.own_kernel_chunks = 1;
  Random random(3);
  for (const Index cell_bytes : {1, 2, 4, 8, 16}) {
    for (const Index alignment : {1, 16})
      BoxCopies({40, 35}, {1, 0}, -1, cell_bytes, 1).expect_copied(random, 4, alignment);
  }
  thresholds = {};
}

TEST(DeviceCopies, AreRightAroundTheLengthOfAlignedRows) {
  Random random(1);
  for (Index bytes = thresholds.aligned_row_bytes - 17; bytes <= thresholds.aligned_row_bytes + 17; ++bytes)
    BoxCopies({5, bytes}, {0, 1}, -1, 1, 3).expect_copied(random, 2, 1);
}

TEST(DeviceCopies, AreRightAroundTheSizeOfAKernelOfTheirOwn) {
  constexpr Index rows = 512;
  const Index chunks = thresholds.own_kernel_chunks / rows;
  Random random(2);
  for (const Index more : {-1, 0, 1}) {
    BoxCopies({rows, 2 * chunks / 4 + more * 2}, {0, 1}, -1, 8, 1).expect_copied(random, 4, 8);
    BoxCopies({rows, chunks + more}, {1, 0}, -1, 8, 0).expect_copied(random, 1, 8);
    BoxCopies({rows, 4 * (chunks + more)}, {0, 1}, 0, 4, 1).expect_copied(random, 1, 4, true);
  }
  for (const Index side : {thresholds.least_transposed_side - 1, thresholds.least_transposed_side})
    BoxCopies({side, thresholds.own_kernel_chunks / side + 1}, {1, 0}, -1, 4, 0).expect_copied(random, 1, 4);
}

}  // namespace
}  // namespace selvage::test
