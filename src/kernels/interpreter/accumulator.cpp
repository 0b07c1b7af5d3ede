#include "kernels/interpreter/accumulator.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/thresholds.hpp"
#include "kernels/device/vector_width.hpp"

namespace selvage::detail::chaining {

namespace {

/// `Aligned` is for registers, and `Loose` for memory.
template <class T, int Bytes>
struct VectorOf {
  typedef T Aligned __attribute__((vector_size(Bytes)));
  typedef T Loose __attribute__((vector_size(Bytes), aligned(alignof(T)), may_alias));
};

template <class T>
struct VectorOf<T, 0> {
  using Aligned = T;
  using Loose = T;
};

/// The accumulator: `Across` vectors of each of `Down` rows. With 0 `Bytes`, a vector is one cell. All of it
/// is inlined into code for its width of vector, since only such code may pass one.
template <class T, int Bytes, int Across, int Down>
class TileMachine {
 public:
  [[gnu::always_inline]] TileMachine(const AccumulatorStep* program, const Frame& frame, Index top, Index at)
      : step_(program), frame_(frame), top_(top), at_(at) {}

  [[gnu::always_inline]] void run() {
    using enum Code;
    take<load>();
    // A jump through a table takes longer than a step, so each is tried in turn, those of stencils first.
    for (;;) {
      while (step_->code == add) take<add>();
      if (step_->code == store) return take<store>();
      try_each<subtract_scaled>();
      while (step_->code == add_scaled) take<add_scaled>();
      try_each<subtract, multiply, multiply_scalar>();
      if (step_->code == add) continue;
      while (step_->code == add_product) take<add_product>();
      if (step_->code == store) continue;
      try_each<divide_scalar, subtract_from, subtract_from_scaled, subtract_product, subtract_from_product,
               add_scalar, subtract_scalar, subtract_from_scalar, divide, divide_into, divide_into_scalar,
               negate>();
    }
  }

 private:
  using Code = AccumulatorStep::Code;
  using Vector = typename VectorOf<T, Bytes>::Aligned;
  using Loose = typename VectorOf<T, Bytes>::Loose;

  template <Code... Codes>
  [[gnu::always_inline]] void try_each() {
    ((step_->code == Codes ? take<Codes>() : void()), ...);
  }

  template <Code Kind>
  [[gnu::always_inline]] void take() {
    constexpr bool is_scaled = Kind >= Code::add_scaled && Kind < Code::add_product;
    constexpr bool has_scalar = Kind >= Code::add_scalar && Kind < Code::add_product;
    constexpr bool has_b = is_scaled || (Kind >= Code::add_product && Kind < Code::negate);
    const AccumulatorStep step = *step_++;
    std::byte* a[Down] = {};
    std::byte* b[Down] = {};
    if constexpr (!has_scalar && Kind != Code::negate) locate(step.a, a);
    if constexpr (has_b) locate(step.b, b);
    const T scalar = has_scalar ? cell_math::load<T>(frame_.scalars[step.a]) : T{0};
    take_each<Kind>(a, b, scalar, std::make_integer_sequence<int, Across * Down>());
  }

  [[gnu::always_inline]] void locate(std::size_t term, std::byte* (&firsts)[Down]) const {
    for (int r = 0; r < Down; ++r) {
      std::byte* first = frame_.rows[term][top_ + r] + at_;
      // Otherwise g++ spends a register on the offset of each vector.
      asm("" : "+r"(first));
      firsts[r] = first;
    }
  }

  template <Code Kind, int... I>
  [[gnu::always_inline]] void take_each(std::byte* const* a, std::byte* const* b, T scalar,
                                        std::integer_sequence<int, I...> /*vectors*/) {
    (take_one<Kind>(x_[I], a[I / Across], b[I / Across], I % Across, scalar), ...);
  }

  template <Code Kind>
  [[gnu::always_inline]] static void take_one(Vector& x, std::byte* first_a, const std::byte* first_b,
                                              [[maybe_unused]] int i, [[maybe_unused]] T scalar) {
    using enum Code;
    [[maybe_unused]] Loose* a = reinterpret_cast<Loose*>(first_a);
    [[maybe_unused]] const Loose* b = reinterpret_cast<const Loose*>(first_b);
    if constexpr (Kind == add) x = x + a[i];
    if constexpr (Kind == subtract) x = x - a[i];
    if constexpr (Kind == subtract_from) x = a[i] - x;
    if constexpr (Kind == multiply) x = x * a[i];
    if constexpr (Kind == divide) x = x / a[i];
    if constexpr (Kind == divide_into) x = a[i] / x;
    if constexpr (Kind == add_scalar) x = x + scalar;
    if constexpr (Kind == subtract_scalar) x = x - scalar;
    if constexpr (Kind == subtract_from_scalar) x = scalar - x;
    if constexpr (Kind == multiply_scalar) x = x * scalar;
    if constexpr (Kind == divide_scalar) x = x / scalar;
    if constexpr (Kind == divide_into_scalar) x = scalar / x;
    if constexpr (Kind == add_scaled) x = x + scalar * b[i];
    if constexpr (Kind == subtract_scaled) x = x - scalar * b[i];
    if constexpr (Kind == subtract_from_scaled) x = scalar * b[i] - x;
    if constexpr (Kind == add_product) x = x + a[i] * b[i];
    if constexpr (Kind == subtract_product) x = x - a[i] * b[i];
    if constexpr (Kind == subtract_from_product) x = a[i] * b[i] - x;
    if constexpr (Kind == negate) x = -x;
    if constexpr (Kind == load) x = a[i];
    if constexpr (Kind == store) a[i] = x;
#if defined(__x86_64__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
    // Otherwise g++ loads the operands of all vectors first, and runs out of registers.
    asm volatile("" : "+v"(x));
#endif
  }

