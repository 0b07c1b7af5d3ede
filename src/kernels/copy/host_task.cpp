#include "kernels/copy/host_task.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"

namespace selvage::detail {

namespace {

/// `total * part / parts`, without overflow.
Index share(Index total, Index part, Index parts) {
  return total / parts * part + total % parts * part / parts;
}

/// The bytes at whose multiples a row may be divided, which every number's size divides; or 0.
int grain_of(Index row_bytes) {
  if (row_bytes < thresholds.divided_row_bytes || !takes_parts(row_bytes)) return 0;
  return static_cast<int>(round_up(thresholds.row_grain_bytes, sizeof(double)));
}

}  // namespace

HostTask::HostTask(const Copy& copy, bool streaming)
    : kernel_(copy.computes() ? computing_kernel(copy.number, copy.action, copy.negate)
                              : moving_kernel(copy.row_bytes, streaming)),
      whole_{copy.row_bytes, copy.loops[0], copy.loops[1]},
      rows_(copy.rows()),
      grain_(grain_of(copy.row_bytes)),
      copy_(copy) {
  if (const int across = transposed_loop(copy); across > 0) {
    std::swap(copy_.loops[1], copy_.loops[across]);
    whole_.outer = copy_.loops[1];
    kernel_ = transposing_kernel(copy.row_bytes);
    grain_ = 0;
  } else if (const RowKernel spaced = spaced_kernel(copy)) {
    kernel_ = spaced;
    grain_ = 0;
  }
}

HostTask HostTask::into_cache(const Copy& copy) {
  HostTask task(copy, false);
  if (task.kernel_ == moving_kernel(copy.row_bytes, false)) task.kernel_ = caching_kernel(copy.row_bytes);
  return task;
}

bool HostTask::take_twin(const Copy& other) {
  if (has_twin_ || transposed_loop(copy_) > 0 || copy_.computes() || other.computes() ||
      copy_.row_bytes > thresholds.twin_bytes || other.row_bytes != copy_.row_bytes ||
      other.to.slot != copy_.to.slot || other.from.slot != copy_.from.slot ||
      !std::ranges::equal(other.loops, copy_.loops)) {
    return false;
  }
  has_twin_ = true;
  grain_ = 0;
  kernel_ = twin_kernel(copy_.row_bytes);
  whole_.twin_to = other.to.offset - copy_.to.offset;
  whole_.twin_from = other.from.offset - copy_.from.offset;
  return true;
}

void HostTask::run_rows(Slots slots, Index first, Index past, Index start, Index end, bool is_cold) const {
  const Loop& inner = copy_.loops[0];
  const Loop& outer = copy_.loops[1];
  const bool runs_backwards = inner.from_stride < 0 || outer.from_stride < 0;
  while (first < past) {
    Index to = copy_.to.offset + start;
    Index from = copy_.from.offset + start;
    Index at[max_view_axes] = {};
    Index rest = first;
    for (int i = 0; i < copy_.depth && rest > 0; rest /= copy_.loops[i++].count) {
      at[i] = rest % copy_.loops[i].count;
      to += at[i] * copy_.loops[i].to_stride;
      from += at[i] * copy_.loops[i].from_stride;
    }
    Rows rows = whole_;
    rows.bytes = end - start;
    rows.prefetches =
        is_cold && runs_backwards && copy_.row_bytes > thresholds.twin_bytes && !takes_parts(copy_.row_bytes);
    rows.inner.count = std::min(inner.count - at[0], past - first);
    rows.outer.count =
        rows.inner.count < inner.count ? 1 : std::min(outer.count - at[1], (past - first) / inner.count);
    kernel_(slots[copy_.to.slot] + to, slots[copy_.from.slot] + from, rows);
    first += rows.inner.count * rows.outer.count;
  }
}

void HostTask::run_part(Slots slots, Index part, Index parts) const {
  const Index bytes = copy_.row_bytes;
  const Index grain = grain_;
  if (grain == 0 || rows_ >= 4 * parts) {
    return run_rows(slots, share(rows_, part, parts), share(rows_, part + 1, parts), 0, bytes, parts > 1);
  }
  const Index grains = (bytes + grain - 1) / grain;
  const Index past = share(rows_ * grains, part + 1, parts);
  for (Index first = share(rows_ * grains, part, parts); first < past;) {
    const Index row = first / grains;
    const Index stop = std::min(past, (row + 1) * grains);
    run_rows(slots, row, row + 1, (first - row * grains) * grain,
             std::min(bytes, (stop - row * grains) * grain));
    first = stop;
  }
}

}  // namespace selvage::detail
