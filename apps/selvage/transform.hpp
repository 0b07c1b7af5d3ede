#pragma once

#include "request.hpp"

namespace selvage::command {

/// Collective. Reads the dataset, moves it, writes the results and prints the report. All that can be refused
/// is refused, and the room on the disk is taken, before a cell of the dataset is read.
void transform(const Request& request);

}  // namespace selvage::command
