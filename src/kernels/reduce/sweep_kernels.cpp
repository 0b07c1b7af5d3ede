#include "kernels/reduce/sweep_kernels.hpp"

#include <algorithm>
#include <new>

#include "kernels/device/vector_width.hpp"
#include "kernels/reduce/totals.hpp"
#include "kernels/reduce/vector_sum.hpp"

namespace selvage::detail::reducing {

namespace {

template <class T>
T* row_of(const Stream& stream, Index plane, Index row) {
  return reinterpret_cast<T*>(stream.planes[plane] + stream.offset + row * stream.row_stride);
}

/// Keeps a few totals side by side, which hides the latency of each addition.
template <class Total>
struct Combine {
  using Cell = typename Total::Cell;

  static Cell run(const Block* block) {
    constexpr Index lanes = 32;
    Cell totals[lanes];
    std::fill_n(totals, lanes, Total::identity());
    for (Index plane = block->first; plane < block->past; ++plane) {
      for (Index row = 0; row < block->rows; ++row) {
        const Cell* const cells = row_of<const Cell>(block->streams[0], plane, row);
        Index at = 0;
        for (; at + lanes <= block->cells; at += lanes) {
          for (Index i = 0; i < lanes; ++i) totals[i] = Total::combined(totals[i], cells[at + i]);
        }
        for (Index i = 0; at + i < block->cells; ++i) totals[i] = Total::combined(totals[i], cells[at + i]);
      }
    }
    for (Index i = 1; i < lanes; ++i) totals[0] = Total::combined(totals[0], totals[i]);
    return totals[0];
  }
};

template <class Total>
class TypedAccumulator final : public Accumulator {
 public:
  using Cell = typename Total::Cell;

  [[nodiscard]] Index bytes() const override { return sizeof(Running); }
  void clear(std::byte* total) const override { new (total) Running(); }

  void run(const Block& block) const override {
    auto& [total, guess] = *row_of<Running>(block.streams[1], block.first, 0);
    if constexpr (std::is_same_v<Total, ExactSum<Cell>>) {
      VectorSum<Cell> sum(total, guess);
      Prefetch ahead = block.prefetch;
      for (Index plane = block.first; plane < block.past; ++plane) {
        for (Index row = 0; row < block.rows; ++row)
          sum.add(row_of<const Cell>(block.streams[0], plane, row), block.cells, 1, ahead);
      }
    } else if constexpr (std::is_floating_point_v<Cell>) {
      total.merge(run_widest<Combine<Total>>(&block));
    } else {
      total.merge(Combine<Total>::run(&block));
    }
  }

  void save(std::byte* partial, std::byte* totals, Index count, Index stride) const override {
    auto& saved = *reinterpret_cast<typename Total::Partial*>(partial);
    Total all;
    for (Index i = 0; i < count; ++i) {
      reinterpret_cast<Running*>(totals + i * stride)->total.save(saved);
      all.merge(saved);
    }
    all.save(saved);
  }

 private:
  struct Running {
    Total total;
    int guess = 0;  ///< for a `VectorSum`
  };
};

/// Sums some cells of a row as pairs of doubles: the rounded sum, and the sum of its rounding errors. The
/// second is exact if the terms' sizes are not too far apart. Returns whether that held for all cells, and
/// marks the others.
template <class T>
struct SumTerms {
  static constexpr Index most_cells = 256;

  static bool run(const T* const* terms, int count, Index cells, T* sums, std::int64_t* is_doubtful) {
    constexpr Index lanes = 16;
    std::int64_t any = 0;
    // The last cells overlap those before them.
    for (Index at = 0; at < cells && cells >= lanes; at += lanes)
      any |= sum_cells<lanes>(terms, count, std::min(at, cells - lanes), sums, is_doubtful);
    for (Index at = 0; at < cells && cells < lanes; ++at)
      any |= sum_cells<1>(terms, count, at, sums, is_doubtful);
    return any == 0;
  }

