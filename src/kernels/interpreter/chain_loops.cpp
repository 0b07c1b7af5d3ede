#include "kernels/interpreter/chain_loops.hpp"

#include <utility>

#include "kernels/device/vector_width.hpp"
#include "kernels/interpreter/chain_operations.hpp"

namespace selvage::detail::chaining {

namespace {

template <int Place>
void row_loop(std::byte* __restrict to, const std::byte* __restrict a, const std::byte* __restrict b,
              const std::byte* __restrict c, Index cells) {
  for (Index i = 0; i < cells; ++i) Listed<Place>::apply(to, a, b, c, i);
}

template <int Place>
[[gnu::flatten]] void portable_loop(std::byte* const* to, std::byte* const* a, std::byte* const* b,
                                    std::byte* const* c, int rows, Index cells) {
  for (int r = 0; r < rows; ++r) row_loop<Place>(to[r], a[r], b[r], c[r], cells);
}

template <int Place>
[[gnu::flatten, SELVAGE_TARGET("avx2")]] void wide_loop(std::byte* const* to, std::byte* const* a,
                                                        std::byte* const* b, std::byte* const* c, int rows,
                                                        Index cells) {
  for (int r = 0; r < rows; ++r) row_loop<Place>(to[r], a[r], b[r], c[r], cells);
}

/// Whether an operation is common enough, and gains enough, to be compiled a second time.
constexpr bool has_wide_loop(Operation operation) {
  using enum Operator;
  const Operator code = operation.code;
  if (code == cast)
    return is_in(Domain::floating, operation.result) &&
           (is_in(Domain::floating, operation.operand) || operation.operand == Number::u8);
  return is_in(Domain::floating, operation.operand) &&
         (is_comparison(code) || code == minimum || code == maximum || code == abs || code == select);
}

template <int Place>
constexpr std::array<OperationLoop, 2> loops_of() {
  if constexpr (has_wide_loop(operations[Place])) {
    return {portable_loop<Place>, wide_loop<Place>};
  } else {
    return {portable_loop<Place>, portable_loop<Place>};
  }
}

template <int... Numbers>
constexpr auto all_loops(std::integer_sequence<int, Numbers...> /*numbers*/) {
  return std::array<std::array<OperationLoop, 2>, sizeof...(Numbers)>{loops_of<Numbers>()...};
}

}  // namespace

OperationLoop operation_loop(int number, int vector_bytes) {
  static constexpr auto loops = all_loops(std::make_integer_sequence<int, operation_count>());
  return loops[number][vector_bytes >= 32 ? 1 : 0];
}

}  // namespace selvage::detail::chaining
