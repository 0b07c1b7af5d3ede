// What a program leaves at its File's path when it ends badly.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "io/oracle.hpp"

namespace selvage::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class Lifetime : public testing::Test {
 protected:
  void SetUp() override {
    store(own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)), "x", H5T_IEEE_F64LE,
          {0, 1, 2});
  }

  void TearDown() override { std::filesystem::remove_all(directory); }

  /// Runs the writer on three ranks, and returns its exit code.
  int run(const std::string& story, int milliseconds = 0) {
    Names words = {MPIEXEC, NUMPROC_FLAG, "3", WRITER, story, path, std::to_string(milliseconds)};
    std::vector<char*> argv(words.size() + 1);
    std::transform(words.begin(), words.end(), argv.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int status = -1;
    if (posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ) == 0)
      waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  std::filesystem::path directory = make_temporary_directory();
  std::string path = directory / "a.h5";
  std::string log = directory / "log";
};

TEST_F(Lifetime, AWriterKilledAtAnyMomentLeavesItsLastCommitWhole) {
  for (const int milliseconds : {0, 7, 31, 90}) {
    EXPECT_NE(run("killed", milliseconds), 0);
    int generation = 0;
    ASSERT_GE(H5LTget_attribute_int(open_plainly(path), "x", "generation", &generation), 0) << bytes_of(log);
    const Stored<> stored = load(path, "x");
    EXPECT_THAT(stored.shape, ElementsAre(200, 301));
    EXPECT_THAT(stored.values, Each(generation));
  }
}

TEST_F(Lifetime, OneRankThrowingAloneEndsTheJobAndLeavesNothingBehind) {
  const std::string before = bytes_of(path);
  // MPICH may report the signal that it sent to the other ranks.
  EXPECT_THAT(run("throws"), testing::AnyOf(3, SIGKILL, 3 | SIGKILL)) << bytes_of(log);
  EXPECT_THAT(bytes_of(log), HasSubstr("one rank gives up"));
  EXPECT_EQ(bytes_of(path), before);
  EXPECT_THAT(names_in(directory), ElementsAre("a.h5", "log"));
}

TEST_F(Lifetime, AFileMayOutliveAnMpiThatTheProgramStartedItself) {
  EXPECT_EQ(run("outlives"), 0) << bytes_of(log);
  EXPECT_THAT(bytes_of(log), HasSubstr("File::commit: MPI is not running"));
  EXPECT_THAT(bytes_of(log), testing::Not(HasSubstr("HDF5")));
  EXPECT_THAT(load(path, "x").values, Each(1));
  EXPECT_THAT(names_in(directory), ElementsAre("a.h5", "log"));
}

}  // namespace
}  // namespace selvage::test
