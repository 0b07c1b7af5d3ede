// The periodic heat step with the steps per exchange that the planner chooses, beside fixed numbers of them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "steps.hpp"

namespace bench::blocking {

namespace {

namespace sv = selvage;

constexpr int fixed_choices[] = {1, 2, 4, 8, 16, 32};

int steps_per_exchange_of(const sv::Plan& plan) {
  const std::string text = plan.explain();
  const std::string label = "Blocking: ";
  return std::stoi(text.substr(text.rfind(label) + label.size()));
}

void measure(const std::string& name, const sv::Shape& shape, int steps, Options options, Table& table,
             Results& results) {
  const sv::Grid grid(MPI_COMM_WORLD, shape);
  const auto start = sv::generate(grid, Speckled());
  const sv::Array<double> u(grid);
  sv::Program program;
  program.output(u, periodic_heat(program.input(u)));

  const auto result_of = [&](const sv::Plan& plan) {
    sv::copy(start, u);
    plan.run(steps);
    return std::vector(u.data(), u.data() + grid.owned().size());
  };
  options.steps_per_exchange = 0;
  const sv::Plan chosen = Compiled(program, options, name).plan;
  const std::vector<double> expected = result_of(chosen);
  std::vector<Form> forms = {form_of_plan("planner", chosen, steps)};
  for (const int k : fixed_choices) {
    const sv::Plan plan = program.compile({.steps_per_exchange = k});
    forms.push_back({fmt::format("k = {}", k), [plan, steps] { plan.run(steps); },
                     [&, plan] { return result_of(plan) == expected; }});
  }
  const auto seconds = table.measure(name, forms, options.effort);
  const auto best = std::min_element(seconds.begin() + 1, seconds.end());
  results.figures.push_back({fmt::format("{}: time of the planner's k = {} over the best, {}", name,
                                         steps_per_exchange_of(chosen), forms[best - seconds.begin()].name),
                             seconds[0] / *best, Figure::Bound::at_most, 1.1});
}

}  // namespace

}  // namespace bench::blocking

void bench::measure_blocking(const Options& options, Results& results) {
  using ShapeAndSteps = std::pair<selvage::Shape, int>;
  const std::vector<ShapeAndSteps> sizes =
      options.quick ? std::vector<ShapeAndSteps>{{{40, 70}, 33}}
                    : std::vector<ShapeAndSteps>{
                          {{4, 512, 512}, 32}, {{2048, 2048}, 32}, {{256, 256}, 256}, {{64, 64, 64}, 64}};
  Options own = options;
  own.effort.rounds = (options.effort.rounds + 2) / 3;
  Table table{"Steps per exchange"};
  for (const auto& [shape, steps] : sizes) {
    const std::string name = fmt::format("blocking, {}", fmt::join(shape, "x"));
    if (options.wants(name)) blocking::measure(name, shape, steps, own, table, results);
  }
  if (!table.rows.empty()) results.tables.push_back(table);
}
