// Generated kernels: how they are compiled, cached and shared, and what happens when that goes wrong. The
// chain tests and the random programs check their bits.
#include <sys/resource.h>

#include <cfenv>
#include <filesystem>
#include <fstream>
#include <list>
#include <selvage/array/map.hpp>

#include "array/plans/planned.hpp"
#include "exchange/collective.hpp"
#include "kernels/codegen/cache.hpp"
#include "support/errors.hpp"
#include "support/variable.hpp"

namespace selvage::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const CompileOptions generated_kernels = {.kernels = Kernels::generated};

struct Unchanged {
  KOKKOS_FUNCTION double operator()(double x) const { return x; }
};

/// Gives each test a folder that all ranks share, with a cache and a compiler that counts its calls.
class Generated : public testing::Test {
 protected:
  void SetUp() override {
    if (detail::default_space() == detail::Space::device) GTEST_SKIP() << "a device needs no C compiler";
    std::string name = fs::temp_directory_path() / "selvage test-XXXXXX";
    folder = detail::broadcast_text(MPI_COMM_WORLD, 0, rank_in() == 0 ? mkdtemp(name.data()) : "");
    set("SELVAGE_KERNEL_CACHE", folder / "cache");
    set("SELVAGE_KERNELS", "auto");
    use_compiler(R"(exec cc "$@")");
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  }

  void TearDown() override {
    if (comm == MPI_COMM_NULL) return;
    MPI_Comm_free(&comm);
    once([&] { fs::remove_all(folder); });
    while (!variables.empty()) variables.pop_back();
  }

  void set(const char* name, const std::string& value) { variables.emplace_back(name, value); }

  static void once(const std::function<void()>& work) {
    MPI_Barrier(MPI_COMM_WORLD);
    detail::on_rank_zero(MPI_COMM_WORLD, work);
  }

  void use_compiler(const std::string& script) {
    once([&] {
      std::ofstream(folder / "cc") << "#!/bin/sh\necho >>\"$0.calls\"\n" << script << "\n";
      fs::permissions(folder / "cc", fs::perms::owner_all);
    });
    set("SELVAGE_CC", folder / "cc");
  }

  [[nodiscard]] std::uintmax_t calls() const {
    const std::uintmax_t count = fs::exists(folder / "cc.calls") ? fs::file_size(folder / "cc.calls") : 0;
    MPI_Barrier(MPI_COMM_WORLD);
    return count;
  }

  [[nodiscard]] fs::path only_entry() const { return fs::directory_iterator(folder / "cache")->path(); }

  /// Compiles and checks `x = x + rotate(x)`, and returns its explanation.
  std::string run_step(const CompileOptions& options = {}, Index cells = 100) {
    Sketch s(comm, {cells});
    s.output(s.array, s.x + rotate(s.x, 0, 1));
    const Plan plan = s.compile(options);
    plan.run();
    EXPECT_EQ(gather(s.array), cellwise<double>({cells}, [&](Index i) {
                                 return static_cast<double>(i + (i + 1) % cells);
                               }).cells);
    EXPECT_EQ(plan.source().empty(), plan.explain().find("Kernels: generated") == std::string::npos);
    return plan.explain();
  }

  /// Expects right results from the interpreter, with at most one warning, and an error if that was ruled
  /// out.
  void expect_fallback(const std::string& cause) {
    testing::internal::CaptureStderr();
    const std::string text = run_step() + run_step({}, 77);
    const std::string warnings = testing::internal::GetCapturedStderr();
    EXPECT_THAT(text, testing::AllOf(HasSubstr("Kernels: interpreted, because"), HasSubstr(cause)));
    EXPECT_LE(std::ranges::count(warnings, '\n'), rank_in() == 0 ? 1 : 0) << warnings;
    EXPECT_ERROR("generated kernels were asked for, but", run_step(generated_kernels));
  }

  fs::path folder;
  MPI_Comm comm = MPI_COMM_NULL;
  std::list<ScopedVariable> variables;
};

TEST_F(Generated, OneRankCompilesAndOtherSizesFindTheCodeInTheCache) {
  EXPECT_THAT(run_step(), testing::AllOf(HasSubstr("Kernels: generated"), HasSubstr(", generated\n")));
  EXPECT_EQ(calls(), 1U);
  EXPECT_THAT(run_step({}, 5000), HasSubstr("Kernels: generated"));
  EXPECT_EQ(calls(), 1U);
}

