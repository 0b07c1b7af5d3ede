// One process plays every rank.
#include "schedule/schedule.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "schedule/slices.hpp"
#include "support/random.hpp"

namespace selvage::test {
namespace {

using namespace detail;

/// Results of one shape, each filled from the same source.
struct Move {
  Decomposition home;
  std::vector<std::vector<AxisMap>> results = {};
};

Move shift_move(const Decomposition& source, int axis, Index amount, const Boundary& boundary) {
  std::vector<AxisMap> maps(source.axes());
  maps[axis] = AxisMap::shifted(source.shape()[axis], amount, boundary);
  return {source, {maps}};
}

Move multi_rotate_move(const Decomposition& source, int axis, Index left, Index right) {
  Move move{source};
  for (Index k = left; k >= -right; --k) {
    move.results.push_back(shift_move(source, axis, k, Boundary::periodic()).results[0]);
  }
  return move;
}

Move multi_slice_move(const Decomposition& source, const Ranges& ranges, int axis, Index left, Index right) {
  const auto windows = checked_windows("multi_slice", source.shape(), ranges, axis, left, right);
  Move move{detail::sliced(source, windows[left])};
  for (const auto& slices : windows) move.results.emplace_back(slices.begin(), slices.end());
  return move;
}

Schedule schedule_of(const Decomposition& source, const Move& move, int rank) {
  std::vector<Need> needs;
  needs.reserve(move.results.size());
  for (const auto& maps : move.results) needs.push_back({move.home, maps});
  return make_schedule(source, needs, rank);
}

/// The cells of a message, in the order that they travel.
std::vector<Ints> cells_in(const Message& message) {
  std::vector<Ints> cells;
  for (const Region& region : message.regions) {
    std::vector<Window> windows;
    for (const Stride& axis : region)
      windows.push_back({axis.start, axis.start + axis.count * axis.step, axis.step});
    for (const Ints& index : indices_of(shape_of(windows))) cells.push_back(through(windows, index));
  }
  return cells;
}

using Mail = std::map<std::pair<int, int>, std::vector<Ints>>;

/// What goes from each rank to each other, after checking that both ends say the same.
Mail mail_of(const Decomposition& source, const Move& move) {
  Mail sent;
  Mail received;
  for (int rank = 0; rank < source.ranks(); ++rank) {
    const Schedule schedule = schedule_of(source, move, rank);
    for (const Message& message : schedule.sends)
      EXPECT_TRUE(sent.emplace(std::pair(rank, message.peer), cells_in(message)).second);
    for (const Message& message : schedule.receives) received[{message.peer, rank}] = cells_in(message);
  }
  EXPECT_EQ(sent, received);
  return sent;
}

/// Checks that a rank is sent exactly the cells of others that its results read, each once.
void expect_least_mail(const Decomposition& source, const Move& move,
                       const std::vector<Dense<Index>>& results) {
  std::vector<std::multiset<Index>> arriving(source.ranks());
  for (const auto& [ends, cells] : mail_of(source, move)) {
    for (const Ints& cell : cells) {
      EXPECT_TRUE(source.shard(ends.first).contains(cell));
      arriving[ends.second].insert(flat(source.shape(), cell));
    }
  }
  const std::vector<Ints> source_cells = indices_of(source.shape());
  const std::vector<Ints> result_cells = indices_of(move.home.shape());
  for (int rank = 0; rank < source.ranks(); ++rank) {
    const Box target = move.home.shard(rank);
    const Box owned = source.shard(rank);
    std::set<Index> needed;
    for (const Ints& index : result_cells) {
      if (!target.contains(index)) continue;
      for (const Dense<Index>& result : results) {
        if (!owned.contains(source_cells[result.at(index)])) needed.insert(result.at(index));
      }
    }
    EXPECT_EQ(arriving[rank], std::multiset<Index>(needed.begin(), needed.end())) << "rank " << rank;
  }
}

TEST(Schedule, SendsEachNeededCellOnceAndNoOther) {
  for (int seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto ranks = static_cast<int>(random.between(1, 36));
    const Ints shape = random.shape(static_cast<int>(random.between(1, 4)));
    const auto source = Decomposition::choose(ranks, shape, random.options(shape, ranks));
    const auto x = Dense<Index>::make(shape, [&](const Ints& index) { return flat(shape, index); });
    const auto axis = static_cast<int>(random.between(0, source.axes() - 1));

    const Index left = random.between(0, 9);
    const Index right = random.between(0, 9);
    std::vector<Dense<Index>> results;
    for (Index k = left; k >= -right; --k) results.push_back(rolled(x, axis, k));
    expect_least_mail(source, multi_rotate_move(source, axis, left, right), results);

    std::vector<Window> windows = random.windows(shape);
    const Ranges ranges = ranges_of(windows);
    const Index width = random.between(0, windows[axis].end - windows[axis].start);
    const Index below = random.between(0, width);
    results.clear();
    for (windows[axis].end -= width; std::ssize(results) <= width;
         ++windows[axis].start, ++windows[axis].end) {
      results.push_back(sliced(x, windows));
    }
    expect_least_mail(source, multi_slice_move(source, ranges, axis, below, width - below), results);
  }
}

/// What each target from `lo` up to `hi` reads.
std::vector<std::pair<Index, bool>> reads_of(const std::vector<detail::Run>& runs, Index lo, Index hi) {
  std::vector<std::pair<Index, bool>> reads(hi - lo, {-1, false});
  for (const detail::Run& run : runs) {
    for (Index i = 0; i < run.count * run.repeats; ++i) {
      auto& read = reads.at(run.to + i % run.count + i / run.count * run.period - lo);
      EXPECT_EQ(read.first, -1);
      read = {run.from + i % run.count * run.from_step, run.negate};
    }
  }
  return reads;
}

TEST(Schedule, AnAxisTakesAFewRunsHoweverFarItReaches) {
  for (int seed = 0; seed < 3000; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Index n = random.between(1, 5);
    const auto sides = random.sides(false);
    const AxisMap map = AxisMap::shifted(n, 0, boundary_of(sides));
    const Index lo = random.between(-40, 40);
    const Index hi = lo + random.between(0, 80);
    std::vector<detail::Run> runs = map.runs(lo, hi);
    ASSERT_LE(runs.size(), 7U);
    ASSERT_LE(map.runs(lo - (Index{1} << 30), hi + (Index{1} << 30)).size(), 7U);
    std::erase_if(runs, [](const detail::Run& run) { return run.constant >= 0; });
    std::vector<std::pair<Index, bool>> expected;
    for (Index i = lo; i < hi; ++i) {
      const Landing landing = land(i, n, i < 0 ? sides.first : sides.second);
      expected.emplace_back(landing.index.value_or(-1), landing.negate);
    }
    ASSERT_EQ(reads_of(runs, lo, hi), expected);
  }
}

TEST(Schedule, KnowsOnlyItsPeersAmongAMillionRanks) {
  const auto source = Decomposition::choose(1'000'000, {8'000'000});
  const Schedule schedule = schedule_of(source, multi_rotate_move(source, 0, 2, 1), 0);
  ASSERT_EQ(schedule.receives.size(), 2U);
  EXPECT_EQ(schedule.receives[0].peer, 1);
  EXPECT_EQ(cells_in(schedule.receives[0]), (std::vector<Ints>{{8}, {9}}));
  EXPECT_EQ(schedule.receives[1].peer, 999'999);
  EXPECT_EQ(cells_in(schedule.receives[1]), (std::vector<Ints>{{7'999'999}}));
}

TEST(Schedule, SkipsTheRanksThatALongStepPasses) {
  constexpr int ranks = 2'000'000'000;
  const auto line = Decomposition::choose(ranks, {ranks});
  const auto pair = Decomposition::choose(ranks, {2, 1}, {.ranks = {1, 0}}).without(1);
  const Schedule schedule = schedule_of(line, {pair, {{AxisMap({1, ranks - 2, 2})}}}, 0);
  ASSERT_EQ(schedule.receives.size(), 2U);
  EXPECT_EQ(schedule.receives[0].peer, 1);
  EXPECT_EQ(schedule.receives[1].peer, ranks - 1);
  const Schedule back = schedule_of(pair, {line, {{AxisMap::into({1, ranks - 2, 2})}}}, 0);
  ASSERT_EQ(back.sends.size(), 2U);
  EXPECT_EQ(back.sends[1].peer, ranks - 1);
}

TEST(Schedule, CountsBeyond32Bits) {
  const auto line = Decomposition::choose(2, {(Index{1} << 32) + 2});
  EXPECT_EQ(cells_in(schedule_of(line, shift_move(line, 0, 1, Boundary::periodic()), 0).receives.at(0)),
            (std::vector<Ints>{{2'147'483'649}}));
  const auto cube = Decomposition::choose(2, {4, 16384, 16384}, {.ranks = {2, 1, 1}});
  EXPECT_EQ(schedule_of(cube, shift_move(cube, 0, 1, Boundary::periodic()), 0).sends.at(0).cells() * 8,
            2'147'483'648);
}

TEST(Schedule, TheWidestMultiOpIsOneRegionPerPeer) {
  const auto source = Decomposition::choose(4, {1'000'000, 3}, {.ranks = {4, 1}});
  const Schedule schedule = schedule_of(source, multi_rotate_move(source, 0, max_results - 1, 0), 0);
  ASSERT_EQ(schedule.sends.size(), 1U);
  EXPECT_EQ(schedule.sends[0].regions.size(), 1U);
  EXPECT_EQ(schedule.sends[0].cells(), 3 * (max_results - 1));
}

}  // namespace
}  // namespace selvage::test
