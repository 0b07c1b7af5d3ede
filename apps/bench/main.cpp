#include <mpi.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <selvage/exchange/runtime.hpp>

#include "suites.hpp"

namespace {

int run(int argc, char** argv, bool speaks) {
  // The first measures peak memory, so nothing may run before it.
  const std::vector<std::pair<std::string, void (*)(const bench::Options&, bench::Results&)>> suites = {
      {"rotate", bench::rotate_suite},
      {"planner", bench::planner_suite},
      {"heat", bench::heat_suite},
      {"solvers", bench::solver_suite},
      {"steps", bench::step_suite},
      {"device", bench::device_suite},
      {"gpu", bench::gpu_suite},
      {"nccl", bench::nccl_suite},
      {"apps", bench::app_suite},
      {"checkpoint", bench::checkpoint_suite},
      {"file", bench::file_suite},
      {"halo", bench::halo_suite},
      {"halo-variants", bench::halo_variants_suite},
      {"seams", bench::seam_suite},
      {"link", bench::link_suite},
      {"schedule", bench::schedule_suite},
      {"oversubscribed", bench::oversubscribed_suite}};
  std::vector<std::string> chosen;
  bench::Options options;
  bool json = false;

  CLI::App app("Times Selvage beside hand-written MPI. The targets are for 2 ranks on 2 free cores.",
               "selvage-bench");
  app.add_option("suite", chosen, "The suites to run; all by default")->check(CLI::IsMember(suites));
  app.add_option("--rounds", options.effort.rounds, "Samples of each form, of which the median counts")
      ->check(CLI::Range(1, 10'000))
      ->capture_default_str();
  app.add_option(
         "--only", options.only,
         "Run the cases of the suites heat, solvers, steps and gpu whose names contain this text, beside "
         "their fastest baselines")
      ->type_name("TEXT");
  app.add_option("--steps-per-exchange", options.steps_per_exchange,
                 "For the plans of those suites; with 0 the planner chooses")
      ->check(CLI::Range(0, 256))
      ->capture_default_str();
  app.add_flag("--explain", options.explain, "Print each plan of those suites to standard error");
  app.add_flag("--quick", options.quick, "Check every form on small cases; the times mean little");
  app.add_flag("--json", json, "Print one JSON object in place of the tables");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (speaks) app.exit(error);
    return error.get_exit_code() == 0 ? 0 : 2;
  }
  if (options.quick) options.effort = {.rounds = 1, .seconds_per_sample = 0};

  bench::Results results;
  for (const auto& [name, suite] : suites) {
    if (!chosen.empty() && std::find(chosen.begin(), chosen.end(), name) == chosen.end()) continue;
    if (!options.only.empty() && name != "heat" && name != "solvers" && name != "steps") continue;
    if (speaks) std::fprintf(stderr, "running the %s suite\n", name.c_str());
    suite(options, results);
  }
  if (!options.only.empty() && results.tables.empty()) {
    if (speaks) {
      std::fprintf(stderr,
                   "--only: no chosen case of the suites heat, solvers and steps has \"%s\" in its name\n",
                   options.only.c_str());
    }
    return 2;
  }
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (speaks) std::fputs((json ? as_json(results, ranks) : as_text(results)).c_str(), stdout);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  int rank = 0;
  try {
    const selvage::Runtime runtime(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return run(argc, argv, rank == 0);
  } catch (const std::exception& error) {
    if (rank == 0) std::fprintf(stderr, "selvage-bench: %s\n", error.what());
    return 1;
  }
}
