// A test program that links this runs the library's host kernels on real threads, whichever Kokkos it has.
#include <gtest/gtest.h>
#include <semaphore.h>

#include <algorithm>
#include <array>
#include <functional>
#include <thread>

#include "kernels/device/queue.hpp"

namespace selvage::test {
namespace {

/// A thread that runs one job at a time. It shares no lock with the other workers, since ThreadSanitizer
/// would take that to order their jobs, and miss a race unless the two happened to overlap. The semaphores
/// are POSIX's, which ThreadSanitizer sees even in code that is not instrumented.
class Worker {
 public:
  Worker() {
    sem_init(&started_, 0, 0);
    sem_init(&finished_, 0, 0);
    std::thread([this] {
      for (;; sem_post(&finished_)) {
        wait_for(started_);
        job_();
      }
    }).detach();
  }

  void start(std::function<void()> job) {
    job_ = std::move(job);
    sem_post(&started_);
  }

  void finish() { wait_for(finished_); }

 private:
  static void wait_for(sem_t& semaphore) {
    while (sem_wait(&semaphore) != 0) continue;  // a signal interrupted it
  }

  std::function<void()> job_;
  sem_t started_{};
  sem_t finished_{};
};

constexpr Index most_threads = 4;

Index threaded_launches = 0;

/// Neighbouring parts go to different threads.
void launch_on_threads(Index first, Index past, const void* body, void (*call)(const void*, Index)) {
  static auto& workers = *new std::array<Worker, most_threads - 1>;  // never destroyed: the threads never end
  const Index count = std::min(past - first, most_threads);
  const auto run_share = [=](Index thread) {
    for (Index i = first + thread; i < past; i += count) call(body, i);
  };
  for (Index thread = 1; thread < count; ++thread) workers[thread - 1].start([=] { run_share(thread); });
  run_share(0);
  for (Index thread = 1; thread < count; ++thread) workers[thread - 1].finish();
  if (count > 1) ++threaded_launches;
}

class RealThreads : public testing::Environment {
 public:
  void SetUp() override { detail::host_launcher = launch_on_threads; }

  void TearDown() override { EXPECT_GT(threaded_launches, 0) << "no kernel had more than one part"; }
};

[[maybe_unused]] const testing::Environment* const real_threads = AddGlobalTestEnvironment(new RealThreads);

}  // namespace
}  // namespace selvage::test