  const AccumulatorStep* step_;
  const Frame& frame_;
  Index top_;
  Index at_;
  Vector x_[Across * Down];
};

template <class T, int Bytes, int Across, int Down>
[[gnu::always_inline]] inline void run_strip(const AccumulatorStep* program, const Frame& frame, int rows,
                                             Index first, Index past) {
  constexpr Index size = sizeof(T);
  for (int next = 0; next < rows; next += Down) {
    const Index top = Down == 1 ? next : std::min(next, rows - Down);
    for (Index at = first * size; at < past * size; at += Across * std::max<Index>(Bytes, size)) {
      TileMachine<T, Bytes, Across, Down>(program, frame, top, at).run();
    }
  }
}

template <class T, int Bytes, int Across, int Down>
void portable_strip(const AccumulatorStep* program, const Frame& frame, int rows, Index first, Index past) {
  run_strip<T, Bytes, Across, Down>(program, frame, rows, first, past);
}

template <class T, int Across, int Down>
[[SELVAGE_TARGET("avx2")]] void strip_of_32(const AccumulatorStep* program, const Frame& frame, int rows,
                                            Index first, Index past) {
  run_strip<T, 32, Across, Down>(program, frame, rows, first, past);
}

template <class T, int Across, int Down>
[[SELVAGE_TARGET("avx512f")]] void strip_of_64(const AccumulatorStep* program, const Frame& frame, int rows,
                                               Index first, Index past) {
  run_strip<T, 64, Across, Down>(program, frame, rows, first, past);
}

template <class T, int Bytes, int Across, int Down>
constexpr Accumulator::Strip strip_of() {
  if constexpr (Bytes == 64) {
    return strip_of_64<T, Across, Down>;
  } else if constexpr (Bytes == 32) {
    return strip_of_32<T, Across, Down>;
  } else {
    return portable_strip<T, Bytes, Across, Down>;
  }
}

template <class T, int Bytes, int Across, int Down = 1>
constexpr Accumulator::Tile tile = {.width = Bytes == 0 ? 1 : Across * Bytes / Index{sizeof(T)},
                                    .height = Down,
                                    .is_one_vector = Across == 1,
                                    .size_bits = std::countr_zero(sizeof(T)),
                                    .strip = strip_of<T, Bytes, Across, Down>(),
                                    .row_by_row = strip_of<T, Bytes, Across, 1>()};

template <class T>
const Accumulator& accumulator_of([[maybe_unused]] int vector_bytes) {
#if defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__)
  // With the sanitizers, all tiles take minutes to compile.
  static constexpr Accumulator::Tile few[] = {tile<T, 16, 2, 2>, tile<T, 0, 1>};
  static constexpr Accumulator machine(few);
  return machine;
#else
  static constexpr Accumulator::Tile of_16[] = {tile<T, 16, 12>, tile<T, 16, 4, 2>, tile<T, 16, 1, 4>,
                                                tile<T, 0, 1, 4>};
  static constexpr Accumulator::Tile of_32[] = {tile<T, 32, 12>,   tile<T, 32, 8>,    tile<T, 32, 4, 2>,
                                                tile<T, 32, 2, 4>, tile<T, 32, 1, 4>, tile<T, 16, 1, 4>,
                                                tile<T, 0, 1, 4>};
  static constexpr Accumulator::Tile of_64[] = {tile<T, 64, 16>,   tile<T, 64, 8>,    tile<T, 64, 4, 4>,
                                                tile<T, 64, 2, 4>, tile<T, 64, 1, 4>, tile<T, 32, 1, 4>,
                                                tile<T, 16, 1, 4>, tile<T, 0, 1, 4>};
  static constexpr Accumulator machines[] = {Accumulator(of_16), Accumulator(of_32), Accumulator(of_64)};
  return machines[vector_bytes / 32];
#endif
}

}  // namespace

const Accumulator& Accumulator::of(std::size_t cell_size, int vector_bytes) {
  return cell_size == sizeof(float) ? accumulator_of<float>(vector_bytes)
                                    : accumulator_of<double>(vector_bytes);
}

Index Accumulator::align(const AccumulatorStep* program, const Frame& frame, int rows) const {
  const AccumulatorStep* store = program;
  while (store->code != AccumulatorStep::Code::store) ++store;
  const auto address = reinterpret_cast<std::uintptr_t>(frame.rows[store->a][0]);
  const Index skew = static_cast<Index>(-address >> vector_->size_bits) & (vector_->width - 1);
  if (skew > 0)
    (rows >= vector_->height ? vector_->strip : vector_->row_by_row)(program, frame, rows, 0, vector_->width);
  return skew;
}

void Accumulator::run(const AccumulatorStep* program, const Frame& frame, int rows, Index cells) const {
  Index done = cells >= thresholds.aligned_row_vectors * vector_->width ? align(program, frame, rows) : 0;
  for (const Tile* tile = tiles_; done < cells; ++tile) {
    const Index width = tile->width;
    if (width > cells) continue;
    const Strip strip = rows >= tile->height ? tile->strip : tile->row_by_row;
    Index past = done;
    while (past + width <= cells) past += width;
    if (past > done) strip(program, frame, rows, done, past);
    done = past;
    // The last tile may overlap those before it. Narrower ones waste less only if there are rows to fill
    // them.
    const Index least = tile->is_one_vector ? 0 : width * (rows > 1 ? 3 : 2) / 4;
    if (cells - done > least) return strip(program, frame, rows, cells - width, cells);
  }
}

}  // namespace selvage::detail::chaining
