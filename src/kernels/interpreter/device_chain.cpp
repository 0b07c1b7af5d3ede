#include "kernels/interpreter/device_chain.hpp"

#include <algorithm>

#include "kernels/device/teams.hpp"
#include "kernels/interpreter/chain_operations.hpp"

namespace selvage::detail::chaining {

namespace {

/// These are long routines of the device's library, some with arrays in local memory. Chains that have none
/// get a kernel without them.
template <int Place>
constexpr bool lists_transcendental = is_transcendental(Listed<Place>::code);

/// A thread looks up each operator once for so many cells of a row.
constexpr int interpreted_cells = 4;

/// A thread's cells of one operand.
struct Cells {
  std::byte* first;
  Index step;

  SELVAGE_HOST_DEVICE std::byte* operator[](int i) const { return first + i * step; }
};

struct Operands {
  Cells to;
  Cells a;
  Cells b;
  Cells c;
  int count;
};

template <bool Transcendental, int Place>
SELVAGE_HOST_DEVICE void apply_listed(const Operands& cells) {
  if constexpr (Transcendental || !lists_transcendental<Place>) {
    SELVAGE_NO_UNROLL
    for (int i = 0; i < cells.count; ++i)
      Listed<Place>::apply(cells.to[i], cells.a[i], cells.b[i], cells.c[i], 0);
  }
}

/// A switch over the operations, 64 at a time, since not every device can call through a pointer.
template <bool Transcendental, int First, int... Offset>
SELVAGE_HOST_DEVICE void apply_numbered(int number, const Operands& cells,
                                        std::integer_sequence<int, Offset...> /*offsets*/) {
  constexpr int next = First + sizeof...(Offset);
  if constexpr (next < operation_count) {
    constexpr int more = operation_count - next < 64 ? operation_count - next : 64;
    if (number >= next)
      return apply_numbered<Transcendental, next>(number, cells, std::make_integer_sequence<int, more>());
  }
  static_cast<void>(
      ((number == First + Offset && (apply_listed<Transcendental, First + Offset>(cells), true)) || ...));
}

template <bool Transcendental>
struct InterpretCells {
  struct Place {
    std::byte* first;
    Index plane_stride;
    Index row_stride;
  };

  DeviceChain::Code code;
  Dim3 threads;  ///< a thread's cells lie `threads.x` apart
  int row_cells;
  Lanes lanes;
  Place places[Chain::max_arguments + 1];

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    team.for_each_lane([&](int lane) {
      const Dim3 at = lanes.thread(team.index, lane);
      if (at.x >= threads.x || at.y >= threads.y || at.z >= threads.z) return;
      int count = 1;
      for (int i = 1; i < interpreted_cells; ++i) count += at.x + i * threads.x < row_cells ? 1 : 0;
      const auto address = [&](int operand) -> Cells {
        if (operand >= code.streams) {
          const int step = team.lanes * code.register_bytes;
          return {team.scratch +
                      ((operand - code.streams) * interpreted_cells * step + lane * code.register_bytes),
                  step};
        }
        const Place& place = places[operand];
        const Index step = code.cell_steps[operand];
        return {place.first + at.z * place.plane_stride + at.y * place.row_stride + at.x * step,
                threads.x * step};
      };
      SELVAGE_NO_UNROLL
      for (int n = 0; n < code.count; ++n) {
        const DeviceChain::Code::Instruction& next = code.instructions[n];
        apply_numbered<Transcendental, 0>(next.operation,
                                          {address(next.to), address(next.operands[0]),
                                           address(next.operands[1]), address(next.operands[2]), count},
                                          std::make_integer_sequence<int, 64>());
      }
    });
  }
};

const std::string chain_label = "selvage::operators";

/// `cells` has a block's planes, rows and cells as its axes.
template <bool Transcendental>
void interpret(const DeviceChain::Code& code, int registers, const Block& block, const Box& cells,
               const void* instance) {
  const int lane_bytes = std::max(registers, 1) * interpreted_cells * code.register_bytes;
  const int most_lanes =
      std::min<int>(threads_per_block, std::bit_floor<unsigned>(most_scratch_bytes / lane_bytes));
  Dim3 threads = BoxThreads(cells).threads();
  const int row_cells = threads.x;
  threads.x = static_cast<int>(
      std::min<Index>(round_up(ceil_div(row_cells, interpreted_cells), warp_threads), row_cells));
  InterpretCells<Transcendental> body{code, threads, row_cells, Lanes(block_for(threads, most_lanes)), {}};
  for (int s = 0; s < code.streams; ++s) {
    const Stream& stream = block.streams[s];
    auto& place = body.places[s] = {stream.planes[block.first] + stream.offset, 0, 0};
    if (code.cell_steps[s] == 0) continue;
    place.plane_stride = stream.strides[0];
    place.row_stride = stream.row_stride;
    place.first +=
        cells.lo[0] * place.plane_stride + cells.lo[1] * place.row_stride + cells.lo[2] * code.cell_steps[s];
  }
  launch_teams(chain_label, instance, body.lanes.blocks_for(threads), body.lanes.count(),
               body.lanes.count() * lane_bytes, body);
}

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

  const std::array<int, max_terms> last_reader = last_readers(chain);
  // An operation reads its operands before it writes, so its result may take the register of one.
  std::array<int, Chain::max_instructions> busy_until = {};
  for (int n = 0; n < code_.count; ++n) {
    const Chain::Instruction& given = chain.instructions[n];
    const auto vacant = std::ranges::find_if(busy_until, [n](int until) { return until <= n; });
    *vacant = last_reader[arguments + n];
    operand_of[arguments + n] =
        n == code_.count - 1 ? arguments : code_.streams + (vacant - busy_until.begin());
    registers_ = std::max(registers_, operand_of[arguments + n] + 1 - code_.streams);
    code_.register_bytes = std::max(code_.register_bytes, static_cast<int>(given.type.size));
    is_transcendental_ = is_transcendental_ || is_transcendental(given.code);
    Code::Instruction& instruction = code_.instructions[n];
    instruction.operation = operation_number(chain, given);
    instruction.to = operand_of[arguments + n];
    for (int i = 0; i < 3; ++i)
      instruction.operands[i] = given.terms[i] < 0 ? instruction.to : operand_of[given.terms[i]];
  }
}

void DeviceChain::launch(const Block& block, const void* instance) const {
  for_each_launch(Box{{0, 0, 0}, {block.past - block.first, block.rows, block.cells}}, [&](const Box& cells) {
    (is_transcendental_ ? interpret<true> : interpret<false>)(code_, registers_, block, cells, instance);
  });
}

}  // namespace selvage::detail::chaining
