#include <unistd.h>

#include "exchange/device/device_field.hpp"
#include "kernels/device/device_index.hpp"

namespace selvage::test {
namespace {

/// About 10 ms for one thread of a GPU. On the host a kernel is over when it returns, so nothing is gained by
/// waiting.
constexpr Index slow = detail::runs_on_host<ExecutionSpace> ? 100 : 500'000;

struct SlowSumOfGhosts {
  Line line;
  Line sum;

  KOKKOS_FUNCTION void operator()(Index /*thread*/) const {
    volatile double idle = 0;
    for (Index i = 0; i < slow; ++i) idle = idle + 1;
    sum(0) = line(0) + line(line.extent(0) - 1);
  }
};

Halo ring_of(MPI_Comm comm, const Widths& radius) {
  return {Grid(comm, {2 * size_of(comm)}), Stencil::star(radius), Boundary::periodic()};
}

TEST(Device, BothSidesOfAPeriodicAxisArriveUnswapped) {
  on_every_device_path([](MPI_Comm comm) {
    for (const Widths& radius : {Widths(1), Widths{{1, 2}}}) {
      const Halo halo = ring_of(comm, radius);
      const Line u = numbered_line(halo);
      halo.exchange(u);
      EXPECT_EQ(values_of(u), wrapped_line(halo));
    }
  });
}

TEST(Device, AnExchangeWaitsForTheKernelBeforeIt) {
  on_every_device_path([](MPI_Comm comm) {
    const Halo halo = ring_of(comm, 1);
    const Line u = numbered_line(halo);
    for (int step = 0; step < 100; ++step) {
      SlowFill{u, 1, 3, static_cast<double>(step), 0, slow}.launch();
      halo.exchange(ExecutionSpace(), u);
      EXPECT_EQ(values_of(u), Values(4, step));
    }
  });
}

TEST(Device, GhostsStayUntilAKernelThatReadsThemIsDone) {
  on_every_device_path([](MPI_Comm comm) {
    const Halo halo = ring_of(comm, 1);
    const Line u = numbered_line(halo);
    const Line sum("sum", 1);
    SlowFill{u, 1, 3, 1, 0, 0}.launch();
    halo.exchange(u);
    SlowFill{u, 1, 3, 2, 0, 0}.launch();
    if (rank_in(comm) == 0) {
      usleep(20'000);
      Kokkos::parallel_for("sum", detail::IndexRange<ExecutionSpace>(0, 1), SlowSumOfGhosts{u, sum});
    }
    halo.exchange(u);
    EXPECT_EQ(values_of(sum), Values{rank_in(comm) == 0 ? 2.0 : 0.0});
    EXPECT_EQ(values_of(u), Values(4, 2));
  });
}

TEST(Device, AnIndexIsWrittenInTheOrderOfItsQueue) {
  const detail::Queue queue;
  detail::DeviceBuffer cell;
  cell.reserve(sizeof(Index));
  for (const Index step : {Index{3}, Index{1} << 40}) detail::write_index(queue, cell.data(), step);
  Index written = 0;
  queue.download(reinterpret_cast<std::byte*>(&written), cell.data(), sizeof(written));
  queue.fence();
  EXPECT_EQ(written, Index{1} << 40);
}

TEST(Device, HostAndDeviceViewsShareAMessage) {
  const Halo halo = ring_of(MPI_COMM_WORLD, 1);
  const Line u = numbered_line(halo);
  Values host = values_of(u);
  const Traffic sent =
      total_traffic(MPI_COMM_WORLD, [&] { exchange(halo.of(u), halo.of(host.data(), halo.extents())); });
  EXPECT_EQ(values_of(u), wrapped_line(halo));
  EXPECT_EQ(host, wrapped_line(halo));
  EXPECT_EQ(sent.messages, size_of() * std::min(size_of() - 1, 2));
}

TEST(Device, RanksInDifferentExchangesAreToldBeforeAnythingIsUnpacked) {
  if (size_of() != 2) GTEST_SKIP() << "both ranks must be peers of each other alone";
  on_every_device_path([](MPI_Comm comm) {
    const Halo halo = ring_of(comm, 1);
    const Line u = numbered_line(halo);
    halo.exchange(u);
    halo.accumulate(u);
    const Line untouched = numbered_line(halo);
    const Values before = values_of(untouched);
    const std::string error =
        error_of([&] { rank_in(comm) == 0 ? halo.exchange(untouched) : halo.accumulate(untouched); });
    EXPECT_THAT(error, testing::AllOf(testing::HasSubstr("disagree"),
                                      testing::HasSubstr("but rank 1 called halo.accumulate")));
    EXPECT_EQ(values_of(untouched), before);
    const Line wrong("wrong", rank_in(comm) == 0 ? 9 : 4);
    EXPECT_ERROR(rank_in(comm) == 0 ? "must be 4" : "rank 0 could not use its arguments",
                 halo.exchange(wrong));
    const Line fresh = numbered_line(halo);
    halo.exchange(fresh);
    EXPECT_EQ(values_of(fresh), wrapped_line(halo));
  });
}

TEST(Device, AParameterThatDiffersInARepeatedRunIsFound) {
  if (size_of() != 2) GTEST_SKIP() << "both ranks must be peers of each other alone";
  on_every_device_path([](MPI_Comm comm) {
    Program program;
    const Array<double> x(Grid(comm, {8}));
    const Parameter<double> rate = program.parameter(1.0);
    program.output(x, rate * (rotate(program.input(x), 0, 1) + rotate(program.input(x), 0, -1)));
    const Plan plan = program.compile();
    plan.run();
    rate.set(1.0 + rank_in(comm));
    EXPECT_ERROR("disagree", plan.run());
  });
}

TEST(Device, AMessageOfAnotherSizeIsAnErrorAtBothEndsAndIsNotUnpacked) {
  if (size_of() != 2) GTEST_SKIP() << "both ranks must be peers of each other alone";
  on_every_device_path([](MPI_Comm comm) {
    const Grid grid(comm, {16});
    const Halo narrow(grid, Stencil::star(1), Boundary::periodic());
    const Halo wide(grid, Stencil::star(3), Boundary::periodic());
    narrow.exchange(numbered_line(narrow));
    wide.exchange(numbered_line(wide));
    const auto& transport = detail::Context::find(comm)->device.transport;
    if (transport && transport->stream() != nullptr) return;  // NCCL's behaviour is undefined
    const Halo& mine = rank_in(comm) == 0 ? narrow : wide;
    const Line u = numbered_line(mine);
    const Values before = values_of(u);
    EXPECT_ERROR("halo.exchange: ranks 0 and 1 disagree", mine.exchange(u));
    EXPECT_EQ(values_of(u), before);
    const Line fresh = numbered_line(wide);
    wide.exchange(fresh);
    EXPECT_EQ(values_of(fresh), wrapped_line(wide));
  });
}

}  // namespace
}  // namespace selvage::test
