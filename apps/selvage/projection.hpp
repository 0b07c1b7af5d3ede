// A model of strong scaling. A step updates each cell of a shard once, and makes its exchanges one after
// another. Nothing overlaps, and the slowest rank counts.
#pragma once

#include "parser.hpp"
#include "printing.hpp"
#include "rotations.hpp"

namespace selvage::command {

struct Model {
  struct Link {
    double latency = 0;    ///< in seconds
    double bandwidth = 0;  ///< in bytes a second
  };

  Link network;  ///< one for each node
  Link node;     ///< one for each rank
  double cell_seconds = 0;
};

[[nodiscard]] std::vector<Option> model_options();

/// None if no option asks for one.
[[nodiscard]] std::optional<Model> model_from(const Arguments& arguments);

/// The model, and its times on 1, 2, 4, ... ranks up to those of the job.
[[nodiscard]] Json projection_of(const Rotations& rotations, const Model& model);

/// It starts with an empty line.
[[nodiscard]] std::string projection_text(const Json& projection);

}  // namespace selvage::command
