// Adding a cell to a much larger constant rounds it to a multiple of that constant's last place, and the bits
// of the result count those multiples. Integers add up such counts exactly. What the rounding left is exact
// too, and is taken in the same way with a smaller constant. This is the extraction of Rump, Ogita and Oishi.
#include "kernels/reduce/vector_sum.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/device/vector_width.hpp"

namespace selvage::detail::reducing {

namespace {

static_assert(Thresholds().summed_piece_cells <= VectorSum<double>::most_cells);

constexpr std::int64_t magnitude_bits = INT64_MAX;
constexpr int fraction_bits = 52;
constexpr int infinite_exponent = 2047;

/// Below this, the second constant's last place would be near the subnormals, which a program may flush to 0.
constexpr int least_exponent = 160;

/// A guess allows for cells that are so many binary orders larger, and stays within the range of the total's
/// digits.
constexpr int headroom = 6;
template <class T>
constexpr int highest_guess = 1022 + std::numeric_limits<T>::max_exponent;

/// Copies the cells, and returns the bits of the largest magnitude. `to` may be `from`.
template <class T>
struct Collect {
  static std::int64_t run(double* to, const T* from, Index count) {
    std::int64_t largest = 0;
    for (Index i = 0; i < count; ++i) {
      const double cell = from[i];
      to[i] = cell;
      largest = std::max(largest, std::bit_cast<std::int64_t>(cell) & magnitude_bits);
    }
    return largest;
  }
};

struct Extraction {
  std::uint64_t high;  ///< the counts, in two's complement
  std::uint64_t low;
  bool has_rest;
  bool is_too_large;  ///< some cell was, and the rest means nothing
};

/// Takes the leading 103 bits below `2^exponent` off each cell. With `KeepsRests`, it leaves the others in
/// `rests`.
template <class T, bool KeepsRests>
struct Extract {
  static Extraction run(const T* cells, double* rests, Index count, int exponent, Prefetch* ahead) {
    const auto constant = [](std::uint64_t biased) {
      return biased << fraction_bits | std::uint64_t{1} << (fraction_bits - 1);
    };
    const std::uint64_t upper_bits = constant(exponent);
    const std::uint64_t lower_bits = constant(exponent - fraction_bits);
    const auto upper = std::bit_cast<double>(upper_bits);
    const auto lower = std::bit_cast<double>(lower_bits);
    std::uint64_t high = 0;
    std::uint64_t low = 0;
    std::uint64_t left = 0;
    std::uint64_t changed = 0;
    const Index run = ahead != nullptr && ahead->count > 0 ? std::max<Index>(ahead->cells, 8) : count;
    for (Index at = 0; at < count; at += run) {
      if (run < count) ahead->ask();
      for (Index i = at; i < std::min(at + run, count); ++i) {
        const double first = upper + cells[i];
        const double rest = cells[i] - (first - upper);
        const double second = lower + rest;
        const double last = rest - (second - lower);
        if constexpr (KeepsRests) rests[i] = last;
        high += std::bit_cast<std::uint64_t>(first);
        low += std::bit_cast<std::uint64_t>(second);
        left |= std::bit_cast<std::uint64_t>(last);
        changed |= std::bit_cast<std::uint64_t>(first) ^ upper_bits;
      }
    }
    return {high - upper_bits * count, low - lower_bits * count, left << 1U != 0,
            changed >> fraction_bits != 0};
  }
};

template <class T>
void add_counts(ExactSum<T>& total, const Extraction& taken, int exponent) {
  for (const std::uint64_t count : {taken.high, taken.low}) {
    const bool is_negative = count >> 63U != 0;
    const std::uint64_t size = is_negative ? -count : count;
    total.add_scaled(is_negative, exponent, size & 0xFFFFFFFF);
    if (size >> 32U != 0) total.add_scaled(is_negative, exponent + 32, size >> 32U);
    exponent -= fraction_bits;
  }
}

}  // namespace

template <class T>
void VectorSum<T>::add(const T* cells, Index count, Index step, Prefetch& ahead) {
  for (Index taken = 0; count > 0 && !total_.is_nan(); cells += taken * step, count -= taken) {
    taken = std::min(count, 2 * thresholds.summed_piece_cells);
    if (step == 1 && guess_ > 0 && taken > thresholds.short_column_cells &&
        add_as_guessed(cells, taken, ahead))
      continue;
    taken = std::min(count, thresholds.summed_piece_cells - count_);
    double* const to = piece_ + count_;
    for (Index i = 0; i < taken && step != 1; ++i) to[i] = cells[i * step];
    largest_ = std::max(largest_, step == 1 ? run_widest<Collect<T>>(to, cells, taken)
                                            : run_widest<Collect<double>>(to, to, taken));
    count_ += taken;
    if (count_ == thresholds.summed_piece_cells) add_piece();
  }
}

/// Most cells are about as large as those before them, which saves the pass that finds the largest.
template <class T>
bool VectorSum<T>::add_as_guessed(const T* cells, Index count, Prefetch& ahead) {
  const Extraction taken = run_widest<Extract<T, false>>(cells, nullptr, count, guess_, &ahead);
  if (taken.has_rest || taken.is_too_large) {
    guess_ = 0;
    return false;
  }
  add_counts(total_, taken, guess_);
  return true;
}

template <class T>
void VectorSum<T>::add_piece() {
  const std::span<double> cells(piece_, std::exchange(count_, 0));
  std::int64_t largest = std::exchange(largest_, 0);
  if (total_.is_nan()) return;
  if (largest == 0) {
    const auto plus = std::ranges::find_if(cells, [](double zero) { return !std::signbit(zero); });
    if (plus != cells.end()) total_.add(*plus);
    return;
  }
  for (bool is_first = true;; is_first = false) {
    const int exponent = static_cast<int>(largest >> fraction_bits) + 2;
    if (exponent < least_exponent || exponent >= infinite_exponent - 1) {
      // Beside an infinity or a NaN, no finite cell matters.
      const bool is_finite = largest >> fraction_bits < infinite_exponent;
      for (const double cell : cells) {
        if (is_finite || !std::isfinite(cell)) total_.add(cell);
      }
      return;
    }
    const Extraction taken =
        run_widest<Extract<double, true>>(+piece_, +piece_, std::ssize(cells), exponent, nullptr);
    add_counts(total_, taken, exponent);
    guess_ = is_first && !taken.has_rest && exponent + headroom < highest_guess<T> ? exponent + headroom : 0;
    if (!taken.has_rest) return;
    largest = run_widest<Collect<double>>(piece_, piece_, std::ssize(cells));
  }
}

template class VectorSum<float>;
template class VectorSum<double>;

}  // namespace selvage::detail::reducing
