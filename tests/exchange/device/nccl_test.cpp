// The NCCL transport against the double, which shows how it uses NCCL and can be made to fail.
#include "bench/nccl_suite.hpp"
#include "exchange/device/device_field.hpp"
#include "exchange/device_path.hpp"

namespace selvage::test {
namespace {

using detail::Settings;

Halo ring(MPI_Comm comm) { return {Grid(comm, {4 * size_of(comm)}), Stencil::star(1), Boundary::periodic()}; }

class NcclOnTheDouble : public testing::Test {
 protected:
  void SetUp() override { nccl_double() = {}; }

  void TearDown() override {
    EXPECT_THAT(nccl_double().broken_rules, testing::IsEmpty());
    nccl_double() = {};
  }

  /// The way that device cells take with `auto`.
  static std::string automatic_choice(bool mpi_reads_device) {
    std::string name;
    const auto change = [&](Settings& settings) {
      use_nccl(settings);
      settings.transport = Settings::Choice::automatic;
      settings.mpi_reads_device = mpi_reads_device;
    };
    with_settings(change, [&](MPI_Comm comm) {
      const Halo halo = ring(comm);
      const Line u = numbered_line(halo);
      halo.exchange(u);
      EXPECT_EQ(values_of(u), wrapped_line(halo));
      name = detail::Context::find(comm)->device.name;
    });
    return name;
  }
};

TEST_F(NcclOnTheDouble, AnExchangeIsOneGroupThatTheHostDoesNotWaitFor) {
  if (size_of() == 1) GTEST_SKIP() << "one rank sends nothing";
  with_settings(use_nccl, [](MPI_Comm comm) {
    const Halo halo = ring(comm);
    const Line u = numbered_line(halo);
    const Line v = numbered_line(halo);
    const Values before = values_of(u);
    Pending pending = halo.start(u, v);
    EXPECT_EQ(nccl_double().groups, 1);
    EXPECT_EQ(nccl_double().sends, std::min(size_of(comm) - 1, 2));
    EXPECT_EQ(nccl_double().host_waits, 0);
    EXPECT_EQ(values_of(u), before);
    pending.finish();
    EXPECT_EQ(values_of(v), wrapped_line(halo));
  });
}

TEST_F(NcclOnTheDouble, StartsOnItsDeviceAndEndsInOrderWithAnExchangeStillPending) {
  Pending pending;
  Line u;
  with_settings(use_nccl, [&](MPI_Comm comm) {
    const Halo halo = ring(comm);
    u = numbered_line(halo);
    pending = halo.start(u);
  });
  std::vector<std::string> expected = {"cudaSetDevice",    "ncclGetUniqueId", "ncclCommInitRankConfig",
                                       "ncclCommFinalize", "ncclCommDestroy", "cudaStreamDestroy"};
  if (rank_in() > 0) expected.erase(expected.begin() + 1);
  EXPECT_EQ(nccl_double().calls, expected);
  EXPECT_EQ(values_of(u).back(), (4 * rank_in() + 4) % (4 * size_of()));
}

TEST_F(NcclOnTheDouble, WhatCannotWorkIsAnErrorOnEveryRank) {
  const auto expect_refusal = [](const std::string& cause) {
    with_settings(use_nccl, [&](MPI_Comm comm) {
      const Halo halo = ring(comm);
      EXPECT_ERROR(cause, halo.exchange(numbered_line(halo)));
    });
    nccl_double() = {};
  };
  nccl_double().devices = rank_in() == size_of() - 1 ? 0 : 64;
  expect_refusal("on rank " + std::to_string(size_of() - 1) + ", there is no GPU");
  nccl_double().id_fails = true;
  expect_refusal("on rank 0, ncclGetUniqueId failed");
  if (size_of() == 1) GTEST_SKIP() << "the rest needs 2 ranks";
  nccl_double().devices = size_of() - 1;
  expect_refusal("is also that of rank 0");
}

TEST_F(NcclOnTheDouble, AutoTakesNcclThenGpuAwareMpiThenTheHost) {
  if (size_of() == 1) GTEST_SKIP() << "one rank does not start NCCL";
  EXPECT_EQ(automatic_choice(true), "NCCL");
  nccl_double().devices = 1;
  EXPECT_EQ(automatic_choice(true), "GPU-aware MPI");
  EXPECT_THAT(automatic_choice(rank_in() > 0), testing::HasSubstr("host"));
}

TEST_F(NcclOnTheDouble, TheReportSaysWhichWayAndWhy) {
  if (size_of() == 1) GTEST_SKIP() << "one rank does not start NCCL";
  nccl_double().devices = 1;
  setenv("SELVAGE_REPORT", "1", 1);
  testing::internal::CaptureStderr();
  static_cast<void>(automatic_choice(false));
  const std::string report = testing::internal::GetCapturedStderr();
  unsetenv("SELVAGE_REPORT");
  EXPECT_THAT(report, testing::ContainsRegex(
                          rank_in() == 0 ? "travel by the host.*not by NCCL.*also that of rank 0" : "^$"));
}

TEST_F(NcclOnTheDouble, TheReportSaysWhyAnMpiWasPreferredOrPassedOver) {
  if (size_of() == 1) GTEST_SKIP() << "one rank does not start NCCL";
  const auto report_with = [](const detail::MpiFacts& mpi) {
    const auto one_rank_a_node = [](Settings& settings) {
      use_nccl(settings);
      settings.transport = Settings::Choice::automatic;
      settings.ranks_per_node = 1;
      settings.report = true;
    };
    testing::internal::CaptureStderr();
    with_settings(one_rank_a_node, [&](MPI_Comm comm) {
      detail::open_device_path("test", *detail::Context::find(comm), mpi);
      const Halo halo = ring(comm);
      const Line u = numbered_line(halo);
      halo.exchange(u);
      EXPECT_EQ(values_of(u), wrapped_line(halo));
    });
    return testing::internal::GetCapturedStderr();
  };
  const auto says = [](const char* pattern) {
    return testing::ContainsRegex(rank_in() == 0 ? pattern : "^$");
  };
  EXPECT_THAT(report_with({.reads_device = true, .is_cray = true}),
              says("by GPU-aware MPI; not by NCCL.*TCP"));
  EXPECT_THAT(nccl_double().calls, testing::IsEmpty());
  EXPECT_THAT(report_with({.reads_device = rank_in() > 0, .is_cray = true}), says("travel by NCCL\n$"));
  nccl_double().id_fails = true;
  EXPECT_THAT(report_with({.reads_device = true, .open_mpi_version = 4}),
              says("by the host.*not by GPU-aware MPI, since Open MPI before"));
}

TEST_F(NcclOnTheDouble, CommunicatorsShareAStreamAndMayEndInAnyOrder) {
  with_settings(use_nccl, [](MPI_Comm outer) {
    const Halo first = ring(outer);
    const Line u = numbered_line(first);
    const Line w = numbered_line(first);
    Pending early;
    Pending late;
    with_settings(use_nccl, [&](MPI_Comm inner) {
      const Halo second = ring(inner);
      second.exchange(numbered_line(second));
      const Line v = numbered_line(second);
      early = first.start(u);
      Pending middle = second.start(v);
      late = first.start(w);
      if (rank_in() % 2 == 0) early.finish();
      middle.finish();
      EXPECT_EQ(values_of(v), wrapped_line(second));
    });
    late.finish();
    early.finish();
    EXPECT_EQ(values_of(u), wrapped_line(first));
    EXPECT_EQ(values_of(w), wrapped_line(first));
  });
  EXPECT_EQ(std::ranges::count(nccl_double().calls, "ncclCommDestroy"), 2);
  EXPECT_EQ(std::ranges::count(nccl_double().calls, "cudaStreamDestroy"), 1);
}

TEST_F(NcclOnTheDouble, AnAbortTakesAlongOnlyTheCommunicatorsWithWorkOnTheStream) {
  if (size_of() == 1) GTEST_SKIP() << "one rank sends nothing";
  with_settings(use_nccl, [](MPI_Comm idle) {
    with_settings(use_nccl, [&](MPI_Comm busy) {
      with_settings(use_nccl, [&](MPI_Comm failing) {
        const std::array halos = {ring(idle), ring(busy), ring(failing)};
        const std::array lines = {numbered_line(halos[0]), numbered_line(halos[1]), numbered_line(halos[2])};
        for (const Halo& halo : halos) halo.exchange(numbered_line(halo));
        MPI_Barrier(idle);
        nccl_double().stalls = true;
        Pending before = halos[1].start(lines[1]);
        Pending stalled = halos[2].start(lines[2]);
        MPI_Barrier(idle);
        detail::Context::find(failing)->device.transport->close(true);
        EXPECT_ERROR("shares its stream with another communicator", before.finish());
        EXPECT_ERROR("NCCL has been closed", stalled.finish());
        nccl_double().stalls = false;
        halos[0].exchange(lines[0]);
        EXPECT_EQ(values_of(lines[0]), wrapped_line(halos[0]));
      });
    });
  });
  EXPECT_EQ(std::ranges::count(nccl_double().calls, "ncclCommAbort"), 2);
  EXPECT_EQ(std::ranges::count(nccl_double().calls, "ncclCommDestroy"), 1);
}

TEST_F(NcclOnTheDouble, TheBenchmarkSendsAsOftenOnABlockingCommunicatorAsOnTheUsualOne) {
  nccl_double().may_block = true;
  bench::Results results;
  bench::compare_nccl_communicators(detail::open_nccl, {.rounds = 1, .seconds_per_sample = 0}, results);
  EXPECT_THAT(results.tables.at(0).forms, testing::ElementsAre("non-blocking", "blocking"));
  EXPECT_EQ(results.figures.size(), results.tables[0].rows.size());
  EXPECT_GT(nccl_double().blocking_groups, 0);
  EXPECT_EQ(nccl_double().groups, 2 * nccl_double().blocking_groups);
  EXPECT_EQ(std::ranges::count(nccl_double().calls, "ncclCommDestroy"), 2);
}

/// NCCL stalls on every rank, or else fails on the first and stalls on the others.
void expect_all_to_abort(bool first_fails, const char* cause) {
  const auto impatient = [](Settings& settings) {
    use_nccl(settings);
    settings.timeout = 1;
  };
  with_settings(impatient, [&](MPI_Comm comm) {
    const Halo halo = ring(comm);
    const Line u = numbered_line(halo);
    halo.exchange(u);
    MPI_Barrier(comm);  // or the news of the failure could reach a rank that is still in that exchange
    nccl_double().fails_later = first_fails && rank_in(comm) == 0;
    nccl_double().stalls = !nccl_double().fails_later;
    EXPECT_ERROR(cause, halo.exchange(u));
    EXPECT_EQ(nccl_double().calls.back(), "ncclCommAbort");
    EXPECT_ERROR("NCCL was aborted", halo.exchange(u));
  });
  EXPECT_THAT(nccl_double().calls, testing::Not(testing::Contains("ncclCommFinalize")));
}

TEST_F(NcclOnTheDouble, AnAsynchronousErrorOfOneRankIsNamedOnAllAndAbortsThem) {
  if (size_of() == 1) GTEST_SKIP() << "one rank sends nothing";
  expect_all_to_abort(true, "remote process exited");
}

TEST_F(NcclOnTheDouble, TheDeadlineAbortsAnExchangeThatNeverEnds) {
  if (size_of() == 1) GTEST_SKIP() << "one rank sends nothing";
  expect_all_to_abort(false, "has not ended after 1 s");
}

}  // namespace
}  // namespace selvage::test
