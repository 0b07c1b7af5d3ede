#include "compiler/lower/item_reader.hpp"

#include <algorithm>
#include <ranges>

#include "base/thresholds.hpp"
#include "compiler/graph/printing.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

static_assert(Thresholds().chain_instructions <= Chain::max_instructions &&
              Thresholds().chain_arguments <= Chain::max_arguments);

void pass(Reading& reading, const Node& movement, const Access& access) {
  reading.access = access;
  reading.value = movement.operands.front();
  if (reading.recognizer) return;
  if (movement.op == Op::shift) reading.recognizer = Rule::recognize_multi_rotate;
  if (movement.op == Op::slice) reading.recognizer = Rule::recognize_multi_slice;
}

bool is_uniform_leaf(const Node& node) { return node.op == Op::fill || node.op == Op::empty; }

}  // namespace

bool is_general_reshape(const Graph& graph, const Node& node) {
  return node.op == Op::reshape &&
         !differ_in_unit_axes(graph.shape(node), graph.shape(node.operands.front()));
}

ItemReader::ItemReader(Staging& staging, Rulebook& rules, std::span<const ProgramOutput> outputs,
                       bool hoisting)
    : staging_(staging),
      graph_(staging.graph),
      rules_(rules),
      hoisting_(hoisting),
      uses_(graph_.size()),
      needed_(graph_.size()) {
  for (const ProgramOutput& output : outputs) ++uses_[output.value];
  for (Id id = graph_.size() - 1; id >= 0; --id) {
    if (uses_[id] == 0) continue;
    for (const Id operand : graph_[id].operands) ++uses_[operand];
  }
}

Reading ItemReader::start(Id x) const {
  return {.value = x,
          .operand = x,
          .access = Access::identity(graph_.shape(x)),
          .footprint = {no_offset(graph_.shape(x).axes())},
          .origin = Point::filled(graph_.shape(x).axes(), 0)};
}

Reading ItemReader::followed(Reading reading, bool for_kernel) const {
  const bool has_window = graph_[reading.operand].op == Op::window;
  while (rules_.allows(Rule::fuse_shifts)) {
    const Node& node = graph_[reading.value];
    // A hoisted movement stays out of the loop, as a halo if the whole of a kernel's reading is invariant.
    if (!node.is_movement() || node.multi != 0 ||
        (is_hoisted(reading.value) && !(for_kernel && is_hoisted(reading.operand))))
      break;
    const std::optional<Access> access = reading.access.through(graph_, node);
    if (!access) break;
    if (for_kernel && !access->is_uniform() && (has_window || access->along.axes() > 0)) break;
    pass(reading, node, *access);
  }
  return reading;
}

Reading ItemReader::used(Reading reading) {
  needed_[reading.value] = true;
  const Id operand =
      graph_[reading.operand].op == Op::window ? graph_[reading.operand].operands.front() : reading.operand;
  if (operand != reading.value) {
    rules_.fire(Rule::fuse_shifts,
                [&] { return fmt::format("v{} is read from v{}, and not stored", operand, reading.value); });
  }
  return reading;
}

Id ItemReader::source_of(Id x) const { return followed(start(x), true).value; }

Reading ItemReader::whole(Id x) { return used(start(x)); }

Reading ItemReader::moving(Id x, bool own) {
  Reading reading = start(x);
  if (own) pass(reading, graph_[x], reading.access.through(graph_, graph_[x]).value());
  reading = followed(reading, false);
  needed_[reading.value] = true;
  return own && reading.value == graph_[x].operands.front() ? reading : used(reading);
}

Reading ItemReader::literal(Id fill) {
  literals_.push_back(fill);
  return {.kind = Read::Kind::scalar,
          .value = graph_.size() + static_cast<int>(literals_.size()) - 1,
          .operand = fill};
}

Reading ItemReader::argument(Id operand, const Shape& shape) {
  const Node& node = graph_[operand];
  Reading reading = start(operand);
  if (node.op == Op::position) {
    reading.kind = Read::Kind::position;
    return reading;
  }
  if (node.op == Op::window) {
    reading.access = Access::of_window(graph_, node);
    reading.footprint = node.footprint;
    reading.value = node.operands.front();
  }
  reading = followed(reading, true);
  if (node.op != Op::window && is_uniform_leaf(graph_[reading.value]) &&
      reading.access.is_plain(*graph_.tables)) {
    return literal(reading.value);
  }
  if (graph_.shape(reading.value).empty() && !shape.empty()) reading.kind = Read::Kind::scalar;
  reading.invariant = is_hoisted(operand) && !is_uniform_leaf(graph_[reading.value]) &&
                      (!node.operands.empty() || rules_.allows(Rule::hoist_invariant));
  return used(reading);
}

