// What SELVAGE_REPORT=1 measures and prints.
#pragma once

#include <chrono>

namespace selvage::detail {

/// Adds its lifetime to a total. With no total it does not read the clock.
class Stopwatch {
 public:
  explicit Stopwatch(double* total) : total_(total) {
    if (total_ != nullptr) start_ = std::chrono::steady_clock::now();
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (total_ != nullptr)
      *total_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  double* total_;
  std::chrono::steady_clock::time_point start_;
};

class Context;

/// Collective. Rank 0 prints to standard error how the context's traffic and times vary over the ranks.
void print_report(const Context& context);

}  // namespace selvage::detail
