// Reports what rotations would send in a job that nobody has launched.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "compiler/graph/printing.hpp"
#include "compiler/lower/explanation.hpp"
#include "geometry/text.hpp"
#include "printing.hpp"
#include "projection.hpp"
#include "rotations.hpp"

namespace selvage::command {

namespace {

/// About how many messages it works out for a total. Past that, it takes a sample of the ranks.
constexpr Index counting_effort = Index{1} << 18;

constexpr const char* plan_notes =
    R"(Plans a program whose outputs are rotations of one array, and shows what it sends
beside the cost of making each rotation by itself. Nothing is allocated or sent,
so it needs no mpirun.

With --latency and --bandwidth it also projects a step's time on 1, 2, 4, ...
ranks. That is a model: each cell is updated once, and then each exchange takes
its latency and its bytes over the bandwidth.

Examples:
  selvage plan --shape 4096,4096 --np 1024 --shift 0:1 --shift 0:-2 --shift 1:1
  selvage plan --shape 512,512,512 --np 4096 --ranks-per-node 64 --shift 0:1 --shift 2:-1 --latency 2us --bandwidth 25GB/s)";

/// Messages and their bytes, which may be more than an Index holds.
struct Volume {
  long double messages = 0;
  long double bytes = 0;

  void add(Index message_bytes) {
    ++messages;
    bytes += static_cast<long double>(message_bytes);
  }

  /// For all ranks, if this is for `counted` of them.
  [[nodiscard]] Json scaled(Index counted, Index ranks) const {
    const auto number = [&](long double sum) {
      sum = sum * static_cast<long double>(ranks) / static_cast<long double>(counted);
      return sum < 0x1p63L ? Json(std::llround(sum)) : Json(static_cast<double>(sum));
    };
    return {{"messages", number(messages)}, {"bytes", number(bytes)}};
  }
};

/// The most exchanges of a rank, and the messages and bytes of all, scaled up from those that are counted.
Json total_of(const detail::LoweredProgram& plan, const std::vector<int>& counted_ranks,
              const Rotations& rotations) {
  Index exchanges = 0;
  Volume all;
  Volume crossing;
  for (const int rank : counted_ranks) {
    const std::vector<Sends> sent = sends_of(plan, rank);
    exchanges = std::max(exchanges, std::ssize(sent) - std::ranges::count(sent, Sends()));
    for (const Sends& sends : sent) {
      for (const auto& [peer, bytes] : sends) {
        all.add(bytes);
        if (rotations.crosses_nodes(rank, peer)) crossing.add(bytes);
      }
    }
  }
  Json total = {{"exchanges", exchanges}};
  total.update(all.scaled(std::ssize(counted_ranks), rotations.ranks));
  if (rotations.ranks_per_node)
    total["between_nodes"] = crossing.scaled(std::ssize(counted_ranks), rotations.ranks);
  return total;
}

Row cost_row(const char* name, const Json& cost) {
  const auto bytes = [](const Json& volume) { return detail::bytes_text(volume["bytes"].get<double>()); };
  Row row = {name, cost["exchanges"].dump(), cost["messages"].dump(), bytes(cost)};
  if (cost.contains("between_nodes")) row.push_back(bytes(cost["between_nodes"]));
  return row;
}

std::string checked_plan_report(const Arguments& arguments) {
  const Rotations rotations(arguments);
  const std::optional<Model> model = model_from(arguments);
  if (model && arguments.has("--graphviz"))
    misuse("--graphviz shows no projection; leave it out, or --latency and --bandwidth");
  const PlannedRotations plans(rotations);
  if (arguments.has("--graphviz")) return graphviz(plans.planned.graph);

  const std::vector<int> ranks =
      some_ranks(rotations.ranks, counting_effort / (std::ssize(rotations.shifts) + 4));
  const bool exact = std::ssize(ranks) == rotations.ranks;
  const Json cost = total_of(plans.planned, ranks, rotations);
  const Json plain = total_of(plans.unplanned, ranks, rotations);
  if (arguments.has("--json")) {
    Json report = {{"shape", std::vector<Index>(rotations.shape)},
                   {"type", to_string(rotations.type)},
                   {"np", rotations.ranks},
                   {"ranks", std::vector<Index>(plans.grid().blocks())}};
    report.update(cost);
    report.update({{"unplanned", plain}, {"exact", exact}});
    if (rotations.ranks_per_node) report["ranks_per_node"] = *rotations.ranks_per_node;
    if (model) report["model"] = projection_of(rotations, *model);
    return json_text(report) + "\n";
  }
  Row heading = {"", "exchanges", "messages", "bytes"};
  if (rotations.ranks_per_node) heading.emplace_back("between nodes");
  return fmt::format(
      "{}\nOn {} as {}{}, in all{}:\n{}{}", explanation(plans.graph, plans.planned, *plans.backend, "", 0),
      counted(rotations.ranks, "rank"), detail::shape_text(plans.grid().blocks()),
      rotations.ranks_per_node ? fmt::format(" with {} a node", *rotations.ranks_per_node) : "",
      exact ? "" : fmt::format(", as estimated from {} of them", ranks.size()),
      table_text({heading, cost_row("planned", cost), cost_row("unplanned", plain)}),
      model ? projection_text(projection_of(rotations, *model)) : "");
}

}  // namespace

std::string plan_report(const Arguments& arguments) {
  if (arguments.has("--json") && arguments.has("--graphviz")) misuse("give --json or --graphviz, not both");
  try {
    return checked_plan_report(arguments);
  } catch (const Error& error) {
    // All that it knows comes from the command line.
    misuse("{}", error.what());
  }
}

Command plan_command() {
  using Use = Option::Use;
  std::vector<Option> options = {
      {"--shape", "N,N,...", "The cells along each axis", Use::required},
      {"--np", "RANKS", "The number of ranks", Use::required},
      {"--shift", "AXIS:K", "A rotation left by K; give one for each", Use::repeats},
      {"--ranks", "N,N,...", "The number of ranks along each axis; 0 is chosen"},
      {"--ranks-per-node", "N", "So many consecutive ranks share a node; the layout is chosen for that"},
      {"--type", "NAME", "The cell type; float64 by default"},
      {"--disable", "RULE", "A rule, or a set of rules, to plan without", Use::repeats},
      {"--graphviz", "", "Print the planned program for Graphviz"},
      {"--json", "", "Print one JSON object"}};
  std::ranges::move(model_options(), std::back_inserter(options));
  return {"plan", "Show what rotations would send on any number of ranks, planned and not", options,
          plan_notes, [](const Arguments& arguments) { print(plan_report(arguments)); }};
}

}  // namespace selvage::command
