#include "rotations.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "compiler/graph/recorder.hpp"
#include "geometry/text.hpp"
#include "io/file/names.hpp"

namespace selvage::command {

namespace {

constexpr Index most_planned_ranks = Index{1} << 24;
constexpr Index most_ranks_per_node = 4096;
constexpr Index most_shifts = 4096;

/// It leaves the planner room to add up what a sample of the ranks sends.
constexpr double most_sent_bytes = 0x1p56;

Index count_of(const Arguments& arguments, const std::string& name, Index most) {
  const Index count = arguments.integer(name);
  if (count < 1 || count > most) misuse("{} is {}; give 1 to {}", name, count, most);
  return count;
}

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
  misuse("--type is {}; give a name such as float64, float32, int32, uint8 or complex128",
         detail::io::in_quotes(name));
}

Rotations::Shift shift_from(const std::string& text) {
  const std::vector<std::string> parts = items_of(text, ':');
  const std::optional<Index> axis = parts.size() == 2 ? as_integer(parts[0]) : std::nullopt;
  const std::optional<Index> amount = parts.size() == 2 ? as_integer(parts[1]) : std::nullopt;
  if (!axis || !amount) misuse("--shift is {}; give AXIS:K, such as 0:-2", detail::io::in_quotes(text));
  return {*axis, *amount};
}

void require_countable(const detail::Graph& graph) {
  const detail::Decomposition& grid = graph.grid(detail::NodeId{0});
  double bytes = 0;
  for (const detail::Output& output : graph.outputs) {
    const detail::op::Shift& shift = *graph[output.value].as<detail::op::Shift>();
    const Index length = std::max<Index>(grid.cuts(shift.axis).longest(), 1);
    const Index cells = grid.largest_shard() / length * std::min(std::abs(shift.amount), length);
    if (grid.cuts(shift.axis).blocks() > 1)
      bytes += static_cast<double>(cells) * static_cast<double>(graph[output.value].type.size);
  }
  if (bytes <= most_sent_bytes) return;
  misuse("one of {} ranks would send {:.3g} bytes, and the limit is 2^56; give a smaller shape", grid.ranks(),
         bytes);
}

detail::Graph graph_of(const Rotations& rotations) {
  detail::Graph graph;
  graph.tables->nodes =
      detail::NodeMap::filled(rotations.ranks, rotations.ranks_per_node.value_or(rotations.ranks));
  const auto grid = detail::Decomposition::choose(static_cast<int>(rotations.ranks), rotations.shape,
                                                  {.ranks = rotations.layout}, graph.tables->nodes);
  const auto add_array = [&] { return graph.borrow(rotations.type, grid); };
  detail::Recorder recorder(graph, "--shift");
  const detail::NodeId x = recorder.input(add_array());
  for (const auto& [axis, amount] : rotations.shifts) {
    const detail::NodeId rotated = recorder.shift(x, axis, amount, Boundary::periodic());
    graph.outputs.push_back({rotated, add_array()});
  }
  require_countable(graph);
  return graph;
}

}  // namespace

Rotations::Rotations(const Arguments& arguments)
    : ranks(count_of(arguments, "--np", most_planned_ranks)),
      shape(arguments.counts("--shape")),
      layout(arguments.counts("--ranks")),
      type(planned_type(arguments)),
      disabled(arguments.all("--disable")) {
  detail::require_shape("--shape", shape);
  if (arguments.has("--ranks-per-node"))
    ranks_per_node = count_of(arguments, "--ranks-per-node", most_ranks_per_node);
  const std::vector<std::string> texts = arguments.all("--shift");
  if (texts.empty() || std::ssize(texts) > most_shifts)
    misuse("give --shift AXIS:K from 1 to {} times", most_shifts);
  std::ranges::transform(texts, std::back_inserter(shifts), shift_from);
}

PlannedRotations::PlannedRotations(const Rotations& rotations)
    : graph(graph_of(rotations)),
      planned(plan_program(graph, detail::Rules({.disable = rotations.disabled}),
                           {some_ranks(rotations.ranks, 31)}, *backend, 0)),
      unplanned(lower_program(graph, detail::Rules({.optimize = false}))) {}

std::vector<int> some_ranks(Index ranks, Index count) {
  constexpr Index prime = 2654435761;
  std::vector<int> chosen(std::min(ranks, count));
  for (Index i = 0; i < std::ssize(chosen); ++i) chosen[i] = static_cast<int>(i * prime % ranks);
  return chosen;
}

std::vector<Sends> sends_of(const detail::LoweredProgram& plan, int rank) {
  detail::Scheduler scheduler(plan.graph, rank);
  std::vector<Sends> all;
  for (const detail::Round& round : plan.single.value()) {
    for (const detail::Exchange& exchange : round.exchanges) {
      Sends sends;
      for (const detail::Fetch& fetch : exchange) {
        const detail::Schedule schedule = scheduler.schedule(fetch).schedule;
        const auto cell_bytes = static_cast<Index>(plan.graph.stores[fetch.source].type.size);
        for (const detail::Message& message : schedule.sends)
          sends[message.peer] += message.cells() * cell_bytes;
      }
      all.push_back(std::move(sends));
    }
  }
  return all;
}

}  // namespace selvage::command
