// What one rank of a huge job spends on working out its exchanges. The job is simulated, so nothing is sent.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/arithmetic.hpp"
#include "compiler/graph/recorder.hpp"
#include "compiler/lower/planner.hpp"
#include "heap.hpp"
#include "kernels/interpreter/interpreter.hpp"
#include "schedule/ghosts.hpp"
#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;
namespace core = selvage::detail;
using sv::Index;

constexpr Index simulated_side = 32;
constexpr Index simulated_node = 128;

/// A job of cubic shards of doubles, seen from the rank in its middle.
struct SimulatedJob {
  explicit SimulatedJob(const sv::Shape& counts)
      : layout(counts), ranks(static_cast<int>(core::product(counts))) {
    for (const Index count : layout) {
      shape.push_back(count * simulated_side);
      rank = static_cast<int>(rank * count + count / 2);
    }
  }

  [[nodiscard]] core::Decomposition grid() const {
    return core::Decomposition::choose(ranks, shape, {.ranks = layout});
  }

  /// The cells of a cube with the job's axes.
  [[nodiscard]] Index cube(Index side) const { return core::product(sv::Shape::filled(shape.axes(), side)); }
  [[nodiscard]] Index face() const { return cube(simulated_side) / simulated_side; }

  sv::Shape layout;
  sv::Shape shape;
  int ranks;
  int rank = 0;
};

/// A program of one array. It is planned as the library would on the job's rank.
class SimulatedProgram {
 public:
  explicit SimulatedProgram(const SimulatedJob& job) : rank_(job.rank), x(record.input(store(job.grid()))) {}

  core::NodeId add(core::NodeId a, core::NodeId b) { return record.apply(sv::detail::Operator::add, {a, b}); }

  /// The cells that the rank sends for these results of an eager operation.
  Index sent_for(const std::vector<core::NodeId>& results) {
    for (const core::NodeId result : results) graph_.outputs.push_back({result, store(graph_.grid(result))});
    return sent_by(lower_program(graph_, core::Rules({.optimize = false})));
  }

  /// The cells that it sends in one step of a plan that takes the array to `next`.
  Index sent_in_step(core::NodeId next) {
    graph_.outputs.push_back({next, graph_[x].store()});
    return sent_by(plan_program(graph_, core::Rules({}), {.ranks = {rank_}}, *core::make_interpreter({}), 0));
  }

 private:
  core::StoreId store(const core::Decomposition& grid) { return graph_.borrow(type_, grid); }

  [[nodiscard]] Index sent_by(const core::LoweredProgram& plan) const {
    core::TrafficPredictor traffic(plan, rank_);
    static_cast<void>(
        traffic.of(2 * core::max_steps_per_exchange - 1));  // schedules the blocks of every length
    return traffic.of(1).bytes / Index{sizeof(double)};
  }

  int rank_;
  core::CellType type_ = core::cell_type_of<double>();
  core::Graph graph_;

 public:
  core::Recorder record{graph_, "the schedule suite"};
  core::NodeId x;
};

// Each of these does one rank's work from the start, and says whether its result is right.

bool choose_layout(const SimulatedJob& job) {
  const auto nodes = core::NodeMap::filled(job.ranks, simulated_node);
  return !core::Decomposition::choose(job.ranks, job.shape, {}, nodes).shard(job.rank).empty();
}

bool schedule_halo(const SimulatedJob& job) {
  const std::vector<sv::Box> offsets = sv::Stencil::box(2).boxes("the schedule suite", job.shape.axes());
  const core::Schedule schedule = ghost_schedule(job.grid(), offsets, sv::Boundary::periodic(), 0, job.rank);
  Index cells = 0;
  for (const core::Message& message : schedule.sends) cells += message.cells();
  return cells == job.cube(simulated_side + 4) - job.cube(simulated_side);
}

bool schedule_multi_rotate(const SimulatedJob& job) {
  SimulatedProgram p(job);
  return p.sent_for(p.record.multi_rotate(p.x, 0, 2, 2)) == 4 * job.face();
}

bool schedule_far_rotation(const SimulatedJob& job) {
  SimulatedProgram p(job);
  return p.sent_for({p.record.shift(p.x, 0, job.shape[0] / 3, sv::Boundary::periodic())}) ==
         job.cube(simulated_side);
}

