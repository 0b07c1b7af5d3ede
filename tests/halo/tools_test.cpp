// What profilers and SELVAGE_REPORT are told.
#include <unistd.h>

#include <cstdlib>

#include "halo/ghosted.hpp"

namespace selvage::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using testing::ContainsRegex;

std::vector<std::string> events;

TEST(Tools, SeeRegionsAndLabelledKernels) {
  if (size_of() == 1) GTEST_SKIP() << "one rank packs nothing";
  Ghosted u(Halo(Grid(MPI_COMM_WORLD, {4 * size_of(), 4}, {.ranks = {0, 1}}), Stencil::star(1),
                 Boundary::periodic()));
  tools::set_push_region_callback([](const char* name) { events.emplace_back(name); });
  tools::set_pop_region_callback([] { events.emplace_back("end"); });
  tools::set_begin_parallel_for_callback(
      [](const char* name, std::uint32_t, std::uint64_t*) { events.emplace_back(name); });
  exchange(u.field());
  tools::set_push_region_callback(nullptr);
  tools::set_pop_region_callback(nullptr);
  tools::set_begin_parallel_for_callback(nullptr);
  EXPECT_THAT(events, testing::ElementsAre("selvage::exchange", "selvage::pack", "selvage::local", "end",
                                           "selvage::finish", "selvage::unpack", "end"));
  EXPECT_EQ(u.at({4 * rank_in(), -1}), 40 * rank_in() + 3);
}

TEST(Report, GivesTheSpreadOverRanksWhenTheCommunicatorGoes) {
  if (size_of() == 1) GTEST_SKIP() << "needs 2 ranks";
  setenv("SELVAGE_REPORT", "1", 1);
  testing::internal::CaptureStderr();
  on_ranks(2, [](MPI_Comm comm) {
    Ghosted u(Halo(Grid(comm, {8}), Stencil::star({{1, 2}}), Boundary::open()));
    for (int step = 0; step < 5; ++step) {
      if (rank_in(comm) == 0 && step > 0) usleep(30'000);
      exchange(u.field());
    }
  });
  const std::string report = testing::internal::GetCapturedStderr();
  unsetenv("SELVAGE_REPORT");
  if (rank_in() != 0) {
    EXPECT_EQ(report, "");
    return;
  }
  EXPECT_THAT(report, ContainsRegex("Selvage on 2 ranks"));
  EXPECT_THAT(report, ContainsRegex("messages +10 +5 +5 +5 +0"));
  EXPECT_THAT(report, ContainsRegex("bytes +120 +40 +60 +80 +1"));
  EXPECT_THAT(report, ContainsRegex("wait \\(s\\)( +[0-9.]+){3} +[0-9.]*[1-9][0-9.]* +[01]"));
  EXPECT_THAT(report, ContainsRegex("pack \\(s\\).*unpack \\(s\\)"));
}

TEST(Report, PhaseTimesAreMeasuredOnlyWhenItIsOn) {
  for (const char* const report : {"0", "1"}) {
    setenv("SELVAGE_REPORT", report, 1);
    testing::internal::CaptureStderr();
    on_ranks(2, [&](MPI_Comm comm) {
      EXPECT_FALSE(phase_times(comm));
      Ghosted u(Halo(Grid(comm, {8}), Stencil::star(1), Boundary::periodic()));
      exchange(u.field());
      if (rank_in(comm) == 0) usleep(30'000);
      const double start = MPI_Wtime();
      Pending pending = selvage::start(u.field());
      const PhaseTimes before = phase_times(comm).value_or(PhaseTimes());
      pending.finish();
      const std::optional<PhaseTimes> after = phase_times(comm);
      ASSERT_EQ(after.has_value(), *report == '1');
      if (!after || rank_in(comm) == 0) return;
      EXPECT_GT(after->wait, before.wait);
      EXPECT_LE(after->wait - before.wait, MPI_Wtime() - start);
      EXPECT_GT(after->pack, 0);
    });
    testing::internal::GetCapturedStderr();
  }
  unsetenv("SELVAGE_REPORT");
}

}  // namespace
}  // namespace selvage::test
