#pragma once

#include <array>

#include "comm/transport/shared_window.hpp"

namespace selvage::detail {

/// One rank's view of the blocks of a shared window that carry messages between it and one peer. At any time
/// a block belongs to one of the two. It is referred to by an index here, and by its name between the ranks.
class BlockPool {
 public:
  explicit BlockPool(SharedWindow& window) : window_(&window) {}

  /// A block of this rank's with room for `bytes`, the one kept most recently if that will do; or -1.
  [[nodiscard]] int take(std::size_t bytes);

  /// A block that the peer has sent.
  [[nodiscard]] int visit(std::uint64_t name);

  /// Ends the use of a block, which from now on is this rank's.
  void keep(int block);

  /// Ends the use of a block, which from now on is the peer's.
  void leave(int block) { blocks_[block].state = State::peers; }

  [[nodiscard]] std::uint64_t name(int block) const { return blocks_[block].mapping.name(); }
  [[nodiscard]] std::byte* data(int block) const { return blocks_[block].mapping.data(); }
  [[nodiscard]] std::size_t bytes(int block) const { return blocks_[block].mapping.bytes(); }

 private:
  /// The peer's blocks stay mapped, since they poll to come again.
  enum class State { peers, spare, in_use };

  struct Block {
    Mapping mapping;
    State state = State::peers;
    std::uint64_t last_used = 0;
  };

  /// The entry that is missed least: an empty one, or else a peer's block that has not been seen for longest.
  [[nodiscard]] Block& free_entry();
  [[nodiscard]] int use(Block& block);

  SharedWindow* window_;
  std::array<Block, 32> blocks_ = {};  ///< more than the spares and the messages in flight both ways
  std::size_t known_ = 0;              ///< entries past these are empty
  std::uint64_t clock_ = 0;
};

}  // namespace selvage::detail
