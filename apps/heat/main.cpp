// Diffusion by explicit steps, written with slices and operators, in any number of axes.
#include <cmath>
#include <map>
#include <numbers>
#include <selvage/selvage.hpp>

#include "driver/app.hpp"
#include "driver/dataset.hpp"

namespace {

namespace sv = selvage;
namespace driver = sv::driver;
using Value = sv::Value<double>;

constexpr double side = 10;

/// The solution on the unbounded plane or space that starts as exp(-r^2).
struct Gaussian {
  double h;
  double growth;  ///< 1 + 4 t
  double peak;

  Gaussian(int axes, double spacing, double time)
      : h(spacing), growth(1 + 4 * time), peak(std::pow(growth, -axes / 2.0)) {}

  KOKKOS_INLINE_FUNCTION double operator()(const sv::Point& p) const {
    double r2 = 0;
    for (int a = 0; a < p.axes(); ++a) {
      const double x = (static_cast<double>(p[a]) + 0.5) * h - side / 2;
      r2 += x * x;
    }
    return peak * exp(-r2 / growth);
  }
};

struct Heat {
  sv::Array<double> temperature;
  bool periodic = false;
  bool gaussian = true;
  bool has_gaps = false;  ///< cells that are NaN, which stay so and take in no heat
  double h = 1;

  [[nodiscard]] double dt() const { return h * h / (2 * temperature.axes() + 0.1); }
};

/// NaN fails every comparison.
template <class Other>
Value unless_missing(const Value& t, const Other& other) {
  return sv::select(t <= HUGE_VAL, t, other);
}

sv::Plan stepping(const Heat& heat, const sv::CompileOptions& options) {
  sv::Program program;
  const Value t = program.input(heat.temperature);
  sv::Ranges inside;
  for (const sv::Index length : heat.temperature.shape()) inside.push_back({1, length - 1});
  const Value center = heat.periodic ? t : sv::slice(t, inside);

  const auto curvature = [&](int axis) {
    sv::Ranges ranges = inside;
    ranges[axis] = {};
    std::vector<Value> near =
        heat.periodic ? sv::multi_rotate(t, axis, 1, 1) : sv::multi_slice(t, ranges, axis, 1, 1);
    for (const int i : {0, 2}) {
      if (heat.has_gaps) near[i] = unless_missing(near[i], center);
    }
    return near[0] - 2.0 * center + near[2];
  };
  Value laplacian = curvature(0);
  for (int axis = 1; axis < heat.temperature.axes(); ++axis) laplacian = laplacian + curvature(axis);
  const Value next = center + heat.dt() / (heat.h * heat.h) * laplacian;
  program.output(heat.temperature, heat.periodic ? next : sv::update_slice(t, next, inside));
  return program.compile(options);
}

/// The temperatures, with `filler` for those that are missing.
sv::Array<double> without_gaps(const Heat& heat, double filler) {
  if (!heat.has_gaps) return heat.temperature;
  sv::Program program;
  const Value t = program.input(heat.temperature);
  const sv::Array<double> filled = program.output(unless_missing(t, filler));
  program.compile().run();
  return filled;
}

double max_of(const Heat& heat) { return sv::max(without_gaps(heat, -INFINITY)).item(); }

double total_of(const Heat& heat) {
  return std::pow(heat.h, heat.temperature.axes()) * sv::sum(without_gaps(heat, 0)).item();
}

/// A Kokkos reduction over a shard. A program would store all the distances first, and so double the memory.
struct LargestDistance {
  const double* cells;
  sv::Box own;
  Gaussian exact;

  KOKKOS_INLINE_FUNCTION void operator()(sv::Index cell, double& largest) const {
    sv::Point at = own.lo;
    sv::Index rest = cell;
    for (int a = at.axes() - 1; a > 0; rest /= own.extent(a--)) at[a] += rest % own.extent(a);
    at[0] += rest;
    largest = fmax(largest, fabs(cells[cell] - exact(at)));
  }
};

double error_of(const Heat& heat, double time) {
  const sv::Array<double>& t = heat.temperature;
  const sv::Box own = t.grid().owned();
  double error = 0;
  Kokkos::parallel_reduce("error", Kokkos::RangePolicy<Kokkos::IndexType<sv::Index>>(0, own.size()),
                          LargestDistance{t.data(), own, Gaussian(t.axes(), heat.h, time)},
                          Kokkos::Max<double>(error));
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, t.grid().comm());
  return error;
}

