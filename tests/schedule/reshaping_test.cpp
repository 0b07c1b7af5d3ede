// One process plays every rank.
#include "schedule/reshaping.hpp"

#include <gtest/gtest.h>

#include <map>

#include "support/random.hpp"

namespace selvage::test {
namespace {

using namespace detail;

/// The row-major position in the whole array of each cell of a shard.
Ints positions_in(const Decomposition& layout, int rank) {
  const Box shard = layout.shard(rank);
  Ints positions;
  for (const Ints& index : indices_of(layout.shape())) {
    if (shard.contains(index)) positions.push_back(flat(layout.shape(), index));
  }
  return positions;
}

/// Copies a piece from cells whose rows are `from_row` apart.
void copy_piece(const Piece& piece, const Ints& from, Index first, Index from_row, Ints& to) {
  const detail::Run& rows = piece.runs[0];
  const detail::Run& cells = piece.runs[1];
  for (const Ints& at : indices_of({rows.count, cells.count})) {
    Index& cell = to.at(rows.to + at[0] * rows.to_step + cells.to + at[1] * cells.to_step);
    EXPECT_EQ(cell, -1);
    cell = from.at(first + (rows.from + at[0] * rows.from_step) * from_row + cells.from +
                   at[1] * cells.from_step);
  }
}

Ints packed(const Message& message, const Ints& shard) {
  Ints cells;
  for (const Region& region : message.regions) {
    for (const Ints& at : indices_of({region[0].count, region[1].count})) {
      cells.push_back(
          shard.at(region[0].start + at[0] * region[0].step + region[1].start + at[1] * region[1].step));
    }
  }
  return cells;
}

void expect_reshaped(const Decomposition& source, const Decomposition& target) {
  std::map<std::pair<int, int>, Ints> mail;
  for (int rank = 0; rank < source.ranks(); ++rank) {
    for (const Message& message : reshape_schedule(source, target, rank).sends) {
      EXPECT_NE(message.peer, rank);
      mail[{rank, message.peer}] = packed(message, positions_in(source, rank));
    }
  }
  for (int rank = 0; rank < source.ranks(); ++rank) {
    const Schedule schedule = reshape_schedule(source, target, rank);
    Ints shard(target.shard(rank).size(), -1);
    for (const Piece& piece : schedule.local) copy_piece(piece, positions_in(source, rank), 0, 1, shard);
    for (const Message& message : schedule.receives) {
      const Ints cells = mail.at({message.peer, rank});
      mail.erase({message.peer, rank});
      EXPECT_EQ(message.cells(), std::ssize(cells));
      Ints firsts = {0};
      for (const Region& region : message.regions) firsts.push_back(firsts.back() + cells_of(region));
      for (const Piece& piece : message.pieces) {
        copy_piece(piece, cells, firsts[piece.region], message.regions[piece.region][1].count, shard);
      }
    }
    EXPECT_EQ(shard, positions_in(target, rank)) << "rank " << rank;
  }
  EXPECT_TRUE(mail.empty());
}

TEST(Reshaping, KeepsTheRowMajorOrderBetweenAnyGrids) {
  for (int seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto ranks = static_cast<int>(random.between(1, 12));
    Ints from(random.between(1, 4), 1);
    Ints to(random.between(1, 4), 1);
    for (Index factors = random.between(0, 5); factors > 0; --factors) {
      const Index factor = random.one_in(50) ? 0 : random.between(2, 5);
      for (Ints* shape : {&from, &to}) (*shape)[random.between(0, std::ssize(*shape) - 1)] *= factor;
    }
    expect_reshaped(Decomposition::choose(ranks, from, random.options(from, ranks)),
                    Decomposition::choose(ranks, to, random.options(to, ranks)));
  }
}

TEST(Reshaping, EvenlySpacedRowsAreOnePiece) {
  const auto columns = Decomposition::choose(4, {1000, 1000}, {.ranks = {1, 4}});
  const Schedule schedule = reshape_schedule(columns, Decomposition::choose(4, {1'000'000}), 1);
  EXPECT_EQ(schedule.local.size(), 1U);
  ASSERT_EQ(schedule.sends.size(), 3U);
  ASSERT_EQ(schedule.receives.size(), 3U);
  for (const Message& message : schedule.sends) EXPECT_EQ(message.regions.size(), 1U);
  for (const Message& message : schedule.receives) EXPECT_EQ(message.pieces.size(), 1U);
}

TEST(Reshaping, TakesNoLongerForMoreCells) {
  constexpr Index side = Index{1} << 24;
  const auto rows = Decomposition::choose(1 << 20, {side, side}, {.ranks = {0, 1}});
  const Schedule schedule = reshape_schedule(rows, Decomposition::choose(1 << 20, {side * side}), 77);
  ASSERT_EQ(schedule.local.size(), 1U);
  EXPECT_EQ(schedule.local[0].runs[1].count, 16 * side);
  EXPECT_TRUE(schedule.sends.empty() && schedule.receives.empty());
}

}  // namespace
}  // namespace selvage::test
