#include "dataset.hpp"

#include <algorithm>
#include <selvage/io/any_file.hpp>

#include "geometry/text.hpp"
#include "io/file/names.hpp"

namespace selvage::driver {

namespace {

using detail::AnyArray;
using detail::io::in_quotes;

std::string only_field(const detail::AnyFile& file, const std::string& path) {
  std::vector<std::string> names = file.datasets();
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(file.attributes(name), "CLASS") > 0 && file.shape(name).axes() == 1;
  });
  if (names.size() == 1) return names.front();
  detail::fail("{} has {}", in_quotes(path),
               names.empty() ? "no dataset to start from"
                             : "several datasets; give --dataset and one of " + detail::io::list_text(names));
}

/// The grid of `shape` that is cut as `squeezed` is, which lacks its axes of length 1.
Grid with_unit_axes(const Grid& squeezed, const Shape& shape) {
  Shape ranks;
  int kept = 0;
  for (const Index length : shape) ranks.push_back(length == 1 ? 1 : squeezed.ranks()[kept++]);
  return {squeezed.comm(), shape, {.ranks = ranks}};
}

template <class Stored>
void read_through(const detail::AnyFile& file, const std::string& name, const Grid& grid,
                  const ReadOptions& options, const AnyArray& into) {
  const AnyArray stored(grid, detail::cell_type_of<Stored>());
  file.read(name, stored, options);
  stored.read_on_host([&](const std::byte* from) {
    into.write_on_host([&](std::byte* to) {
      std::copy_n(reinterpret_cast<const Stored*>(from), grid.owned().size(), reinterpret_cast<double*>(to));
    });
  });
}

}  // namespace

void read_dataset(const std::string& path, const std::string& name, Index record,
                  const std::function<AnyArray(const Shape&)>& make) {
  const detail::AnyFile file(MPI_COMM_WORLD, path);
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
    detail::fail("{} in {} is {}, which has fewer than two cells; choose another dataset", in_quotes(chosen),
                 in_quotes(path), detail::shape_text(shape));
  }
  const std::string type = file.cell_type(chosen);
  if (type.starts_with("complex") || type.starts_with("compound") || type.starts_with("string")) {
    detail::fail("{} in {} holds {}, not real numbers; choose another dataset", in_quotes(chosen),
                 in_quotes(path), type);
  }
  const AnyArray into = make(squeezed);
  // A file never rounds on reading, so what a double cannot hold comes through a wider type.
  const bool wide = type.ends_with("int64") || type == detail::to_string(detail::cell_type_of<long double>());
  (wide ? read_through<long double> : read_through<double>)(file, chosen, with_unit_axes(into.grid(), shape),
                                                            options, into);
}

}  // namespace selvage::driver
