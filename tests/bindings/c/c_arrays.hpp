// A C program's own arrays, in any layout.
#pragma once

#include <gmock/gmock.h>
#include <selvage/selvage.h>

#include "support/random.hpp"
#include "support/thresholds.hpp"
#include "support/world.hpp"

#define ASSERT_SUCCESS(call) ASSERT_EQ(call, SELVAGE_SUCCESS) << selvage_last_error()
#define EXPECT_SUCCESS(call) EXPECT_EQ(call, SELVAGE_SUCCESS) << selvage_last_error()

namespace selvage::test {

/// "STATUS: TEXT" for a call that failed.
inline std::string outcome(selvage_status status) {
  return status == SELVAGE_SUCCESS ? "success" : std::to_string(status) + ": " + selvage_last_error();
}

inline selvage_box owned_by(selvage_grid grid, int rank = rank_in()) {
  selvage_box box = {};
  EXPECT_SUCCESS(selvage_grid_owned_by(grid, rank, &box));
  return box;
}

inline Ints extents_of(const selvage_box& box) {
  Ints extents;
  for (int a = 0; a < box.axes; ++a) extents.push_back(box.hi[a] - box.lo[a]);
  return extents;
}

inline selvage_grid default_grid(const Ints& shape, MPI_Comm comm = MPI_COMM_WORLD) {
  selvage_grid grid = nullptr;
  EXPECT_SUCCESS(selvage_grid_create(comm, static_cast<int>(shape.size()), shape.data(), nullptr, &grid));
  return grid;
}

/// Adopts uneven shards, some of them empty, in any rank order. No extent may be 0.
inline selvage_grid random_grid(Random& random, const Ints& shape) {
  const GridOptions options = random.options(shape, size_of());
  Index place = random.permutation(size_of())[rank_in()];
  selvage_box box = {};
  box.axes = static_cast<int>(shape.size());
  for (int a = 0; a < box.axes; ++a) {
    const Index block = place % options.ranks[a];
    const Ints& sizes = options.sizes[a];
    const auto cut = [&](Index at) {
      return sizes.empty() ? shape[a] * at / options.ranks[a]
                           : std::accumulate(sizes.begin(), sizes.begin() + at, Index{0});
    };
    box.lo[a] = cut(block);
    box.hi[a] = cut(block + 1);
    place /= options.ranks[a];
  }
  selvage_grid grid = nullptr;
  EXPECT_SUCCESS(selvage_grid_adopt(MPI_COMM_WORLD, &box, &grid));
  return grid;
}

inline Ints random_shape(Random& random, int axes) {
  Ints shape = random.shape(axes);
  for (Index& extent : shape) extent = std::max<Index>(extent, 1);
  return shape;
}

inline selvage_halo star_halo(selvage_grid grid, Index radius, int boundary = SELVAGE_PERIODIC) {
  selvage_halo_options options = {};
  options.stencil = SELVAGE_STAR;
  options.radius.all = radius;
  options.boundaries.all.kind = boundary;
  selvage_halo halo = nullptr;
  EXPECT_SUCCESS(selvage_halo_create(grid, &options, &halo));
  return halo;
}

inline selvage_field field_on(void* data, selvage_type type, selvage_halo halo, selvage_grid grid = nullptr) {
  selvage_field field = {};
  field.data = data;
  field.type = type;
  field.halo = halo;
  field.grid = grid;
  return field;
}

inline selvage_boundary c_boundary(const Side& side) {
  constexpr int kinds[] = {SELVAGE_PERIODIC,  SELVAGE_CONSTANT, SELVAGE_EDGE,
                           SELVAGE_SYMMETRIC, SELVAGE_REFLECT,  SELVAGE_OPEN};
  return {kinds[static_cast<int>(side.pad)], side.negated ? 1 : 0, static_cast<double>(side.value), nullptr,
          0};
}

/// Doubles that are row-major, column-major, or in any order with gaps and negative strides.
class CArray {
 public:
  static constexpr double untouched = -1000;

  /// `random` may differ between ranks.
  CArray(Random& random, const Ints& extents) : strides_(extents.size()) {
    const auto axes = static_cast<int>(extents.size());
    const Index layout = random.between(0, 2);
    const Ints order = random.permutation(axes);
    Index size = 1;
    for (int i = 0; i < axes; ++i) {
      const Index a = layout == 0 ? axes - 1 - i : layout == 1 ? i : order[i];
      size *= layout == 2 ? random.between(1, 2) : 1;
      strides_[a] = layout == 2 && random.one_in(3) ? -size : size;
      if (strides_[a] < 0) first_ += size * std::max<Index>(extents[a] - 1, 0);
      size *= std::max<Index>(extents[a], 1);
    }
    memory.assign(size, untouched);
    field = field_on(memory.data() + first_, SELVAGE_FLOAT64, nullptr);
    field.axes = axes;
    field.column_major = layout == 1 ? 1 : 0;
    std::ranges::copy(extents, field.extents);
    if (layout == 2) std::ranges::copy(strides_, field.strides);
  }

  CArray(CArray&&) = default;

  [[nodiscard]] Index place_of(const Ints& index) const {
    return std::inner_product(index.begin(), index.end(), strides_.begin(), first_);
  }

  std::vector<double> memory;
  selvage_field field = {};

 private:
  Ints strides_;
  Index first_ = 0;
};

}  // namespace selvage::test
