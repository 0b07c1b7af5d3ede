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
};

/// Takes the leading 103 bits below `2^exponent` off each cell.
struct Extract {
  static Extraction run(double* cells, Index count, int exponent) {
    const auto constant = [](std::uint64_t biased) {
      return biased << fraction_bits | std::uint64_t{1} << (fraction_bits - 1);
    };
    const std::uint64_t upper_bits = constant(exponent);
    const std::uint64_t lower_bits = constant(exponent - fraction_bits);
    const auto upper = std::bit_cast<double>(upper_bits);
    const auto lower = std::bit_cast<double>(lower_bits);
    std::uint64_t high = 0;
    std::uint64_t low = 0;
    std::uint64_t rests = 0;
    for (Index i = 0; i < count; ++i) {
      const double first = upper + cells[i];
      const double rest = cells[i] - (first - upper);
      const double second = lower + rest;
      cells[i] = rest - (second - lower);
      high += std::bit_cast<std::uint64_t>(first);
      low += std::bit_cast<std::uint64_t>(second);
      rests |= std::bit_cast<std::uint64_t>(cells[i]);
    }
    return {high - upper_bits * count, low - lower_bits * count, rests << 1U != 0};
  }
};

template <class T>
void add_count(ExactSum<T>& total, std::uint64_t count, int exponent) {
  const bool is_negative = count >> 63U != 0;
  const std::uint64_t size = is_negative ? -count : count;
  total.add_scaled(is_negative, exponent, size & 0xFFFFFFFF);
  if (size >> 32U != 0) total.add_scaled(is_negative, exponent + 32, size >> 32U);
}

}  // namespace

template <class T>
void VectorSum<T>::add(const T* cells, Index count, Index step) {
  while (count > 0) {
    const Index taken = std::min(count, thresholds.summed_piece_cells - count_);
    double* const to = piece_ + count_;
    for (Index i = 0; i < taken && step != 1; ++i) to[i] = cells[i * step];
    largest_ = std::max(largest_, step == 1 ? run_widest<Collect<T>>(to, cells, taken)
                                            : run_widest<Collect<double>>(to, to, taken));
    cells += taken * step;
    count -= taken;
    if ((count_ += taken) == thresholds.summed_piece_cells) add_piece();
  }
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
  for (;;) {
    const int exponent = static_cast<int>(largest >> fraction_bits) + 2;
    if (exponent < least_exponent || exponent >= infinite_exponent - 1) {
      // Beside an infinity or a NaN, no finite cell matters.
      const bool is_finite = largest >> fraction_bits < infinite_exponent;
      for (const double cell : cells) {
        if (is_finite || !std::isfinite(cell)) total_.add(cell);
      }
      return;
    }
    const Extraction taken = run_widest<Extract>(piece_, std::ssize(cells), exponent);
    add_count(total_, taken.high, exponent);
    add_count(total_, taken.low, exponent - fraction_bits);
    if (!taken.has_rest) return;
    largest = run_widest<Collect<double>>(piece_, piece_, std::ssize(cells));
  }
}

template class VectorSum<float>;
template class VectorSum<double>;

}  // namespace selvage::detail::reducing
