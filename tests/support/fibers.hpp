// Runs the threads of a block of a CUDA kernel on the host, each as a fiber.
#pragma once

#include <ucontext.h>

#include <functional>
#include <random>
#include <vector>

namespace selvage::test {

/// A fiber runs until it meets a barrier. The order of the fibers is drawn anew after each, so a kernel that
/// lacks one gives wrong cells.
class Fibers {
 public:
  static constexpr int warp = 32;

  /// Calls `body` in so many fibers. `enter` is told a fiber's number whenever that is about to run. Throws
  /// if some wait at a barrier that others never reach.
  void run(int count, const std::function<void()>& body, const std::function<void(int)>& enter,
           std::mt19937& random);

  /// For the fiber that is running: waits for the rest of its block, or of its warp.
  static void wait(bool for_block);

 private:
  enum class State : std::uint8_t { ready, at_warp_barrier, at_block_barrier, done };

  struct Fiber {
    ucontext_t context = {};
    std::vector<char> stack;
  };

  static void start();

  /// Lets the fibers from `first` up to `past` go on, if they are all in that state.
  bool release(int first, int past, State state);

  std::vector<Fiber> fibers_;
  std::vector<State> states_;
  ucontext_t scheduler_ = {};
  const std::function<void()>* body_ = nullptr;
  int current_ = 0;
};

}  // namespace selvage::test
