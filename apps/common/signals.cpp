#include "signals.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>

namespace selvage::command {

namespace {

std::array<char, PATH_MAX> unfinished_path;
std::atomic<bool> has_unfinished_path;
std::atomic<int> stop_signal;
bool defers_stops = false;

extern "C" void note_stop(int signal) { stop_signal = signal; }

extern "C" void remove_and_stop(int signal) {
  if (has_unfinished_path) ::unlink(unfinished_path.data());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void handle_signals() {
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU}) {
    if (signal == SIGTERM && defers_stops) continue;
    // One that nohup or a shell has switched off stays off.
    if (std::signal(signal, remove_and_stop) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void defer_stop_signals() {
  defers_stops = true;
  for (const int signal : {SIGTERM, SIGUSR1}) std::signal(signal, note_stop);
}

int stop_signal_received() { return stop_signal; }

void remove_on_signal(const std::string& path) {
  has_unfinished_path = false;
  // No file can be made at a longer path.
  if (path.size() >= unfinished_path.size()) return;
  unfinished_path[path.copy(unfinished_path.data(), path.size())] = '\0';
  has_unfinished_path = true;
}

}  // namespace selvage::command