bool schedule_multi_slice(const SimulatedJob& job) {
  SimulatedProgram p(job);
  return p.sent_for(p.record.multi_slice(p.x, {}, 0, 2, 2)) == 4 * job.face();
}

bool plan_rotations(const SimulatedJob& job) {
  SimulatedProgram p(job);
  core::NodeId sum = p.x;
  for (int a = 0; a < job.shape.axes(); ++a) {
    for (const Index amount : {-1, 1})
      sum = p.add(sum, p.record.shift(p.x, a, amount, sv::Boundary::periodic()));
  }
  return p.sent_in_step(sum) == 2 * job.shape.axes() * job.face();
}

bool plan_slices(const SimulatedJob& job) {
  SimulatedProgram p(job);
  const auto interior = [&](int axis, Index offset) {
    sv::Ranges ranges;
    for (int a = 0; a < job.shape.axes(); ++a) {
      const Index moved = a == axis ? offset : 0;
      ranges.push_back({1 + moved, job.shape[a] - 1 + moved});
    }
    return ranges;
  };
  core::NodeId sum = p.record.slice(p.x, interior(0, 0));
  for (int a = 0; a < job.shape.axes(); ++a) {
    for (const Index offset : {-1, 1}) sum = p.add(sum, p.record.slice(p.x, interior(a, offset)));
  }
  return p.sent_in_step(p.record.update_slice(p.x, sum, interior(0, 0))) == 2 * job.shape.axes() * job.face();
}

bool plan_near_and_far(const SimulatedJob& job) {
  SimulatedProgram p(job);
  const auto rotated = [&](Index amount) { return p.record.shift(p.x, 0, amount, sv::Boundary::periodic()); };
  return p.sent_in_step(p.add(rotated(1), rotated(job.shape[0] / 3))) ==
         job.face() + job.cube(simulated_side);
}

}  // namespace

void schedule_suite(const Options& options, Results& results) {
  const std::vector<std::pair<const char*, bool (*)(const SimulatedJob&)>> works = {
      {"default layout", choose_layout},       {"halo", schedule_halo},
      {"multi-rotate", schedule_multi_rotate}, {"far rotation", schedule_far_rotation},
      {"multi-slice", schedule_multi_slice},   {"plan of rotations", plan_rotations},
      {"plan of slices", plan_slices},         {"plan of near and far rotations", plan_near_and_far}};
  const std::vector<std::array<sv::Shape, 2>> layouts = {{sv::Shape{1000}, sv::Shape{1'000'000}},
                                                         {sv::Shape{40, 25}, sv::Shape{1000, 1000}},
                                                         {sv::Shape{10, 10, 10}, sv::Shape{100, 100, 100}}};

  Table table{"One rank's schedule in a simulated job"};
  for (const auto& [name, work] : works) {
    double seconds = 0;
    std::array<std::int64_t, 2> bytes = {};
    for (const auto& pair : layouts) {
      std::vector<Form> forms;
      for (std::size_t i = 0; i < pair.size(); ++i) {
        const auto run = [act = work, job = SimulatedJob(pair[i])] { return act(job); };
        forms.push_back({i == 0 ? "1,000 ranks" : "1,000,000 ranks", run, run});
        bytes[i] = std::max(bytes[i], peak_heap_bytes(run));
      }
      seconds = std::max(
          seconds, table.measure(fmt::format("{}, {}-D", name, pair[0].axes()), forms, options.effort)[1]);
    }
    const auto add = [&, subject = name](const char* what, double value, double target) {
      results.figures.push_back({fmt::format("schedule, {}: {}", subject, what), value,
                                 target > 0 ? Figure::Bound::at_most : Figure::Bound::none, target});
    };
    add("most ms at 1,000,000 ranks", 1e3 * seconds, 10);
    add("most kB at 1,000 ranks", 1e-3 * static_cast<double>(bytes[0]), 0);
    add("most kB at 1,000,000 ranks", 1e-3 * static_cast<double>(bytes[1]), 1000);
  }
  results.tables.push_back(table);
}

}  // namespace bench
