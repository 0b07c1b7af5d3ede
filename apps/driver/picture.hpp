#pragma once

#include <string>

#include "field.hpp"

namespace selvage::driver {

/// Collective. Writes the last two axes of a field as a PNG file, in the middle of any other axes.
/// The colours run from that plane's least value to its greatest. Each rank shrinks its own shard, so no more
/// than the picture is gathered, and that is the same on any grid.
void write_picture(const std::string& path, const AnyField& field, bool y_up);

}  // namespace selvage::driver
