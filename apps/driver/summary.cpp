#include "summary.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "printing.hpp"
#include "wording.hpp"

namespace selvage::driver {

namespace {

using command::counted;
using command::Json;

/// A step reads and writes the state once at least.
double effective_gigabytes(const Summary& summary) { return 2 * summary.state_bytes / 1e9; }

double seconds_per_step(const Summary& summary) {
  return summary.stepping_seconds / static_cast<double>(summary.step - summary.first_step);
}

Json json_of(const Setting& setting) {
  return std::visit([](const auto& value) { return Json(value); }, setting);
}

Json json_of(const std::optional<PhaseTimes>& times) {
  if (!times) return {};
  return {{"pack", times->pack}, {"compute", times->local}, {"wait", times->wait}, {"unpack", times->unpack}};
}

std::string checks_text(const std::vector<Check>& checks) {
  std::vector<command::Row> rows = {{"check", "value", "reference", "tolerance"}};
  for (const Check& check : checks) {
    rows.push_back({check.name, fmt::format("{:.15g}", check.value), fmt::format("{:.15g}", check.expected),
                    fmt::format("{:.3g}", check.tolerance), is_met(check) ? "ok" : "MISSED"});
  }
  return fmt::format("met {} of {}:\n{}", std::ranges::count_if(checks, is_met),
                     counted(std::ssize(checks), "reference value"), command::table_text(rows));
}

}  // namespace

std::string summary_text(const Settings& settings, const Summary& summary) {
  const Grid& grid = summary.grid;
  std::vector<command::Row> rows;
  for (const auto& [name, value] : summary.results) {
    rows.push_back({name, std::visit([](const auto& number) { return fmt::format("{}", number); }, value)});
  }
  std::string text = fmt::format("{} on {} cells, from step {} to {}, on {} as {}\n{}", summary.app,
                                 wording::shape_text(grid.shape()), summary.first_step, summary.step,
                                 counted(command::world_size(), "rank"), wording::shape_text(grid.ranks()),
                                 command::table_text(rows));
  if (summary.step > summary.first_step) {
    text += fmt::format("stepped for {:.3f} s: {:.4g} ms a step, {:.3g} GB/s effective\n",
                        summary.stepping_seconds, 1e3 * seconds_per_step(summary),
                        effective_gigabytes(summary) / seconds_per_step(summary));
    text +=
        fmt::format("sent {} in {} and {}\n", wording::bytes_text(static_cast<double>(summary.sent.bytes)),
                    counted(summary.sent.messages, "message"), counted(summary.sent.exchanges, "exchange"));
  }
  if (!summary.signal.empty()) text += fmt::format("stopped early by {}\n", summary.signal);
  for (const char* const key : {"output", "frames", "checkpoint"}) {
    if (!settings.text(key).empty())
      text += fmt::format("{}: {}\n", key, wording::printable(settings.text(key)));
  }
  return summary.checks.empty() ? text : text + checks_text(summary.checks);
}

std::string summary_json(const Settings& settings, const Summary& summary) {
  const Grid& grid = summary.grid;
  const bool stepped = summary.step > summary.first_step;
  Json all = {
      {"app", summary.app},
      {"settings", Json::object()},
      {"shape", std::vector<Index>(grid.shape())},
      {"ranks", std::vector<Index>(grid.ranks())},
      {"first_step", summary.first_step},
      {"step", summary.step},
      {"time", static_cast<double>(summary.step) * summary.dt},
      {"signal", summary.signal.empty() ? Json() : Json(summary.signal)},
      {"results", Json::object()},
      {"checksums", Json::object()},
      {"exchanges", summary.sent.exchanges},
      {"messages", summary.sent.messages},
      {"bytes", summary.sent.bytes},
      {"seconds",
       {{"setup", summary.setup_seconds},
        {"stepping", summary.stepping_seconds},
        {"output", summary.output_seconds},
        {"checkpoint", summary.checkpoint_seconds}}},
      {"phases", json_of(summary.phases)},
      {"seconds_per_step", stepped ? Json(seconds_per_step(summary)) : Json()},
      {"effective_gb_per_second",
       stepped ? Json(effective_gigabytes(summary) / seconds_per_step(summary)) : Json()},
      {"verified", summary.checks.empty() ? Json() : Json(std::ranges::all_of(summary.checks, is_met))},
      {"checks", Json::array()}};
  for (const Key& key : settings.keys()) all["settings"][key.name] = json_of(settings[key.name]);
  for (const auto& [name, value] : summary.results) all["results"][name] = json_of(value);
  for (const auto& [name, crc] : summary.checksums) all["checksums"][name] = crc;
  for (const Check& check : summary.checks) {
    all["checks"].push_back({{"name", check.name},
                             {"value", check.value},
                             {"expected", check.expected},
                             {"tolerance", check.tolerance},
                             {"met", is_met(check)}});
  }
  if (!summary.plan.empty()) all["plan"] = summary.plan;
  return command::json_text(all) + "\n";
}

}  // namespace selvage::driver
