#include "dataset.hpp"
#include "field.hpp"
#include "wording.hpp"

#include <algorithm>
#include <selvage/io/file.hpp>

namespace selvage::driver {

namespace {

using wording::in_quotes;

std::string only_field(const File& file, const std::string& path) {
  std::vector<std::string> names = file.datasets();
  std::erase_if(names, [&](const std::string& name) {
    const bool is_scale = std::ranges::count(file.attributes(name), "CLASS") > 0;
    const std::vector<std::string> dimensions = file.dimensions(name);
    return dimensions.size() == 1 && (is_scale || name.ends_with("/" + dimensions[0]));
  });
  if (names.size() == 1) return names.front();
  wording::fail("{} has {}", in_quotes(path),
                names.empty() ? "no dataset to start from"
                              : "several datasets; give --dataset and one of " + wording::list_text(names));
}

/// The grid of `shape` that is cut as `squeezed` is, which lacks its axes of length 1.
Grid with_unit_axes(const Grid& squeezed, const Shape& shape) {
  Shape ranks;
  int kept = 0;
  for (const Index length : shape) ranks.push_back(length == 1 ? 1 : squeezed.ranks()[kept++]);
  return {squeezed.comm(), shape, {.ranks = ranks}};
}

template <class Stored>
void read_through(const File& file, const std::string& name, const Grid& grid, const ReadOptions& options,
                  const Array<double>& into) {
  const auto stored = Array<Stored>::uninitialized(grid);
  file.read(name, stored, options);
  const auto from = host_bytes_of(stored);
  const auto to = Kokkos::create_mirror_view(bytes_of(into));
  std::copy_n(reinterpret_cast<const Stored*>(from.data()), grid.owned().size(),
              reinterpret_cast<double*>(to.data()));
  Kokkos::deep_copy(bytes_of(into), to);
}

}  // namespace

void read_dataset(const std::string& path, const std::string& name, Index record,
                  const std::function<Array<double>(const Shape&)>& make) {
  const File file(MPI_COMM_WORLD, path);
  const std::string chosen = name.empty() ? only_field(file, path) : name;
  std::vector<Index> shape = file.shape(chosen);
  ReadOptions options = {.unpack = true};
  if (record >= 0 && !shape.empty()) {
    options.step = record;
    shape.erase(shape.begin());
  }
  std::vector<Index> squeezed = shape;
  std::erase(squeezed, 1);
  if (squeezed.empty() || std::ranges::count(shape, 0) > 0) {
    wording::fail("{} in {} is {}, which has fewer than two cells; choose another dataset", in_quotes(chosen),
                  in_quotes(path), wording::shape_text(shape));
  }
  const std::string type = file.cell_type(chosen);
  if (type.starts_with("complex") || type.starts_with("compound") || type.starts_with("string")) {
    wording::fail("{} in {} holds {}, not real numbers; choose another dataset", in_quotes(chosen),
                  in_quotes(path), type);
  }
  const Array<double> into = make(squeezed);
  // A file never rounds on reading, so what a double cannot hold comes through a wider type.
  const bool wide = type == fmt::format("float{}", 8 * sizeof(long double));
  (wide ? read_through<long double> : read_through<double>)(file, chosen, with_unit_axes(into.grid(), shape),
                                                            options, into);
}

}  // namespace selvage::driver
