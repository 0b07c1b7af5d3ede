#include "table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace bench {

namespace {

using Cells = std::vector<std::string>;

bool is_met(const Figure& figure) {
  return figure.bound == Figure::Bound::at_least ? figure.value >= figure.target
                                                 : figure.value <= figure.target;
}

std::string target_text(const Figure& figure) {
  if (figure.bound == Figure::Bound::none) return "";
  return fmt::format("{} {}{}", figure.bound == Figure::Bound::at_least ? ">=" : "<=", figure.target,
                     is_met(figure) ? "" : " MISSED");
}

std::string markdown(const std::vector<Cells>& lines) {
  std::vector<std::size_t> widths(lines.front().size());
  for (const Cells& line : lines) {
    for (std::size_t c = 0; c < line.size(); ++c) widths[c] = std::max(widths[c], line[c].size());
  }
  std::string text;
  for (const Cells& line : lines) {
    text += fmt::format("| {:<{}} |", line[0], widths[0]);
    for (std::size_t c = 1; c < line.size(); ++c) text += fmt::format(" {:>{}} |", line[c], widths[c]);
    if (&line == &lines.front()) {
      text += fmt::format("\n|{:-<{}}|", "", widths[0] + 2);
      for (std::size_t c = 1; c < line.size(); ++c) text += fmt::format("{:-<{}}:|", "", widths[c] + 1);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::vector<double> Table::measure(const std::string& name, const std::vector<Form>& candidates,
                                   const Effort& effort) {
  forms.clear();
  for (const Form& form : candidates) forms.push_back(form.name);
  rows.push_back({name, time_forms(candidates, effort)});
  return rows.back().seconds;
}

std::string as_text(const Results& results) {
  std::string text;
  for (const Table& table : results.tables) {
    std::vector<Cells> lines = {{"case"}};
    lines[0].insert(lines[0].end(), table.forms.begin(), table.forms.end());
    for (const Table::Row& row : table.rows) {
      Cells& line = lines.emplace_back(Cells{row.name});
      for (const double seconds : row.seconds)
        line.push_back(fmt::format("{:.{}f}", 1e6 * seconds, seconds < 1e-4 ? 2 : 0));
    }
    text += fmt::format("{}, in microseconds\n\n{}\n", table.title, markdown(lines));
  }
  std::vector<Cells> speeds = {
      {"case", "Selvage, GCell/s", "by hand, GCell/s", "ratio", "target", "compile(), s"}};
  std::vector<Cells> ratios = {{"ratio", "measured", "target"}};
  for (const Figure& figure : results.figures) {
    const std::string value = fmt::format("{:.2f}", figure.value);
    if (figure.speeds) {
      speeds.push_back({figure.name, fmt::format("{:#.3g}", 1e-9 * figure.speeds->planned),
                        fmt::format("{:#.3g}", 1e-9 * figure.speeds->by_hand), value, target_text(figure),
                        fmt::format("{:.3f}", figure.speeds->compile_seconds)});
    } else {
      ratios.push_back({figure.name, value, target_text(figure)});
    }
  }
  if (speeds.size() == 1) return text + markdown(ratios);
  return text + markdown(speeds) + (ratios.size() == 1 ? "" : '\n' + markdown(ratios));
}

std::string as_json(const Results& results, int ranks) {
  nlohmann::ordered_json all = {
      {"np", ranks}, {"times", nlohmann::json::array()}, {"ratios", nlohmann::json::array()}};
  for (const Table& table : results.tables) {
    for (const Table::Row& row : table.rows) {
      nlohmann::ordered_json entry = {{"table", table.title}, {"case", row.name}};
      for (std::size_t f = 0; f < table.forms.size(); ++f) entry["seconds"][table.forms[f]] = row.seconds[f];
      all["times"].push_back(entry);
    }
  }
  for (const Figure& figure : results.figures) {
    nlohmann::ordered_json entry = {{"name", figure.name}, {"value", figure.value}};
    if (figure.bound != Figure::Bound::none) {
      entry[figure.bound == Figure::Bound::at_least ? "at_least" : "at_most"] = figure.target;
      entry["met"] = is_met(figure);
    }
    if (figure.speeds) {
      entry["cells_per_second"] = {{"Selvage", figure.speeds->planned}, {"by hand", figure.speeds->by_hand}};
      entry["compile_seconds"] = figure.speeds->compile_seconds;
    }
    all["ratios"].push_back(entry);
  }
  return all.dump(2) + '\n';
}

}  // namespace bench