std::vector<driver::Check> heat_checks(const Heat& heat, sv::Index steps) {
  const int axes = heat.temperature.axes();
  const double time = static_cast<double>(steps) * heat.dt();
  // No step adds more error than its truncation at the first peak, and the walls none beyond the heat there.
  const double truncation = time * axes * (heat.h * heat.h + 2 * (axes + 2) * heat.dt());
  const double walls = 2 * axes * std::exp(-std::pow((side - heat.h) / 2, 2) / (1 + 4 * time));
  std::vector<driver::Check> checks = {{"error", error_of(heat, time), 0, truncation + walls}};

  const std::map<sv::Index, double> peaks = {{64, 0.798267530218252},
                                             {128, 0.940940484716474},
                                             {256, 0.984580962874125},
                                             {512, 0.996102170752188},
                                             {1024, 0.999022814840673}};
  const auto peak = peaks.find(heat.temperature.shape()[0]);
  if (axes == 2 && steps == 10 && peak != peaks.end()) {
    checks.push_back({"max_T", max_of(heat), peak->second, 1e-13});
    checks.push_back({"total_heat", total_of(heat), std::numbers::pi, 1e-8});
  }
  return checks;
}

driver::Simulation start(const driver::Settings& settings) {
  Heat heat = {{}, settings.text("walls") == "periodic", settings.text("start").empty()};
  const auto grid_of = [&](const sv::Shape& shape) { return settings.grid(shape, 2 * sizeof(double)); };
  if (heat.gaussian) {
    if (!settings.text("dataset").empty()) settings.refuse("dataset", "it is in no file; give --start");
    const auto axes = static_cast<int>(settings.integer("axes"));
    heat.h = side / static_cast<double>(settings.integer("size"));
    heat.temperature =
        sv::generate(grid_of(sv::Shape::filled(axes, settings.integer("size"))), Gaussian(axes, heat.h, 0));
  } else {
    driver::read_dataset(
        settings.text("start"), settings.text("dataset"), settings.integer("record"),
        [&](const sv::Shape& shape) { return heat.temperature = sv::Array<double>(grid_of(shape)); });
    heat.has_gaps = std::isnan(sv::max(heat.temperature).item());
    if (!std::isfinite(total_of(heat) + max_of(heat))) {
      settings.refuse("start", "its dataset has infinite cells, or none that is not missing");
    }
  }

  driver::Simulation simulation = {
      .plan = stepping(heat, settings.compile_options()),
      .state = {{"T", heat.temperature}},
      .fields = [=] { return driver::Arrays{{"T", heat.temperature}}; },
      .results =
          [=](sv::Index step) {
            driver::Numbers results = {{"max_T", max_of(heat)}, {"total_heat", total_of(heat)}};
            if (heat.gaussian)
              results.emplace_back("error", error_of(heat, static_cast<double>(step) * heat.dt()));
            return results;
          },
      .dt = heat.dt(),
      .spacing = heat.h,
      .identity = {{"start_checksum", heat.gaussian ? 0 : sv::Index{sv::checksum(heat.temperature)}}}};
  const sv::Index steps = settings.integer("steps");
  if (heat.gaussian && static_cast<double>(steps) * heat.dt() <= 0.5) {
    simulation.verify = [=] { return heat_checks(heat, steps); };
  }
  return simulation;
}

}  // namespace

int main(int argc, char** argv) {
  using Use = driver::Key::Use;
  const std::vector<driver::Key> keys = {
      {"size", 1024, "The cells along each axis", 3, 1 << 19},
      {"axes", 2, "2 for a square, 3 for a cube", 2, 3},
      {.name = "walls", .fallback = "fixed", .help = "fixed or periodic", .choices = {"fixed", "periodic"}},
      {.name = "start", .fallback = "", .help = "An HDF5 or netCDF-4 file to start from", .use = Use::input},
      {.name = "dataset", .fallback = "", .help = "The dataset in it, such as /T", .use = Use::run},
      {.name = "record",
       .fallback = -1,
       .help = "Only this index of the dataset's first axis; -1 is all",
       .least = -1,
       .use = Use::run},
      driver::steps_per_exchange_key(0)};
  return driver::run({.name = "heat",
                      .summary = "Diffuses heat in a square or a cube, from a Gaussian or from any dataset.",
                      .keys = keys,
                      .steps = 10,
                      .cases = "the Gaussian start of any size, up to the time 0.5",
                      .start = start},
                     argc, argv);
}
