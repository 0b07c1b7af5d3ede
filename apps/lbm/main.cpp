#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "driver/app.hpp"
#include "model.hpp"

namespace lbm {

namespace {

namespace driver = sv::driver;

/// The fields are NaN in the solid. The force on it is the momentum of the populations that will bounce off
/// it.
struct Flow {
  sv::Array<double> speed, u, v, density, max_speed, drag, lift;
};

/// Whether a population in the fluid is on its way into the solid.
struct Hits {
  Channel channel;

  KOKKOS_FUNCTION bool operator()(const sv::Point& p) const {
    return !channel.is_solid(p[0], p[1]) && channel.is_solid(p[0] + step_y(p[2]), p[1] + step_x(p[2]));
  }
};

Flow flow_of(const sv::Array<double>& populations, const sv::Array<bool>& solid, const Channel& channel) {
  sv::Program program;
  const Lattice lattice(program);
  const Value f = program.input(populations);
  const auto field = [&](const Value& x) {
    return program.output(sv::select(program.input(solid), std::nan(""), sv::squeeze(x, 2)));
  };
  const Value u = lattice.u(f);
  const Value v = lattice.v(f);
  const Value speed = sv::sqrt(u * u + v * v);
  const Value bouncing =
      sv::select(program.input(sv::generate(populations.grid(), Hits{channel})), 2.0 * f, 0.0);
  Flow flow = {field(speed),
               field(u),
               field(v),
               field(Lattice::density(f)),
               program.output(sv::max(speed)),
               program.output(sv::sum(bouncing * lattice.cx)),
               program.output(sv::sum(bouncing * lattice.cy))};
  program.compile().run();
  return flow;
}

/// The cylinder's figures are relative to its diameter and the mean speed of the inflow.
driver::Numbers results_of(const Flow& flow, const Channel& channel) {
  driver::Numbers results = {{"max_speed", flow.max_speed.item()}};
  if (channel.diameter == 0) return results;
  const double mean = 2 * channel.speed / 3;
  const double unit = mean * mean * channel.diameter / 2;
  results.emplace_back("reynolds", mean * channel.diameter / channel.viscosity);
  results.emplace_back("drag_coefficient", flow.drag.item() / unit);
  results.emplace_back("lift_coefficient", flow.lift.item() / unit);
  return results;
}

/// Poiseuille's flow keeps the inlet's parabola, and its pressure, a third of the density, falls by
/// 8 viscosity speed / height^2 a cell. The scheme errs by up to 1 / height^2 of each.
std::vector<driver::Check> checks_of(const Flow& flow, const Channel& channel) {
  const auto column = [](const sv::Array<double>& field, Index x) {
    return sv::slice(field, {{}, {x, x + 1}});
  };
  const auto height = static_cast<double>(channel.height);
  const Index middle = channel.length / 2;
  const std::vector<double> u = sv::gather(column(flow.u, middle));
  double error = 0;
  for (Index y = 0; y < channel.height; ++y)
    error = std::max(error, std::abs(u[y] - channel.inflow(static_cast<double>(y))));
  const auto pressure = [&](Index x) { return sv::sum(column(flow.density, x)).item() / (3 * height); };
  const Index gap = channel.length / 4;
  const double fall = (pressure(middle - gap) - pressure(middle + gap)) / static_cast<double>(2 * gap);
  const double expected = 8 * channel.viscosity * channel.speed / (height * height);
  const double tolerance = 2 / (height * height);
  return {
      {"error of u / speed", error / channel.speed, 0, tolerance},
      {"error of v / speed", sv::max(sv::abs(column(flow.v, middle))).item() / channel.speed, 0, tolerance},
      {"fall of pressure", fall, expected, tolerance * expected}};
}

driver::Simulation start(const driver::Settings& settings) {
  const Index height = settings.integer("size");
  const Channel channel = {.height = height,
                           .length = height * settings.integer("length"),
                           .diameter = settings.real("diameter") * static_cast<double>(height),
                           .speed = settings.real("speed"),
                           .viscosity = settings.real("viscosity")};
  if (channel.diameter > 0 && channel.diameter < 2) {
    settings.refuse("diameter",
                    fmt::format("that is {:.3g} cells, and a cylinder needs 2; give more, a larger "
                                "--size, or 0 for none",
                                channel.diameter));
  }
  const sv::Grid plane = settings.grid({height, channel.length}, 26 * sizeof(double));
  const sv::Grid grid(plane.comm(), {height, channel.length, 9},
                      {.ranks = {plane.ranks()[0], plane.ranks()[1], 1}});
  const sv::Array<double> populations = sv::generate(grid, Start{channel});
  const sv::Array<bool> solid = sv::generate(plane, Solid{channel});
  const auto flow = [=] { return flow_of(populations, solid, channel); };
  driver::Simulation simulation = {
      .plan = stepping(populations, channel, settings.compile_options()),
      .state = {{"f", populations}},
      .fields =
          [=] {
            const Flow now = flow();
            return driver::Arrays{{"speed", now.speed}, {"u", now.u}, {"v", now.v}, {"density", now.density}};
          },
      .results = [=](Index /*step*/) { return results_of(flow(), channel); },
      .y_up = true};
  if (channel.diameter == 0 && height >= 8) simulation.verify = [=] { return checks_of(flow(), channel); };
  return simulation;
}

}  // namespace

}  // namespace lbm

int main(int argc, char** argv) {
  return selvage::driver::run(
      {.name = "lbm",
       .summary = "Solves the flow along a channel and past a cylinder by the lattice Boltzmann method.",
       .keys = {{"size", 64, "The cells across the channel", 2, 1 << 18},
                {"length", 4, "The channel's length, in multiples of its size", 2, 1000},
                {"diameter", 0.25, "The cylinder's, as a share of the size; 0 is no cylinder", 0, 0.8},
                {"speed", 0.1, "The speed in the middle of the inlet, in cells a step", 1e-6, 0.3},
                {"viscosity", 0.01, "The kinematic viscosity, in square cells a step", 1e-6, 0.5},
                selvage::driver::steps_per_exchange_key(0)},
       .steps = 10000,
       .cases = "the steady flow with no cylinder, on 8 cells across or more",
       .verifiable = "--diameter 0 --size 16 --viscosity 0.1",
       .start = lbm::start},
      argc, argv);
}
