#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app.hpp"
#include "io/file/output.hpp"

namespace selvage::driver {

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
  detail::io::Output& draft(detail::io::Output::Start start = detail::io::Output::Start::copy);
  [[nodiscard]] bool belongs_to_model() const;
  void lay_out(hid_t file) const;
  void resume(Index step);

  std::string path_;
  std::string model_;
  double dt_;
  double spacing_;
  Shape shape_;
  std::vector<std::pair<std::string, detail::CellType>> fields_;
  std::vector<Index> steps_;
  std::optional<detail::io::Output> draft_;
};

}  // namespace selvage::driver
