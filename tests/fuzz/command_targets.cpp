// The values of the command's options. Where a target takes several, "|" stands between them.
#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "quantities.hpp"
#include "request.hpp"
#include "targets.hpp"

namespace selvage::fuzz {

namespace {

using command::Arguments;
using command::UsageError;

std::vector<std::string> trimmed_items(const std::string& text, char separator) {
  std::vector<std::string> items = pieces_between(text, separator);
  for (std::string& item : items) {
    while (item.starts_with(' ')) item.erase(0, 1);
    while (item.ends_with(' ')) item.pop_back();
  }
  return items;
}

std::optional<std::vector<Index>> c_integers(const std::string& text, char separator) {
  std::vector<Index> numbers;
  for (const std::string& item : trimmed_items(text, separator)) {
    if (!c_integer(item)) return {};
    numbers.push_back(*c_integer(item));
  }
  return numbers;
}

/// An option whose field is empty is not given.
Arguments arguments_from(const std::vector<std::string>& names, const std::vector<std::string>& fields) {
  Arguments arguments;
  for (std::size_t i = 0; i < std::min(names.size(), fields.size()); ++i) {
    if (!fields[i].empty())
      arguments.set(names[i],
                    names[i] == "--shift" ? pieces_between(fields[i], ';') : std::vector{fields[i]});
  }
  return arguments;
}

bool check_numbers(const std::string& text) {
  require(command::as_integer(text) == c_integer(text), "a whole number is read as by strtoll");
  const std::optional<double> real = command::as_real(text);
  const std::optional<double> expected = c_real(text);
  if (real && std::isfinite(*real)) require(real == expected, "a number is read as by strtod");
  if (expected && std::isnormal(*expected)) require(real.has_value(), "every number is taken");

  Arguments arguments;
  arguments.set("--ranks", {text});
  const auto counts = outcome_of<UsageError>([&] { return arguments.counts("--ranks"); });
  auto list = c_integers(text, ',');
  if (list && std::ranges::min(*list) < 0) list.reset();
  require(counts == list, "a list has the counts between its commas");
  return real || counts;
}

bool check_quantity(const std::string& text) {
  const std::map<std::string, double> units = {{"", 1},           {"s", 1},         {"ms", 1e-3},
                                               {"us", 1e-6},      {"ns", 1e-9},     {"ps", 1e-12},
                                               {"\u00B5s", 1e-6}, {"\u03BCs", 1e-6}};
  Arguments arguments;
  arguments.set("--latency", {text});
  const auto seconds = outcome_of<UsageError>(
      [&] { return *quantity(arguments, "--latency", command::seconds_unit, 1e-15, 1); });
  const std::size_t digits = std::min(text.find_first_not_of("+-0123456789.eE"), text.size());
  const auto unit =
      units.find(text.substr(digits + (digits + 1 < text.size() && text[digits] == ' ' ? 1 : 0)));
  const double expected = unit == units.end() ? 0 : c_real(text.substr(0, digits)).value_or(0) * unit->second;
  require(seconds == (expected >= 1e-15 && expected <= 1 ? std::optional(expected) : std::nullopt),
          "a time is its number times its unit");
  return seconds.has_value();
}

/// The cells of an axis that one range selects, found by walking it.
std::optional<std::vector<Index>> walked_range(const std::string& text, Index length) {
  std::vector<std::string> parts = trimmed_items(text, ':');
  if (parts.size() == 2) parts.emplace_back();
  if (parts.size() != 3) return {};
  std::vector<Index> numbers = {0, length, 1};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].empty()) continue;
    const auto number = c_integer(parts[i]);
    if (!number || (i < 2 ? *number < -length || *number > length : *number < 1)) return {};
    numbers[i] = *number < 0 ? *number + length : *number;
  }
  if (numbers[0] > numbers[1]) return {};
  std::vector<Index> cells;
  for (Index cell = numbers[0]; cell < numbers[1]; ++cell) {
    if ((cell - numbers[0]) % numbers[2] == 0) cells.push_back(cell);
  }
  return cells;
}

bool check_ranges(const std::string& text) {
  constexpr Index length = 40;
  const auto selected = outcome_of<std::runtime_error>([&] {
    std::vector<std::optional<std::vector<Index>>> axes;
    for (const command::Bounds& bounds : command::bounds_of(text)) {
      const Range range = range_from(bounds, 0, length, "x");
      std::vector<Index>& cells = axes.emplace_back().emplace();
      for (Index cell = range.start; cell < range.end; cell += range.step) cells.push_back(cell);
    }
    return axes;
  });
  std::vector<std::optional<std::vector<Index>>> expected;
  for (const std::string& item : pieces_between(text, ',')) expected.push_back(walked_range(item, length));
  require(selected ? *selected == expected : std::count(expected.begin(), expected.end(), std::nullopt) > 0,
          "the ranges select the cells that a walk finds");
  return selected.has_value();
}

