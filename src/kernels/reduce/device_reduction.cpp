// A reduction to one plain total is a `parallel_reduce`. In any other, each lane of a block adds up some
// cells of one result, and the lanes of a result then merge their totals in scratch memory.
#include <algorithm>

#include "base/thresholds.hpp"
#include "kernels/device/teams.hpp"
#include "kernels/reduce/lane_totals.hpp"

namespace selvage::detail::reducing {

namespace {

const std::string device_label = "selvage::reduce";

/// Kokkos does not reduce values of less than 4 bytes in every version, nor keep large ones in registers.
template <class Total>
constexpr bool suits_kokkos = std::is_same_v<typename Total::Partial, typename Total::Cell> &&
                              sizeof(typename Total::Cell) >= sizeof(int);

/// A work item has a batch of cells that lie `apart`, so that neighbouring threads read neighbouring cells.
template <class Total>
struct ReduceAll {
  using value_type = typename Total::Cell;

  const value_type* cells;
  Index count;
  int apart;

  KOKKOS_FUNCTION void operator()(int item, value_type& total) const {
    value_type batch[batch_cells];
    for (int n = 0; n < batch_cells; ++n) {
      // Reading another cell costs less than a branch around the read.
      const Index at = item + Index{n} * apart;
      batch[n] = cells[at < count ? at : item];
    }
    value_type sum = total;
    for (int n = 0; n < batch_cells; ++n) {
      if (item + Index{n} * apart < count) sum = Total::combined(sum, batch[n]);
    }
    total = sum;
  }

  KOKKOS_FUNCTION void init(value_type& total) const { total = Total::identity(); }
  KOKKOS_FUNCTION void final(value_type& total) const { total = Total::settled(total); }

  KOKKOS_FUNCTION void join(Joined<value_type>& total, const Joined<value_type>& other) const {
    auto& plain = const_cast<value_type&>(total);
    plain = Total::combined(plain, const_cast<const value_type&>(other));
  }
};

template <class Total>
bool is_left_to_kokkos(const Extents& extents) {
  return suits_kokkos<Total> && extents.results() == 1 &&
         extents.along <= batch_cells * thresholds.launch_cells;
}

template <class Total>
void reduce_all(const Queue& queue, const Sweep& sweep) {
  using Cell = typename Total::Cell;
  const Index count = sweep.extents.along;
  const auto apart = static_cast<int>(std::min(round_up(ceil_div(count, batch_cells), warp_threads), count));
  Kokkos::parallel_reduce(device_label,
                          Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<int>>(
                              instance_or_default(queue.instance()), 0, apart),
                          ReduceAll<Total>{reinterpret_cast<const Cell*>(sweep.source), count, apart},
                          Kokkos::View<Cell, MemorySpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(
                              reinterpret_cast<Cell*>(sweep.output.first)));
}

/// One pass over items, which are cells or partial results. It gives `shares` totals for each result.
struct Pass {
  Extents extents;
  Index shares;
  bool merges;
  const std::byte* source;
  Index along_bytes;  ///< between two items of a result
  Output output;
};

/// Threads have the inner axis as x and the outer one as z. Along y, each block is one share.
template <class Total>
struct ReduceBlock {
  using Lane = LaneTotal<Total>;