bool ItemReader::inlines(Id id, int place, const Point& origin) {
  if (!rules_.allows(Rule::fuse_operators) || is_hoisted(id)) return false;
  Box around = no_offset(origin.axes());
  for (int a = 0; a < origin.axes(); ++a) around.hi[a] = (around.lo[a] = -origin[a]) + 1;
  const std::optional<Distance> distance =
      staging_.placing.pull(*graph_.tables, rules_, place, around, graph_[id].home);
  if (!distance) return false;
  const auto describe = [&] { return fmt::format("v{} is computed in the kernel that uses it", id); };
  rules_.fire(Rule::fuse_operators, describe);
  if (distance != Distance::local) rules_.fire(Rule::place_values, describe);
  return true;
}

void ItemReader::add_chain(Item& item, Id root, int place, const Point& origin) {
  std::vector<Id> members;
  std::vector<Id> arguments;
  std::map<Id, int> open = {{root, 0}};  // with the uses that members make of each
  while (!open.empty()) {
    const auto [id, seen] = *open.rbegin();
    open.erase(id);
    const bool fits = std::ssize(members) < thresholds.chain_instructions &&
                      std::ssize(arguments) + std::ssize(open) + 3 <= thresholds.chain_arguments;
    if (id == root || (fits && graph_[id].op == Op::apply && seen == uses_[id] &&
                       graph_.shape(id) == graph_.shape(root) && inlines(id, place, origin))) {
      members.push_back(id);
      for (const Id operand : graph_[id].operands) ++open[operand];
    } else {
      arguments.push_back(id);
    }
  }
  Chain& chain = item.kernel.chain;
  std::map<Id, int> terms;
  for (const Id id : arguments | std::views::reverse) {
    terms[id] = static_cast<int>(chain.arguments.size());
    item.readings.push_back(argument(id, graph_.shape(root)));
    chain.arguments.push_back({graph_[id].type, item.readings.back().kind == Read::Kind::scalar});
  }
  for (const Id id : members | std::views::reverse) {
    terms[id] = static_cast<int>(chain.arguments.size() + chain.instructions.size());
    Chain::Instruction& instruction =
        chain.instructions.emplace_back(Chain::Instruction{graph_[id].code, graph_[id].type});
    std::ranges::transform(graph_[id].operands, instruction.terms.begin(),
                           [&](Id operand) { return terms[operand]; });
  }
}

void ItemReader::add_body(Item& item, Id id, int place, const Point& origin) {
  const Node& node = graph_[id];
  if (node.op == Op::apply) {
    item.kernel.body = Kernel::Body::chain;
    add_chain(item, id, place, origin);
  } else {
    item.kernel.body = Kernel::Body::map;
    item.kernel.functor = static_cast<int>(node.number);
    for (const Id operand : node.operands) item.readings.push_back(argument(operand, graph_.shape(id)));
  }
}

Item ItemReader::copying(Id x) { return {.readings = {argument(x, graph_.shape(x))}, .kernel = {.node = x}}; }

Item ItemReader::kernel(Id id) {
  const Node& node = graph_[id];
  if (is_uniform_leaf(node)) return copying(id);
  Item item{.kernel = {.node = id}};
  if (node.op != Op::update) {
    add_body(item, id, node.home, Point::filled(graph_.shape(id).axes(), 0));
    return item;
  }
  const Box window = box_of(node.slices).value();
  const Id part = node.operands[1];
  const Id body = graph_[part].op == Op::result ? graph_[part].operands.front() : part;
  const bool computed =
      graph_[body].op == Op::apply || (graph_[body].op == Op::map && graph_[body].axis == 1);
  if (computed && uses_[part] == 1 && inlines(part, node.home, window.lo)) {
    add_body(item, body, node.home, window.lo);
  } else {
    item.readings.push_back(argument(part, window.shape()));
  }
  for (Reading& reading : item.readings) reading.origin = window.lo;
  item.kernel.window = window;
  item.readings.push_back(argument(node.operands[0], graph_.shape(id)));
  return item;
}

}  // namespace selvage::detail
