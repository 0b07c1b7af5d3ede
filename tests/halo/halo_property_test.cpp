// Random halos on random views. Whole memory is compared, so a cell that should not be written is checked
// too.
#include <list>
#include <selvage/array/operations.hpp>

#include "halo/halo_model.hpp"

namespace selvage::test {
namespace {

constexpr int seeds = 100;

/// Runs `body(comm, random, mine)`, where `mine` differs from rank to rank.
template <class Body>
void for_each_seed(const Body& body) {
  on_every_path(seeds, [&](MPI_Comm comm, Random& random) {
    Random mine(random.between(0, 1'000'000) + rank_in(comm));
    body(comm, random, mine);
  });
}

double value_at(const HaloModel& model, const Ints& point) {
  return static_cast<double>(flat(model.points(), point) + 1);
}

/// Numbers the owned cells, and returns what the memory should hold after an exchange.
Values prepare(HaloModel& model) {
  Values expected = model.memory;
  for (const Ints& cell : model.cells()) {
    const Index at = model.place(cell);
    if (model.owns(cell)) expected[at] = model.memory[at] = value_at(model, cell);
    if (const auto source = model.source(cell)) {
      expected[at] =
          (source->negate ? -1 : 1) * (source->point ? value_at(model, *source->point) : source->constant);
    }
  }
  return expected;
}

void fill_randomly(HaloModel& model, Random& mine) {
  for (double& cell : model.memory) cell = static_cast<double>(mine.between(-50, 50));
}

double sum_over_ranks(MPI_Comm comm, double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, comm);
  return value;
}

TEST(HaloProperty, WritesExactlyTheGhostsThatCanBeRead) {
  for_each_seed([](MPI_Comm comm, Random& random, Random& mine) {
    std::list<HaloModel> models;
    std::vector<Field> fields;
    std::vector<Values> expected;
    for (Index count = random.between(1, 3); count > 0; --count) {
      expected.push_back(prepare(models.emplace_back(comm, random, mine)));
      fields.push_back(models.back().field());
    }
    const Traffic before = traffic(comm);
    exchange(fields);
    EXPECT_LE((traffic(comm) - before).exchanges, 1);
    EXPECT_LT((traffic(comm) - before).messages, size_of(comm));
    for (auto wanted = expected.begin(); const HaloModel& model : models) EXPECT_EQ(model.memory, *wanted++);
  });
}

TEST(HaloProperty, SendsEachCellThatARankNeedsOnce) {
  for_each_seed([](MPI_Comm comm, Random& random, Random& mine) {
    HaloModel model(comm, random, mine);
    std::set<Ints> needed;
    for (const Ints& cell : model.cells()) {
      const auto source = model.source(cell);
      if (source && source->point && !model.owns(*source->point)) needed.insert(*source->point);
    }
    const double cells = sum_over_ranks(comm, static_cast<double>(needed.size()));
    EXPECT_EQ(total_traffic(comm, [&] { exchange(model.field()); }).bytes, 8 * cells);
  });
}

TEST(HaloProperty, PendingExchangesFinishInAnyOrder) {
  on_every_path(12, [](MPI_Comm comm, Random& random) {
    Random mine(random.between(0, 1'000'000) + rank_in(comm));
    std::vector<HaloModel> models;
    for (Index count = random.between(2, 12); count > 0; --count) models.emplace_back(comm, random, mine);
    for (int round = 0; round < 2; ++round) {
      std::vector<Values> expected;
      std::vector<Pending> pending;
      for (HaloModel& model : models) {
        std::fill(model.memory.begin(), model.memory.end(), sentinel);
        expected.push_back(prepare(model));
        pending.push_back(start(model.field()));
      }
      for (const Index i : mine.permutation(std::ssize(models))) {
        switch (mine.between(0, 2)) {
          case 0: pending[i].finish(); break;
          case 1: pending[i] = {}; break;
          default:
            while (!pending[i].test()) sched_yield();
        }
        EXPECT_EQ(models[i].memory, expected[i]);
      }
    }
  });
}

TEST(HaloProperty, AccumulateIsTheAdjointOfExchange) {
  for_each_seed([](MPI_Comm comm, Random& random, Random& mine) {
    HaloModel model(comm, random, mine);
    fill_randomly(model, mine);
    const Values x = model.memory;
    exchange(model.field());
    const Values filled = model.memory;
    fill_randomly(model, mine);
    const Values y = model.memory;
    accumulate(model.field());

    // The map from owned cells to owned cells and ghosts is linear, but for the constants.
    double forward = 0;
    double backward = 0;
    for (const Ints& cell : model.cells()) {
      const Index at = model.place(cell);
      const auto source = model.source(cell);
      if (model.owns(cell) || (source && source->point)) forward += filled[at] * y[at];
      if (model.owns(cell)) backward += x[at] * model.memory[at];
    }
    EXPECT_EQ(sum_over_ranks(comm, forward), sum_over_ranks(comm, backward));
  });
}

TEST(HaloProperty, AccumulateCombinesEachGhostWithItsSource) {
  for_each_seed([](MPI_Comm comm, Random& random, Random& mine) {
    HaloModel model(comm, random, mine);
    const Index kind = random.between(0, 2);
    const MPI_Op operations[] = {MPI_SUM, MPI_MIN, MPI_MAX};
    const double identities[] = {0, 1e9, -1e9};
    fill_randomly(model, mine);
    Values whole(cell_count(model.points()), identities[kind]);
    for (const Ints& cell : model.cells()) {
      const auto source = model.owns(cell) ? HaloModel::Source{cell} : model.source(cell);
      if (!source || !source->point) continue;
      const double value = (source->negate ? -1 : 1) * model.memory[model.place(cell)];
      MPI_Reduce_local(&value, &whole[flat(model.points(), *source->point)], 1, MPI_DOUBLE, operations[kind]);
    }
    MPI_Allreduce(MPI_IN_PLACE, whole.data(), static_cast<int>(whole.size()), MPI_DOUBLE, operations[kind],
                  comm);
    Values expected = model.memory;
    for (const Ints& cell : model.cells()) {
      if (model.owns(cell)) expected[model.place(cell)] = whole[flat(model.points(), cell)];
    }
    accumulate(static_cast<Combine>(kind), model.field());
    EXPECT_EQ(model.memory, expected);
  });
}

TEST(HaloProperty, CopyMovesTheOwnedCellsToAnArrayAndBack) {
  for_each_seed([](MPI_Comm comm, Random& random, Random& mine) {
    HaloModel model(comm, random, mine);
    prepare(model);
    const Values original = model.memory;
    const Ints shape = model.in_view_order(model.points());
    Values expected(cell_count(shape));
    for (const Ints& point : indices_of(model.points())) {
      expected[flat(shape, model.in_view_order(point))] = value_at(model, point);
    }
    const Array<double> array(random_grid(random, comm, shape));
    copy(model.field(), array);
    EXPECT_EQ(gather(array), expected);
    std::fill(model.memory.begin(), model.memory.end(), sentinel);
    copy(array, model.field());
    EXPECT_EQ(model.memory, original);
  });
}

TEST(HaloProperty, TheInteriorReadsNoGhostAndTheRimIsTheRest) {
  for_each_seed([](MPI_Comm comm, Random& random, Random& mine) {
    const HaloModel model(comm, random, mine);
    const Halo& halo = model.halo;
    for (const Ints& cell : indices_of(halo.extents())) {
      const auto stays_inside = [&](Ints offset) {
        for (std::size_t a = 0; a < cell.size(); ++a) offset[a] += cell[a];
        return halo.owned().contains(offset);
      };
      const bool owned = halo.owned().contains(cell);
      const bool inner = owned && std::all_of(model.offsets().begin(), model.offsets().end(), stays_inside);
      EXPECT_EQ(halo.interior().contains(cell), inner);
      EXPECT_EQ(std::count_if(halo.rim().begin(), halo.rim().end(),
                              [&](const Box& box) { return box.contains(cell); }),
                owned && !inner ? 1 : 0);
    }
  });
}

}  // namespace
}  // namespace selvage::test