/// LEFT|RIGHT|KEEP|RANKS, on one rank.
bool check_request(const std::string& text) {
  std::vector<std::string> fields = pieces_between(text, '|');
  fields.resize(4);
  Arguments arguments = arguments_from({"--left", "--right", "--keep", "--ranks"}, fields);
  for (const char* name : {"FILE", "DATASET", "--output"}) arguments.set(name, {"x"});
  const auto kept = outcome_of<UsageError>(
      [&] { return command::Request(command::Request::Kind::multi_rotate, arguments).keep; });

  const Index left = fields[0].empty() ? 0 : c_integer(fields[0]).value_or(-1);
  const Index right = fields[1].empty() ? 0 : c_integer(fields[1]).value_or(-1);
  const auto layout = c_integers(fields[3].empty() ? "1" : fields[3], ',');
  if (std::min(left, right) < 0 || std::max(left, right) > 10000 || !layout ||
      std::ranges::min(*layout) < 0 || std::ranges::max(*layout) > 1) {
    require(!kept, "a bad count is refused");
    return false;
  }
  const std::vector<std::string> items = trimmed_items(fields[2], ',');
  std::set<std::string> names(items.begin(), items.end());
  if (fields[2].empty()) names.clear();
  std::vector<Index> expected;
  for (Index i = 0; i <= left + right; ++i) {
    const std::string name =
        i == left ? "center" : (i < left ? "left" : "right") + std::to_string(std::abs(i - left));
    if (names.erase(name) > 0 || fields[2].empty()) expected.push_back(i);
  }
  require(kept == (names.empty() ? std::optional(expected) : std::nullopt),
          "the results that are named are kept");
  return kept.has_value();
}

/// The cells that change ranks when an axis is rotated, for each line along it.
Index moved_cells(Index length, Index blocks, Index amount) {
  std::vector<Index> owner;
  for (Index block = 0; block < blocks; ++block)
    owner.insert(owner.end(), length / blocks + (block < length % blocks ? 1 : 0), block);
  Index moved = 0;
  for (Index i = 0; i < length; ++i)
    moved += owner[i] != owner[(i + amount % length + length) % length] ? 1 : 0;
  return moved;
}

void require_right_traffic(const nlohmann::json& report, const std::vector<std::string>& shifts) {
  const auto shape = report["shape"].get<std::vector<Index>>();
  double cells = 1;
  for (const Index length : shape) cells *= static_cast<double>(length);
  const auto planned = report["bytes"].get<double>();
  const auto unplanned = report["unplanned"]["bytes"].get<double>();
  require(
      planned >= 0 && planned <= unplanned && unplanned <= 16 * cells * static_cast<double>(shifts.size()),
      "a plan sends no more than its rotations do alone, and none more than all cells");
  if (cells == 0 || std::ranges::max(shape) > 5000) return;
  std::set<std::pair<Index, Index>> distinct;
  double least = 0;
  double most = 0;
  for (const std::string& text : shifts) {
    const std::vector<Index> shift = c_integers(text, ':').value();
    const Index axis = (shift.at(0) + std::ssize(shape)) % std::ssize(shape);
    const Index length = shape.at(axis);
    const double bytes = 16 * cells / static_cast<double>(length) *
                         static_cast<double>(moved_cells(length, report["ranks"][axis], shift.at(1)));
    most += bytes;
    if (distinct.emplace(axis, (shift[1] % length + length) % length).second) least += bytes;
  }
  require(unplanned >= least * (1 - 1e-12) && unplanned <= most * (1 + 1e-12),
          "the bytes are those of the cells that change ranks");
}

/// SHAPE|NP|SHIFT;SHIFT...|RANKS|RANKS_PER_NODE|LATENCY|BANDWIDTH
bool check_plan(const std::string& text) {
  const std::vector<std::string> fields = pieces_between(text, '|');
  Arguments arguments = arguments_from(
      {"--shape", "--np", "--shift", "--ranks", "--ranks-per-node", "--latency", "--bandwidth"}, fields);
  if (!arguments.has("--shape") || !arguments.has("--np")) return false;
  // Counting the traffic of a large job takes seconds, so that is only planned.
  const bool is_counted = c_integer(fields[1]).value_or(0) <= 64;
  arguments.set(is_counted ? "--json" : "--graphviz", {""});
  arguments.set("--type", {"complex128"});
  const auto output = outcome_of<UsageError>([&] { return command::plan_report(arguments); });
  if (!output || !is_counted) return output.has_value();

  const auto report = nlohmann::json::parse(*output);
  require(report["shape"].get<std::vector<Index>>() == c_integers(fields[0], ','),
          "the shape is the one given");
  Index ranks = 1;
  for (const Index count : report["ranks"].get<std::vector<Index>>()) ranks *= count;
  require(ranks == c_integer(fields[1]), "the layout has the ranks given");
  require_right_traffic(report, arguments.all("--shift"));
  if (!report.contains("model")) return true;
  for (const auto& point : report["model"]["points"]) {
    const auto efficiency = point["efficiency"].get<double>();
    require(efficiency > 0 && efficiency <= 1 + 1e-12, "a projected efficiency is above 0, and at most 1");
  }
  return true;
}

}  // namespace

std::vector<Target> command_targets() {
  return {{"numbers", check_numbers, {"12", "-7", "+3", "1.5e-3", "1, 2,0"}},
          {"quantity", check_quantity, {"2us", "1.5 ms", "3e-9", "0.25s", "7\u00B5s"}},
          {"ranges", check_ranges, {"0:8,:,::2", "-32:", " 3 : -1 : 5 ", ":40"}},
          {"request", check_request, {"2|2|left2,center", "|12|right10, right1|1,0", "3"}},
          {"plan",
           check_plan,
           {"23,17|12|0:1;-1:-9", "40|7|0:13;0:2||2", "6,7,8|8|2:3;0:-1|0,1,2", "64,64|4096|1:1||16",
            "9,30|6|1:2||2|2us|1GB/s"}}};
}

}  // namespace selvage::fuzz
