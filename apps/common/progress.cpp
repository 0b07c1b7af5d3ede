#include "progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "printing.hpp"

namespace selvage::command {

namespace {

using namespace std::chrono_literals;

constexpr const char* erase_line = "\r\x1b[K";

bool can_redraw() {
  const char* const terminal = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

ProgressMeter::ProgressMeter(When when)
    : when_(world_rank() == 0 ? when : When::never),
      on_terminal_(can_redraw()),
      quiet_until_(Clock::now() + (when == When::always ? 0s : 1s)) {}

ProgressMeter::~ProgressMeter() {
  if (drawn_) std::fputs(erase_line, stderr);
}

double ProgressMeter::stage(const std::string& name,
                            const std::function<void(const std::function<void(double)>&)>& work) {
  const Clock::time_point start = Clock::now();
  const auto seconds = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  show(name, 0, 0);
  work([&](double done) {
    if (done < 1) show(name, done, seconds());
  });
  show(name, 1, seconds());
  return seconds();
}

void ProgressMeter::show(const std::string& name, double done, double seconds) {
  const Clock::time_point now = Clock::now();
  if (when_ == When::never || now < quiet_until_) return;
  const bool midway = done > 0 && done < 1;
  if (midway && now - shown_at_ < (on_terminal_ ? 100ms : 5000ms)) return;
  shown_at_ = now;

  const auto percent = static_cast<int>(100 * done);
  const std::string left =
      midway ? fmt::format(", {:.0f} s left", std::ceil(seconds * (1 - done) / done)) : "";
  if (on_terminal_) {
    constexpr int width = 30;
    const std::string filled(percent * width / 100, '#');
    std::fputs(
        fmt::format("{}{:9} [{:.<{}}] {:3}%{}", erase_line, name, filled, width, percent, left).c_str(),
        stderr);
    drawn_ = true;
  } else {
    complain(fmt::format("{}: {}%{}", name, percent, left));
  }
}

}  // namespace selvage::command
