#include "series.hpp"

#include <filesystem>
#include <selvage/exchange/collectively.hpp>
#include <selvage/io/file.hpp>

#include "printing.hpp"
#include "signals.hpp"
#include "wording.hpp"

namespace selvage::driver {

namespace {

constexpr const char* model_attribute = "model";

bool belongs_to_model(const std::string& path, const std::string& model) {
  try {
    return File(MPI_COMM_WORLD, path).read_attribute<std::string>("/", model_attribute) == model;
  } catch (const Error&) {
    return false;
  }
}

std::vector<double> cell_centers(Index cells, double origin, double spacing) {
  std::vector<double> centers(cells);
  for (Index i = 0; i < cells; ++i) centers[i] = origin + (static_cast<double>(i) + 0.5) * spacing;
  return centers;
}

}  // namespace

void without_call_name(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    const std::string text = error.what();
    if (!text.starts_with("File") && !text.starts_with("Series")) throw;
    throw Error(text.substr(text.find(' ') + 1));
  }
}

RunSeries::RunSeries(const std::string& path, const Simulation& simulation, const std::string& model,
                     std::optional<Index> resumed_at, bool overwrite)
    : dt_(simulation.dt) {
  const bool resumes = resumed_at && belongs_to_model(path, model);
  collectively(MPI_COMM_WORLD, [&] {
    if (command::world_rank() != 0) return;
    for (const std::string& file : {path, Series::xdmf_path(path).string()}) {
      std::error_code absent;
      if (resumes || overwrite || !std::filesystem::is_regular_file(file, absent)) continue;
      wording::fail("{} exists{}; add --overwrite to replace it", wording::in_quotes(file),
                    resumed_at ? ", and is not this run's output" : "");
    }
  });
  const Arrays fields = simulation.fields();
  const Shape shape = grid_of(fields.front().second).shape();
  SeriesOptions options;
  for (int a = 0; a < shape.axes(); ++a) {
    const double origin = simulation.origin.empty() ? 0 : simulation.origin.at(a);
    options.coordinates.push_back(cell_centers(shape[a], origin, simulation.spacing));
  }
  if (resumes) options.resume = static_cast<double>(resumed_at.value_or(0)) * dt_;
  without_call_name([&] {
    series_ = std::make_unique<Series>(MPI_COMM_WORLD, path, options);
    for (const std::filesystem::path& hidden : series_->temporary_paths()) command::remove_on_signal(hidden);
    series_->set_attribute("/", model_attribute, model);
    add(0, fields);
  });
}

void RunSeries::add(Index step, const Arrays& fields) {
  series_->add("step", scatter(Grid(MPI_COMM_WORLD, Shape()), std::vector{step}));
  for (const auto& field : fields)
    std::visit([&](const auto& x) { series_->add(field.first, x); }, field.second);
}

void RunSeries::record(Index step, const Arrays& fields) {
  const double time = static_cast<double>(step) * dt_;
  if (!empty() && series_->times().back() == time) return;
  without_call_name([&] {
    add(step, fields);
    series_->write(time);
  });
}

void RunSeries::close() {
  without_call_name([&] { series_->close(); });
}

}  // namespace selvage::driver
