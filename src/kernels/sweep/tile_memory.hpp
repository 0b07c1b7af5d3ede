// Where one tile keeps each level: in a store, or in a ring of its own.
#pragma once

#include "kernels/sweep/tile_setting.hpp"

namespace selvage::detail {

class TileMemory {
 public:
  /// `roots` has the tile's box of each root.
  TileMemory(const TileSetting& setting, const std::vector<Box>& roots, const Regions& regions);

  /// Whether the tile has any cell of a level.
  [[nodiscard]] bool has(LevelId level) const { return uses_[level].box.has_value(); }
  [[nodiscard]] const Box& box(LevelId level) const { return uses_[level].box.value(); }

  /// The first of the levels that share their memory with this one.
  [[nodiscard]] LevelId head(LevelId level) const { return uses_[level].head; }

  /// The root that a level is, or null.
  [[nodiscard]] const Writing* writing(LevelId level) const { return uses_[level].writing; }

  /// Whether a load is read, or a root written, where it lies in its store.
  [[nodiscard]] bool is_in_store(LevelId level) const { return uses_[level].is_in_store; }

  /// The first level that writes into the store of a root.
  [[nodiscard]] LevelId first_writer(LevelId root) const;

  /// Finds the memory of a level that is a head.
  [[nodiscard]] Layout place(LevelId head);

  /// Takes bytes that last as long as the tile.
  [[nodiscard]] Address take(Index bytes) { return {setting_.ring_slot, arena_.take(bytes)}; }

  /// Frees the rings that no invocation after `k` uses. This is for tiles that run each invocation whole.
  void release_after(int k);

  [[nodiscard]] Index bytes() const { return arena_.size(); }

 private:
  struct Usage {
    std::optional<Box> box;  ///< around all of its cells; for a head, around those of its successors too
    int writer = -1;         ///< an invocation
    int last_reader = -1;
    Index tail = 0;
    const Writing* writing = nullptr;
    LevelId head = LevelId::none;
    LevelId last = LevelId::none;  ///< of a head
    bool is_in_store = false;
    Index taken = -1;  ///< its offset in the arena, if it lies there

    void include(const Box& more) { box = box ? hull(*box, more) : more; }
  };

  void note_uses(const Regions& regions);
  void share(const std::vector<LevelId>& levels);
  [[nodiscard]] bool can_write_in_store(std::span<const LevelId> levels) const;
  [[nodiscard]] bool can_read_in_store(LevelId load) const;
  [[nodiscard]] bool is_overwritten_as_read(LevelId load, LevelId result) const;
  [[nodiscard]] Layout make_ring(LevelId head);
  [[nodiscard]] const BodyValue& value_of(LevelId level) const { return *setting_.sweep.levels[level].value; }

  const TileSetting& setting_;
  const std::vector<Box>& roots_;
  Index first_column_ = 0;  ///< of the roots
  PerLevel<Usage> uses_;
  std::multimap<int, Index> taken_until_;
  Arena arena_;
};

}  // namespace selvage::detail
