#pragma once

#include <functional>
#include <optional>
#include <selvage/io/file.hpp>
#include <string>
#include <vector>

#include "app.hpp"

namespace selvage::driver {

/// Runs calls of File. An error loses the name of the call at its start, which means nothing to an app's
/// user.
void without_call_name(const std::function<void()>& work);

/// The fields at some steps, in an HDF5 file with netCDF's dimensions and an XDMF file beside it. Every call
/// is collective.
class Series {
 public:
  /// `model` tells this run's file from others. A restart at `resumed_at` goes on in its own file, without
  /// the records past that step. Any other file is replaced only with `overwrite`.
  Series(std::string path, const Simulation& simulation, std::string model, std::optional<Index> resumed_at,
         bool overwrite);

  [[nodiscard]] bool empty() const { return steps_.empty(); }

  /// Does nothing if that is the last step recorded.
  void record(Index step, const Arrays& fields);

  /// Puts what has been recorded at the path. The next record begins with a copy of that file.
  void commit();

 private:
  /// The open file. If none is open, this opens it in that mode.
  File& file(File::Mode mode = File::update);
  [[nodiscard]] bool belongs_to_model() const;
  void write_coordinates();
  void set_dimensions();
  void resume(Index step);

  std::string path_;
  std::string model_;
  double dt_;
  double spacing_;
  Shape shape_;
  std::vector<std::pair<std::string, std::size_t>> fields_;  ///< with their cell sizes
  std::vector<Index> steps_;
  bool has_dimensions_ = false;
  std::optional<File> file_;
};

}  // namespace selvage::driver
