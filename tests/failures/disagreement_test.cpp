#include <sched.h>

#include <cstring>
#include <selvage/exchange/collectively.hpp>
#include <thread>

#include "comm/context/watchdog.hpp"
#include "failures/ring.hpp"
#include "geometry/text.hpp"

namespace selvage::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Disagreement : public testing::Test {
 protected:
  void SetUp() override {
    if (size_of() == 1) GTEST_SKIP() << "one rank always agrees";
  }
};

/// Runs `body(comm, is_odd)` on a communicator that it may spoil. The last rank is the odd one.
template <class Body>
void with_an_odd_rank(const Body& body) {
  with_settings([](detail::Settings& settings) { settings.stall_seconds = 0.01; },
                [&](MPI_Comm comm) { body(comm, rank_in(comm) == size_of(comm) - 1); });
}

/// The first error of `body` or of a gather after it, which stands for the rest of a program.
template <class Body>
std::string first_error(const Array<double>& x, const Body& body) {
  const std::string own = error_of(body);
  const std::string later = error_of([&] { std::ignore = gather(x); });
  return own != "no error" ? own : later;
}

Plan smoothing(const Array<double>& x, Index reach) {
  Program program;
  const Value<double> u = program.input(x);
  program.output(x, rotate(u, 0, reach) + rotate(u, 0, -1));
  return program.compile({.steps_per_exchange = 1});
}

TEST_F(Disagreement, InAFirstCallIsNamedOnEveryRankAndLeavesTheCommunicatorUsable) {
  with_an_odd_rank([](MPI_Comm comm, bool odd) {
    const Grid grid(comm, {4 * size_of(comm)});
    const Array<double> x = counting(grid);
    const Array<double> other = counting(comm, 7);
    const Array<double> plane(Grid(comm, {size_of(comm), 3}, {.ranks = {0, 1}}));
    const Ring ring(grid, {1, 1});
    const std::string last = "rank " + std::to_string(size_of(comm) - 1);

    EXPECT_ERROR(last + " gave the shape 8x9", Grid(comm, {8, odd ? 9 : 8}));
    EXPECT_ERROR("axis 0, amount 1, but " + last, rotate(x, 0, odd ? -5 : 1));
    EXPECT_ERROR("axis 1, amount 2;", rotate(plane, 1, odd ? 2 : 1));  // it sends nothing
    EXPECT_ERROR("left 0, right 2;", multi_rotate(x, 0, odd ? 0 : 2, 2));
    EXPECT_ERROR("ranges [1:3]", slice(x, {{odd ? 1 : 0, 3}}));
    EXPECT_ERROR("boundaries edge;", shift(x, 0, 1, odd ? Boundary::edge() : Boundary::reflect()));
    EXPECT_ERROR(last + " gave float64 cells of a 7 grid", gather(odd ? other : x));
    EXPECT_ERROR(last + " called max", odd ? max(x) : sum(x));
    EXPECT_ERROR("there is no axis 3", rotate(x, odd ? 3 : 0, 3));
    EXPECT_ERROR("where rank 0 has the offsets (-1) to (-1), " + last + " has the offsets (-1) to (0)",
                 Halo(grid, odd ? Stencil::offsets({{-1}, {0}, {2}}) : Stencil::offsets({{-1}, {2}}),
                      Boundary::edge()));
    EXPECT_ERROR("] [float64",
                 odd ? ring.halo.exchange(ring.cells, ring.cells) : ring.halo.exchange(ring.cells));
    EXPECT_ERROR(" = rotate(v0, 0, 2) ", smoothing(x, odd ? 2 : 1));
    EXPECT_THAT(error_of([&] {
                  odd ? ring.halo.exchange(ring.cells) : static_cast<void>(Grid::adopt(comm, grid.owned()));
                }),
                AllOf(HasSubstr("rank 0 called Grid::adopt"), HasSubstr(last + " called halo.exchange")));

    EXPECT_EQ(gather(rotate(x, 0, 1)), rotated_count(grid.size(), 1));
  });
}

