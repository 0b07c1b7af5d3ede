#include <algorithm>
#include <optional>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "kernels/device/vector_width.hpp"
#include "kernels/reduce/column_totals.hpp"
#include "kernels/reduce/vector_sum.hpp"

namespace selvage::detail::reducing {

namespace {

static_assert(Thresholds().most_columns <= max_columns);

const std::string host_label = "selvage::reduce";

/// Columns that are added up together. Steps count cells.
struct Columns {
  Index first = 0;
  Index count = 0;
  Index step = 1;
  Index rows = 0;
  Index row_step = 0;
  Index first_place = 0;  ///< in the output
  Index place_step = 1;

  /// This many consecutive rows are treated as one long row.
  Index abreast = 1;
};

/// Divides a sweep into sets of columns.
class ColumnTasks {
 public:
  ColumnTasks(const Sweep& sweep, int threads) : extents_(sweep.extents), shares_(sweep.shares) {
    const auto [outer, along, inner] = extents_;
    is_across_ = shares_ == 1 && inner < thresholds.narrow_row_cells &&
                 along * inner < 4 * thresholds.gathered_columns;
    const Index wanted_tiles = ceil_div(threads, outer * shares_);
    const Index most = std::max(thresholds.most_columns, thresholds.narrow_row_cells);
    width_ = is_across_
                 ? thresholds.gathered_columns
                 : std::min(round_up(ceil_div(inner, wanted_tiles), thresholds.narrow_row_cells), most);
    tiles_ = ceil_div(is_across_ ? outer : inner, width_);
  }

  [[nodiscard]] Index count() const {
    return tiles_ * (is_across_ ? extents_.inner : extents_.outer * shares_);
  }

  [[nodiscard]] Columns operator[](Index task) const {
    const auto [outer, along, inner] = extents_;
    if (is_across_) {
      const Index o = task / inner * width_;
      const Index i = task % inner;
      return {o * along * inner + i,
              std::min(width_, outer - o),
              along * inner,
              along,
              inner,
              o * inner + i,
              inner};
    }
    const Index i = task % tiles_ * width_;
    const Index o = task / tiles_ % outer;
    const Index share = task / tiles_ / outer;
    const Index top = along / shares_ * share;
    return {.first = (o * along + top) * inner + i,
            .count = std::min(width_, inner - i),
            .rows = share == shares_ - 1 ? along - top : along / shares_,
            .row_step = inner,
            .first_place = (share * outer + o) * inner + i,
            .abreast = inner >= thresholds.narrow_row_cells ? 1 : abreast_for(along / shares_, inner)};
  }

 private:
  /// A power of two. More of them hide more latency, but take longer to merge.
  static Index abreast_for(Index rows, Index inner) {
    Index abreast = 2;
    while (abreast * inner < thresholds.gathered_columns && abreast * thresholds.rows_per_abreast <= rows)
      abreast *= 2;
    return abreast;
  }

  Extents extents_;
  Index shares_;
  bool is_across_;  ///< the columns lie along the outer axis
  Index width_;
  Index tiles_;
};

template <class Total>
void add_rows(ColumnTotals<Total>& __restrict totals, const typename Total::Cell* __restrict first,
              const Columns& columns) {
  const Index count = columns.count;
  const Index step = columns.step;
  for (Index row = 0; row < columns.rows; row += columns.abreast) {
    const auto* cells = first + row * columns.row_step;
    if (step != 1) {
      for (Index c = 0; c < count; ++c) totals.add(c, cells[c * step]);
      continue;
    }
    const Index width = count * std::min(columns.abreast, columns.rows - row);
    for (Index c = 0; c < width; ++c) totals.add(c, cells[c]);
  }
  for (Index half = count * columns.abreast / 2; half >= count; half /= 2) {
    for (Index c = 0; c < half; ++c) totals.merge(c, half + c);
  }
}

template <class Total>
[[gnu::flatten, SELVAGE_TARGET("avx2")]] void add_rows_wide(ColumnTotals<Total>& __restrict totals,
                                                            const typename Total::Cell* __restrict first,
                                                            const Columns& columns) {
  add_rows(totals, first, columns);
}

template <class Total>
void add_all_rows(ColumnTotals<Total>& totals, const typename Total::Cell* first, const Columns& columns) {
  totals.clear(columns.count * columns.abreast);
  if constexpr (std::is_floating_point_v<typename Total::Cell>) {
    (widest_vector_bytes() >= 32 ? add_rows_wide<Total> : add_rows<Total>)(totals, first, columns);
  } else {
    add_rows(totals, first, columns);
  }
}

/// The sum of just the infinities and NaNs. If there are any, it is the sum of all cells.
template <class T>
struct NonFinite {
  using Cell = T;

