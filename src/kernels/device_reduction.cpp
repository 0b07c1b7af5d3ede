#include <algorithm>

#include "kernels/launch.hpp"
#include "kernels/reduction_steps.hpp"

namespace selvage::detail::reducing {

namespace {

const std::string device_label = "selvage::reduce";

/// The shares interleave, so that neighbouring threads read neighbouring cells.
struct SweepThread {
  const Sweep& sweep;
  Index thread;

  template <class Total>
  SELVAGE_HOST_DEVICE void operator()(TotalTag<Total> /*tag*/) const {
    const Extents& extents = sweep.extents;
    const Index i = thread % extents.inner;
    const Index share = thread / extents.inner % sweep.shares;
    const Index o = thread / extents.inner / sweep.shares;
    const auto* cells = reinterpret_cast<const typename Total::Cell*>(sweep.source);
    Total total;
    for (Index k = share; k < extents.along; k += sweep.shares) {
      total.add(cells[(o * extents.along + k) * extents.inner + i]);
    }
    sweep.outlet.put((share * extents.outer + o) * extents.inner + i, total);
  }
};

struct MeetingThread {
  const Meeting& meeting;
  Index thread;

  template <class Total>
  SELVAGE_HOST_DEVICE void operator()(TotalTag<Total> /*tag*/) const {
    meeting.hold<Total>(thread);
  }
};

template <class Work, class Thread>
struct EachThread {
  Work work;

  SELVAGE_HOST_DEVICE void operator()(Index thread) const { with_total(work.kind, Thread{work, thread}); }
};

template <class Thread, class Work>
void launch_threads(const Queue& queue, Index threads, const Work& work) {
  launch_on(queue.instance(), device_label, threads, EachThread<Work, Thread>{work});
}

Index device_shares(const Extents& extents) {
  constexpr Index most_threads = 32768;
  constexpr Index least_cells = 64;
  return std::max<Index>(
      1, std::min(most_threads / std::max<Index>(extents.results(), 1), extents.along / least_cells));
}

void device_sweep(const Queue& queue, const Sweep& sweep) {
  launch_threads<SweepThread>(queue, sweep.shares * sweep.extents.results(), sweep);
}

void device_meet(const Queue& queue, const Meeting& meeting) {
  launch_threads<MeetingThread>(queue, meeting.count, meeting);
}

}  // namespace

Steps device_steps() { return {device_shares, device_sweep, device_meet}; }

}  // namespace selvage::detail::reducing
