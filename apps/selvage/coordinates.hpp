#pragma once

#include <deque>
#include <string>
#include <vector>

#include "carrier.hpp"
#include "io/file/dimensions.hpp"
#include "job.hpp"

namespace selvage::command {

/// What says where a dataset's cells are, to be moved as the dataset is: its netCDF dimensions, and the
/// variables that CF's attributes name as its coordinates, their bounds, and its map projection.
///
/// They are small beside the dataset, so one rank copies them.
class Coordinates {
 public:
  /// `input` is the file that holds `source`, and `picks` say how that is moved.
  Coordinates(const io::Input& input, const io::Dataset& source, const std::vector<Pick>& picks);

  /// The room that they take in a file.
  [[nodiscard]] double bytes() const;

  /// Writes them beside `result`, which is the moved source, and attaches the dimensions to it.
  void write(Carrier& carrier, hid_t result, const std::string& result_name) const;

 private:
  /// A dataset, moved in one way. A dimension on two axes that move differently becomes two.
  struct Variable {
    std::string name;  ///< the full one, in the source's file
    io::Dataset dataset;
    std::vector<Pick> picks;
    bool is_dimension = false;
    bool has_cells = true;             ///< false for a dimension with no usable coordinates
    std::vector<int> dimensions = {};  ///< for each axis, a variable or -1
  };

  void add_dimensions(Variable& variable);
  [[nodiscard]] int dimension_for(const std::string& scale, const Pick& pick);
  void add_companions(const Variable& variable);
  void add_companion(const std::string& name);

  const io::Input& input_;
  io::Dimensions finder_;
  std::vector<std::string> source_scales_;
  std::deque<Variable> variables_;  ///< the source comes first
};

}  // namespace selvage::command