  template <int Cells>
  static std::int64_t sum_cells(const T* const* terms, int count, Index at, T* __restrict sums,
                                std::int64_t* __restrict is_doubtful) {
    // The errors of up to 32 terms, and their sums, then fit in 53 bits.
    constexpr std::uint64_t widest_spread = std::uint64_t{41} << 52U;
    constexpr std::uint64_t near_overflow = std::uint64_t{2040} << 52U;
    constexpr std::uint64_t infinity = std::uint64_t{2047} << 52U;
    constexpr std::uint64_t near_underflow = std::uint64_t{64} << 52U;
    static_assert(Thresholds().most_lanes <= 32);
    double high[Cells];
    double low[Cells];
    std::uint64_t largest[Cells];
    std::uint64_t least[Cells];  // less 1, so that 0 is the greatest
    for (int i = 0; i < Cells; ++i) {
      high[i] = terms[0][at + i];
      low[i] = 0;
      largest[i] = cell_math::same_bits<std::uint64_t>(high[i]) & INT64_MAX;
      least[i] = largest[i] - 1;
    }
    for (int t = 1; t < count; ++t) {
      const T* __restrict const term = terms[t] + at;
      for (int i = 0; i < Cells; ++i) {
        const double cell = term[i];
        const std::uint64_t size = cell_math::same_bits<std::uint64_t>(cell) & INT64_MAX;
        low[i] += two_sum(high[i], cell);
        largest[i] = std::max(largest[i], size);
        least[i] = std::min(least[i], size - 1);
      }
    }
    std::int64_t any = 0;
    for (int i = 0; i < Cells; ++i) {
      // Taking away a low part of +0 keeps the sign of -0.
      const bool has_nan = largest[i] > infinity;
      sums[at + i] = has_nan ? cell_math::quiet_nan<T> : static_cast<T>(high[i] - (0 - low[i]));
      const bool rounds_twice = sizeof(T) < sizeof(double) && low[i] != 0;
      any |= is_doubtful[at + i] = (largest[i] <= infinity) & ((largest[i] - (least[i] + 1) > widest_spread) |
                                                               (largest[i] > near_overflow) |
                                                               (least[i] < near_underflow) | rounds_twice);
    }
    return any;
  }
};

template <class T>
class SumKernel final : public HostKernel {
 public:
  /// A cell has that many parts.
  SumKernel(int terms, int parts) : terms_(terms), parts_(parts) {}

  void run(const Block& block) const override {
    for (Index plane = block.first; plane < block.past; ++plane) {
      for (Index row = 0; row < block.rows; ++row) run_row(block, plane, row);
    }
  }

 private:
  void run_row(const Block& block, Index plane, Index row) const {
    const T* terms[Thresholds().most_lanes];
    std::int64_t is_doubtful[SumTerms<T>::most_cells];
    for (Index at = 0; at < block.cells * parts_; at += SumTerms<T>::most_cells) {
      const Index cells = std::min(block.cells * parts_ - at, SumTerms<T>::most_cells);
      for (int t = 0; t < terms_; ++t) terms[t] = row_of<const T>(block.streams[t], plane, row) + at;
      T* const sums = row_of<T>(block.streams[terms_], plane, row) + at;
      if (run_widest<SumTerms<T>>(+terms, terms_, cells, sums, +is_doubtful)) continue;
      for (Index i = 0; i < cells; ++i) {
        if (is_doubtful[i] == 0) continue;
        ExactSum<T> sum;
        for (int t = 0; t < terms_; ++t) sum.add(terms[t][i]);
        sums[i] = sum.result();
      }
    }
  }

  int terms_;
  int parts_;
};

}  // namespace

std::unique_ptr<Accumulator> make_accumulator(const Reduction& reduction) {
  std::unique_ptr<Accumulator> accumulator;
  with_total(total_kind(reduction), [&]<class Total>(TotalTag<Total> /*tag*/) {
    if constexpr (!cell_math::IsComplex<typename Total::Cell>)
      accumulator = std::make_unique<TypedAccumulator<Total>>();
  });
  return accumulator;
}

std::unique_ptr<MapKernel> make_sum_kernel(CellType type, int terms) {
  const int parts = static_cast<int>(type.size / part_of(type).size);
  if (part_of(type).size == sizeof(float)) return std::make_unique<SumKernel<float>>(terms, parts);
  return std::make_unique<SumKernel<double>>(terms, parts);
}

}  // namespace selvage::detail::reducing
