#include "array/borrowed.hpp"

#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

Cells Borrowed::cells() const {
  if (field_ != nullptr) return owned_cells(reader());
  Cells cells{data(), type()};
  for (const Index extent : grid().owned.shape()) cells.extents.push_back(extent);
  for (const Index stride : dense_strides(grid().owned)) cells.strides.push_back(stride);
  return cells;
}

Point Borrowed::strides() const {
  Point strides;
  for (const Index stride : cells().strides) strides.push_back(stride * static_cast<Index>(type().size));
  return strides;
}

void Borrowed::append_key(std::vector<Index>& key) const {
  if (array_ != nullptr) return key.push_back(grid().id);
  key.push_back(-1);
  reader().append_kind(key);
  reader().append_layout(key);
}

std::string Borrowed::text() const {
  if (array_ != nullptr)
    return fmt::format("{} cells of {}", to_string(type()), grid_text(grid().decomposition));
  return fmt::format("{} {}{}", shape_text(array_shape(reader())), reader().kind_text(),
                     reader().cells().on_device ? " on the device" : "");
}

}  // namespace selvage::detail
