// Usage: test-io-writer STORY PATH [MILLISECONDS]. It writes /x to the file in the way that STORY names.
#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <optional>
#include <selvage/exchange/runtime.hpp>
#include <selvage/io/file.hpp>
#include <string>
#include <thread>

#include "support/world.hpp"

namespace {

namespace sv = selvage;

/// Cut across the rows, which is the pattern that Open MPI's collective writes get wrong.
sv::Array<double> filled(double value) {
  const sv::Grid grid(MPI_COMM_WORLD, {200, 301}, {.ranks = {1, 0}});
  return sv::scatter(grid, std::vector<double>(grid.size(), value));
}

void commit_until_killed(const std::string& path, int milliseconds) {
  const sv::Runtime runtime;
  for (int generation = 1;; ++generation) {
    sv::File file(MPI_COMM_WORLD, path, generation % 2 == 0 ? sv::File::update : sv::File::replace);
    file.write("x", filled(generation));
    file.write_attribute("x", "generation", generation);
    file.commit();
    if (generation > 1) continue;
    std::thread([=] {
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
      ::kill(::getpid(), SIGKILL);
    }).detach();
  }
}

void throw_on_one_rank(const std::string& path) {
  const sv::Runtime runtime;
  sv::File file(MPI_COMM_WORLD, path, sv::File::update);
  file.write("y", filled(1));
  if (sv::test::rank_in() == sv::test::size_of() - 1) throw std::runtime_error("one rank gives up");
  file.commit();
}

void outlive_mpi(const std::string& path) {
  MPI_Init(nullptr, nullptr);
  sv::File file(MPI_COMM_WORLD, path, sv::File::replace);
  file.write("x", filled(1));
  file.commit();
  const sv::File reader(MPI_COMM_WORLD, path);
  file.write("x", filled(2));
  MPI_Finalize();
  try {
    file.commit();
  } catch (const sv::Error& error) {
    std::puts(error.what());
  }
}

void append_two_steps(const std::string& path) {
  const sv::Runtime runtime;
  sv::File file(MPI_COMM_WORLD, path, std::filesystem::exists(path) ? sv::File::update : sv::File::create);
  for (int i = 0; i < 2; ++i) {
    const auto step = static_cast<double>(file.steps("time"));
    file.append("time", step / 2);
    file.append("x", filled(step));
  }
  file.write_attribute("x", "units", "K");
  file.write_attribute("/", "spacing", {0.5, 0.25});
  file.commit();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.at(0) == "killed") commit_until_killed(arguments.at(1), std::stoi(arguments.at(2)));
  if (arguments.at(0) == "throws") throw_on_one_rank(arguments.at(1));
  if (arguments.at(0) == "outlives") outlive_mpi(arguments.at(1));
  if (arguments.at(0) == "appends") append_two_steps(arguments.at(1));
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 3;
}