TEST_F(Disagreement, BetweenRepeatedCallsWithOtherPeersIsNamedAndDoesNotHang) {
  with_an_odd_rank([](MPI_Comm comm, bool odd) {
    const Array<double> x = counting(comm, 4 * size_of(comm));
    const Ring upwind(x.grid(), {1, 0});
    const Ring downwind(x.grid(), {0, 1});
    for (const Ring* ring : {&upwind, &downwind}) ring->halo.exchange(ring->cells);
    const Ring& mine = odd ? downwind : upwind;
    mine.fill(1);
    EXPECT_THAT(first_error(x, [&] { mine.halo.exchange(mine.cells); }),
                AllOf(HasSubstr("reaches {{1, 0}}"), HasSubstr("reaches {{0, 1}}")));
    EXPECT_TRUE(mine.is_untouched() || mine.wrong(1) == 0);
  });
}

TEST_F(Disagreement, BetweenARepeatedCallAndANewOneSpoilsTheCommunicator) {
  with_an_odd_rank([](MPI_Comm comm, bool odd) {
    const Array<double> x = counting(comm, 4 * size_of(comm));
    std::ignore = rotate(x, 0, 1);
    EXPECT_THAT(first_error(x, [&] { std::ignore = rotate(x, 0, odd ? 2 : 1); }),
                AllOf(HasSubstr("amount 1"), HasSubstr("amount 2")));
    EXPECT_ERROR("cannot be used after this error", rotate(x, 0, 1));
  });
  EXPECT_EQ(gather(rotate(counting(MPI_COMM_WORLD, 5), 0, 1)), rotated_count(5, 1));
}

TEST_F(Disagreement, EndsALoopThatOnlyTests) {
  with_an_odd_rank([](MPI_Comm comm, bool odd) {
    const Array<double> x = counting(comm, size_of(comm));
    const Ring ring(x.grid(), {1, 1});
    ring.halo.exchange(ring.cells);
    const auto poll = [&] {
      for (Pending pending = ring.halo.start(ring.cells); !pending.test();) sched_yield();
    };
    EXPECT_THAT(first_error(x, [&] { odd ? static_cast<void>(sum(x)) : poll(); }),
                AllOf(HasSubstr("called sum"), HasSubstr("called halo.exchange")));
  });
}

TEST_F(Disagreement, OnTheNumberOfStepsIsNamed) {
  with_an_odd_rank([](MPI_Comm comm, bool odd) {
    const Array<double> x = counting(comm, 4 * size_of(comm));
    const Plan plan = smoothing(x, 1);
    EXPECT_THAT(first_error(x, [&] { plan.run(odd ? 11 : 10); }),
                AllOf(HasSubstr("10 steps"), HasSubstr("11 steps")));
  });
}

/// A plan that adds the last of its parameters to x, after a rotation by `reach`.
Plan adding(const Array<double>& x, std::span<Parameter<double>> parameters, Index reach) {
  Program program;
  for (Parameter<double>& parameter : parameters) parameter = program.parameter(0.5);
  program.output(x, rotate(program.input(x), 0, reach) + parameters.back());
  return program.compile();
}

TEST_F(Disagreement, OnAParameterIsNamedWhetherOrNotCellsTravel) {
  for (const Index reach : {1, 0}) {
    with_an_odd_rank([&](MPI_Comm comm, bool odd) {
      const Array<double> x = counting(comm, 4 * size_of(comm));
      std::array<Parameter<double>, 1> parameters;
      const Plan plan = adding(x, parameters, reach);
      plan.run(2);
      parameters[0].set(odd ? 2.5 : 1.5);
      EXPECT_THAT(first_error(x, [&] { plan.run(2); }),
                  AllOf(HasSubstr("with the parameter 1.5"), HasSubstr("with the parameter 2.5")));
    });
  }
}

TEST_F(Disagreement, OnTheLastOfManyParametersIsFound) {
  with_an_odd_rank([](MPI_Comm comm, bool odd) {
    const Array<double> x = counting(comm, 4 * size_of(comm));
    std::array<Parameter<double>, 6> parameters;
    const Plan plan = adding(x, parameters, 1);
    if (odd) parameters.back().set(1);
    EXPECT_THAT(first_error(x, [&] { plan.run(); }),
                AllOf(HasSubstr("disagree"), HasSubstr("parameters 0.5, 0.5, 0.5, 0.5 and 2 more")));
  });
}

