#include "kernels/device_chain.hpp"

#include <algorithm>

#include "kernels/chain_operations.hpp"
#include "kernels/launch.hpp"

namespace selvage::detail::chaining {

namespace {

/// Finds an operation by bisection, since not every device can call through a pointer.
template <int First, int Past>
SELVAGE_HOST_DEVICE void apply_numbered(int number, std::byte* to, const std::byte* a, const std::byte* b,
                                        const std::byte* c) {
  constexpr int middle = (First + Past) / 2;
  if constexpr (middle == First) {
    Listed<First>::apply(to, a, b, c, 0);
  } else if (number < middle) {
    apply_numbered<First, middle>(number, to, a, b, c);
  } else {
    apply_numbered<middle, Past>(number, to, a, b, c);
  }
}

struct InterpretCell {
  struct Place {
    std::byte* first;
    Index plane_stride;
    Index row_stride;
  };

  DeviceChain::Code code;
  Index rows;
  Index cells;
  Place places[Chain::max_arguments + 1];

  SELVAGE_HOST_DEVICE void operator()(Index cell) const {
    const Index i = cell % cells;
    const Index row = cell / cells % rows;
    const Index plane = cell / cells / rows;
    alignas(largest_cell) std::byte registers[Chain::max_instructions][largest_cell];
    const auto address = [&](int operand) -> std::byte* {
      if (operand >= code.streams) return registers[operand - code.streams];
      const Place& place = places[operand];
      return place.first + plane * place.plane_stride + row * place.row_stride + i * code.cell_steps[operand];
    };
    for (int n = 0; n < code.count; ++n) {
      const DeviceChain::Code::Instruction& next = code.instructions[n];
      apply_numbered<0, operation_count>(next.operation, address(next.to), address(next.operands[0]),
                                         address(next.operands[1]), address(next.operands[2]));
    }
  }
};

const std::string chain_label = "selvage::operators";

}  // namespace

DeviceChain::DeviceChain(const Chain& chain) {
  const auto arguments = static_cast<int>(chain.arguments.size());
  code_.streams = arguments + 1;
  code_.count = static_cast<int>(chain.instructions.size());
  std::array<std::uint8_t, max_terms> operand_of = {};
  for (int a = 0; a < arguments; ++a) {
    operand_of[a] = a;
    code_.cell_steps[a] = chain.arguments[a].is_scalar ? 0 : chain.arguments[a].type.size;
  }
  code_.cell_steps[arguments] = chain.instructions.back().type.size;

  std::array<int, max_terms> last_reader = {};
  for (int n = 0; n < code_.count; ++n) {
    for (const int term : chain.instructions[n].terms) {
      if (term >= 0) last_reader[term] = n;
    }
  }
  // An operation reads its operands before it writes, so its result may take the register of one.
  std::array<int, Chain::max_instructions> busy_until = {};
  for (int n = 0; n < code_.count; ++n) {
    const Chain::Instruction& given = chain.instructions[n];
    const auto vacant = std::ranges::find_if(busy_until, [n](int until) { return until <= n; });
    *vacant = last_reader[arguments + n];
    operand_of[arguments + n] =
        n == code_.count - 1 ? arguments : code_.streams + (vacant - busy_until.begin());
    Code::Instruction& instruction = code_.instructions[n];
    instruction.operation = operation_number(chain, given);
    instruction.to = operand_of[arguments + n];
    for (int i = 0; i < 3; ++i)
      instruction.operands[i] = given.terms[i] < 0 ? instruction.to : operand_of[given.terms[i]];
  }
}

void DeviceChain::launch(const Block& block, const void* instance) const {
  if (block.first >= block.past || block.rows <= 0 || block.cells <= 0) return;
  InterpretCell body{code_, block.rows, block.cells, {}};
  for (int s = 0; s < code_.streams; ++s) {
    const Stream& stream = block.streams[s];
    const bool moves = code_.cell_steps[s] != 0;
    body.places[s] = {stream.planes[block.first] + stream.offset, moves ? stream.strides[0] : 0,
                      moves ? stream.row_stride : 0};
  }
  launch_on(instance, chain_label, (block.past - block.first) * block.rows * block.cells, body);
}

}  // namespace selvage::detail::chaining
