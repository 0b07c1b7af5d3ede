#include "series.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <filesystem>

#include "exchange/collective.hpp"
#include "io/file/attributes.hpp"
#include "io/file/types.hpp"
#include "io/file/writing.hpp"
#include "printing.hpp"
#include "signals.hpp"
#include "whole_file.hpp"
#include "xdmf.hpp"

namespace selvage::driver {

namespace io = detail::io;
using detail::collectively;
using Start = io::Output::Start;

namespace {

constexpr const char* model_attribute = "model";

template <class T>
detail::AnyArray single_cell(T value) {
  detail::AnyArray x(Grid(MPI_COMM_WORLD, Shape()), detail::cell_type_of<T>());
  detail::scatter(x, &value, 1);
  return x;
}

}  // namespace

Series::Series(std::string path, const Simulation& simulation, std::string model,
               std::optional<Index> resumed_at, bool overwrite)
    : path_(std::move(path)), model_(std::move(model)), dt_(simulation.dt), spacing_(simulation.spacing) {
  for (const auto& [name, x] : simulation.fields()) {
    fields_.emplace_back(name, x.type());
    shape_ = x.shape();
  }
  int resumes = 0;
  collectively(MPI_COMM_WORLD, [&] {
    if (command::world_rank() != 0) return;
    std::error_code absent;
    const bool exists = std::filesystem::is_regular_file(path_, absent);
    resumes = exists && resumed_at && belongs_to_model() ? 1 : 0;
    for (const std::string& file : {path_, xdmf_path(path_)}) {
      if (resumes == 1 || overwrite || !std::filesystem::is_regular_file(file, absent)) continue;
      detail::fail("{} exists{}; add --overwrite to replace it", io::in_quotes(file),
                   resumed_at ? ", and is not this run's output" : "");
    }
    io::AtomicFile::remove_leftovers(path_);
  });
  MPI_Bcast(&resumes, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (resumes == 1) {
    resume(*resumed_at);
    return;
  }
  double bytes = 0;
  for (const Index length : shape_) bytes += static_cast<double>(length * sizeof(double));
  draft(Start::empty).edit(bytes, [&](hid_t file) { lay_out(file); });
}

bool Series::belongs_to_model() const {
  try {
    return io::text_attribute(io::open_input(path_).file, model_attribute) == model_;
  } catch (const Error&) {
    return false;
  }
}

io::Output& Series::draft(Start start) {
  if (!draft_) draft_.emplace(MPI_COMM_WORLD, path_, io::in_quotes(path_), start, command::remove_on_signal);
  return *draft_;
}

void Series::lay_out(hid_t file) const {
  io::set_text_attribute(file, model_attribute, io::space_of({}), {model_});
  std::vector<io::Handle> scales;
  scales.push_back(io::create_series(file, "time", H5T_NATIVE_DOUBLE, {}));
  io::check(H5DSset_scale(scales.back(), "time"));
  for (int a = 0; a < shape_.axes(); ++a) {
    const std::string name = axis_name(a, shape_.axes());
    std::vector<double> centers(shape_[a]);
    for (Index i = 0; i < shape_[a]; ++i) centers[i] = (static_cast<double>(i) + 0.5) * spacing_;
    scales.push_back(io::create_dataset(file, name, H5T_NATIVE_DOUBLE, {shape_[a]}));
    io::check(H5Dwrite(scales.back(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, centers.data()));
    io::check(H5DSset_scale(scales.back(), name.c_str()));
  }
  io::check(H5DSattach_scale(io::create_series(file, "step", H5T_NATIVE_INT64, {}), scales[0], 0));
  for (const auto& [name, type] : fields_) {
    const io::Handle field = io::create_series(file, name, io::stored_type(type), shape_);
    for (unsigned a = 0; a < scales.size(); ++a) io::check(H5DSattach_scale(field, scales[a], a));
  }
}

void Series::resume(Index step) {
  std::vector<std::string> names = {"time", "step"};
  for (const auto& field : fields_) names.push_back(field.first);
  collectively(MPI_COMM_WORLD, [&] {
    const io::Dataset recorded(io::open_input(path_), "step");
    if (recorded.shape.size() != 1) detail::fail("{} is no list of steps; remove the file", recorded.label);
    steps_.resize(recorded.shape[0]);
    io::attempt("read " + recorded.label, [&] {
      io::check(H5Dread(recorded.id, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, steps_.data()));
    });
  });
  if (std::erase_if(steps_, [&](Index recorded) { return recorded > step; }) == 0) return;
  draft().edit(0, [&](hid_t file) {
    for (const std::string& name : names) {
      const io::Dataset series(io::own(H5Dopen2(file, name.c_str(), H5P_DEFAULT)), name);
      std::vector<hsize_t> lengths(series.shape.begin(), series.shape.end());
      lengths.at(0) = steps_.size();
      io::check(H5Dset_extent(series.id, lengths.data()));
    }
  });
}

void Series::record(Index step, const Arrays& fields) {
  if (!empty() && steps_.back() == step) return;
  io::append_array(draft(), "time", single_cell(static_cast<double>(step) * dt_));
  io::append_array(draft(), "step", single_cell(step));
  for (const auto& [name, x] : fields) io::append_array(draft(), name, x);
  steps_.push_back(step);
}

void Series::commit() {
  if (!draft_) return;
  draft_->commit();
  draft_.reset();
  if (shape_.axes() > 3) return;
  write_whole(xdmf_path(path_), [&] { return xdmf_text(path_, shape_, fields_, steps_, dt_); });
}

}  // namespace selvage::driver
