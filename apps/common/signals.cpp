#include "signals.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>

namespace selvage::command {

namespace {

struct UnfinishedFile {
  std::array<char, PATH_MAX> path;
  std::atomic<bool> is_named;
};

std::array<UnfinishedFile, 4> unfinished_files;
std::size_t files_named = 0;
std::atomic<int> stop_signal;
bool defers_stops = false;

extern "C" void note_stop(int signal) { stop_signal = signal; }

extern "C" void remove_and_stop(int signal) {
  for (const UnfinishedFile& file : unfinished_files) {
    if (file.is_named) ::unlink(file.path.data());
  }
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
  UnfinishedFile& file = unfinished_files[files_named++ % unfinished_files.size()];
  file.is_named = false;
  // No file can be made at a longer path.
  if (path.size() >= file.path.size()) return;
  file.path[path.copy(file.path.data(), path.size())] = '\0';
  file.is_named = true;
}

}  // namespace selvage::command
