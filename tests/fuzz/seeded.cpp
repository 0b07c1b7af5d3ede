// Runs each target on seeded mutations of its seeds. Given a folder, it writes the seeds there for libFuzzer.
#include <fmt/format.h>
#include <mpi.h>

#include <cstdio>
#include <fstream>
#include <random>

#include "io/file/names.hpp"
#include "targets.hpp"

namespace selvage::fuzz {

namespace {

constexpr int trials = 3000;

std::string mutated(const std::vector<std::string>& seeds, std::mt19937_64& random) {
  const std::vector<std::string> words = {"0",
                                          "1",
                                          "-",
                                          "+",
                                          " ",
                                          ",",
                                          ":",
                                          ".",
                                          "\n",
                                          "\r",
                                          "1048576",
                                          "2147483648",
                                          "288230376151711744",
                                          "9223372036854775807",
                                          "-9223372036854775808",
                                          "9223372036854775808"};
  const auto any_of = [&](const std::vector<std::string>& list) { return list[random() % list.size()]; };
  std::string text = any_of(seeds);
  for (auto edits = random() % 3 + 1; edits > 0; --edits) {
    const std::string other = any_of(seeds);
    const std::size_t from = random() % (other.size() + 1);
    const std::vector<std::string> insertions = {"", any_of(words), std::to_string(random() % 10),
                                                 std::string(1, static_cast<char>(random())),
                                                 other.substr(from, random() % 8)};
    const std::size_t at = random() % (text.size() + 1);
    const std::string insertion = any_of(insertions);
    text.replace(at, random() % 2, insertion);
  }
  return text;
}

bool passes(const Target& target) {
  std::mt19937_64 random(1);
  std::string text;
  int taken = 0;
  try {
    for (const std::string& seed : target.seeds) require(target.check(text = seed), "every seed is taken");
    for (int trial = 0; trial < trials; ++trial)
      taken += target.check(text = mutated(target.seeds, random)) ? 1 : 0;
    require(taken >= trials / 50, "enough mutations are taken to test their meaning");
  } catch (const std::exception& finding) {
    fmt::print("{}: with {}, {}\n", target.name, detail::io::in_quotes(text), finding.what());
    return false;
  }
  fmt::print("{}: {} of {} were taken, and the others refused\n", target.name, taken, trials);
  return true;
}

}  // namespace

}  // namespace selvage::fuzz

int main(int argc, char** argv) try {
  MPI_Init(nullptr, nullptr);
  bool passed = true;
  for (const selvage::fuzz::Target& target : selvage::fuzz::chosen_targets()) {
    for (std::size_t i = 0; argc > 1 && i < target.seeds.size(); ++i)
      passed = (std::ofstream(fmt::format("{}/{}-{}", argv[1], target.name, i)) << target.seeds[i]).good() &&
               passed;
    if (argc == 1) passed = selvage::fuzz::passes(target) && passed;
  }
  MPI_Finalize();
  return passed ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
