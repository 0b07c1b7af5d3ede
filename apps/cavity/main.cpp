#include <fmt/format.h>

#include <cmath>

#include "driver/app.hpp"
#include "model.hpp"

namespace cavity {

namespace {

namespace driver = sv::driver;

/// Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982), at Re = 100. Places are in 128ths of the side.
struct Sample {
  int place;
  double speed;
};

constexpr Sample u_along_y[] = {{7, -0.03717},  {8, -0.04192},  {9, -0.04775},  {13, -0.06434},
                                {22, -0.10150}, {36, -0.15662}, {58, -0.21090}, {64, -0.20581},
                                {79, -0.13641}, {94, 0.00332},  {109, 0.23151}, {122, 0.68717},
                                {123, 0.73722}, {124, 0.78871}, {125, 0.84123}};
constexpr Sample v_along_x[] = {{8, 0.09233},    {9, 0.10091},    {10, 0.10890},   {12, 0.12317},
                                {20, 0.16077},   {29, 0.17507},   {30, 0.17527},   {64, 0.05454},
                                {103, -0.24533}, {110, -0.22445}, {116, -0.16914}, {121, -0.10313},
                                {122, -0.08864}, {123, -0.07391}, {124, -0.05906}};

/// Velocities are in units of the lid's.
struct Flow {
  sv::Array<double> speed, u, v, density;
};

Flow flow_of(const State& state, const Constants& c) {
  sv::Program program;
  const auto [density, u, v] = moments(inputs(program, state));
  Flow flow = {program.output(sv::sqrt(u * u + v * v) / c.lid_speed), program.output(u / c.lid_speed),
               program.output(v / c.lid_speed), program.output(density)};
  program.compile().run();
  return flow;
}

/// A field at a point of the unit square, from the four cells around it.
double value_at(const sv::Array<double>& field, double y, double x) {
  const auto n = static_cast<double>(field.shape()[0]);
  double row = 0;
  double column = 0;
  const double up = std::modf(y * n - 0.5, &row);
  const double across = std::modf(x * n - 0.5, &column);
  const auto i = static_cast<sv::Index>(row);
  const auto j = static_cast<sv::Index>(column);
  const std::vector<double> cells = sv::gather(sv::slice(field, {{i, i + 2}, {j, j + 2}}));
  return std::lerp(std::lerp(cells[0], cells[1], across), std::lerp(cells[2], cells[3], across), up);
}

std::vector<driver::Check> checks_of(const Flow& flow) {
  std::vector<driver::Check> checks;
  for (const auto [y, u] : u_along_y) {
    checks.push_back({fmt::format("u(y={}/128)", y), value_at(flow.u, y / 128.0, 0.5), u, 0.01});
  }
  for (const auto [x, v] : v_along_x) {
    checks.push_back({fmt::format("v(x={}/128)", x), value_at(flow.v, 0.5, x / 128.0), v, 0.01});
  }
  return checks;
}

driver::Simulation start(const driver::Settings& settings) {
  const Constants c(settings.integer("size"), settings.real("reynolds"), settings.real("lid_speed"));
  const State state = state_at_rest(settings.grid({c.size, c.size}, 22 * sizeof(double)));
  const auto n = static_cast<double>(c.size);
  driver::Simulation simulation = {
      .plan = stepping(state, c, settings.compile_options()),
      .state = {},
      .fields =
          [=] {
            const Flow flow = flow_of(state, c);
            return driver::Arrays{
                {"speed", flow.speed}, {"u", flow.u}, {"v", flow.v}, {"density", flow.density}};
          },
      .results =
          [=](sv::Index /*step*/) {
            const Flow flow = flow_of(state, c);
            return driver::Numbers{{"u_center", value_at(flow.u, 0.5, 0.5)},
                                   {"v_center", value_at(flow.v, 0.5, 0.5)},
                                   {"mean_density", sv::sum(flow.density).item() / (n * n)}};
          },
      .dt = c.lid_speed / n,
      .spacing = 1 / n,
      .y_up = true};
  for (int q = 0; q < 9; ++q) simulation.state.emplace_back(fmt::format("f{}", q), state[q]);
  if (settings.real("reynolds") == 100 && c.size >= 32) {
    simulation.verify = [=] { return checks_of(flow_of(state, c)); };
  }
  return simulation;
}

}  // namespace

}  // namespace cavity

int main(int argc, char** argv) {
  return selvage::driver::run(
      {.name = "cavity",
       .summary = "Solves the flow in a lid-driven cavity by the lattice Boltzmann method.",
       .keys = {{"size", 64, "The cells along each axis", 2, 1 << 20},
                {"reynolds", 100.0, "The Reynolds number", 1e-3, 1e6},
                {"lid_speed", 0.1, "The speed of the lid, in cells a step", 1e-6, 0.4},
                selvage::driver::steps_per_exchange_key(1)},
       .steps = 16000,
       .cases = "the steady flow at a Reynolds number of 100, on 32 cells a side or more",
       .start = cavity::start},
      argc, argv);
}
