#include "kernels/interpreter/host_chain.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/device/vector_width.hpp"
#include "kernels/interpreter/chain_operations.hpp"

namespace selvage::detail::chaining {

namespace {

constexpr std::size_t scratch_bytes = 32768;
static_assert(max_terms * largest_cell <= scratch_bytes);

template <int Place>
[[gnu::flatten]] void portable_loop(std::byte* __restrict to, const std::byte* __restrict a,
                                    const std::byte* __restrict b, const std::byte* __restrict c,
                                    Index cells) {
  for (Index i = 0; i < cells; ++i) Listed<Place>::apply(to, a, b, c, i);
}

template <int Place>
[[gnu::flatten, SELVAGE_TARGET("avx2")]] void wide_loop(std::byte* __restrict to,
                                                        const std::byte* __restrict a,
                                                        const std::byte* __restrict b,
                                                        const std::byte* __restrict c, Index cells) {
  for (Index i = 0; i < cells; ++i) Listed<Place>::apply(to, a, b, c, i);
}

/// The portable loop, and that for AVX2. Only floating arithmetic is common enough to be compiled twice.
template <int Place>
constexpr std::array<HostChain::Loop, 2> loops_of() {
  if constexpr (is_in(Domain::floating, Listed<Place>::type) && !is_transcendental(Listed<Place>::code)) {
    return {portable_loop<Place>, wide_loop<Place>};
  } else {
    return {portable_loop<Place>, portable_loop<Place>};
  }
}

template <int... Places>
constexpr auto all_loops(std::integer_sequence<int, Places...> /*places*/) {
  return std::array<std::array<HostChain::Loop, 2>, sizeof...(Places)>{loops_of<Places>()...};
}

void repeat_cell(std::byte* to, const std::byte* cell, Index size, Index count) {
  std::memcpy(to, cell, size);
  for (Index done = 1; done < count; done *= 2)
    std::memcpy(to + done * size, to, std::min(done, count - done) * size);
}

}  // namespace

HostChain::HostChain(const Chain& chain, int vector_bytes)
    : arguments_(static_cast<int>(chain.arguments.size())) {
  static constexpr auto loops = all_loops(std::make_integer_sequence<int, operation_count>());
  std::vector<int> busy_until;  // for each place, the last instruction that reads it
  for (const auto& [type, is_scalar] : chain.arguments) {
    terms_.push_back(
        {static_cast<Index>(type.size), is_scalar ? static_cast<int>(busy_until.size()) : in_stream});
    if (is_scalar) busy_until.push_back(Chain::max_instructions);
  }
  const std::array<int, max_terms> last_reader = last_readers(chain);
  for (int n = 0; n < std::ssize(chain.instructions); ++n) {
    const Chain::Instruction& instruction = chain.instructions[n];
    Term& term = terms_.emplace_back();
    term.size = static_cast<Index>(instruction.type.size);
    term.loop = loops[operation_number(chain, instruction)][vector_bytes >= 32 ? 1 : 0];
    for (int i = 0; i < 3; ++i) term.operands[i] = instruction.terms[instruction.terms[i] < 0 ? 0 : i];
    if (n + 1 == std::ssize(chain.instructions)) break;
    term.place = static_cast<int>(std::ranges::find_if(busy_until, [n](int until) { return until < n; }) -
                                  busy_until.begin());
    if (term.place == std::ssize(busy_until)) busy_until.emplace_back();
    busy_until[term.place] = last_reader[arguments_ + n];
  }
  const Index widest = std::ranges::max(terms_, {}, &Term::size).size;
  const std::size_t fitting = scratch_bytes / widest / std::max<std::size_t>(busy_until.size(), 1);
  piece_cells_ = std::min(static_cast<Index>(std::bit_floor(fitting)), thresholds.piece_cells);
  place_bytes_ = piece_cells_ * widest;
}

void HostChain::run(const Block& block) const {
  if (block.first >= block.past || block.rows <= 0 || block.cells <= 0) return;
  alignas(64) std::byte scratch[scratch_bytes];
  std::byte* cells[max_terms];
  const auto count = static_cast<int>(terms_.size());
  const auto address = [&](int stream, Index plane, Index row) {
    const Stream& given = block.streams[stream];
    return given.planes[plane] + given.offset + row * given.row_stride;
  };
  for (int t = 0; t < count; ++t) {
    if (terms_[t].place == in_stream) continue;
    cells[t] = scratch + terms_[t].place * place_bytes_;
    if (t < arguments_)
      repeat_cell(cells[t], address(t, block.first, 0), terms_[t].size, std::min(block.cells, piece_cells_));
  }
  for (Index plane = block.first; plane < block.past; ++plane) {
    for (Index row = 0; row < block.rows; ++row) {
      for (Index start = 0; start < block.cells; start += piece_cells_) {
        const Index length = std::min(block.cells - start, piece_cells_);
        for (int t = 0; t < count; ++t) {
          const auto& [size, place, loop, operands] = terms_[t];
          // The result's stream follows those of the arguments.
          if (place == in_stream) cells[t] = address(std::min(t, arguments_), plane, row) + start * size;
          if (loop != nullptr)
            loop(cells[t], cells[operands[0]], cells[operands[1]], cells[operands[2]], length);
        }
      }
    }
  }
}

}  // namespace selvage::detail::chaining
