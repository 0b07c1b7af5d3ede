#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "driver/app.hpp"
#include "driver/whole_file.hpp"
#include "model.hpp"

namespace wave {

namespace {

namespace driver = sv::driver;

/// The nearest cells to a list of points such as "0.5 0.5 0.2, 0 1 0.5", in shares of the cube inside the
/// PML.
std::vector<sv::Point> points_of(const driver::Settings& settings, const std::string& key,
                                 const Model& model) {
  std::vector<sv::Point> points;
  const std::string text = settings.text(key);
  if (text.find_first_not_of(" \t\n") == std::string::npos) return points;
  std::istringstream list(text + ',');
  for (std::string item; std::getline(list, item, ',');) {
    std::istringstream numbers(item);
    sv::Point& point = points.emplace_back();
    for (double share = 0; point.axes() < 3 && numbers >> share && share >= 0 && share <= 1;)
      point.push_back(model.layer +
                      std::llround(share * static_cast<double>(model.size - 2 * model.layer - 1)));
    if (std::string rest; point.axes() < 3 || numbers >> rest) {
      settings.refuse(key,
                      fmt::format("point {} is not three numbers from 0 to 1; give z, y and x with spaces "
                                  "between them, and commas between points",
                                  points.size()));
    }
  }
  return points;
}

Model model_of(const driver::Settings& settings) {
  Model model = {.size = settings.integer("size"),
                 .layer = settings.integer("layer"),
                 .spacing = settings.real("spacing"),
                 .speed = settings.real("speed"),
                 .deep_speed = settings.real("speed") * settings.real("contrast"),
                 .frequency = settings.real("frequency")};
  model.dt = settings.real("courant") * model.spacing / std::max(model.speed, model.deep_speed);
  if (model.layer == 1) settings.refuse("layer", "a PML of one cell is unstable; give more, or 0 for none");
  if (const Index least = 2 * (model.layer + reach); model.size < least) {
    settings.refuse("size",
                    fmt::format("a layer of {} cells needs {} at least; give that, or a thinner --layer",
                                model.layer, least));
  }
  if (const double most = std::min(model.speed, model.deep_speed) / (4 * model.spacing);
      model.frequency > most) {
    settings.refuse("frequency",
                    fmt::format("a wavelength needs 4 cells at least; give {} or less, or a finer "
                                "--spacing",
                                most));
  }
  model.sources = points_of(settings, "sources", model);
  model.receivers = points_of(settings, "receivers", model);
  if (model.sources.empty())
    settings.refuse("sources", "without one nothing moves; give a point such as \"0.5 0.5 0.5\"");
  if (model.receivers.empty() && !settings.text("traces").empty())
    settings.refuse("traces", "there are no receivers; give --receivers");
  if (!model.receivers.empty() && settings.integer("steps") > settings.integer("samples")) {
    settings.refuse("steps", fmt::format("the receivers have room for {} samples; start with more --samples",
                                         settings.integer("samples")));
  }
  return model;
}

/// Collective. What the receivers heard in that many steps, row by row.
std::vector<double> heard(const State& state, Index steps) {
  return sv::gather(sv::slice(state.traces, {{0, steps}}));
}

/// Collective. A column for each receiver, named by its cell.
void write_traces(const std::string& path, const Model& model, const State& state, Index steps) {
  const std::vector<double> samples = heard(state, steps);
  driver::write_whole(path, [&] {
    std::string text = "time";
    for (const sv::Point& cell : model.receivers)
      text += fmt::format(",p_{}_{}_{}", cell[0], cell[1], cell[2]);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const std::size_t row = i / model.receivers.size();
      if (i % model.receivers.size() == 0)
        text += fmt::format("\n{}", static_cast<double>(row + 1) * model.dt);
      text += fmt::format(",{}", samples[i]);
    }
    return text + '\n';
  });
}

/// From each source to the receiver, in ascending order.
std::vector<double> distances_to(const sv::Point& receiver, const Model& model) {
  std::vector<double> distances;
  for (const sv::Point& source : model.sources) {
    const auto gap = [&](int axis) { return static_cast<double>(receiver[axis] - source[axis]); };
    distances.push_back(model.spacing * std::hypot(gap(0), gap(1), gap(2)));
  }
  std::ranges::sort(distances);
  return distances;
}

/// The time by which the wavelet has passed a point at that distance.
double passing_time(double distance, const Model& model) {
  return distance / model.speed + 2 * model.delay();
}

bool has_solution(const Model& model, Index steps) {
  const auto hears_all = [&](const sv::Point& receiver) {
    const std::vector<double> distances = distances_to(receiver, model);
    return distances.front() >= reach * model.spacing &&
           passing_time(distances.back(), model) < static_cast<double>(steps) * model.dt;
  };
  return model.deep_speed == model.speed && model.layer >= 8 &&
         model.speed >= 10 * model.spacing * model.frequency && !model.receivers.empty() &&
         std::ranges::all_of(model.receivers, hears_all);
}

/// In free space each source gives wavelet(t - r / c) / (4 pi r). Errors are in shares of the peak.
std::vector<driver::Check> checks_of(const Model& model, const State& state, Index steps) {
  const std::vector<double> samples = heard(state, steps);
  const std::size_t count = model.receivers.size();
  std::vector<driver::Check> checks;
  double echo = 0;
  for (std::size_t r = 0; r < count; ++r) {
    const std::vector<double> distances = distances_to(model.receivers[r], model);
    const auto solution = [&](const auto& signal) {
      double sum = 0;
      for (const double distance : distances)
        sum += signal(distance / model.speed) / (4 * std::numbers::pi * distance);
      return sum;
    };
    const double peak = solution([](double /*travel*/) { return 1.0; });
    double error = 0;
    for (Index n = 0; n < steps; ++n) {
      const double time = static_cast<double>(n + 1) * model.dt;
      const double exact = solution([&](double travel) { return model.wavelet(time - travel); });
      const double miss = std::abs(samples[n * count + r] - exact) / peak;
      error = std::max(error, miss);
      if (time > passing_time(distances.back(), model)) echo = std::max(echo, miss);
    }
    // Leapfrog steps err by travel * dt^2 / 24 times the wavelet's third derivative, which is at most this.
    const double third_derivative = 16.4 * std::pow(std::numbers::pi * model.frequency, 3);
    const double lead =
        solution([&](double travel) { return travel * model.dt * model.dt / 24 * third_derivative; });
    checks.push_back({fmt::format("error at receiver {}", r + 1), error, 0, lead / peak + 0.01});
  }
  checks.push_back({"echo", echo, 0, 0.001});
  return checks;
}

driver::Simulation start(const driver::Settings& settings) {
  const Model model = model_of(settings);
  const sv::Grid grid = settings.grid({model.size, model.size, model.size}, 6 * sizeof(double));
  State state = {sv::Array<double>(grid), sv::Array<double>(grid)};
  if (!model.receivers.empty()) {
    const sv::Grid table(grid.comm(), {settings.integer("samples"), model.receivers.size()});
    sv::require_memory("the traces are too long", table, sizeof(double));
    state.traces = sv::Array<double>(table);
  }
  const sv::Plan plan = stepping(model, state, settings.compile_options());
  driver::Simulation simulation = {
      .plan = plan,
      .state = {{"p", state.pressure}, {"previous_p", state.previous}},
      .fields = [=] { return driver::Arrays{{"p", state.pressure}}; },
      .results =
          [=](Index /*step*/) { return driver::Numbers{{"max_p", sv::max(sv::abs(state.pressure)).item()}}; },
      .dt = model.dt,
      .spacing = model.spacing,
      .least_batch = 4};
  simulation.state.insert(simulation.state.end(), state.memory.begin(), state.memory.end());
  if (!model.receivers.empty()) simulation.state.emplace_back("traces", state.traces);
  if (const std::string path = settings.text("traces"); !path.empty())
    simulation.finish = [=](Index step) { write_traces(path, model, state, step); };
  if (const Index steps = settings.integer("steps"); has_solution(model, steps))
    simulation.verify = [=] { return checks_of(model, state, steps); };
  return simulation;
}

}  // namespace

}  // namespace wave