  Pass pass;
  Lanes lanes;
  Index first_inner;
  Index first_outer;
  Dim3 threads;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* const totals = reinterpret_cast<Lane*>(team.scratch);
    const Extents& extents = pass.extents;
    const Dim3& shape = lanes.shape();
    team.for_each_lane([&](int lane) {
      totals[lane].clear();
      const Dim3 at = lanes.thread(team.index, lane);
      if (at.x >= threads.x || at.z >= threads.z) return;
      const Index column = (first_outer + at.z) * extents.along * extents.inner + first_inner + at.x;
      const Index step = pass.shares * shape.y;
      if (pass.merges) {
        // A block reads no share but its own among those that are written, so the pass may be in place.
        const Index first = team.index.y + lanes.place(lane).y * pass.shares;
        const std::byte* const partials = pass.source + column * sizeof(typename Total::Partial);
        SELVAGE_NO_UNROLL
        for (Index k = first; k < extents.along; k += step)
          totals[lane].merge(partials + k * pass.along_bytes);
      } else {
        const auto* const cells = reinterpret_cast<const typename Total::Cell*>(pass.source) + column;
        totals[lane].add(cells, at.y * extents.inner, extents.along * extents.inner, step * extents.inner);
      }
    });
    for (int half = shape.y >> 1; half > 0; half >>= 1) {
      team.barrier();
      team.for_each_lane([&](int lane) {
        if (lanes.place(lane).y < half) totals[lane].absorb(totals[lane + half * shape.x]);
      });
    }
    team.for_each_lane([&](int lane) {
      const Dim3 at = lanes.thread(team.index, lane);
      if (lanes.place(lane).y > 0 || at.x >= threads.x || at.z >= threads.z) return;
      totals[lane].put(pass.output, (team.index.y * extents.outer + first_outer + at.z) * extents.inner +
                                        first_inner + at.x);
    });
  }
};

/// A lane takes about `items` of a result's items, if there are so many.
template <class Total>
Lanes lanes_for(const Extents& extents, Index items) {
  constexpr int size =
      std::min<int>(threads_per_block, std::bit_floor(most_scratch_bytes / sizeof(LaneTotal<Total>)));
  const auto limited = [](Index count) { return static_cast<int>(std::clamp<Index>(count, 1, size)); };
  return Lanes(block_for(
      {limited(extents.inner), limited(ceil_div(extents.along, items)), limited(extents.outer)}, size));
}

template <class Total>
void run_pass(const Queue& queue, const Pass& pass) {
  const Lanes lanes = lanes_for<Total>(pass.extents, pass.merges ? batch_cells : thresholds.cells_per_lane);
  for_each_launch(Box{{0, 0}, {pass.extents.outer, pass.extents.inner}}, [&](const Box& results) {
    const Dim3 threads{static_cast<int>(results.extent(1)), static_cast<int>(pass.shares) * lanes.shape().y,
                       static_cast<int>(results.extent(0))};
    launch_teams(device_label, queue.instance(), lanes.blocks_for(threads), lanes.count(),
                 lanes.count() * sizeof(LaneTotal<Total>),
                 ReduceBlock<Total>{pass, lanes, results.lo[1], results.lo[0], threads});
  });
}

Index device_shares(const TotalKind& kind, const Extents& extents) {
  Index shares = 1;
  with_total(kind, [&]<class Total>(TotalTag<Total> /*tag*/) {
    if (is_left_to_kokkos<Total>(extents)) return;
    const Index lanes = lanes_for<Total>(extents, thresholds.cells_per_lane).shape().y;
    const Index share_bytes = extents.results() * static_cast<Index>(sizeof(typename Total::Partial));
    shares = std::min({thresholds.reduction_threads / extents.results() / lanes,
                       extents.along / thresholds.cells_per_lane / lanes,
                       thresholds.block_totals_bytes / share_bytes});
  });
  return std::max<Index>(shares, 1);
}

void device_sweep(const Queue& queue, const Sweep& sweep) {
  with_total(sweep.kind, [&]<class Total>(TotalTag<Total> /*tag*/) {
    if constexpr (suits_kokkos<Total>) {
      if (is_left_to_kokkos<Total>(sweep.extents)) return reduce_all<Total>(queue, sweep);
    }
    run_pass<Total>(queue, {sweep.extents, sweep.shares, false, sweep.source, 0, sweep.output});
  });
}

void device_fold(const Queue& queue, const TotalKind& kind, Index results, Index shares,
                 std::byte* partials) {
  with_total(kind, [&]<class Total>(TotalTag<Total> /*tag*/) {
    while (shares > 1) {
      const Extents extents{1, shares, results};
      shares = ceil_div(shares, batch_cells * lanes_for<Total>(extents, batch_cells).shape().y);
      run_pass<Total>(queue, {extents,
                              shares,
                              true,
                              partials,
                              results * static_cast<Index>(sizeof(typename Total::Partial)),
                              {partials}});
    }
  });
}

void device_merge(const Queue& queue, const Merge& merge) {
  const auto apart = static_cast<Index>(reinterpret_cast<std::uintptr_t>(merge.second) -
                                        reinterpret_cast<std::uintptr_t>(merge.first));
  const Extents extents{1, merge.second != nullptr ? 2 : 1, merge.count};
  with_total(merge.kind, [&]<class Total>(TotalTag<Total> /*tag*/) {
    run_pass<Total>(queue, {extents, 1, true, merge.first, apart, merge.output});
  });
}

}  // namespace

Steps device_steps() { return {device_shares, device_sweep, device_fold, device_merge}; }

}  // namespace selvage::detail::reducing
