#pragma once

#include <memory>
#include <selvage/geometry/indices.hpp>
#include <vector>

namespace selvage::detail {

/// The indices `start + i * step` for `0 <= i < count`.
struct Stride {
  Index start = 0;
  Index step = 1;
  Index count = 0;

  /// How many of them are below `index`.
  [[nodiscard]] Index below(Index index) const;

  /// Returns the indices that `slice` selects from these.
  [[nodiscard]] Stride sliced(const Stride& slice) const;

  friend bool operator==(const Stride&, const Stride&) = default;
};

/// Where one axis is cut into blocks, any of which may be empty. Even cuts and slices of them are formulas,
/// so they take no memory however many ranks there are.
class Cuts {
 public:
  /// Cuts as evenly as possible. The first blocks are one longer, to take the remainder.
  [[nodiscard]] static Cuts even(Index extent, Index blocks);

  /// `positions` ascends from 0 to the extent, with one more entry than there are blocks.
  [[nodiscard]] static Cuts given(std::vector<Index> positions);

  /// Returns the cuts of a slice in which every cell stays in its block.
  [[nodiscard]] Cuts sliced(const Stride& slice) const;

  /// The cuts of the faces of these cells: one more point, which goes to the last block that is not empty.
  [[nodiscard]] Cuts with_last_face() const;

  [[nodiscard]] Index extent() const { return at(blocks_); }
  [[nodiscard]] Index blocks() const { return blocks_; }

  /// Where a block starts; `at(blocks())` is the extent.
  [[nodiscard]] Index at(Index block) const;

  /// The block that holds an index.
  [[nodiscard]] Index block_of(Index index) const;

  /// The first block that is not empty, or else 0.
  [[nodiscard]] Index first_block() const { return extent() > 0 ? block_of(0) : 0; }

  /// The length of the longest block, or at most one more.
  [[nodiscard]] Index longest() const;

  [[nodiscard]] bool operator==(const Cuts& other) const;

  /// Whether the cuts are equal and also stored in the same form, so that `longest` gives the same too.
  [[nodiscard]] bool is_identical(const Cuts& other) const;

 private:
  Cuts(Index extent, Index blocks) : whole_(extent), blocks_(blocks), slice_{0, 1, extent} {}

  Index whole_;
  Index blocks_;
  std::shared_ptr<const std::vector<Index>> positions_;  ///< none for even cuts
  Stride slice_;
  bool last_face_ = false;
};

}  // namespace selvage::detail
