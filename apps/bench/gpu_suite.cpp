// Plans on one GPU, beside plain Kokkos kernels and a copy. Its targets are for a GPU.
#include <fmt/format.h>

#include <algorithm>

#include "gpu_models.hpp"

namespace bench {

namespace {

namespace sv = selvage;

struct GpuCase {
  const char* name;
  int side;
  int steps;  ///< even, so that the hand-written form ends where it began
  bool may_block;
  double target;  ///< times the one-step roofline; with 0, the target is a microsecond for each step
};

constexpr bool has_no_gpu = sv::detail::runs_on_host<sv::ExecutionSpace>;

template <class Model>
void measure_on_gpu(GpuCase test, const Options& options, Table& table, Results& results) {
  if (has_no_gpu) test.side = std::min(test.side, Model::axes == 2 ? 1024 : 64);
  if (options.quick) std::tie(test.side, test.steps) = std::pair(Model::axes == 2 ? 32 : 16, 4);
  const std::string name = fmt::format("{} {}^{}, {}", test.name, test.side, Model::axes,
                                       test.may_block ? fmt::format("run({})", test.steps) : "single steps");
  if (!options.wants(name)) return;

  const sv::Grid grid(MPI_COMM_SELF, sv::Shape::filled(Model::axes, test.side));
  std::vector<sv::Array<double>> state;
  std::vector<sv::Array<double>> ours;
  std::vector<sv::Array<double>> spare;
  Model hand;
  hand.in.side = hand.out.side = test.side;
  for (int f = 0; f < Model::fields + Model::temporaries; ++f) {
    hand.in.cells[f] = hand.out.cells[f] = spare.emplace_back(grid).data();
    if (f >= Model::fields) continue;
    state.push_back(sv::generate(grid, Speckled{f + 1}));
    hand.in.cells[f] = ours.emplace_back(grid).data();
  }
  const sv::Plan plan =
      Model::planned(state, {.steps_per_exchange = test.may_block ? options.steps_per_exchange : 1});
  if (options.explain) fmt::print(stderr, "{}\n{}\n", name, plan.explain());

  const auto by_plan = [&] {
    plan.run(test.steps);
    Kokkos::fence();
  };
  const auto by_hand = [&] {
    for (int step = 0; step < test.steps; ++step, std::swap(hand.in, hand.out)) {
      hand.step();
      hand.is_first = false;
    }
    Kokkos::fence();
  };
  const auto agree = [&] {
    for (int f = 0; f < Model::fields; ++f) sv::copy(state[f], ours[f]);
    hand.is_first = plan.steps() == 0;
    by_plan();
    by_hand();
    return std::ranges::equal(
        state, ours, [](const auto& a, const auto& b) { return sv::checksum(a) == sv::checksum(b); });
  };
  // A step must read and write each field once.
  const auto copies = [&] {
    for (int copy = 0; copy < test.steps * Model::fields; ++copy) {
      const int f = copy % Model::fields;
      Kokkos::deep_copy(sv::ExecutionSpace(), sv::view<Model::axes>(spare[f]),
                        sv::view<Model::axes>(ours[f]));
    }
    Kokkos::fence();
  };
  const auto seconds = table.measure(
      name, {{"Selvage", by_plan}, {"by hand", by_hand, agree}, {"copies", copies}}, options.effort);
  const auto bound = [](Figure::Bound on_gpu) { return has_no_gpu ? Figure::Bound::none : on_gpu; };
  results.figures.push_back(test.target > 0
                                ? Figure{name + ": times the one-step roofline", seconds[2] / seconds[0],
                                         bound(Figure::Bound::at_least), test.target}
                                : Figure{name + ": microseconds a step", 1e6 * seconds[0] / test.steps,
                                         bound(Figure::Bound::at_most), 1});
}

}  // namespace

void gpu_suite(const Options& options, Results& results) {
  Options own = options;
  own.effort.rounds = (options.effort.rounds + 2) / 3;
  Table table{fmt::format("Plans on {}", sv::ExecutionSpace::name())};
  measure_on_gpu<gpu::Heat<2>>({"periodic heat", 16384, 16, false, 0.85}, own, table, results);
  measure_on_gpu<gpu::Wave>({"periodic wave", 512, 16, false, 0.85}, own, table, results);
  measure_on_gpu<gpu::Lattice>({"periodic D2Q9", 4096, 16, false, 0.85}, own, table, results);
  measure_on_gpu<gpu::Heat<2>>({"periodic heat", 16384, 64, true, 4}, own, table, results);
  measure_on_gpu<gpu::Heat<3>>({"periodic heat", 512, 32, true, 1.5}, own, table, results);
  measure_on_gpu<gpu::ShallowWater>({"shallow water", 8192, 64, true, 1.5}, own, table, results);
  if (!options.quick)
    measure_on_gpu<gpu::Heat<2>>({"periodic heat", 256, 1000, true, 0}, own, table, results);
  if (!table.rows.empty()) results.tables.push_back(table);
}

}  // namespace bench
