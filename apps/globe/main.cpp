#include "driver/app.hpp"
#include "model.hpp"

namespace globe {

namespace {

namespace driver = sv::driver;

constexpr double seconds_per_lap = 12 * 86400;

/// The cell under each pixel of a map of latitudes and longitudes, from the south and from 180 degrees west.
template <class Sphere>
std::vector<sv::Point> map_cells(const Sphere& sphere, sv::Index rows) {
  std::vector<sv::Point> cells;
  const auto angle = [&](sv::Index pixel) {
    return pi * (static_cast<double>(pixel) + 0.5) / static_cast<double>(rows);
  };
  for (sv::Index row = 0; row < rows; ++row) {
    const double radius = std::sin(angle(row));
    for (sv::Index column = 0; column < 2 * rows; ++column) {
      cells.push_back(sphere.cell_at(
          {-radius * std::cos(angle(column)), -radius * std::sin(angle(column)), -std::cos(angle(row))}));
    }
  }
  return cells;
}

/// The height beside the exact one. The errors are relative, as Williamson defines them.
struct Errors {
  double mass_change, l1, l2, largest;
};

template <class Sphere>
Errors errors_of(const Model<Sphere>& model, const sv::Array<double>& height, double laps) {
  sv::Program program;
  const Value area = program.input(model.sample(Quantity::area));
  const Value first = program.input(model.sample(Quantity::height));
  const Value exact = program.input(model.sample(Quantity::height, laps));
  const Value h = program.input(height);
  const Value error = sv::abs(h - exact);
  const std::array figures = {
      program.output(sv::sum(area * h) / sv::sum(area * first) - 1.0),
      program.output(sv::sum(area * error) / sv::sum(area * exact)),
      program.output(sv::sqrt(sv::sum(area * error * error) / sv::sum(area * exact * exact))),
      program.output(sv::max(error) / sv::max(exact))};
  program.compile({.kernels = sv::Kernels::interpreted}).run();
  return {figures[0].item(), figures[1].item(), figures[2].item(), figures[3].item()};
}

template <class Sphere>
driver::Simulation start_on(const Sphere& sphere, const driver::Settings& settings) {
  const Model model(sphere, settings.grid(sphere.shape(), 12 * sizeof(double)),
                    settings.real("angle") * pi / 180);
  const sv::Index lap = sv::Index{12} * ((model.steps_per_lap() + 11) / 12);  // so that a day is whole steps
  const sv::Array<double> height = model.sample(Quantity::height);
  const auto errors_at = [=](sv::Index step) {
    return errors_of(model, height, static_cast<double>(step) / static_cast<double>(lap));
  };
  const sv::Index rows = settings.integer("map_rows");
  driver::Simulation simulation = {
      .plan = model.stepping(height, lap, settings.compile_options()),
      .state = {{"h", height}},
      .fields =
          [=] {
            return driver::Arrays{
                {"h", sv::reshape(sv::take(height, map_cells(sphere, rows)), {rows, 2 * rows})}};
          },
      .results =
          [=](sv::Index step) {
            const Errors errors = errors_at(step);
            return driver::Numbers{{"steps_per_lap", lap},
                                   {"mass_change", errors.mass_change},
                                   {"l1_error", errors.l1},
                                   {"l2_error", errors.l2},
                                   {"max_error", errors.largest}};
          },
      .dt = seconds_per_lap / static_cast<double>(lap),
      .spacing = 180 / static_cast<double>(rows),
      .origin = {-90, -180},
      .y_up = true,
      .steps = lap};
  if (sphere.n < 24 || sphere.n > 192) return simulation;
  simulation.verify = [=, plan = simulation.plan] {
    const Errors errors = errors_at(plan.steps());
    const double laps = std::max(static_cast<double>(plan.steps()) / static_cast<double>(lap), 1.0);
    return std::vector<driver::Check>{
        {"mass_change", errors.mass_change, 0, 1e-12 * laps},
        {"l2_error", errors.l2, 0, 120 * laps / static_cast<double>(sphere.n * sphere.n)}};
  };
  return simulation;
}

driver::Simulation start(const driver::Settings& settings) {
  const sv::Index n = settings.integer("size");
  return settings.text("grid") == "cube" ? start_on(CubedSphere{n}, settings)
                                         : start_on(Tripolar{n}, settings);
}

}  // namespace

}  // namespace globe

int main(int argc, char** argv) {
  using selvage::driver::Key;
  return selvage::driver::run(
      {.name = "globe",
       .summary = "Carries a cosine bell round the sphere, as in Williamson's test 1. By default it goes "
                  "once round.",
       .keys = {{.name = "grid",
                 .fallback = "cube",
                 .help = "The cubed sphere, or a tripolar grid",
                 .choices = {"cube", "tripolar"}},
                {"size", 32, "The cells along a quarter of the equator", 6, 1 << 14},
                {"angle", 90.0, "Between the bell's path and the equator, in degrees", 0, 90},
                {.name = "map_rows",
                 .fallback = 180,
                 .help = "The latitudes of the map that is written and drawn",
                 .least = 1,
                 .most = 1440,
                 .use = Key::Use::run}},
       .steps = -1,
       .cases = "the sizes from 24 to 192",
       .start = globe::start},
      argc, argv);
}
