#include "kernels/codegen/cuda/prelude.hpp"

#include "base/text.hpp"
#include "kernels/codegen/cuda/block_shape.hpp"
#include "kernels/codegen/statements.hpp"

namespace selvage::detail::codegen {

namespace {

constexpr std::string_view heading = R"(// Kernels that Selvage generated for one plan.
#define INLINE static __device__ __forceinline__
#define SELDOM static __device__ __noinline__
#define EXACT(name) name
extern __shared__ unsigned long long shared[];
#define SHARED(T, offset) ((T*)((char*)shared + offset))
)";

constexpr std::string_view cells = R"(
typedef u8 flag;
template <class F> struct complex { F re, im; };
typedef complex<f32> c64;
typedef complex<f64> c128;

// The bits of a real cell are the low ones of a word.
template <class T> INLINE u64 word_of(T x) { u64 w = 0; memcpy(&w, &x, sizeof x); return w; }
template <class T> INLINE T cell_of(u64 w) { T x; memcpy(&x, &w, sizeof x); return x; }

// For memory that the kernel does not write.
template <class T> INLINE T fetch(const T* at) { return __ldg(at); }
template <class F> INLINE complex<F> fetch(const complex<F>* at) { return {__ldg(&at->re), __ldg(&at->im)}; }

template <class T> INLINE T negated(T x) { return (T)-(u64)x; }
INLINE f32 negated(f32 x) { return -x; }
INLINE f64 negated(f64 x) { return -x; }
template <class F> INLINE complex<F> negated(complex<F> x) { return {-x.re, -x.im}; }

// Indices past the ends of an axis, which has images of n cells.
template <class I> INLINE I wrapped(I i, I n) { const I rest = i % n; return rest < 0 ? rest + n : rest; }
template <class I> INLINE bool is_odd_image(I i, I n) { return wrapped<I>(i, 2 * n) >= n; }
template <class I> INLINE I clamped(I i, I least, I most) { return i < least ? least : i > most ? most : i; }

// The table has the number of patches, and for each its address and then each axis's lo, hi and stride.
template <class... I> SELDOM const char* in_patches(const i64* table, I... index) {
  const i64 cell[] = {index...};
  const i64* patch = table + 1;
  for (i64 left = table[0]; left > 0; --left, patch += 1 + 3 * sizeof...(I)) {
    i64 address = patch[0];
    bool holds = true;
#pragma unroll
    for (int a = 0; a < (int)sizeof...(I); ++a) {
      holds = holds && cell[a] >= patch[1 + 3 * a] && cell[a] < patch[2 + 3 * a];
      address += holds ? (cell[a] - patch[1 + 3 * a]) * patch[3 + 3 * a] : 0;
    }
    if (holds) return (const char*)address;
  }
  return nullptr;
}

// Sites are in the order of their keys, and the last has a key above all others. A site's cell of a bundle lies
// `step_bytes` further on in each step.
struct Site { i64 key; char* cell; i64 step_bytes; };
INLINE const Site* first_site(const Site* sites, i64 count, i64 key) {
  while (count > 0) {
    const i64 half = count / 2;
    const bool is_later = sites[half].key < key;
    sites += is_later ? half + 1 : 0;
    count = is_later ? count - half - 1 : half;
  }
  return sites;
}
)";

// These mirror `ExactSum`, whose partial results they give.
constexpr std::string_view sums = R"(
// An exact sum is a number of 32-bit digits, in units of the least double, with room for carries. A word of flags
// follows: 1 for +inf, 2 for -inf, both for NaN, and 4 once there is a term other than -0.
template <bool is_atomic> INLINE void bump(u64* word, u64 amount) { if (is_atomic) atomicAdd(word, amount); else *word += amount; }
template <bool is_atomic> SELDOM void add_digits(u64* digits, f64 x) {
  const u64 bits = bits_of(x);
  const int exponent = (int)(bits >> 52 & 2047);
  u64 mantissa = bits << 12 >> 12;
  const u64 flags = exponent == 2047 ? (mantissa != 0 ? 3 : x < 0 ? 2 : 1) : bits == 1ULL << 63 ? 0 : 4;
  if (is_atomic) atomicOr(digits + DIGITS, flags); else digits[DIGITS] |= flags;
  if (flags != 4) return;
  if (exponent != 0) mantissa |= 1ULL << 52;
  const int position = exponent != 0 ? exponent - 1 : 0, shift = position & 31;
  const u64 high = mantissa >> (32 - shift), sign = -(bits >> 63);
  bump<is_atomic>(digits + position / 32, ((u64)(u32)(mantissa << shift) ^ sign) - sign);
  bump<is_atomic>(digits + position / 32 + 1, ((u64)(u32)high ^ sign) - sign);
  bump<is_atomic>(digits + position / 32 + 2, (high >> 32 ^ sign) - sign);
}

INLINE void carry(u64* digits) {
#pragma unroll 1
  for (int i = 0; i + 1 < DIGITS; ++i) { digits[i + 1] += (u64)((i64)digits[i] >> 32); digits[i] = (u32)digits[i]; }
}

