// Usage: test-io-writer STORY PATH [ARGUMENT...]. It writes the file in the way that STORY names.
#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <optional>
#include <selvage/exchange/runtime.hpp>
#include <selvage/io/file.hpp>
#include <selvage/io/series.hpp>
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
  file.write_attribute("x", "units", "K");
  MPI_Finalize();
  try {
    file.commit();
  } catch (const sv::Error& error) {
    std::puts(error.what());
  }
}

void append_steps(const std::string& path, int count) {
  const sv::Runtime runtime;
  sv::File file(MPI_COMM_WORLD, path, std::filesystem::exists(path) ? sv::File::update : sv::File::create);
  for (int i = 0; i < count; ++i) {
    const auto step = static_cast<double>(file.steps("time"));
    file.append("time", step / 2);
    file.append("x", filled(step));
    file.commit();
  }
  file.write_attribute("x", "units", "K");
  file.write_attribute("/", "spacing", {0.5, 0.25});
  file.commit();
}

/// Writes all that it reads of each file into one with ".h5" after its name.
void unpack_all(const std::vector<std::string>& paths) {
  const sv::Runtime runtime;
  for (const std::string& path : paths) {
    const sv::File from(MPI_COMM_WORLD, path);
    sv::File to(MPI_COMM_WORLD, path + ".h5", sv::File::create);
    to.write_attribute("/", "names", from.datasets());
    for (const std::string& name : from.datasets()) {
      to.write(name, from.read<double>(name, {.default_fill = true}));
      to.write_attribute(name, "dimensions", from.dimensions(name));
      to.write_attribute(name, "attributes", from.attributes(name));
    }
    to.commit();
  }
}

std::vector<double> spaced(int count, double first, double step) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = first + i * step;
  return values;
}

/// The first rank prints its process, and then the number of records after each.
void write_records(const std::string& path, int records, std::optional<double> resume) {
  const sv::Runtime runtime;
  const auto tell = [](auto number) {
    if (sv::test::rank_in() == 0) std::cout << number << '\n' << std::flush;
  };
  tell(::getpid());
  const sv::Grid grid(MPI_COMM_WORLD, {20, 31});
  sv::Series series(MPI_COMM_WORLD, path,
                    {.dimensions = {"y", "x"},
                     .coordinates = {spaced(20, 0, 10), spaced(31, 0, 0.25)},
                     .units = {"m", "m"},
                     .time_units = "s",
                     .resume = resume});
  series.set_attribute("/", "title", "<a> & {0} é");
  for (auto step = static_cast<int>(series.times().size());; ++step) {
    series.add("p", sv::scatter(grid, spaced(20 * 31, 1000 * step, 1)), {.units = "Pa"});
    series.add("step", sv::scatter(sv::Grid(MPI_COMM_WORLD, sv::Shape()), std::vector{step}));
    if (step >= records) return series.close();
    series.write(0.5 * step);
    tell(step + 1);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.at(0) == "killed") commit_until_killed(arguments.at(1), std::stoi(arguments.at(2)));
  if (arguments.at(0) == "throws") throw_on_one_rank(arguments.at(1));
  if (arguments.at(0) == "outlives") outlive_mpi(arguments.at(1));
  if (arguments.at(0) == "appends") append_steps(arguments.at(1), std::stoi(arguments.at(2)));
  if (arguments.at(0) == "unpacks") unpack_all({arguments.begin() + 1, arguments.end()});
  if (arguments.at(0) == "records") {
    write_records(arguments.at(1), std::stoi(arguments.at(2)),
                  arguments.size() > 3 ? std::optional(std::stod(arguments[3])) : std::nullopt);
  }
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 3;
}
