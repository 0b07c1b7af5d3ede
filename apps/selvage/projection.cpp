#include "projection.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/arithmetic.hpp"
#include "geometry/text.hpp"
#include "quantities.hpp"

namespace selvage::command {

namespace {

constexpr Model::Link default_node = {1e-6, 1e10};
constexpr double default_cell_seconds = 1e-9;

/// About how many messages it works out for one time.
constexpr Index timing_effort = 2048;

struct StepTime {
  double compute = 0;
  double exchange = 0;

  [[nodiscard]] double total() const { return compute + exchange; }
};

/// What a rank sends in one exchange, within its node and out of it.
struct Split {
  double inside = 0;
  double outside = 0;

  /// The latency of the slower link that it uses, and then the bytes. Those that leave the node wait for all
  /// that its ranks send out.
  [[nodiscard]] double seconds(double node_outside, const Model& model) const {
    const double latency =
        std::max(inside > 0 ? model.node.latency : 0, outside > 0 ? model.network.latency : 0);
    return latency + inside / model.node.bandwidth +
           (outside > 0 ? node_outside / model.network.bandwidth : 0);
  }
};

std::vector<Split> splits_of(const detail::LoweredProgram& plan, int rank, const Rotations& rotations) {
  std::vector<Split> splits;
  for (const Sends& sends : sends_of(plan, rank)) {
    Split& split = splits.emplace_back();
    for (const auto& [peer, bytes] : sends)
      (rotations.crosses_nodes(rank, peer) ? split.outside : split.inside) += static_cast<double>(bytes);
  }
  return splits;
}

/// Of a large job, it takes a sample of the nodes, and of a large node a sample of the ranks.
StepTime slowest_step(const detail::LoweredProgram& plan, const Rotations& rotations, const Model& model) {
  const Index sample = 1 + timing_effort / (std::ssize(rotations.shifts) + 4);
  const Index per_node = rotations.ranks_per_node.value_or(1);
  StepTime slowest;
  for (const Index node :
       some_ranks(detail::ceil_div(rotations.ranks, per_node), detail::ceil_div(sample, per_node))) {
    const Index members = std::min(per_node, rotations.ranks - node * per_node);
    std::map<int, std::vector<Split>> ranks;
    for (const int member : some_ranks(members, sample)) {
      const auto rank = static_cast<int>(node * per_node + member);
      ranks[rank] = splits_of(plan, rank, rotations);
    }
    const double scale = static_cast<double>(members) / static_cast<double>(ranks.size());
    std::vector<double> outside(ranks.begin()->second.size());
    for (const auto& [rank, splits] : ranks) {
      for (std::size_t e = 0; e < splits.size(); ++e) outside[e] += scale * splits[e].outside;
    }
    for (const auto& [rank, splits] : ranks) {
      StepTime time{model.cell_seconds *
                    static_cast<double>(plan.graph.grid(detail::NodeId{0}).shard(rank).size())};
      for (std::size_t e = 0; e < splits.size(); ++e) time.exchange += splits[e].seconds(outside[e], model);
      if (time.total() > slowest.total()) slowest = time;
    }
  }
  return slowest;
}

/// The job on fewer ranks has its layout chosen, but cuts no axis that the whole job is told to leave uncut.
Rotations on_ranks(Rotations rotations, Index ranks) {
  if (ranks == rotations.ranks) return rotations;
  rotations.ranks = ranks;
  for (Index& count : rotations.layout) count = count == 1 ? 1 : 0;
  return rotations;
}

std::string link_text(const Json& latency, const Json& bandwidth) {
  return fmt::format("{} and {}", quantity_text(latency.get<double>(), seconds_unit),
                     quantity_text(bandwidth.get<double>(), rate_unit));
}

}  // namespace

std::vector<Option> model_options() {
  return {
      {"--latency", "TIME", "With --bandwidth, projects strong scaling: the network's latency, such as 2us"},
      {"--bandwidth", "RATE", "That of a node's link, which its ranks share, such as 25GB/s"},
      {"--cell-time", "TIME", "The time to update one cell; 1ns by default"},
      {"--node-latency", "TIME", "The latency within a node; 1us by default"},
      {"--node-bandwidth", "RATE", "A rank's bandwidth within a node; 10GB/s by default"}};
}

std::optional<Model> model_from(const Arguments& arguments) {
  const auto is_given = [&](const Option& option) { return arguments.has(option.name); };
  if (std::ranges::none_of(model_options(), is_given)) return {};
  if (!arguments.has("--latency") || !arguments.has("--bandwidth"))
    misuse("a projection needs both --latency and --bandwidth, such as --latency 2us --bandwidth 25GB/s");
  for (const char* name : {"--node-latency", "--node-bandwidth"}) {
    if (arguments.has(name) && !arguments.has("--ranks-per-node"))
      misuse("{} is for ranks that share a node; give --ranks-per-node too", name);
  }
  const auto time = [&](const char* name, double least) {
    return quantity(arguments, name, seconds_unit, least, 0.5);
  };
  const auto rate = [&](const char* name) { return quantity(arguments, name, rate_unit, 1e4, 1e15); };
  return Model{.network = {time("--latency", 0).value(), rate("--bandwidth").value()},
               .node = {time("--node-latency", 0).value_or(default_node.latency),
                        rate("--node-bandwidth").value_or(default_node.bandwidth)},
               .cell_seconds = time("--cell-time", 1e-15).value_or(default_cell_seconds)};
}

Json projection_of(const Rotations& rotations, const Model& model) {
  if (std::ranges::count(rotations.shape, 0) > 0)
    misuse("the shape {} has no cells, so there is no time to project", detail::shape_text(rotations.shape));
  Json projection = {{"latency", model.network.latency},
                     {"bandwidth", model.network.bandwidth},
                     {"cell_time", model.cell_seconds}};
  if (rotations.ranks_per_node)
    projection.update({{"node_latency", model.node.latency}, {"node_bandwidth", model.node.bandwidth}});
  double alone = 0;
  for (Index power = 1; power < 2 * rotations.ranks; power *= 2) {
    const Rotations job = on_ranks(rotations, std::min(power, rotations.ranks));
    const PlannedRotations plans(job);
    const StepTime step = slowest_step(plans.planned, job, model);
    if (job.ranks == 1) alone = step.total();
    projection["points"].push_back(
        {{"np", job.ranks},
         {"ranks", std::vector<Index>(plans.grid().blocks())},
         {"compute_seconds", step.compute},
         {"exchange_seconds", step.exchange},
         {"seconds", step.total()},
         {"speedup", alone / step.total()},
         {"efficiency", alone / step.total() / static_cast<double>(job.ranks)},
         {"unplanned_seconds", slowest_step(plans.unplanned, job, model).total()}});
  }
  return projection;
}

std::string projection_text(const Json& projection) {
  std::vector<Row> rows = {
      {"ranks", "layout", "compute", "exchange", "step", "speed-up", "efficiency", "unplanned step"}};
  for (const Json& point : projection["points"]) {
    const auto time = [&](const char* key) { return quantity_text(point[key].get<double>(), seconds_unit); };
    rows.push_back({point["np"].dump(), detail::shape_text(point["ranks"].get<std::vector<Index>>()),
                    time("compute_seconds"), time("exchange_seconds"), time("seconds"),
                    fmt::format("{:.2f}", point["speedup"].get<double>()),
                    fmt::format("{:.0f}%", 100 * point["efficiency"].get<double>()),
                    time("unplanned_seconds")});
  }
  const std::string within =
      projection.contains("node_latency")
          ? fmt::format("nodes, and {} within one",
                        link_text(projection["node_latency"], projection["node_bandwidth"]))
          : "ranks";
  return fmt::format("\nStrong scaling by a model, not by measurement:\n  {} a cell; {} between {}\n\n{}",
                     quantity_text(projection["cell_time"].get<double>(), seconds_unit),
                     link_text(projection["latency"], projection["bandwidth"]), within, table_text(rows));
}

}  // namespace selvage::command
