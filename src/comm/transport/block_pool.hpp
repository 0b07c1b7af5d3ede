#pragma once

#include <array>

#include "comm/transport/shared_window.hpp"

namespace selvage::detail {

/// The blocks of a shared window that carry messages between this rank and one peer. Each belongs to one of
/// the two at a time. This class refers to a block by an index, and the two ranks by its `Mapping::name`.
class BlockPool {
 public:
  explicit BlockPool(SharedWindow& window) : window_(&window) {}

  /// Returns this rank's most recently used block with room for `bytes`, or a new one, or -1 if there is no
  /// room.
  [[nodiscard]] int take(std::size_t bytes);

  /// Maps a block that the peer has sent, and returns its index.
  [[nodiscard]] int visit(std::uint64_t name);

  /// Ends the use of a block, which from now on is this rank's.
  void keep(int block);

  /// Ends the use of a block, which from now on is the peer's.
  void leave(int block) { blocks_[block].state = State::peers; }

  [[nodiscard]] std::uint64_t name(int block) const { return blocks_[block].mapping.name(); }
  [[nodiscard]] std::byte* data(int block) const { return blocks_[block].mapping.data(); }
  [[nodiscard]] std::size_t bytes(int block) const { return blocks_[block].mapping.bytes(); }

 private:
  /// The peer's blocks stay mapped, since they tend to come again.
  enum class State { peers, spare, in_use };

  struct Block {
    Mapping mapping;
    State state = State::peers;
    std::uint64_t last_used = 0;
  };

  /// Returns an entry to reuse: an empty one, or else that of the peer's least recently used block.
  [[nodiscard]] Block& free_entry();
  [[nodiscard]] int use(Block& block);

  SharedWindow* window_;
  std::array<Block, 32> blocks_ = {};  ///< more than the spares and the messages in flight both ways
  std::size_t known_ = 0;              ///< entries past these are empty
  std::uint64_t clock_ = 0;
};

}  // namespace selvage::detail
