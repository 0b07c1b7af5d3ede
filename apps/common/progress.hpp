#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace selvage::command {

/// Times the stages of some work, and shows rank 0's standard error how far each is: a bar that is redrawn on
/// a terminal, and a line now and then in a log.
class ProgressMeter {
 public:
  enum class When { never, slow, always };

  explicit ProgressMeter(When when);
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;

  /// Erases the bar.
  ~ProgressMeter();

  /// Runs a stage, which may report the part of it that is done, and returns the seconds it took.
  double stage(const std::string& name, const std::function<void(const std::function<void(double)>&)>& work);

  /// Shows nothing more, for work that stops short of its end.
  void abandon() { when_ = When::never; }

 private:
  using Clock = std::chrono::steady_clock;

  void show(const std::string& name, double done, double seconds);

  When when_;
  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point quiet_until_;
  Clock::time_point shown_at_;
};

}  // namespace selvage::command
