#include "records.hpp"

#include <algorithm>
#include <filesystem>
#include <selvage/exchange/collectively.hpp>
#include <selvage/io/file.hpp>

#include "picture.hpp"
#include "printing.hpp"
#include "wording.hpp"

namespace selvage::driver {

namespace {

namespace fs = std::filesystem;
using wording::in_quotes;

/// What a restart must share with the run that it continues.
Numbers model_of(const App& app, const Settings& settings, const Simulation& simulation) {
  Numbers model = {{"app", app.name}};
  for (const Key& key : settings.keys()) {
    if (key.use == Key::Use::model) model.emplace_back(key.name, settings[key.name]);
  }
  model.insert(model.end(), simulation.identity.begin(), simulation.identity.end());
  return model;
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code error;
  if (a.empty() || b.empty()) return false;
  const fs::path place = fs::weakly_canonical(fs::absolute(a), error);
  return fs::equivalent(a, b, error) ||
         (!place.empty() && place == fs::weakly_canonical(fs::absolute(b), error));
}

/// Throws if a file that the run writes is also another of its files.
void require_distinct_files(const Settings& settings, const command::Arguments& arguments) {
  using Files = std::vector<std::pair<std::string, std::string>>;
  Files others;
  const auto claim = [&](const std::string& role, const std::string& path) {
    for (const auto& [other_role, other] : others) {
      if (!is_same_file(path, other)) continue;
      wording::fail("{} would be both {} and {}; write to another path", in_quotes(path), other_role, role);
    }
  };
  if (arguments.has("SETTINGS")) others.emplace_back("the settings file", arguments.text("SETTINGS"));
  for (const Key& key : settings.keys()) {
    if (key.use == Key::Use::input)
      others.emplace_back("the input of " + key.option(), settings.text(key.name));
  }
  claim("the checkpoint", settings.text("checkpoint"));
  others.emplace_back("the checkpoint", settings.text("checkpoint"));
  if (arguments.has("--restart")) others.emplace_back("the checkpoint", arguments.text("--restart"));
  for (const Key& key : settings.keys()) {
    if (key.use != Key::Use::output) continue;
    claim("the output of " + key.option(), settings.text(key.name));
    others.emplace_back("the output of " + key.option(), settings.text(key.name));
  }
  if (const std::string output = settings.text("output"); !output.empty()) {
    claim("the output", output);
    others.emplace_back("the output", output);
    claim("the XDMF file", Series::xdmf_path(output));
  }
}

/// Throws unless a file can be put at `path`. The trial is never committed, so it changes nothing.
void require_writable_path(const std::string& path) {
  without_call_name([&] { const File trial(MPI_COMM_WORLD, path, File::replace); });
}

bool is_multiple(Index step, Index every) { return every > 0 && step % every == 0; }

}  // namespace

Records::Records(const App& app, const Settings& settings, const command::Arguments& arguments,
                 const Simulation& simulation)
    : settings_(settings), simulation_(simulation), checkpoint_(MPI_COMM_WORLD) {
  const std::string output = settings.text("output");
  const std::string frames = settings.text("frames");
  try {
    std::ignore = Series::xdmf_path(output);
  } catch (const Error& error) {
    settings.refuse("output", error.what());
  }
  collectively(MPI_COMM_WORLD, [&] {
    if (command::world_rank() == 0) require_distinct_files(settings, arguments);
  });

  std::string model;
  for (const auto& [name, value] : model_of(app, settings, simulation)) {
    std::visit([&, key = name](const auto& setting) { checkpoint_.require(key, setting); }, value);
    model += fmt::format("{}{} = {}", model.empty() ? "" : ", ", name, setting_text(value));
  }
  for (const auto& [name, x] : simulation.state)
    std::visit([&, key = name](const auto& array) { checkpoint_.add(key, array); }, x);
  const bool restarts = arguments.has("--restart");
  if (restarts) restart(arguments.text("--restart"));

  if (!settings.text("checkpoint").empty()) require_writable_path(settings.text("checkpoint"));
  for (const Key& key : settings.keys()) {
    if (key.use == Key::Use::output && !settings.text(key.name).empty())
      require_writable_path(settings.text(key.name));
  }
  if (!output.empty()) {
    series_.emplace(output, simulation, model, restarts ? std::optional(first_step_) : std::nullopt,
                    arguments.has("--overwrite"));
  }
  if (frames.empty()) return;
  frame_prefix_ = fs::path(frames) / app.name;
  collectively(MPI_COMM_WORLD, [&] {
    std::error_code error;
    if (command::world_rank() == 0) fs::create_directories(frames, error);
    if (error) wording::fail("cannot make the directory {}: {}", in_quotes(frames), error.message());
  });
  require_writable_path(frame_prefix_ + "-0.png");
}

void Records::restart(const std::string& path) {
  checkpoint_.load(path);
  first_step_ = checkpoint_.get<Index>("step");
  if (first_step_ < 0)
    wording::fail("{} is at step {}; give another checkpoint", in_quotes(path), first_step_);
  if (first_step_ > settings_.integer("steps")) {
    settings_.refuse("steps", fmt::format("{} is at step {} already; steps count from the first run's start",
                                          in_quotes(path), first_step_));
  }
}

Index Records::steps_until_due(Index step) const {
  Index steps = settings_.integer("steps") - step;
  for (const Index every : {settings_.integer("output_every"), settings_.integer("checkpoint_every")}) {
    if (every > 0) steps = std::min(steps, every - step % every);
  }
  return steps;
}

void Records::write(Index step, bool stops) {
  const double start = MPI_Wtime();
  const bool shows = step == 0 || step == settings_.integer("steps") ||
                     is_multiple(step, settings_.integer("output_every")) || (series_ && series_->empty());
  if (shows && (series_ || !frame_prefix_.empty())) {
    const Arrays fields = simulation_.fields();
    if (series_) series_->record(step, fields);
    if (!frame_prefix_.empty()) {
      write_picture(fmt::format("{}-{:08}.png", frame_prefix_, step), fields.front().second,
                    simulation_.y_up);
    }
  }
  const bool saves =
      stops || (step > first_step_ && is_multiple(step, settings_.integer("checkpoint_every")));
  // The series goes first, so that no kill leaves it behind the checkpoint.
  if (stops && series_) series_->close();
  const double shown = MPI_Wtime();
  output_seconds += shown - start;

  if (!saves || settings_.text("checkpoint").empty()) return;
  checkpoint_.set("step", step);
  checkpoint_.save(settings_.text("checkpoint"));
  checkpoint_seconds += MPI_Wtime() - shown;
}

}  // namespace selvage::driver