TEST_F(Disagreement, OnTheStepIsNamedIfThePlanReadsIt) {
  with_an_odd_rank([](MPI_Comm comm, bool odd) {
    const Array<double> x = counting(comm, 4 * size_of(comm));
    const Plan timeless = smoothing(x, 1);
    timeless.set_steps(odd ? 7 : 3);
    EXPECT_EQ(first_error(x, [&] { timeless.run(); }), "no error");

    Program program;
    program.output(x, rotate(program.input(x), 0, 1) + cast<double>(program.step()));
    const Plan plan = program.compile();
    plan.set_steps(odd ? 7 : 3);
    EXPECT_THAT(first_error(x, [&] { plan.run(); }),
                AllOf(HasSubstr("from step 3"), HasSubstr("from step 7")));
  });
}

TEST_F(Disagreement, OnTheConstantOfAShiftIsNamed) {
  with_an_odd_rank([](MPI_Comm comm, bool odd) {
    const Array<double> x = counting(comm, 4 * size_of(comm));
    const Boundary wall = Boundary::constant(odd ? 2.5 : 1.5);
    const auto is_named = AllOf(HasSubstr("constant 1.5"), HasSubstr("constant 2.5"));
    const auto compile = [&] {
      Program program;
      program.output(x, shift(program.input(x), 0, 1, wall));
      std::ignore = program.compile();
    };
    EXPECT_THAT(error_of(compile), is_named);
    EXPECT_THAT(error_of([&] { std::ignore = shift(x, 0, 1, wall); }), is_named);

    // The wall that is not crossed does not count, nor does the type in which the constant is given.
    const Boundary three = odd ? Boundary::constant(3) : Boundary::constant(3.0F);
    EXPECT_EQ(gather(shift(x, 0, 1, Boundary::sides(wall, three))).back(), 3);
    EXPECT_THAT(first_error(x, [&] { std::ignore = shift(x, 0, 1, wall); }), is_named);
  });
}

struct Padded {
  char letter;
  double number;
};

TEST_F(Disagreement, IsNotInPaddingOrInTheConstantOfAHalo) {
  const Grid grid(MPI_COMM_WORLD, {size_of()});
  Padded cell;
  std::memset(&cell, rank_in(), sizeof(cell));
  cell.letter = 'a';
  cell.number = 2;
  EXPECT_EQ(gather(shift(Array<Padded>(grid), 0, 1, Boundary::constant(cell))).back().number, 2);

  const Halo halo(grid, Stencil::star(size_of()), Boundary::constant(rank_in()));
  Values view(halo.extents()[0], -1);
  for (int i = 0; i < 2; ++i) halo.exchange(halo.of(view.data(), halo.extents()));
  EXPECT_EQ(view.front(), rank_in());
}

TEST_F(Disagreement, IsNotLookedForWithMessagesWhenValuesChangeAlike) {
  const Array<double> x = counting(MPI_COMM_WORLD, 4 * size_of());
  const Array<double> result(x.grid());
  std::array<Parameter<double>, 1> parameters;
  const Plan plan = adding(x, parameters, 1);
  const auto step = [&](double value) {
    parameters[0].set(value);
    plan.run();
    shift(x, 0, 1, Boundary::constant(value), result);
  };
  step(1);
  const detail::Ledger& ledger = detail::Context::find(MPI_COMM_WORLD)->watchdog().ledger;
  const Index checks = ledger.checks;
  step(2);
  EXPECT_EQ(ledger.checks, checks);
  EXPECT_EQ(gather(result).back(), 2);
}

TEST_F(Disagreement, OnTheOrderOfLabelledViewsSwapsNoCells) {
  with_an_odd_rank([](MPI_Comm comm, bool odd) {
    const Grid grid(comm, {size_of(comm)});
    const Ring u(grid, {1, 1}, "u");
    const Ring v(grid, {1, 1}, "v");
    u.fill(1);
    v.fill(2);
    const std::string error = error_of([&] { u.halo.exchange((odd ? v : u).cells, (odd ? u : v).cells); });
    const bool meets_odd = odd || rank_in(comm) == 0 || rank_in(comm) == size_of(comm) - 2;
    EXPECT_THAT(error, HasSubstr(meets_odd ? "the same labels, but in different orders" : "no error"));
    EXPECT_TRUE(meets_odd ? u.is_untouched() && v.is_untouched() : u.wrong(1) + v.wrong(2) == 0);

    const Ring own(grid, {1, 1}, odd ? "a" : "z");
    own.fill(3);
    u.halo.exchange(u.cells, own.cells);
    EXPECT_EQ(u.wrong(1) + own.wrong(3), 0);
  });
}

