#include "series.hpp"

#include <algorithm>
#include <filesystem>
#include <selvage/exchange/collectively.hpp>

#include "printing.hpp"
#include "signals.hpp"
#include "whole_file.hpp"
#include "wording.hpp"
#include "xdmf.hpp"

namespace selvage::driver {

namespace {

constexpr const char* model_attribute = "model";

}  // namespace

void without_call_name(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    const std::string text = error.what();
    if (!text.starts_with("File")) throw;
    throw Error(text.substr(text.find(' ') + 1));
  }
}

Series::Series(std::string path, const Simulation& simulation, std::string model,
               std::optional<Index> resumed_at, bool overwrite)
    : path_(std::move(path)), model_(std::move(model)), dt_(simulation.dt), spacing_(simulation.spacing) {
  for (const auto& [name, x] : simulation.fields()) {
    fields_.emplace_back(name, cell_size_of(x));
    shape_ = grid_of(x).shape();
  }
  const bool resumes = resumed_at && belongs_to_model();
  collectively(MPI_COMM_WORLD, [&] {
    if (command::world_rank() != 0) return;
    for (const std::string& file : {path_, xdmf_path(path_)}) {
      std::error_code absent;
      if (resumes || overwrite || !std::filesystem::is_regular_file(file, absent)) continue;
      wording::fail("{} exists{}; add --overwrite to replace it", wording::in_quotes(file),
                    resumed_at ? ", and is not this run's output" : "");
    }
    File::remove_leftovers(path_);
  });
  without_call_name([&] {
    if (resumes) return resume(*resumed_at);
    file(File::replace).write_attribute("/", model_attribute, model_);
  });
}

bool Series::belongs_to_model() const {
  try {
    return File(MPI_COMM_WORLD, path_).read_attribute<std::string>("/", model_attribute) == model_;
  } catch (const Error&) {
    return false;
  }
}

File& Series::file(File::Mode mode) {
  if (!file_) command::remove_on_signal(file_.emplace(MPI_COMM_WORLD, path_, mode).temporary_path());
  return *file_;
}

void Series::write_coordinates() {
  for (int a = 0; a < shape_.axes(); ++a) {
    std::vector<double> centers(shape_[a]);
    for (Index i = 0; i < shape_[a]; ++i) centers[i] = (static_cast<double>(i) + 0.5) * spacing_;
    file().write(axis_name(a, shape_.axes()), scatter(Grid(MPI_COMM_WORLD, {shape_[a]}), centers));
  }
}

void Series::set_dimensions() {
  std::vector<std::string> dimensions = {"time"};
  file().set_dimensions("step", dimensions);
  for (int a = 0; a < shape_.axes(); ++a) dimensions.push_back(axis_name(a, shape_.axes()));
  for (const auto& field : fields_) file().set_dimensions(field.first, dimensions);
  has_dimensions_ = true;
}

void Series::resume(Index step) {
  has_dimensions_ = true;
  const auto recorded = read<Index>(MPI_COMM_WORLD, path_, "step");
  if (recorded.axes() != 1)
    wording::fail("\"/step\" in {} is no list of steps; remove the file", wording::in_quotes(path_));
  steps_ = gather(recorded);
  if (std::erase_if(steps_, [&](Index other) { return other > step; }) == 0) return;
  for (const char* const name : {"time", "step"}) file().truncate(name, std::ssize(steps_));
  for (const auto& field : fields_) file().truncate(field.first, std::ssize(steps_));
}

void Series::record(Index step, const Arrays& fields) {
  if (!empty() && steps_.back() == step) return;
  without_call_name([&] {
    // Readers list the datasets in the order in which they are made.
    file().append("time", static_cast<double>(step) * dt_);
    if (!has_dimensions_) write_coordinates();
    file().append("step", step);
    for (const auto& field : fields)
      std::visit([&](const auto& x) { file().append(field.first, x); }, field.second);
    if (!has_dimensions_) set_dimensions();
  });
  steps_.push_back(step);
}

void Series::commit() {
  if (!file_) return;
  without_call_name([&] { file_->commit(); });
  file_.reset();
  if (shape_.axes() > 3) return;
  write_whole(xdmf_path(path_), [&] { return xdmf_text(path_, shape_, fields_, steps_, dt_); });
}

}  // namespace selvage::driver
