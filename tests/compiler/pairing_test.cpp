// One process plays thousands of ranks, and every send must be the receive that its peer expects.
#include <gtest/gtest.h>

#include <map>

#include "compiler/sketch.hpp"
#include "schedule/ghosts.hpp"
#include "support/random.hpp"

namespace selvage::test {
namespace {

constexpr int many_ranks = 2016;
const Ints many_cells = {61, 50, 43};

/// What one end says of the messages from each rank to each other: the numbers of their regions, or their
/// size.
using Post = std::map<std::pair<int, int>, Ints>;

/// Returns the number of messages. The two ends of a reshape number the cells each in its own way.
template <class ScheduleOf>
std::size_t expect_paired(const ScheduleOf& schedule_of, bool is_reshape = false) {
  const auto contents = [&](const detail::Message& message) {
    Ints numbers = {message.cells()};
    if (is_reshape) return numbers;
    for (const detail::Region& region : message.regions) {
      for (const detail::Stride& axis : region)
        numbers.insert(numbers.end(), {axis.start, axis.step, axis.count});
    }
    return numbers;
  };
  Post sent;
  Post received;
  for (int rank = 0; rank < many_ranks; ++rank) {
    const detail::Schedule schedule = schedule_of(rank);
    for (const auto& message : schedule.sends)
      EXPECT_TRUE(sent.try_emplace({rank, message.peer}, contents(message)).second);
    for (const auto& message : schedule.receives) received[{message.peer, rank}] = contents(message);
  }
  EXPECT_TRUE(sent == received);
  return sent.size();
}

std::size_t expect_paired(const detail::StoredReduction& stored, const detail::Graph& graph) {
  const detail::Decomposition& source = graph.grid(stored.source);
  Post sent;
  Post received;
  for (int rank = 0; rank < many_ranks; ++rank) {
    const Index partials = partial_count(stored.reduction, source, rank);
    for (const detail::ReductionRound& round : rounds_of(stored.reduction, source, rank)) {
      if (round.to >= 0) sent[{rank, round.to}].push_back(partials);
      if (round.from >= 0) received[{round.from, rank}].push_back(partials);
    }
  }
  EXPECT_TRUE(sent == received);
  return sent.size();
}

std::size_t expect_paired(const detail::LoweredProgram& plan) {
  std::size_t messages = 0;
  for (const detail::Procedure* procedure : plan.procedures()) {
    for (const detail::Round& round : *procedure) {
      for (const detail::Exchange& exchange : round.exchanges) {
        for (const detail::Fetch& fetch : exchange) {
          messages += expect_paired(
              [&](int rank) { return detail::Scheduler(plan.graph, rank).schedule(fetch).schedule; },
              !fetch.moves.empty() && fetch.moves[0].kind == detail::Move::Kind::reshape);
        }
      }
      for (const detail::StoredReduction& stored : round.reductions)
        messages += expect_paired(stored, plan.graph);
    }
  }
  return messages;
}

/// The default grid, one with uneven and empty shards, and one adopted in a shuffled rank order.
std::vector<detail::Decomposition> many_grids() {
  Random random(3);
  const auto even = detail::Decomposition::choose(many_ranks, many_cells);
  const auto uneven = detail::Decomposition::choose(
      many_ranks, many_cells,
      {.ranks = {0, 12, 0}, .sizes = {{9, 0, 1, 1, 20, 0, 2, 3, 5, 7, 1, 4, 8, 0}, {}, {}}});
  std::vector<Box> boxes;
  for (const Index rank : random.permutation(many_ranks)) boxes.push_back(even.shard(static_cast<int>(rank)));
  return {even, uneven, detail::Decomposition::adopt(boxes)};
}

TEST(ThousandsOfRanks, PairUpInHalos) {
  const Boundaries walls = {Boundary::reflect(), Boundary::periodic(),
                            Boundary::sides(Boundary::constant(1), Boundary::open())};
  for (const detail::Decomposition& grid : many_grids()) {
    const auto paired = [&](const Stencil& stencil, const Boundaries& boundaries, unsigned staggered) {
      const std::vector<Box> offsets = stencil.boxes("test", 3);
      return expect_paired(
          [&](int rank) { return ghost_schedule(grid, offsets, boundaries, staggered, rank); });
    };
    Index busy = 0;
    for (int rank = 0; rank < many_ranks; ++rank) busy += grid.shard(rank).empty() ? 0 : 1;
    EXPECT_EQ(paired(Stencil::box(1), Boundary::periodic(), 0), 26 * busy);
    EXPECT_GT(paired(Stencil::star({{6, 1}, {0, 2}, {1, 1}}), walls, 0b101), busy);
    EXPECT_GT(paired(Stencil::offsets({{-7, 0, 1}, {0, 2, 0}}), Boundary::edge(), 0), busy);
  }
}

TEST(ThousandsOfRanks, PairUpInEveryMovementAndReduction) {
  using Results = std::vector<NodeId>;
  const Ranges part = {{3, 60, 2}, {0, 50}, {1, 43, 9}};
  const std::map<std::string, std::function<Results(Sketch&, NodeId)>> programs = {
      {"multi-rotate", [](Sketch& s, NodeId x) { return s.record.multi_rotate(x, 0, 6, 2); }},
      {"far rotation", [](Sketch& s, NodeId x) { return Results{s.rotate(s.rotate(x, 1, 23), 2, -19)}; }},
      {"shift", [](Sketch& s, NodeId x) { return Results{s.record.shift(x, 2, -30, Boundary::edge())}; }},
      {"multi-slice", [&](Sketch& s, NodeId x) { return s.record.multi_slice(x, part, 0, 2, 3); }},
      {"slice to another grid",
       [&](Sketch& s, NodeId x) { return Results{s.add(s.input({29, 50, 5}), s.record.slice(x, part))}; }},
      {"update",
       [&](Sketch& s, NodeId x) { return Results{s.record.update_slice(x, s.input({29, 50, 5}), part)}; }},
      {"transpose",
       [](Sketch& s, NodeId x) {
         return Results{s.add(s.input({43, 61, 50}), s.record.transpose(x, {2, 0, 1}))};
       }},
      {"reshape", [](Sketch& s, NodeId x) { return Results{s.record.reshape(x, {61, 50 * 43})}; }},
      {"broadcast",
       [](Sketch& s, NodeId x) { return Results{s.record.broadcast(s.input({1, 50, 1}), s.graph.grid(x))}; }},
      {"reductions", [](Sketch& s, NodeId x) {
         return Results{s.record.reduce(Operator::add, x, {}), s.record.reduce(Operator::maximum, x, 0)};
       }}};
  for (const detail::Decomposition& grid : many_grids()) {
    for (const auto& [name, program] : programs) {
      SCOPED_TRACE(name);
      Sketch s(many_ranks);
      for (const NodeId result : program(s, s.record.input(s.array(grid)))) s.output(result);
      EXPECT_GT(expect_paired(s.plan()), 500U);
    }
  }
}

TEST(ThousandsOfRanks, PairUpInBlockedSteps) {
  Sketch s(many_ranks);
  const NodeId u = s.input({700, 900});
  s.carry(u, s.add(s.three_points(u), s.record.shift(u, 1, 1, Boundary::symmetric())));
  const detail::LoweredProgram plan = s.plan({.steps_per_exchange = 3});
  ASSERT_EQ(plan.blocks.steps(), 3);
  EXPECT_GT(expect_paired(plan), 4U * many_ranks);
}

}  // namespace
}  // namespace selvage::test
