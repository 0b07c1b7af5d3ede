// Bandwidth wherever arrays lie, beside that of a plain copy there. Its targets are for a GPU.
#include <fmt/format.h>

#include <selvage/selvage.hpp>

#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;
using sv::Index;

struct Chequered {
  KOKKOS_FUNCTION double operator()(const sv::Point& p) const { return (p[0] + p[1]) % 2 == 0 ? 1 : -1; }
};

/// It halves a chequerboard, and turns its sign.
struct Diffusion {
  KOKKOS_FUNCTION double operator()(const sv::Window<double>& u) const {
    return u(0, 0) + 0.1875 * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4.0 * u(0, 0));
  }
};

bool is_multiple_of(const sv::Array<double>& x, double factor, const sv::Array<double>& of) {
  sv::Program program;
  const sv::Array<double> error =
      program.output(sv::max(sv::abs(program.input(x) - factor * program.input(of))));
  program.compile().run();
  return error.item() == 0;
}

Form fenced(const char* name, const std::function<void()>& run, const std::function<bool()>& verify = {}) {
  return {name,
          [run] {
            run();
            Kokkos::fence();
          },
          verify};
}

Form plain_copy(const sv::Array<double>& from, const sv::Array<double>& to) {
  return fenced("one copy",
                [=] { Kokkos::deep_copy(sv::ExecutionSpace(), sv::view<2>(to), sv::view<2>(from)); });
}

Figure share_of_bandwidth(const std::string& name, double share, double target) {
  const bool on_host = sv::detail::runs_on_host<sv::ExecutionSpace>;
  return {name + ": share of the copy's bandwidth", share,
          on_host ? Figure::Bound::none : Figure::Bound::at_least, target};
}

void measure_rotations(Index n, const Options& options, Table& table, Results& results) {
  const sv::Array<double> x = sv::generate(sv::Grid(MPI_COMM_WORLD, {n, n}), Chequered());
  for (const int axis : {0, 1}) {
    const auto rotated = sv::multi_rotate(x, axis, 2, 2);
    const auto run = [&] { sv::multi_rotate(x, axis, 2, 2, rotated); };
    const auto verify = [&] { return is_multiple_of(rotated[0], 1, x) && is_multiple_of(rotated[3], -1, x); };
    const std::string name = fmt::format("multi_rotate of {}^2 along axis {}", n, axis);
    const auto seconds =
        table.measure(name, {fenced("Selvage", run, verify), plain_copy(x, rotated[2])}, options.effort);
    // One read and five writes, against one of each.
    results.figures.push_back(share_of_bandwidth(name, 3 * seconds[1] / seconds[0], 0.9));
  }
}

void measure_diffusion(Index n, const Options& options, Table& table, Results& results) {
  constexpr Index steps = 16;
  const sv::Array<double> start = sv::generate(sv::Grid(MPI_COMM_WORLD, {n, n}), Chequered());
  const sv::Array<double> u(start.grid());
  sv::Program program;
  program.output(u, sv::map(Diffusion(),
                            sv::neighbors(program.input(u), sv::Stencil::star(1), sv::Boundary::periodic())));
  const sv::Plan plan = program.compile();
  const auto verify = [&] {
    sv::copy(start, u);
    plan.run(steps);
    return is_multiple_of(u, 1.0 / (1 << steps), start);
  };
  // The copy also keeps the cells from dwindling to denormals.
  const std::string name = fmt::format("{} heat steps of {}^2", steps, n);
  const auto seconds = table.measure(name,
                                     {fenced(
                                          "Selvage", [&] { plan.run(steps); }, verify),
                                      plain_copy(start, u)},
                                     {options.effort.rounds, 0});
  results.figures.push_back(share_of_bandwidth(name, steps * seconds[1] / seconds[0], 0.85));
}

}  // namespace

void device_suite(const Options& options, Results& results) {
  const bool on_host = sv::detail::runs_on_host<sv::ExecutionSpace>;
  const Index n = options.quick ? 64 : on_host ? 4096 : 16384;
  Table table{fmt::format("Bandwidth on {}", sv::ExecutionSpace::name())};
  measure_rotations(n / 2, options, table, results);
  measure_diffusion(n, options, table, results);
  results.tables.push_back(table);
}

}  // namespace bench
