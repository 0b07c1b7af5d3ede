#include "support/fibers.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <stdexcept>

namespace selvage::test {

namespace {

constexpr std::size_t stack_bytes = std::size_t{128} << 10;

Fibers* running_fibers = nullptr;

}  // namespace

void Fibers::start() {
  (*running_fibers->body_)();
  running_fibers->states_[running_fibers->current_] = State::done;
}

void Fibers::wait(bool for_block) {
  Fibers& self = *running_fibers;
  self.states_[self.current_] = for_block ? State::at_block_barrier : State::at_warp_barrier;
  swapcontext(&self.fibers_[self.current_].context, &self.scheduler_);
}

bool Fibers::release(int first, int past, State state) {
  const std::span some(states_.begin() + first, states_.begin() + past);
  if (std::ranges::count(some, state) < past - first) return false;
  std::ranges::fill(some, State::ready);
  return true;
}

void Fibers::run(int count, const std::function<void()>& body, const std::function<void(int)>& enter,
                 std::mt19937& random) {
  running_fibers = this;
  body_ = &body;
  if (std::ssize(fibers_) < count) fibers_.resize(count);
  states_.assign(count, State::ready);
  for (Fiber& fiber : std::span(fibers_).first(count)) {
    fiber.stack.resize(stack_bytes);
    getcontext(&fiber.context);
    fiber.context.uc_stack = {.ss_sp = fiber.stack.data(), .ss_flags = 0, .ss_size = stack_bytes};
    fiber.context.uc_link = &scheduler_;
    makecontext(&fiber.context, start, 0);
  }
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (bool goes_on = true; goes_on;) {
    std::ranges::shuffle(order, random);
    for (const int thread : order) {
      if (states_[thread] != State::ready) continue;
      enter(current_ = thread);
      swapcontext(&scheduler_, &fibers_[thread].context);
    }
    goes_on = release(0, count, State::at_block_barrier);
    for (int first = 0; first < count; first += warp)
      goes_on = release(first, std::min(first + warp, count), State::at_warp_barrier) || goes_on;
  }
  if (std::ranges::count(states_, State::done) < count)
    throw std::logic_error("threads of a block wait at different barriers");
}

}  // namespace selvage::test
