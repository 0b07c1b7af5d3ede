// One process plays every rank.
#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <set>
#include <utility>

#include "schedule/reduction.hpp"

namespace selvage::test {
namespace {

using detail::Decomposition;
using detail::Reduction;
using detail::ReductionRound;

/// For each rank, the ranks whose partial results it has at the end.
std::vector<std::multiset<int>> played(const Reduction& reduction, const Decomposition& source) {
  const int ranks = source.ranks();
  std::vector<std::multiset<int>> held(ranks);
  std::vector<std::vector<ReductionRound>> left(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    held[rank] = {rank};
    left[rank] = rounds_of(reduction, source, rank);
  }
  std::map<std::pair<int, int>, std::deque<std::multiset<int>>> mail;
  for (int turn = 0; turn < 32; ++turn) {
    for (int rank = 0; rank < ranks; ++rank) {
      if (left[rank].empty()) continue;
      auto& [to, from, replaces] = left[rank].front();
      if (to >= 0) mail[{rank, std::exchange(to, -1)}].push_back(held[rank]);
      if (from >= 0) {
        auto& waiting = mail[{from, rank}];
        if (waiting.empty()) continue;
        if (replaces) held[rank].clear();
        held[rank].merge(waiting.front());
        waiting.pop_front();
      }
      left[rank].erase(left[rank].begin());
    }
  }
  for (const auto& rounds : left) EXPECT_TRUE(rounds.empty());
  for (const auto& [ends, waiting] : mail) EXPECT_TRUE(waiting.empty());
  return held;
}

TEST(ReductionRounds, BringEachPartOnceForAnyNumberOfRanks) {
  std::multiset<int> all;
  for (int ranks = 1; ranks <= 40; ++ranks) {
    all.insert(ranks - 1);
    const auto rows = Decomposition::choose(ranks, {100, 3}, {.ranks = {0, 1}});
    EXPECT_EQ(played({.axis = -1}, rows), std::vector(ranks, all));
    EXPECT_EQ(played({.axis = 0, .spread = true}, rows), std::vector(ranks, all));
    EXPECT_EQ(played({.axis = 0}, rows)[0], all);
  }
}

TEST(ReductionRounds, AreNoneWhereNothingNeedsToTravel) {
  const auto rows = Decomposition::choose(3, {9, 4}, {.ranks = {3, 1}});
  const auto middle = Decomposition::choose(3, {9, 4}, {.ranks = {3, 1}, .sizes = {{0, 9, 0}, {4}}});
  for (int rank = 0; rank < 3; ++rank) {
    EXPECT_TRUE(rounds_of({.axis = 1}, rows, rank).empty());
    EXPECT_TRUE(rounds_of({.axis = 0}, middle, rank).empty());
    EXPECT_TRUE(rounds_of({}, Decomposition(3, {}), rank).empty());
    EXPECT_TRUE(rounds_of({}, Decomposition::choose(3, {0}), rank).empty());
  }
}

TEST(ReductionRounds, AreLogarithmicInAMillionRanks) {
  const auto line = Decomposition::choose(1'000'000, {8'000'000});
  EXPECT_EQ(rounds_of({}, line, 0).size(), 21U);
  EXPECT_EQ(rounds_of({}, line, 1).size(), 2U);
  EXPECT_EQ(rounds_of({}, line, 999'999).size(), 19U);
}

}  // namespace
}  // namespace selvage::test