TEST_F(Generated, EachKindOfProcessorGetsOneCompile) {
  set("SELVAGE_CFLAGS", rank_in() % 2 == 0 ? "" : " -DODD\t-O2 ");
  EXPECT_THAT(run_step(), HasSubstr("Kernels: generated"));
  EXPECT_EQ(calls(), std::min(size_of(), 2));
}

TEST_F(Generated, AFilledCacheServesRanksWithNoCompilerAndTheOthersTouchNoFile) {
  run_step();
  once([&] { fs::remove(folder / "cc"); });
  if (rank_in() > 0) set("SELVAGE_KERNEL_CACHE", folder / "elsewhere");
  EXPECT_THAT(run_step(), HasSubstr("Kernels: generated"));
  EXPECT_FALSE(fs::exists(folder / "elsewhere"));
}

TEST_F(Generated, MovementsMapsAndInterpretedPlansStartNoCompiler) {
  Sketch s(comm, {16});
  EXPECT_EQ(gather(rotate(s.array, 0, 1)), rotated_by(1));
  EXPECT_EQ(s.giving({map(Unchanged(), rotate(s.x, 0, 2))}).cells[0], rotated_by(2));
  EXPECT_THAT(run_step({.kernels = Kernels::interpreted}), HasSubstr(", interpreted\n"));
  EXPECT_EQ(calls(), 0U);
}

TEST_F(Generated, TheOptionOverridesTheVariable) {
  set("SELVAGE_KERNELS", "interpreted");
  EXPECT_THAT(run_step(), HasSubstr("Kernels: interpreted"));
  EXPECT_THAT(run_step(generated_kernels), HasSubstr("Kernels: generated"));
}

TEST_F(Generated, AMissingCompilerMeansTheInterpreter) {
  set("SELVAGE_CC", "no such compiler; touch " + (folder / "shell").string());
  expect_fallback("cannot be started");
  EXPECT_FALSE(fs::exists(folder / "shell"));
}

TEST_F(Generated, ACompilerThatFailsOnOneRankMeansTheInterpreterOnAll) {
  if (rank_in() == size_of() - 1) set("SELVAGE_CFLAGS", "--no-such-flag");
  expect_fallback("no-such-flag");
}

TEST_F(Generated, RubbishFromTheCompilerIsNeitherRunNorCached) {
  use_compiler(R"(while [ "$1" != -o ]; do shift; done; echo rubbish >"$2")");
  expect_fallback("cannot be loaded");
  EXPECT_FALSE(fs::exists(folder / "cache"));
}

TEST_F(Generated, AHangingCompilerIsKilledAndNotTriedAgain) {
  use_compiler("sleep 1000");
  set("SELVAGE_CC_TIMEOUT", "0.3");
  expect_fallback("did not finish");
  EXPECT_LE(calls(), 1U);
  set("SELVAGE_CC_TIMEOUT", rank_in() == 0 ? "soon" : "1");
  EXPECT_ERROR("SELVAGE_CC_TIMEOUT is \"soon\"", run_step());
}

TEST_F(Generated, NoRoomForTemporaryFilesMeansTheInterpreter) {
  set("TMPDIR", folder / "missing");
  EXPECT_THAT(run_step(), HasSubstr("no folder for the C compiler"));
}

TEST_F(Generated, ACacheThatCannotBeWrittenIsDoneWithout) {
  set("SELVAGE_KERNEL_CACHE", folder / "cc" / "below a file");
  EXPECT_THAT(run_step(), HasSubstr("Kernels: generated"));
  set("SELVAGE_KERNEL_CACHE", "off");
  EXPECT_THAT(run_step(), HasSubstr("Kernels: generated"));
  EXPECT_EQ(calls(), 2U);
  EXPECT_FALSE(fs::exists("off"));
}

TEST_F(Generated, DamagedEntriesAreCompiledAgain) {
  run_step();
  once([&] { fs::resize_file(only_entry(), fs::file_size(only_entry()) - 1); });
  EXPECT_THAT(run_step(), HasSubstr("Kernels: generated"));
  once([&] {
    std::fstream(only_entry(), std::ios::in | std::ios::out).seekp(-3000, std::ios::end) << "damage";
  });
  EXPECT_THAT(run_step(), HasSubstr("Kernels: generated"));
  run_step();
  EXPECT_EQ(calls(), 3U);
}

