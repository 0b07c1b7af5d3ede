#pragma once

#include <functional>
#include <selvage/array/array.hpp>
#include <string>

namespace selvage::driver {

/// Collective. Reads a dataset of any real numbers as doubles, unpacked, with NaN for its missing cells.
/// `make` is given its shape without the axes of length 1, and returns the array to fill. With no `name`, the
/// file must have just one dataset that is no coordinate. A `record` that is not negative picks that index of
/// the first axis.
void read_dataset(const std::string& path, const std::string& name, Index record,
                  const std::function<Array<double>(const Shape&)>& make);

}  // namespace selvage::driver