TEST_F(Disagreement, IsNotLookedForWithMessagesOnceACallIsAgreed) {
  const Array<double> x = counting(MPI_COMM_WORLD, 4 * size_of());
  const Ring ring(x.grid(), {1, 1});
  const Plan plan = smoothing(x, 1);
  const auto step = [&] {
    ring.halo.exchange(ring.cells);
    std::ignore = rotate(x, 0, 1);
    plan.run();
  };
  step();
  const detail::Ledger& ledger = detail::Context::find(MPI_COMM_WORLD)->watchdog().ledger;
  const Index checks = ledger.checks;
  const Index peers = std::min(size_of() - 1, 2);
  const Traffic before = traffic(MPI_COMM_WORLD);
  step();
  EXPECT_EQ(ledger.checks, checks);
  EXPECT_EQ((traffic(MPI_COMM_WORLD) - before).messages, peers + 1 + peers);
}

TEST_F(Disagreement, IsLookedForOnceInEachOfManyCalls) {
  const Array<double> x = counting(MPI_COMM_WORLD, 200);
  const Array<double> result(x.grid());
  const auto step = [&] {
    for (Index amount = 0; amount < 60; ++amount) rotate(x, 0, amount, result);
  };
  step();
  const detail::Ledger& ledger = detail::Context::find(MPI_COMM_WORLD)->watchdog().ledger;
  const Index checks = ledger.checks;
  step();
  EXPECT_EQ(ledger.checks, checks);
}

TEST_F(Disagreement, OfAViewInARepeatedCallReachesTheRanksThatGoOn) {
  with_an_odd_rank([](MPI_Comm comm, bool odd) {
    const Ring ring(Grid(comm, {size_of(comm)}), {1, 1});
    const Ring::Line wrong("wrong", 9);
    const std::string error = error_of([&] {
      for (int step = 0; step < 10; ++step) ring.halo.exchange(odd && step == 2 ? wrong : ring.cells);
    });
    EXPECT_THAT(error, testing::ContainsRegex("\"wrong\" is 9, but rank|could not use its arguments"));
    MPI_Barrier(comm);
  });
}

TEST_F(Disagreement, ThatAllRanksRecoverFromLeavesASlowRankUnblamed) {
  const auto patient = [](detail::Settings& settings) { settings.stall_seconds = 0.25; };
  with_settings(patient, [](MPI_Comm comm) {
    const bool odd = rank_in(comm) == 0;
    const Ring ring(Grid(comm, {size_of(comm)}), {1, 1});
    const Ring::Line wrong("wrong", 9);
    ring.halo.exchange(ring.cells);
    std::ignore = error_of([&] { ring.halo.exchange(odd ? wrong : ring.cells); });
    for (int step = 0; step < 3; ++step) {
      if (odd && step == 2) std::this_thread::sleep_for(std::chrono::milliseconds(600));
      ring.fill(step);
      EXPECT_EQ(error_of([&] { ring.halo.exchange(ring.cells); }), "no error");
      EXPECT_EQ(ring.wrong(step), 0);
    }
  });
}

TEST_F(Disagreement, IsNotInStartingAnExchangeThatOthersRunWhole) {
  for (const auto& [name, adjust] : paths()) {
    SCOPED_TRACE(name);
    with_settings(adjust, [](MPI_Comm comm) {
      const Ring ring(Grid(comm, {size_of(comm)}), {1, 1});
      ring.fill(1);
      rank_in(comm) == 0 ? ring.halo.start(ring.cells).finish() : exchange(ring.halo.of(ring.cells));
      EXPECT_EQ(ring.wrong(1), 0);
    });
  }
}

