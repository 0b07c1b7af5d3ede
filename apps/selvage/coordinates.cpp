#include "coordinates.hpp"

#include <hdf5_hl.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "io/file/attributes.hpp"
#include "io/file/contents.hpp"
#include "io/file/slabs.hpp"
#include "io/file/types.hpp"

namespace selvage::command {

namespace {

using io::check;
using io::Extents;
using io::Handle;
using io::Hyperslab;

Extents shape_after(const std::vector<Pick>& picks) {
  Extents shape(picks.size());
  std::ranges::transform(picks, shape.begin(), &Pick::count);
  return shape;
}

/// The result, cut where its picks wrap around the end of the source.
std::vector<Hyperslab> unwrapped_parts(const std::vector<Pick>& picks) {
  std::vector<Hyperslab> parts = {{Extents(picks.size()), shape_after(picks)}};
  for (std::size_t a = 0; a < picks.size(); ++a) {
    const Index before_end = detail::ceil_div(picks[a].length - picks[a].start, picks[a].step);
    if (before_end >= picks[a].count) continue;
    for (Hyperslab& part : std::exchange(parts, {})) {
      part.count[a] = before_end;
      parts.push_back(part);
      part.start[a] = before_end;
      part.count[a] = picks[a].count - before_end;
      parts.push_back(part);
    }
  }
  return parts;
}

void copy_cells(const io::Dataset& from, const std::vector<Pick>& picks, hid_t to) {
  Extents steps(picks.size());
  std::ranges::transform(picks, steps.begin(), &Pick::step);
  for (const Hyperslab& part : unwrapped_parts(picks)) {
    for (const Hyperslab& slab : io::slabs_of(from, part, from.cell_size())) {
      Hyperslab origin = slab;
      for (std::size_t a = 0; a < picks.size(); ++a) {
        origin.start[a] = (picks[a].start + slab.start[a] * picks[a].step) % picks[a].length;
      }
      const Handle space = io::space_of(slab.count);
      io::Values cells(from.type, space);
      io::attempt("read " + from.label, [&] {
        check(H5Dread(from.id, from.type, space, io::select(from.id, origin, steps), H5P_DEFAULT,
                      cells.data()));
      });
      check(H5Dwrite(to, from.type, space, io::select(to, slab), H5P_DEFAULT, cells.data()));
    }
  }
}

bool can_copy(const io::Dataset& dataset) { return dataset.has_shape && !io::has_references(dataset.type); }

/// The dataset that CF means by `name` in an attribute of `user`: the nearest in its group or one above.
std::string nearest_dataset(const io::Input& input, const std::string& user, const std::string& name) {
  for (std::string group = name.starts_with('/') ? "/" : user; !group.empty();) {
    group.erase(group.rfind('/'));
    std::string candidate = io::full_name(fmt::format("{}/{}", group, name));
    const Handle object = io::find_object(input.file, candidate);
    if (object.valid() && H5Iget_type(object) == H5I_DATASET) return candidate;
  }
  return {};
}

}  // namespace

Coordinates::Coordinates(const io::Input& input, const io::Dataset& source, const std::vector<Pick>& picks)
    : input_(input), source_scales_(finder_.scales_of(source)) {
  const std::string name = finder_.own_name_of(source.id);
  variables_.push_back({name, {input, name}, picks, picks.size() == 1 && io::is_scale(source.id)});
  // Both calls add variables, whose turn comes later.
  for (std::size_t done = 0; done < variables_.size();) {
    Variable& variable = variables_[done++];
    if (!variable.has_cells) continue;
    variable.dataset.require_filters();
    add_dimensions(variable);
    add_companions(variable);
  }
}

void Coordinates::add_dimensions(Variable& variable) {
  if (variable.is_dimension) return;
  for (const std::string& scale : finder_.scales_of(variable.dataset)) {
    const Pick& pick = variable.picks[variable.dimensions.size()];
    variable.dimensions.push_back(scale.empty() ? -1 : dimension_for(scale, pick));
  }
}

int Coordinates::dimension_for(const std::string& scale, const Pick& pick) {
  const auto known = std::ranges::find_if(variables_, [&](const Variable& v) {
    return v.is_dimension && v.name == scale && v.picks.front() == pick;
  });
  if (known != variables_.end()) return static_cast<int>(known - variables_.begin());
  io::Dataset dataset(input_, scale);
  // An unlimited dimension may have fewer coordinates than a variable has steps.
  const bool has_cells = !io::is_bare_dimension(dataset.id) && can_copy(dataset) &&
                         dataset.shape.size() == 1 && dataset.shape[0] >= pick.length;
  variables_.push_back({scale, std::move(dataset), {pick}, true, has_cells});
  return static_cast<int>(variables_.size() - 1);
}

void Coordinates::add_companions(const Variable& variable) {
  for (const char* attribute : {"coordinates", "bounds", "climatology", "grid_mapping"}) {
    for (std::string word : io::split(io::text_attribute(variable.dataset.id, attribute), ' ')) {
      if (word.ends_with(':')) word.pop_back();
      const std::string name = nearest_dataset(input_, variable.name, word);
      if (!name.empty() && std::ranges::count(variables_, name, &Variable::name) == 0) add_companion(name);
    }
  }
}

void Coordinates::add_companion(const std::string& name) {
  io::Dataset dataset(input_, name);
  if (!can_copy(dataset) || io::file_name_of(dataset.id) != io::file_name_of(input_.file)) return;
  std::vector<Pick> picks;
  for (const std::string& scale : finder_.scales_of(dataset)) {
    const Index length = dataset.shape[picks.size()];
    const auto shared = std::ranges::find(source_scales_, scale) - source_scales_.begin();
    picks.push_back(shared < std::ssize(source_scales_) ? variables_[0].picks[shared] : Pick::whole(length));
    // No coordinates are better than ones that may not have moved with their cells.
    if (scale.empty() || picks.back().length != length) return;
  }
  const bool is_dimension = picks.size() == 1 && io::is_scale(dataset.id);
  const bool has_cells = !io::is_bare_dimension(dataset.id);
  variables_.push_back({name, std::move(dataset), picks, is_dimension, has_cells});
}

double Coordinates::bytes() const {
  constexpr std::size_t bytes_per_text = 256;
  double total = 0;
  for (std::size_t v = 1; v < variables_.size(); ++v) {
    const io::Dataset& dataset = variables_[v].dataset;
    const std::size_t size =
        dataset.cell_size() + (io::has_variable_length(dataset.type) ? bytes_per_text : 0);
    const Index cells = variables_[v].has_cells ? detail::product(shape_after(variables_[v].picks)) : 0;
    total += header_bytes(dataset.id) + static_cast<double>(cells) * static_cast<double>(size);
  }
  return total;
}

void Coordinates::write(Carrier& carrier, hid_t result, const std::string& result_name) const {
  std::vector<Handle> made;
  made.push_back(io::find_object(result, "."));
  if (variables_[0].is_dimension) check(H5DSset_scale(result, result_name.c_str()));
  for (std::size_t v = 1; v < variables_.size(); ++v) {
    const Variable& variable = variables_[v];
    const std::string name = carrier.free_name(io::base_name(variable.name));
    if (!variable.has_cells) {
      made.push_back(io::create_bare_dimension(carrier.file(), name, variable.picks[0].count));
      continue;
    }
    made.push_back(carrier.create_like(variable.dataset, name, shape_after(variable.picks)));
    copy_cells(variable.dataset, variable.picks, made.back());
    if (variable.is_dimension) check(H5DSset_scale(made.back(), name.c_str()));
  }
  for (std::size_t v = 0; v < variables_.size(); ++v) {
    std::vector<int> dimensions = variables_[v].dimensions;
    if (std::ranges::count(dimensions, -1) == std::ssize(dimensions)) continue;
    for (unsigned a = 0; a < dimensions.size(); ++a) {
      // netCDF refuses a variable with dimensions on only some of its axes.
      if (dimensions[a] < 0) {
        dimensions[a] = static_cast<int>(made.size());
        made.push_back(io::create_bare_dimension(carrier.file(), carrier.free_name(fmt::format("axis{}", a)),
                                                 variables_[v].picks[a].count));
      }
      check(H5DSattach_scale(made[v], made[dimensions[a]], a));
    }
  }
}

}  // namespace selvage::command
