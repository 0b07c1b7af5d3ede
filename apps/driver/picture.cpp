#include "picture.hpp"

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "whole_file.hpp"
#include "wording.hpp"

namespace selvage::driver {

namespace {

/// A larger plane is averaged in square blocks, and the cells of a smaller one are repeated.
constexpr Index most_pixels = 1024;
constexpr Index wanted_pixels = 512;

constexpr int top_level = 254;
constexpr int missing_level = 255;

/// Calls `visit(row, column, value)` for the finite cells of the plane that this rank owns.
template <class T, class Visit>
void visit_plane(const Array<T>& field, const Visit& visit) {
  const Box own = field.grid().owned();
  const int last = field.axes() - 1;
  Index cell = 0;
  for (int a = 0; a < last - 1; ++a) {
    const Index middle = field.shape()[a] / 2;
    if (middle < own.lo[a] || middle >= own.hi[a]) return;
    cell = cell * own.extent(a) + middle - own.lo[a];
  }
  const Index top = last > 0 ? own.lo[last - 1] : 0;
  const Index rows = last > 0 ? own.extent(last - 1) : 1;
  cell *= rows * own.extent(last);
  const auto bytes = host_bytes_of(field);
  const auto* const cells = reinterpret_cast<const T*>(bytes.data());
  for (Index row = top; row < top + rows; ++row) {
    for (Index column = own.lo[last]; column < own.hi[last]; ++column, ++cell) {
      const auto value = static_cast<double>(cells[cell]);
      if (std::isfinite(value)) visit(row, column, value);
    }
  }
}

Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

/// From dark blue through teal to pale yellow, ever lighter, and then grey for what is missing.
std::vector<png_byte> palette() {
  constexpr std::array<std::array<double, 3>, 5> stops = {
      {{12, 14, 50}, {40, 70, 150}, {25, 150, 150}, {150, 205, 80}, {255, 245, 170}}};
  std::vector<png_byte> colors(3 * 256, 128);
  for (int level = 0; level <= top_level; ++level) {
    const double place = 4.0 * level / top_level;
    const int below = std::min(static_cast<int>(place), 3);
    for (int c = 0; c < 3; ++c) {
      colors[3 * level + c] =
          static_cast<png_byte>(std::lround(std::lerp(stops[below][c], stops[below + 1][c], place - below)));
    }
  }
  return colors;
}

std::string png_bytes(const std::vector<png_byte>& levels, Index rows, Index columns) {
  png_image image = {};
  image.version = PNG_IMAGE_VERSION;
  image.width = columns;
  image.height = rows;
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.colormap_entries = 256;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, levels.data(), 0, palette().data()) == 0) {
    wording::fail("cannot make a picture: {}", static_cast<const char*>(image.message));
  }
  bytes.resize(size);
  return bytes;
}

template <class T>
void draw(const std::string& path, const Array<T>& field, bool y_up) {
  constexpr double huge = std::numeric_limits<double>::max();
  std::array<double, 2> bounds = {-huge, -huge};  // minus the least, and the greatest
  visit_plane(field, [&](Index, Index, double value) {
    bounds = {std::max(bounds[0], -value), std::max(bounds[1], value)};
  });
  MPI_Allreduce(MPI_IN_PLACE, bounds.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  const double half_range = bounds[1] / 2 + bounds[0] / 2;

  const Index height = field.axes() > 1 ? field.shape()[field.axes() - 2] : 1;
  const Index width = field.shape()[field.axes() - 1];
  const Index block = ceil_div(std::max(height, width), most_pixels);
  const Index rows = ceil_div(height, block);
  const Index columns = ceil_div(width, block);
  // Whole numbers add up to the same in any order.
  std::vector<std::array<Index, 2>> sums(rows * columns);
  visit_plane(field, [&](Index row, Index column, double value) {
    auto& [levels, cells] = sums[row / block * columns + column / block];
    levels += half_range > 0 ? std::lround((value / 2 + bounds[0] / 2) / half_range * top_level) : 0;
    ++cells;
  });
  MPI_Reduce(field.grid().rank() == 0 ? MPI_IN_PLACE : sums.data(), sums.data(),
             static_cast<int>(2 * sums.size()), MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD);

  write_whole(path, [&] {
    const Index zoom = std::max<Index>(wanted_pixels / std::max(rows, columns), 1);
    std::vector<png_byte> pixels;
    for (Index y = 0; y < rows * zoom; ++y) {
      for (Index x = 0; x < columns * zoom; ++x) {
        const auto [levels, cells] = sums[(y_up ? rows - 1 - y / zoom : y / zoom) * columns + x / zoom];
        pixels.push_back(cells > 0 ? (levels + cells / 2) / cells : missing_level);
      }
    }
    return png_bytes(pixels, rows * zoom, columns * zoom);
  });
}

}  // namespace

void write_picture(const std::string& path, const AnyField& field, bool y_up) {
  std::visit([&](const auto& x) { draw(path, x, y_up); }, field);
}

}  // namespace selvage::driver
