#pragma once

#include <selvage/array/movement.hpp>
#include <string>
#include <vector>

#include "geometry/node_map.hpp"
#include "io/file/source.hpp"
#include "picks.hpp"
#include "request.hpp"

namespace selvage::command {

struct Result {
  std::string name;
  Index offset = 0;  ///< the offset read, relative to `center`
  Picks picks = {};
};

/// A request, checked against its dataset and put in numbers. Making one needs no other rank.
struct Job {
  Job(const Request& request, const io::Variable& source, std::vector<std::string> names,
      const detail::NodeMap& nodes);

  /// The operation on the array of `box`. It points into this and the request.
  [[nodiscard]] detail::Movement movement(const Request& request) const;

  Shape shape;                          ///< the dataset's
  std::vector<std::string> dimensions;  ///< a name or "" for each axis
  int axis = -1;                        ///< none for a single slice
  Box box;                              ///< the part of the dataset that is read
  GridOptions cuts;                     ///< those of the whole dataset's grid, within `box`
  Ranges ranges;                        ///< within `box`
  Shape result_shape;
  std::vector<Result> results;
};

}  // namespace selvage::command
