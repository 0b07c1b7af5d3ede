#include <algorithm>
#include <array>
#include <csignal>

#include "app.hpp"
#include "printing.hpp"
#include "program.hpp"
#include "records.hpp"
#include "signals.hpp"
#include "sources.hpp"
#include "summary.hpp"
#include "wording.hpp"

namespace selvage::driver {

namespace {

/// Batches grow to about this long: a plan is fastest in long runs, but Open MPI's mpirun kills its ranks one
/// second after it has passed SIGTERM on.
constexpr double batch_seconds = 0.2;

constexpr std::array phases = {&PhaseTimes::pack, &PhaseTimes::local, &PhaseTimes::wait, &PhaseTimes::unpack};

/// Collective.
PhaseTimes mean_over_ranks(PhaseTimes times) {
  for (const auto phase : phases) {
    MPI_Allreduce(MPI_IN_PLACE, &(times.*phase), 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    times.*phase /= command::world_size();
  }
  return times;
}

/// Collective. Runs the plan up to the last step, or until a rank gets a signal.
void advance(const Simulation& simulation, Index last, Records& records, Summary& summary,
             const std::function<void(double)>& progress) {
  simulation.plan.set_steps(summary.step);
  if (phase_times(MPI_COMM_WORLD)) summary.phases.emplace();
  Index batch = simulation.least_batch;
  while (true) {
    const bool stops = summary.step == last || !summary.signal.empty();
    records.write(summary.step, stops);
    if (stops && simulation.finish) simulation.finish(summary.step);
    if (stops) return;

    const Index count = std::min(batch, records.steps_until_due(summary.step));
    const Traffic before = traffic(MPI_COMM_WORLD);
    const PhaseTimes times_before = phase_times(MPI_COMM_WORLD).value_or(PhaseTimes());
    const double start = MPI_Wtime();
    simulation.plan.run(count);
    Kokkos::fence();
    std::array<double, 2> most = {MPI_Wtime() - start, static_cast<double>(command::stop_signal_received())};
    MPI_Allreduce(MPI_IN_PLACE, most.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    const auto [seconds, signal] = most;

    summary.step += count;
    summary.stepping_seconds += seconds;
    summary.sent = summary.sent + (traffic(MPI_COMM_WORLD) - before);
    if (const std::optional<PhaseTimes> times = phase_times(MPI_COMM_WORLD); times && summary.phases) {
      for (const auto phase : phases) (*summary.phases).*phase += (*times).*phase - times_before.*phase;
    }
    if (signal != 0 && summary.step < last) summary.signal = signal == SIGTERM ? "SIGTERM" : "SIGUSR1";
    if (count == batch && 2 * seconds < batch_seconds) batch *= 2;
    if (seconds > 2 * batch_seconds) batch = std::max(batch / 2, simulation.least_batch);
    progress(static_cast<double>(summary.step - summary.first_step) /
             static_cast<double>(last - summary.first_step));
  }
}

/// Throws if the run, which has been reported, must still count as a failure.
void judge(const Settings& settings, const Summary& summary, bool verifies) {
  if (!summary.signal.empty() && (verifies || settings.text("checkpoint").empty())) {
    wording::fail(
        "{} stopped the run at step {}, {}", summary.signal, summary.step,
        verifies ? "before it could be verified" : "and nothing was saved; give --checkpoint to keep it");
  }
  for (const auto& [name, value] : summary.results) {
    const auto* const real = std::get_if<double>(&value);
    if (real == nullptr || std::isfinite(*real)) continue;
    wording::fail("the run is unstable: {} is {} at step {}; choose milder settings", name, *real,
                  summary.step);
  }
  const auto missed = std::ranges::find_if_not(summary.checks, is_met);
  if (missed == summary.checks.end()) return;
  wording::fail("verification failed: {} is {}, which is more than {:.3g} from {}", missed->name,
                missed->value, missed->tolerance, missed->expected);
}

void simulate(const App& app, const command::Arguments& arguments) {
  const double start = MPI_Wtime();
  Settings settings = settings_of(app, arguments);
  const bool verifies = arguments.has("--verify");
  const bool json = arguments.has("--json");
  const Simulation simulation = app.start(settings);
  if (settings.integer("steps") < 0) settings.set({"steps", simulation.steps, ""}, simulation.steps, "steps");
  if (verifies && !simulation.verify) {
    command::misuse("these settings have no reference values; --verify knows {}{}", app.cases,
                    app.verifiable.empty() ? "" : ", as with " + app.verifiable);
  }
  Records records(app, settings, arguments, simulation);

  Summary summary = {.app = app.name,
                     .grid = grid_of(simulation.state.front().second),
                     .dt = simulation.dt,
                     .first_step = records.first_step(),
                     .step = records.first_step()};
  for (const auto& [name, x] : simulation.state)
    summary.state_bytes += static_cast<double>(grid_of(x).size() * cell_size_of(x));
  if (arguments.has("--explain")) summary.plan = simulation.plan.explain();
  if (!json) command::print(summary.plan);
  summary.setup_seconds = MPI_Wtime() - start;
  {
    command::ProgressMeter meter(command::progress_choice(arguments));
    meter.stage("stepping", [&](const auto& progress) {
      advance(simulation, settings.integer("steps"), records, summary, progress);
      if (!summary.signal.empty()) meter.abandon();
    });
  }

  summary.sent = command::of_all_ranks(summary.sent);
  if (summary.phases) summary.phases = mean_over_ranks(*summary.phases);
  summary.output_seconds = records.output_seconds;
  summary.checkpoint_seconds = records.checkpoint_seconds;
  summary.results = simulation.results(summary.step);
  if (verifies && summary.signal.empty()) summary.checks = simulation.verify();
  for (const auto& [name, x] : json ? simulation.state : Arrays())
    summary.checksums.emplace_back(name, std::visit([](const auto& array) { return checksum(array); }, x));
  command::print((json ? summary_json : summary_text)(settings, summary));
  judge(settings, summary, verifies);
}

}  // namespace

int run(const App& app, int argc, char** argv) {
  command::defer_stop_signals();
  const command::Command program = command_of(app);
  const command::Invocation invocation = command::parse(program, argc, argv);
  return command::run_program(program.name, invocation, [&] { simulate(app, invocation.arguments); });
}

}  // namespace selvage::driver
