// The main of every MPI test: each rank prints its own failures, and one last all-reduce sets the exit code.
#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdio>
#include <selvage/exchange/runtime.hpp>

#include "compiler/graph/verifier.hpp"
#include "support/world.hpp"

namespace {

class FailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}

  void OnTestStart(const testing::TestInfo& test) override { test_ = &test; }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::printf("rank %d, %s: %s:%d: %s\n", rank_, test_ != nullptr ? test_->name() : "",
                result.file_name() != nullptr ? result.file_name() : "?", result.line_number(),
                result.message());
    std::fflush(stdout);
  }

 private:
  int rank_;
  const testing::TestInfo* test_ = nullptr;
};

}  // namespace

void selvage::test::skip_for_lack_of(int ranks) {
  GTEST_SKIP() << "needs " << ranks << " ranks, but has " << size_of();
}

int main(int argc, char** argv) {
  const selvage::Runtime runtime(argc, argv);
  selvage::detail::verifies_passes = true;
  testing::InitGoogleTest(&argc, argv);
  if (const int rank = selvage::test::rank_in(); rank != 0) {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter(rank));
  }
  int failed = RUN_ALL_TESTS();
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return failed;
}