int main(int argc, char** argv) {
  using Key = selvage::driver::Key;
  return selvage::driver::run(
      {.name = "wave",
       .summary = "Sends sound from point sources to receivers, in a cube whose faces absorb it.",
       .keys = {{"size", 64, "The cells along each axis, with the layers", 1, 1 << 14},
                {"layer", 10, "The cells of the PML at each face; with 0 the faces reflect", 0, 1 << 12},
                {"spacing", 10.0, "The side of a cell, in metres", 1e-9, 1e9},
                {"speed", 1500.0, "The speed of sound, in metres a second", 1e-9, 1e9},
                {"contrast", 1.0, "The factor on the speed in the last third of the y axis", 0.1, 10},
                {"frequency", 15.0, "The peak frequency of the wavelet, in hertz", 1e-9, 1e18},
                {"courant", 0.25, "The cells that the fastest sound crosses in a step", 1e-3, 0.45},
                {.name = "sources",
                 .fallback = "0.5 0.4 0.4",
                 .help = "Points as z y x, from 0 to 1 inside the layers, with commas between them",
                 .placeholder = "POINTS"},
                {.name = "receivers",
                 .fallback = "0.5 0.4 0.6, 0.5 0 0.4, 0.8 0.7 0.7, 0 0 0",
                 .help = "Points that record the pressure in each step, given as the sources are",
                 .placeholder = "POINTS"},
                {"samples", 2000, "The most steps that the receivers can record", 1, 1e9},
                {.name = "traces",
                 .fallback = "",
                 .help = "The CSV file for what the receivers recorded",
                 .use = Key::Use::output},
                selvage::driver::steps_per_exchange_key(0)},
       .steps = 280,
       .cases = "a contrast of 1 with a layer of 8 cells and a wavelength of 10 or more, once the wavelet "
                "has passed "
                "all receivers, which lie 4 cells or more from any source",
       .start = wave::start},
      argc, argv);
}
