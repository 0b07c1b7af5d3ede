// Jobs in which something goes wrong. The first argument names the scenario, and rank 1 is the one that
// fails.
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <functional>
#include <map>
#include <selvage/selvage.hpp>
#include <thread>

#include "support/world.hpp"

namespace sv = selvage;

namespace {

using sv::Index;
using sv::test::rank_in;
using sv::test::size_of;
using Deed = std::function<void()>;

/// A time loop, in whose third step rank 1 does `deed`, and then perhaps leaves.
void solve(const Deed& deed, bool leaves = false) {
  const sv::Halo halo(sv::Grid(MPI_COMM_WORLD, {4 * size_of()}), sv::Stencil::star(1),
                      sv::Boundary::periodic());
  std::vector<double> u(6);
  for (int step = 0; step < 20; ++step) {
    if (step == 2 && rank_in() == 1) {
      deed();
      if (leaves) return;
    }
    sv::exchange(halo.of(u.data(), {6}));
  }
}

void throw_alone() { throw std::runtime_error("rank 1 alone"); }
void stall() { std::this_thread::sleep_for(std::chrono::minutes(5)); }

/// Lets this process map only so much more.
void leave_room_for(Index bytes) {
  Index pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const auto limit = static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE) + bytes);
  const rlimit cap{limit, limit};
  setrlimit(RLIMIT_AS, &cap);
}

/// Rank 1 has room for a rotation's result if `for_result`, but never for its messages.
void rotate_short_of_memory(bool for_result) {
  constexpr Index shard = 48 << 20;
  const sv::Array<char> x(sv::Grid(MPI_COMM_WORLD, {shard * size_of()}));
  if (rank_in() == 1) leave_room_for(for_result ? shard + shard / 2 : shard / 2);
  try {
    static_cast<void>(sv::rotate(x, 0, shard));
    static_cast<void>(sv::sum(x));
  } catch (const sv::Error& error) {
    std::fprintf(stderr, "rank %d caught: %s\n", rank_in(), error.what());
    throw;
  }
}

/// Prints the error of each absurd request.
void ask_too_much() {
  const sv::Grid small(MPI_COMM_WORLD, {16, 16});
  const sv::Array<double> x(small);
  const Index huge = Index{1} << 40;
  const auto plan = [&](Index radius) {
    sv::Program program;
    std::ignore = sv::neighbors(program.input(x), sv::Stencil::box(radius), sv::Boundary::periodic());
  };
  const sv::Array<char> wide(sv::Grid(MPI_COMM_WORLD, {Index{1} << 26}));
  const std::map<std::string, Deed> requests = {
      {"shape", [&] { std::ignore = sv::Grid(MPI_COMM_WORLD, {huge, huge}); }},
      {"array", [&] { std::ignore = sv::Array<double>(sv::Grid(MPI_COMM_WORLD, {1 << 15, 1 << 15})); }},
      {"radius", [&] { std::ignore = sv::Halo(small, sv::Stencil::star(huge), sv::Boundary::periodic()); }},
      {"ghosts", [&] { std::ignore = sv::Halo(small, sv::Stencil::box(1 << 24), sv::Boundary::periodic()); }},
      {"window", [&] { plan(1 << 20); }},
      {"left", [&] { std::ignore = sv::multi_rotate(x, 0, huge, huge); }},
      {"results", [&] { std::ignore = sv::multi_rotate(wide, 0, 100, 99); }},
      {"broadcast", [&] { std::ignore = sv::broadcast(sv::sum(x), sv::Grid(MPI_COMM_WORLD, {huge})); }},
      {"gather",
       [&] {
         std::ignore = sv::gather(sv::Array<char>::uninitialized(sv::Grid(MPI_COMM_WORLD, {Index{9} << 28})));
       }},
  };
  for (const auto& [name, request] : requests) {
    try {
      request();
    } catch (const sv::Error& error) {
      std::printf("%s: %s\n", name.c_str(), error.what());
      std::fflush(stdout);
    }
  }
}

/// Prints whether messages of 48 MiB arrive.
void rotate_much() {
  const Index shard = 6 << 20;
  const Index n = shard * size_of();
  std::vector<Index> values(n);
  for (Index i = 0; i < n; ++i) values[i] = i;
  const std::vector<Index> rotated =
      sv::gather(sv::rotate(sv::scatter(sv::Grid(MPI_COMM_WORLD, {n}), values), 0, shard));
  std::rotate(values.begin(), values.begin() + shard, values.end());
  std::puts(rotated == values ? "right" : "wrong");
}

const std::map<std::string, Deed> scenarios = {
    {"throws", [] { solve(throw_alone); }},
    {"returns", [] { solve([] {}, true); }},
    {"exits", [] { solve([] { std::exit(0); }); }},
    {"is_killed", [] { solve([] { std::raise(SIGKILL); }); }},
    {"stalls", [] { solve(stall); }},
    {"stalls_before_a_halo",
     [] {
       const sv::Grid grid(MPI_COMM_WORLD, {8});
       if (rank_in() == 1) stall();
       std::ignore = sv::Halo(grid, sv::Stencil::star(1), sv::Boundary::edge());
     }},
    {"is_slow", [] { solve([] { std::this_thread::sleep_for(std::chrono::milliseconds(1500)); }); }},
    {"has_no_room_for_a_result", [] { rotate_short_of_memory(false); }},
    {"has_no_room_for_a_message", [] { rotate_short_of_memory(true); }},
    {"asks_too_much", ask_too_much},
    {"rotates_much", rotate_much},
};

int run_and_catch(const Deed& body) {
  try {
    body();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "main caught: %s\n", error.what());
    return 3;
  }
}

}  // namespace

/// The second argument says how `main` is laid out.
int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const Deed& scenario = scenarios.at(argv[1]);
  const std::string layout = argv[2];
  if (layout == "runtime_in_try") {
    return run_and_catch([&] {
      const sv::Runtime runtime;
      scenario();
    });
  }
  if (layout == "own_mpi") {
    MPI_Init(nullptr, nullptr);
    const int status = run_and_catch(scenario);
    MPI_Finalize();
    return status;
  }
  const sv::Runtime runtime;
  if (layout == "try_in_runtime") return run_and_catch(scenario);
  scenario();
}