TEST_F(Disagreement, IsNotInAWaitThatEndedBeforeThePeerLeft) {
  detail::Watchdog watchdog(MPI_COMM_WORLD);
  if (rank_in() != 0) {
    watchdog.ledger.enter(detail::Call::of("a call that then fails", ""), detail::Ledger::Occurrence::first);
    watchdog.report_stuck(0, false);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  watchdog.leave("freed the communicator");
  for (; !watchdog.is_closed(); sched_yield()) watchdog.poll();
  EXPECT_TRUE(watchdog.has_ended_well());
}

TEST_F(Disagreement, IsNotInCountingFromOneAsFortranDoes) {
  const Halo halo(Grid(MPI_COMM_WORLD, {size_of()}), Stencil::star(0), Boundary::periodic());
  std::array faces = {1.0 * rank_in(), -1.0};
  detail::first_index() = rank_in() % 2;
  EXPECT_EQ(error_of([&] { halo.exchange(halo.of(faces.data(), {2}).staggered(0)); }), "no error");
  detail::first_index() = 0;
  EXPECT_EQ(faces[1], (rank_in() + 1) % size_of());
}

/// Calls of every kind, each of which checks what it gets.
class Repertoire {
 public:
  static constexpr Index size = 7;

  explicit Repertoire(const Grid& grid) : x_(counting(grid)), both_(grid, {1, 1}), upwind_(grid, {2, 0}) {}

  void call(Index which, Index round) const {
    const Index n = x_.grid().size();
    if (which < 2) {
      const Ring& ring = which == 0 ? both_ : upwind_;
      ring.fill(round);
      ring.halo.exchange(ring.cells);
      EXPECT_EQ(ring.wrong(round), 0);
    } else if (which < 6) {
      const Index amount = std::array<Index, 4>{1, -1, n / 2, 0}[which - 2];
      EXPECT_EQ(shard_of(rotate(x_, 0, amount)), shard_of(rotated_count(n, amount), x_.grid()));
    } else {
      EXPECT_EQ(sum(x_).item(), n * (n - 1) / 2);
    }
  }

  [[nodiscard]] const Array<double>& array() const { return x_; }

 private:
  Array<double> x_;
  Ring both_;
  Ring upwind_;
};

TEST_F(Disagreement, OfAnyRankInAnyCallReachesEveryRankAndGivesNoWrongCell) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    with_an_odd_rank([&](MPI_Comm comm, bool /*odd*/) {
      Random random(seed);
      const Ints shape = {random.between(4, 20)};
      const Repertoire repertoire(random_grid(random, comm, shape));
      for (Index which = 0; which < Repertoire::size; ++which) {
        if (!random.one_in(5)) repertoire.call(which, 0);
      }
      Ints calls(6);
      for (Index& which : calls) which = random.between(0, Repertoire::size - 1);
      Ints odd_calls = calls;
      const Index at = random.between(0, 5);
      if (random.one_in(3)) {
        odd_calls.erase(odd_calls.begin() + at);
      } else {
        odd_calls[at] = (calls[at] + random.between(1, Repertoire::size - 1)) % Repertoire::size;
      }
      if (rank_in(comm) == random.between(0, size_of(comm) - 1)) calls = odd_calls;
      const std::string error = error_of([&] {
        for (Index i = 0; i < std::ssize(calls); ++i) repertoire.call(calls[i], i + 1);
        std::ignore = gather(repertoire.array());
      });
      EXPECT_THAT(
          error, testing::ContainsRegex("ranks [0-9] and [0-9] (disagree|are out of step|are in different)"));
      MPI_Barrier(comm);
    });
  }
}

TEST(Collectively, EveryRankGetsTheErrorOfTheLowestThatFailsAndGoesOn) {
  on_ranks(size_of(), [](MPI_Comm comm) {
    const int first = size_of(comm) / 2;
    const auto work = [&] {
      if (rank_in(comm) >= first) throw std::out_of_range("trouble on " + std::to_string(rank_in(comm)));
    };
    const std::string expected = "trouble on " + std::to_string(first);
    EXPECT_EQ(error_of([&] { collectively(comm, work); }), expected);
    const Grid grid(comm, {8});
    EXPECT_EQ(error_of([&] { collectively(comm, work); }), expected);
    int runs = 0;
    collectively(comm, [&] { ++runs; });
    EXPECT_EQ(runs, 1);
  });
  EXPECT_ERROR("collectively: the communicator is MPI_COMM_NULL", collectively(MPI_COMM_NULL, [] {}));
}

}  // namespace
}  // namespace selvage::test
