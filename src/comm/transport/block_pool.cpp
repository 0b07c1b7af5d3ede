#include "comm/transport/block_pool.hpp"

#include <algorithm>
#include <span>

#include "base/thresholds.hpp"

namespace selvage::detail {

BlockPool::Block& BlockPool::free_entry() {
  if (known_ < blocks_.size()) return blocks_[known_++];
  Block* oldest = nullptr;
  for (Block& block : blocks_) {
    if (block.state == State::peers && (oldest == nullptr || block.last_used < oldest->last_used))
      oldest = &block;
  }
  return *oldest;
}

int BlockPool::use(Block& block) {
  block.state = State::in_use;
  block.last_used = ++clock_;
  return static_cast<int>(&block - blocks_.data());
}

int BlockPool::take(std::size_t bytes) {
  Block* fitting = nullptr;
  Block* too_small = nullptr;
  for (Block& block : std::span(blocks_).first(known_)) {
    if (block.state != State::spare) continue;
    Block*& best = block.mapping.bytes() >= bytes ? fitting : too_small;
    if (best == nullptr || block.last_used > best->last_used) best = &block;
  }
  if (fitting != nullptr) return use(*fitting);
  if (too_small != nullptr) window_->release(too_small->mapping.name());
  Block& block = too_small != nullptr ? *too_small : free_entry();
  block = {window_->allocate(bytes)};
  return block.mapping.data() != nullptr ? use(block) : -1;
}

int BlockPool::visit(std::uint64_t name) {
  for (Block& block : std::span(blocks_).first(known_)) {
    if (block.mapping.name() == name) return use(block);
  }
  Block& block = free_entry();
  block.mapping = window_->map(name);
  return use(block);
}

void BlockPool::keep(int block) {
  if (std::ranges::count(std::span(blocks_).first(known_), State::spare, &Block::state) <
      thresholds.spare_blocks) {
    blocks_[block].state = State::spare;
  } else {
    window_->release(name(block));
    blocks_[block] = {};
  }
}

}  // namespace selvage::detail