// Rounds once to a result of that size, and spoils the digits.
SELDOM f64 rounded(u64* digits, int bytes) {
  const u64 flags = digits[DIGITS];
  if ((flags & 3) != 0) return number_of((flags & 3) == 3 ? 4095ULL << 51 : (flags & 2) << 62 | 2047ULL << 52);
  if (flags == 0) return -0.0;
  carry(digits);
  const bool is_negative = (i64)digits[DIGITS - 1] < 0;
#pragma unroll 1
  for (int i = 0; i < DIGITS && is_negative; ++i) digits[i] = -digits[i];
  carry(digits);
  int top = DIGITS - 1;
  while (top > 2 && digits[top] == 0) --top;
  // The leading 64 bits, the last of which also stands for all that follow.
  int spare = 0;
  while (digits[top] >> spare != 0) ++spare;
  u64 leading = digits[top - 1] << 32 | digits[top - 2], rest = 0;
  if (spare > 0) { rest = leading << (64 - spare); leading = leading >> spare | digits[top] << (64 - spare); }
#pragma unroll 1
  for (int i = 0; i < top - 2; ++i) rest |= digits[i];
  leading |= rest != 0;
  const f64 size = ldexp(bytes == 4 ? (f64)(f32)leading : (f64)leading, 32 * (top - 2) + spare - 1074);
  return is_negative ? -size : size;
}

template <class... T> SELDOM f64 exact_sum(int bytes, T... terms) {
  u64 digits[DIGITS + 1] = {};
  (add_digits<false>(digits, terms), ...);
  return rounded(digits, bytes);
}
#define SUM(largest, is_unsure, sum, bytes, count, ...) \
  (is_unsure ? exact_sum(bytes, __VA_ARGS__) : HAS_NAN(largest) ? number_of(4095ULL << 51) : sum)

// A thread's running sum is two doubles. What they cannot hold goes to its block's digits.
struct Sum { f64 high, low; };
INLINE f64 two_sum(f64& sum, f64 x) {
  const f64 old = sum;
  sum = old + x;
  const f64 taken = sum - old;
  return (old - (sum - taken)) + (x - taken);
}
INLINE void add_term(Sum& sum, u64* digits, f64 x) {
  if (!(fabs(x) < 0x1p990)) return add_digits<true>(digits, x);
  const f64 lost = two_sum(sum.low, two_sum(sum.high, x));
  if (lost != 0) add_digits<true>(digits, lost);
}

// All threads of a block call the next three.
INLINE void gather_sum(Sum sum, u64* digits) {
#pragma unroll 1
  for (u32 step = 16; step > 0; step /= 2) {
    const f64 high = __shfl_down_sync(~0u, sum.high, step), low = __shfl_down_sync(~0u, sum.low, step);
    if (threadIdx.x % 32 < step) { add_term(sum, digits, high); if (low != 0) add_term(sum, digits, low); }
  }
  if (threadIdx.x % 32 == 0) { add_digits<true>(digits, sum.high); if (sum.low != 0) add_digits<true>(digits, sum.low); }
}
INLINE void pass_on_sum(u64* total, const u64* digits) {
  for (u32 i = threadIdx.x; i <= DIGITS; i += blockDim.x) {
    const u64 carried = i > 0 && i < DIGITS ? (u64)((i64)digits[i - 1] >> 32) : 0;
    const u64 digit = (i + 1 < DIGITS ? (u32)digits[i] : digits[i]) + carried;
    if (digit != 0 && i < DIGITS) atomicAdd(total + i, digit); else if (digit != 0) atomicOr(total + i, digit);
  }
}
template <class T, class Combine> INLINE void pass_on(u64* total, T own, bool adds, Combine combine) {
  for (u32 step = 16; step > 0; step /= 2) own = combine(own, cell_of<T>(__shfl_down_sync(~0u, word_of(own), step)));
  if (threadIdx.x % 32 != 0) return;
  if (adds) { atomicAdd(total, word_of(own)); return; }
  for (u64 seen = *(volatile u64*)total;;) {
    const u64 expected = seen, wanted = word_of(combine(cell_of<T>(seen), own));
    if (wanted == expected || (seen = atomicCAS(total, expected, wanted)) == expected) return;
  }
}

// Writes a partial result of so many digits, whose unit lies so many bits above the least double.
INLINE void save_sum(u32* partial, u64* digits, int count, int unit) {
  carry(digits);
#pragma unroll 1
  for (int i = 0; i < count; ++i) partial[i] = (u32)((digits[unit / 32 + i + 1] << 32 | (u32)digits[unit / 32 + i]) >> unit % 32);
  partial[count] = (u32)digits[DIGITS];
}
)";

}  // namespace

std::string cuda_prelude() {
  return fmt::format("{}#define DIGITS {}\n{}{}{}", heading, sum_words - 1, arithmetic_prelude(), cells,
                     sums);
}

}  // namespace selvage::detail::codegen
