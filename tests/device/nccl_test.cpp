// The NCCL transport against the double, which shows how it uses NCCL and can be made to fail.
#include "device/device_field.hpp"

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
  if (size_of() == 1) return;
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
