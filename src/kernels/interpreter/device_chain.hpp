#pragma once

#include <selvage/kernels/block.hpp>

#include "compiler/procedure/chain.hpp"

namespace selvage::detail::chaining {

/// Runs a chain as one kernel, in the default execution space. The values between
/// its operators lie in scratch memory.
class DeviceChain {
 public:
  /// Operands are numbered: first the streams, then each thread's registers.
  struct Code {
    struct Instruction {
      std::uint16_t operation;
      std::uint8_t to;
      std::uint8_t operands[3];
    };

    int streams;
    int count;
    int register_bytes;
    Instruction instructions[Chain::max_instructions];
    std::uint8_t cell_steps[Chain::max_arguments + 1];  ///< 0 for a scalar
  };

  explicit DeviceChain(const Chain& chain);

  void launch(const Block& block, const void* instance) const;

 private:
  Code code_ = {};
  int registers_ = 0;
  bool is_transcendental_ = false;
};

}  // namespace selvage::detail::chaining
