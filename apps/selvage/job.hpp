#pragma once

#include <selvage/array/movement.hpp>
#include <string>
#include <vector>

#include "geometry/node_map.hpp"
#include "io/file/dataset.hpp"
#include "request.hpp"

namespace selvage::command {

namespace io = detail::io;

/// What a result reads on one axis: its cell j is the source's `(start + j * step) mod length`.
struct Pick {
  Index length = 0;
  Index start = 0;
  Index step = 1;
  Index count = 0;

  [[nodiscard]] static Pick whole(Index length) { return {length, 0, 1, length}; }

  friend bool operator==(const Pick&, const Pick&) = default;
};

struct Result {
  std::string name;
  Index offset = 0;  ///< the offset read, relative to `center`
};

/// A request, checked against its dataset and put in numbers. Making one needs no other rank.
struct Job {
  Job(const Request& request, const io::Dataset& source, const detail::NodeMap& nodes);

  /// The operation on the array of `box`. It points into this and the request.
  [[nodiscard]] detail::Movement movement(const Request& request) const;

  Shape shape;                          ///< the dataset's
  std::vector<std::string> dimensions;  ///< a name or "" for each axis
  int axis = -1;                        ///< none for a single slice
  Box box;                              ///< the part of the dataset that is read
  GridOptions cuts;                     ///< those of the whole dataset's grid, within `box`
  Ranges ranges;                        ///< within `box`
  std::vector<Pick> picks;              ///< those of the single result, or of `center`
  Shape result_shape;
  std::vector<Result> results;
};

}  // namespace selvage::command
