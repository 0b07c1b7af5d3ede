// Plans rotations for a job that nobody has launched.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "geometry/text.hpp"
#include "planner/explanation.hpp"
#include "planner/node_text.hpp"
#include "planner/recorder.hpp"
#include "printing.hpp"

namespace selvage::command {

namespace {

constexpr Index most_planned_ranks = Index{1} << 24;
constexpr Index most_shifts = 4096;

/// About how many messages it works out for a total. Past that, it takes a sample of the ranks.
constexpr Index counting_effort = Index{1} << 18;

constexpr const char* plan_notes =
    R"(Plans a program whose outputs are rotations of one array, and shows what it sends
beside the cost of making each rotation by itself. Nothing is allocated or sent,
so it needs no mpirun.

Example:
  selvage plan --shape 4096,4096 --np 1024 --shift 0:1 --shift 0:-2 --shift 1:1)";

detail::CellType planned_type(const Arguments& arguments) {
  using Class = detail::CellType::Kind;
  const std::string name = arguments.has("--type") ? arguments.text("--type") : "float64";
  for (const Class kind :
       {Class::boolean, Class::signed_integer, Class::unsigned_integer, Class::floating, Class::complex}) {
    const std::size_t least = kind == Class::complex ? 8 : kind == Class::floating ? 4 : 1;
    for (std::size_t size = least; size <= (kind == Class::complex ? 16U : 8U); size *= 2) {
      if (to_string(detail::CellType{size, kind}) == name) return {size, kind};
    }
  }
  misuse("--type is \"{}\"; give a name such as float64, float32, int32, uint8 or complex128", name);
}

detail::Graph shifts_graph(const Arguments& arguments) {
  const Index ranks = arguments.integer("--np");
  if (ranks < 1 || ranks > most_planned_ranks) misuse("--np is {}; give 1 to {}", ranks, most_planned_ranks);
  const std::vector<std::string> shifts = arguments.all("--shift");
  if (shifts.empty() || std::ssize(shifts) > most_shifts)
    misuse("give --shift AXIS:K from 1 to {} times", most_shifts);
  const Shape shape = arguments.counts("--shape");
  detail::require_shape("--shape", shape);
  detail::Graph graph;
  const int place = graph.tables->place(
      detail::Decomposition::choose(static_cast<int>(ranks), shape, {.ranks = arguments.counts("--ranks")}));
  const auto add_array = [&] {
    return graph.add(
        detail::Store{detail::Store::Role::bound, planned_type(arguments), place, std::ssize(graph.stores)});
  };
  detail::Recorder recorder(graph, "--shift");
  const detail::Id x = recorder.input(add_array());
  for (const std::string& shift : shifts) {
    const std::vector<std::string> parts = items_of(shift, ':');
    const std::optional<Index> axis = parts.size() == 2 ? as_integer(parts[0]) : std::nullopt;
    const std::optional<Index> amount = parts.size() == 2 ? as_integer(parts[1]) : std::nullopt;
    if (!axis || !amount) misuse("--shift is \"{}\"; give AXIS:K, such as 0:-2", shift);
    const detail::Id rotated = recorder.shift(x, *axis, *amount, Boundary::periodic());
    graph.outputs.push_back({rotated, add_array()});
  }
  return graph;
}

/// At most `count` ranks, in no step with the rows of a layout.
std::vector<int> some_ranks(Index ranks, Index count) {
  constexpr Index prime = 2654435761;
  std::vector<int> chosen(std::min(ranks, count));
  for (Index i = 0; i < std::ssize(chosen); ++i) chosen[i] = static_cast<int>(i * prime % ranks);
  return chosen;
}

/// The most exchanges of a rank, and the messages and bytes of all, scaled up from those that are counted.
Json total_of(const detail::Blueprint& plan, const std::vector<int>& counted_ranks, Index ranks) {
  Index exchanges = 0;
  long double messages = 0;
  long double bytes = 0;
  for (const int rank : counted_ranks) {
    const detail::Tally sent = detail::RunTally(plan, rank).of(1);
    exchanges = std::max(exchanges, sent.exchanges);
    messages += static_cast<long double>(sent.messages);
    bytes += static_cast<long double>(sent.bytes);
  }
  const auto scaled = [&](long double sum) {
    sum = sum * static_cast<long double>(ranks) / static_cast<long double>(counted_ranks.size());
    return sum < 0x1p63L ? Json(std::llround(sum)) : Json(static_cast<double>(sum));
  };
  return {{"exchanges", exchanges}, {"messages", scaled(messages)}, {"bytes", scaled(bytes)}};
}

Row cost_row(const char* name, const Json& cost) {
  return {name, cost["exchanges"].dump(), cost["messages"].dump(),
          detail::bytes_text(cost["bytes"].get<double>())};
}

std::string plan_report(const Arguments& arguments) {
  const detail::Graph graph = shifts_graph(arguments);
  const detail::Decomposition& place = graph.home(0);
  const detail::Machine machine{.ranks = some_ranks(place.ranks(), 31)};
  const detail::Blueprint planned =
      make_blueprint(graph, detail::Rulebook({.disable = arguments.all("--disable")}), machine, 0);
  if (arguments.has("--graphviz")) return graphviz(planned.graph);

  const std::vector<int> ranks = some_ranks(place.ranks(), counting_effort / (std::ssize(graph.outputs) + 4));
  const bool exact = std::ssize(ranks) == place.ranks();
  const Json cost = total_of(planned, ranks, place.ranks());
  const Json plain =
      total_of(draft_blueprint(graph, detail::Rulebook({.optimize = false}), machine), ranks, place.ranks());
  if (arguments.has("--json")) {
    Json report = {{"shape", std::vector<Index>(place.shape())},
                   {"type", to_string(graph[0].type)},
                   {"np", place.ranks()},
                   {"ranks", std::vector<Index>(place.blocks())}};
    report.update(cost);
    report.update({{"unplanned", plain}, {"exact", exact}});
    return json_text(report) + "\n";
  }
  return fmt::format(
      "{}\nOn {} as {}, in all{}:\n{}", explanation(graph, planned, 0), counted(place.ranks(), "rank"),
      detail::shape_text(place.blocks()),
      exact ? "" : fmt::format(", as estimated from {} of them", ranks.size()),
      table_text(
          {{"", "exchanges", "messages", "bytes"}, cost_row("planned", cost), cost_row("unplanned", plain)}));
}

void show_plan(const Arguments& arguments) {
  if (arguments.has("--json") && arguments.has("--graphviz")) misuse("give --json or --graphviz, not both");
  std::string report;
  try {
    report = plan_report(arguments);
  } catch (const Error& error) {
    // All that it knows comes from the command line.
    misuse("{}", error.what());
  }
  print(report);
}

}  // namespace

Command plan_command() {
  using Use = Option::Use;
  return {"plan",
          "Show what rotations would send on any number of ranks, planned and not",
          {{"--shape", "N,N,...", "The cells along each axis", Use::required},
           {"--np", "RANKS", "The number of ranks", Use::required},
           {"--shift", "AXIS:K", "A rotation left by K; give one for each", Use::repeats},
           {"--ranks", "N,N,...", "The number of ranks along each axis; 0 is chosen"},
           {"--type", "NAME", "The cell type; float64 by default"},
           {"--disable", "RULE", "A rule, or a set of rules, to plan without", Use::repeats},
           {"--graphviz", "", "Print the planned program for Graphviz"},
           {"--json", "", "Print one JSON object"}},
          plan_notes,
          show_plan};
}

}  // namespace selvage::command