TEST_F(Generated, WhatOthersCanWriteIsNotLoaded) {
  run_step();
  once([&] { fs::permissions(only_entry(), fs::perms::others_write, fs::perm_options::add); });
  run_step();
  EXPECT_EQ(calls(), 2U);
  once([&] { fs::permissions(folder / "cache", fs::perms::group_write, fs::perm_options::add); });
  EXPECT_THAT(run_step(), HasSubstr("Kernels: generated"));
  EXPECT_EQ(calls(), 3U);
}

TEST_F(Generated, JobsMayFillOneCacheAtOnce) {
  MPI_Comm_free(&comm);
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  EXPECT_THAT(run_step(), HasSubstr("Kernels: generated"));
  MPI_Barrier(MPI_COMM_WORLD);
  const std::uintmax_t before = calls();
  run_step();
  EXPECT_EQ(calls(), before);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "cache"), {}), 1);
}

TEST_F(Generated, TheCacheDropsItsOldestEntriesAndNothingElse) {
  const fs::path own = folder / std::to_string(rank_in());
  const detail::codegen::KernelCache cache(own, 2500);
  const std::string code(1000, 'x');
  cache.add("old", code);
  fs::last_write_time(fs::directory_iterator(own)->path(),
                      fs::file_time_type::clock::now() - std::chrono::hours(1));
  std::ofstream(own / "notes") << code << code << code;
  cache.add("newer", code);
  cache.add("newest", code);
  EXPECT_EQ(cache.find("old"), std::nullopt);
  EXPECT_EQ(cache.find("newer"), code);
  EXPECT_EQ(cache.find("newest"), code);
  EXPECT_TRUE(fs::exists(own / "notes"));
}

TEST_F(Generated, AFullDiskLeavesNoEntryBehind) {
  const fs::path own = folder / std::to_string(rank_in());
  rlimit usual = {};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small = {100, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  detail::codegen::KernelCache(own).add("key", std::string(1000, 'x'));
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(fs::is_empty(own));
}

TEST_F(Generated, PlansThatLiveTogetherOrInTurnEachRunTheirOwnCode) {
  Sketch sum(comm, {16});
  const Array<double> doubled = sum.output(sum.x + sum.x);
  const Plan kept = sum.compile();
  for (const bool squares : {true, false}) {
    Sketch s(comm, {16});
    const Array<double> result = s.output(squares ? s.x * s.x : -s.x);
    s.compile().run();
    EXPECT_EQ(gather(result)[3], squares ? 9 : -3);
  }
  kept.run();
  EXPECT_EQ(gather(doubled)[3], 6);
}

TEST_F(Generated, FlagsForFastMathChangeNoBit) {
  set("SELVAGE_CFLAGS", "-Ofast -ffast-math -ffp-contract=fast");
  Sketch s(comm, {64});
  const Array<double> absorbed = s.output((s.x + 0x1p60) - 0x1p60);
  const Array<double> tiny = s.output(s.x * 0x1p-1074);
  s.compile(generated_kernels).run();
  EXPECT_EQ(gather(absorbed), Values(64, 0));
  EXPECT_EQ(std::bit_cast<std::uint64_t>(gather(tiny)[5]), 5U);
}

TEST_F(Generated, ChainsThatShareAValueAreOneKernel) {
  Sketch s(comm, {40});
  const Real shared = s.x * s.x + rotate(s.x, 0, 1);
  const auto run = s.giving({shared + 1, shared * 2, shared - s.x}, generated_kernels);
  EXPECT_THAT(run.text, HasSubstr("sweep: 1 kernel with 5 operators"));
  EXPECT_EQ(run.cells[1][3], 2 * (3 * 3 + 4));
}

TEST_F(Generated, TheBranchThatSelectDoesNotTakeFiresNoTrap) {
  for (const Kernels kernels : {Kernels::generated, Kernels::interpreted}) {
    Sketch s(comm, {64});
    const Array<double> result = s.output(select(s.x > 0, 8 / s.x, -1.0));
    const Plan plan = s.compile({.kernels = kernels});
    feenableexcept(FE_DIVBYZERO | FE_INVALID);
    plan.run();
    fedisableexcept(FE_DIVBYZERO | FE_INVALID);
    const Values cells = gather(result);
    EXPECT_THAT(std::span(cells).first(3), testing::ElementsAre(-1, 8, 4));
  }
}

}  // namespace
}  // namespace selvage::test