  static T identity() { return 0; }
  static T combined(T total, T cell) {
    return total + (std::fabs(cell) <= std::numeric_limits<T>::max() ? 0 : cell);
  }
};

/// Adds up some columns from `start` on, with digits for all their bits, and returns how many.
template <class T>
Index add_up_again(const T* first, const Columns& columns, Index start, const Output& output) {
  constexpr Index line = 8;
  first += start * columns.step;
  const Index place = columns.first_place + start * columns.place_step;
  // Long columns of wide rows go together with those that share their cache lines.
  if (columns.row_step < thresholds.narrow_row_cells || columns.rows <= thresholds.short_column_cells) {
    ExactSum<T> total;
    if (columns.rows > thresholds.short_column_cells) {
      int guess = 0;
      Prefetch none;
      VectorSum<T>(total, guess).add(first, columns.rows, columns.row_step, none);
    } else {
      for (Index row = 0; row < columns.rows; ++row) total.add(first[row * columns.row_step]);
    }
    output.put(place, total);
    return 1;
  }
  const Index count = std::min(line, columns.count - start);
  ExactSum<T> totals[line];
  for (Index row = 0; row < columns.rows; ++row) {
    __builtin_prefetch(first + std::min(row + 16, columns.rows - 1) * columns.row_step + count - 1);
    for (Index c = 0; c < count; ++c) totals[c].add(first[row * columns.row_step + c]);
  }
  for (Index c = 0; c < count; ++c) output.put(place + c, totals[c]);
  return count;
}

template <class Total>
void add_up(const Sweep& sweep, const Columns& columns) {
  using Cell = typename Total::Cell;
  const Cell* first = reinterpret_cast<const Cell*>(sweep.source) + columns.first;
  const Output output = sweep.output;
  constexpr bool is_exact = std::is_same_v<Total, ExactSum<Cell>>;
  if constexpr (is_exact) {
    if (columns.count == 1 && columns.row_step == 1)
      return static_cast<void>(add_up_again(first, columns, 0, output));
  }
  ColumnTotals<Total> totals;
  add_all_rows(totals, first, columns);
  std::optional<ColumnTotals<NonFinite<Cell>>> non_finite;
  for (Index c = 0; c < columns.count; ++c) {
    if constexpr (is_exact) {
      if (!totals.holds(c)) {
        if (!non_finite && !totals.is_finite(c)) add_all_rows(non_finite.emplace(), first, columns);
        if (non_finite && !std::isfinite(non_finite->total(c))) {
          ExactSum<Cell> total;
          total.add(non_finite->total(c));
          output.put(columns.first_place + c * columns.place_step, total);
          continue;
        }
        c += add_up_again(first, columns, c, output) - 1;
        continue;
      }
    }
    totals.put(c, output, columns.first_place + c * columns.place_step);
  }
}

template <class Total>
void merge_range(const Merge& merge, Index first, Index past) {
  using Partial = typename Total::Partial;
  for (Index place = first; place < past; ++place) {
    Total total;
    total.merge(reinterpret_cast<const Partial*>(merge.first)[place]);
    if (merge.second != nullptr) total.merge(reinterpret_cast<const Partial*>(merge.second)[place]);
    merge.output.put(place, total);
  }
}

/// Calls `body(first, past)` for ranges that cover `count` tasks, which take as long as `cells` cells do.
template <class Body>
void share_out(const Queue& queue, Index count, Index cells, const Body& body) {
  const Index parts =
      cells < 2 * thresholds.cells_per_thread
          ? 1
          : std::min({count, cells / thresholds.cells_per_thread, Index{queue.host_threads()}});
  if (parts <= 1 && !queue.is_watched()) return body(0, count);
  queue.on_host(host_label, 0, parts,
                [&](Index part) { body(count * part / parts, count * (part + 1) / parts); });
}

Index host_shares(const TotalKind& /*kind*/, const Extents& extents) {
  if (extents.results() > thresholds.most_shared_results) return 1;
  const Index worth = std::min(extents.along * extents.inner / thresholds.cells_per_thread,
                               extents.along / thresholds.rows_per_share);
  return std::max<Index>(1, std::min(worth, thresholds.most_share_tasks / extents.outer));
}

void host_sweep(const Queue& queue, const Sweep& sweep) {
  void (*kernel)(const Sweep&, const Columns&) = nullptr;
  with_total(sweep.kind, [&]<class Total>(TotalTag<Total> /*tag*/) { kernel = add_up<Total>; });
  const Index cells = sweep.extents.results() * sweep.extents.along;
  const ColumnTasks tasks(sweep, cells < 2 * thresholds.cells_per_thread ? 1 : queue.host_threads());
  share_out(queue, tasks.count(), cells, [&](Index first, Index past) {
    for (Index task = first; task < past; ++task) kernel(sweep, tasks[task]);
  });
}

void host_merge(const Queue& queue, const Merge& merge) {
  void (*kernel)(const Merge&, Index, Index) = nullptr;
  with_total(merge.kind, [&]<class Total>(TotalTag<Total> /*tag*/) { kernel = merge_range<Total>; });
  share_out(queue, merge.count, merge.count * (merge.kind.is_exact ? 128 : 1),
            [&](Index first, Index past) { kernel(merge, first, past); });
}

void host_fold(const Queue& queue, const TotalKind& kind, Index results, Index shares, std::byte* partials) {
  Index share_bytes = results;
  with_total(kind,
             [&]<class Total>(TotalTag<Total> /*tag*/) { share_bytes *= sizeof(typename Total::Partial); });
  while (shares > 1) {
    const Index merged = shares / 2;
    shares -= merged;
    host_merge(queue, {kind, merged * results, partials, partials + shares * share_bytes, {partials}});
  }
}

}  // namespace

Steps host_steps() { return {host_shares, host_sweep, host_fold, host_merge}; }

}  // namespace selvage::detail::reducing
