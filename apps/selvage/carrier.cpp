#include "carrier.hpp"

#include <algorithm>
#include <filesystem>

#include "base/cell_types.hpp"
#include "io/file/types.hpp"

namespace selvage::command {

namespace {

using io::Attribute;

/// Whether netCDF-C would store that type as it is.
bool is_netcdf_type(hid_t type) {
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_STRING) return io::has_variable_length(type) || H5Tget_size(type) == 1;
  if (kind == H5T_INTEGER || kind == H5T_FLOAT) return detail::number_of(io::cell_type_in(type)).has_value();
  const std::vector<io::Handle> inner = io::inner_types(type);
  const bool is_known = kind == H5T_COMPOUND || kind == H5T_ENUM || kind == H5T_VLEN || kind == H5T_ARRAY;
  return kind == H5T_OPAQUE || (is_known && std::ranges::all_of(inner, is_netcdf_type));
}

/// Gives the attribute of that name, if there is one, the first free name with "source_" before it.
void set_aside(std::vector<Attribute>& attributes, const std::string& name) {
  const auto named = [&](const std::string& wanted) {
    return std::ranges::find(attributes, wanted, &Attribute::name);
  };
  std::string spare = name.starts_with('_') ? "source" + name : name;
  while (named(spare) != attributes.end()) spare.insert(0, "source_");
  if (named(name) != attributes.end()) named(name)->name = spare;
}

/// All but those that would be wrong in another file: references, and the records of its dimensions.
std::vector<Attribute> attributes_to_carry(const io::Attributes& attributes) {
  const bool is_scale = attributes.text("CLASS") == "DIMENSION_SCALE";
  std::vector<Attribute> kept;
  for (const std::string& name : attributes.names()) {
    if (io::is_bookkeeping(name, is_scale)) continue;
    Attribute attribute = attributes.at(name);
    if (!io::has_references(attribute.type)) kept.push_back(std::move(attribute));
  }
  return kept;
}

/// Other libraries have written classic files that netCDF-C reads, but would refuse to write.
void mend_fill_value(io::Schema::Variable& variable) {
  const auto fill = std::ranges::find(variable.attributes, "_FillValue", &Attribute::name);
  const detail::CellType type = io::cell_type_in(variable.type);
  if (fill == variable.attributes.end() || (fill->count == 1 && io::cell_type_in(fill->type) == type)) return;
  if (io::has_variable_length(variable.type) && fill->count == 1) return;
  std::array<std::byte, sizeof(long double)> cell = {};
  const bool are_real = detail::number_of(type) && H5Tget_class(variable.type) != H5T_ENUM &&
                        fill->count == 1 && io::fits(fill->type, detail::cell_type_of<long double>());
  // A floating one is rounded, as it was when the cells were filled with it.
  if (are_real &&
      (detail::store_exactly(type, fill->numbers<long double>().front(), cell.data()) || type.rounds())) {
    io::convert(fill->type, fill->data(), io::stored_type(type), cell.data(), 1);
    *fill = Attribute(fill->name, io::stored_type(type), {1}, cell.data());
  } else {
    set_aside(variable.attributes, "_FillValue");
  }
}

void mend_names(std::vector<Attribute>& attributes) {
  for (Attribute& attribute : attributes) {
    const auto is_free = [&](const std::string& name) {
      return name == attribute.name || std::ranges::count(attributes, name, &Attribute::name) == 0;
    };
    attribute.name = io::numbered_name(io::netcdf_name(attribute.name), is_free);
  }
}

}  // namespace

Carrier::Carrier(io::Source file, const std::string& name, const Job& job, std::optional<io::Format> format)
    : file_(std::move(file)), results_(job.results.size()) {
  const Original& source = original(name);
  format_ = format.value_or(source.variable.netcdf ? io::Format::netcdf4 : io::Format::hdf5);
  const io::Attributes root = file_.attributes("/");
  schema_.attributes = attributes_to_carry(root);
  if (format_ != io::Format::hdf5) mend_names(schema_.attributes);
  external_ = words_of(root.text("external_variables"));

  for (const Result& result : job.results) {
    const std::string result_name = format_ == io::Format::hdf5 ? result.name : io::netcdf_name(result.name);
    const bool is_source = results_ == 1 && result.name == io::base_name(name);
    if (is_source) variables_[{name, result.picks}] = 0;
    variable_names_[result_name] = is_source ? name : "";
    schema_.variables.push_back({result_name, source.variable.type, job.result_shape});
  }
  // The first to be carried keeps the names as they are.
  const std::size_t center = std::ranges::find(job.results, "center", &Result::name) - job.results.begin();
  const std::size_t first = center < results_ ? center : 0;
  carry_result(first, source, job.results[first], job.axis);
  for (std::size_t r = 0; r < results_; ++r) {
    Result result = job.results[r];
    // An axis that has no coordinates of any kind is the same dimension for all.
    if (!has_moved_companion_) result.picks = job.results[first].picks;
    suffix_ = "_" + result.name;
    if (r != first) carry_result(r, source, result, job.axis);
  }

  for (const Attribute& attribute : schema_.attributes) name_types(attribute.type);
  for (const io::Schema::Variable& variable : schema_.variables) {
    name_types(variable.type);
    for (const Attribute& attribute : variable.attributes) name_types(attribute.type);
    // netCDF-C shows some of HDF5's types as others, such as strings of a fixed length.
    const bool is_kept = is_netcdf_type(variable.type) && H5Tget_class(variable.type) != H5T_ARRAY;
    if (!format && !is_kept) format_ = io::Format::hdf5;
  }
}

const Carrier::Original& Carrier::original(const std::string& name) {
  if (!originals_.contains(name)) {
    const io::Variable variable = file_.variable(name);
    originals_.emplace(
        name, Original{name, variable, file_.dimensions(variable), attributes_to_carry(variable.attributes)});
  }
  return originals_.at(name);
}

void Carrier::carry_result(std::size_t number, const Original& source, const Result& result, int axis) {
  Moves moves;
  for (int a = 0; a < std::ssize(result.picks); ++a)
    moves.push_back({source.dimensions[a].id, result.picks[a], a == axis});
  visited_.clear();
  describe(number, source, moves);
  std::vector<Attribute>& attributes = schema_.variables[number].attributes;
  set_aside(attributes, "offset");
  attributes.emplace_back("offset", H5T_NATIVE_INT64, io::Extents(), &result.offset);
}

void Carrier::describe(std::size_t number, const Original& from, const Moves& moves) {
  if (!visited_.insert(number).second) return;
  const std::size_t axes = from.dimensions.size();
  // netCDF refuses a variable with dimensions on only some of its axes.
  const bool has_dimensions =
      format_ != io::Format::hdf5 ||
      std::ranges::count(from.dimensions, "", &io::Dimension::id) < std::ssize(from.dimensions);
  std::vector<int> dimensions(has_dimensions ? axes : 0);
  for (std::size_t a = 0; a < dimensions.size(); ++a)
    dimensions[a] = dimension_for(from.dimensions[a], a, moves[a].pick);
  for (std::size_t a = 0; a < axes; ++a) carry_coordinates(from.dimensions[a], from, moves[a], moves);

  const bool is_whole = std::all_of(moves.begin(), moves.begin() + axes,
                                    [](const Move& move) { return move.pick.count == move.pick.length; });
  std::vector<Attribute> attributes;
  for (const Attribute& attribute : from.attributes) {
    if (attribute.name == "actual_range" && !is_whole) continue;
    const Reference kind = attribute.is_text() ? reference_in(attribute.name) : Reference::none;
    std::string text;
    for (const std::string& part : kind == Reference::none ? std::vector<std::string>() : attribute.texts())
      text += (text.empty() ? "" : " ") + part;
    const std::string changed =
        renamed(text, kind, [&](const std::string& word) { return follow(word, kind, from, moves); });
    if (changed == text) {
      attributes.push_back(attribute);
    } else if (!changed.empty()) {
      attributes.push_back(Attribute::of_text(attribute.name, changed));
    }
  }
  // A companion that results share can name only one copy of another, which is that of the first.
  if (!described_.insert(number).second) return;
  io::Schema::Variable& variable = schema_.variables[number];
  variable.dimensions = std::move(dimensions);
  variable.attributes = std::move(attributes);
  if (format_ == io::Format::hdf5) return;
  mend_names(variable.attributes);
  mend_fill_value(variable);
}

int Carrier::dimension_for(const io::Dimension& dimension, std::size_t axis, const Pick& pick) {
  const std::string made_up = fmt::format("axis{}", axis);
  const std::string id = dimension.id.empty() ? made_up : dimension.id;
  const auto [entry, is_new] =
      dimensions_.try_emplace({id, pick}, static_cast<int>(schema_.dimensions.size()));
  if (is_new) {
    const std::string name = dimension.name.empty() ? made_up : dimension.name;
    schema_.dimensions.push_back({take_name(dimension.id.empty() ? io::netcdf_name(name) : name, id,
                                            dimension_names_, variable_names_),
                                  pick.count});
  }
  return entry->second;
}

void Carrier::carry_coordinates(const io::Dimension& dimension, const Original& user, const Move& move,
                                Moves moves) {
  if (dimension.id.empty()) return;
  // The user may have other axes along the same dimension.
  for (Move& other : moves) other = other.dimension == dimension.id ? move : other;
  for (const std::string& name :
       {user.variable.netcdf ? nearest(user.name, dimension.name) : "", dimension.id}) {
    if (name.empty() || !file_.holds_variable(name)) continue;
    const Original& coordinates = original(name);
    if (std::ranges::count(coordinates.dimensions, dimension.id, &io::Dimension::id) == 0) continue;
    // A variable with several axes may be named after one of them.
    if (&coordinates != &user || coordinates.dimensions.size() == 1)
      std::ignore = carry(coordinates, user, moves);
    return;
  }
}

std::optional<Carrier::Moves> Carrier::moves_of(const Original& from, const Original& user,
                                                const Moves& users_moves) const {
  Moves moves;
  for (std::size_t a = 0; a < from.dimensions.size(); ++a) {
    const io::Dimension& dimension = from.dimensions[a];
    if (dimension.id.empty()) {
      if (file_.is_netcdf() && from.variable.dataset && io::is_scale(from.variable.dataset->id)) {
        detail::fail("{} is a coordinate with several axes, which only a build with netCDF-C can move",
                     from.variable.label);
      }
      // No coordinates are better than ones that may not have moved with their cells.
      if (from.variable.shape != user.variable.shape) return {};
      moves.push_back(users_moves[a]);
      continue;
    }
    // The second axis along a dimension moves as its user's second does.
    const auto is_along = [&](const Move& move) { return move.dimension == dimension.id; };
    auto found = std::ranges::find_if(users_moves, is_along);
    if (std::ranges::any_of(moves, is_along) && found != users_moves.end()) {
      const auto second = std::find_if(found + 1, users_moves.end(), is_along);
      if (second != users_moves.end()) found = second;
    }
    moves.push_back(found != users_moves.end() ? *found : Move{dimension.id, Pick::whole(dimension.length)});
    // An HDF5 scale may be longer than the axis that it is attached to.
    const bool is_scale = from.dimensions.size() == 1 && dimension.id == from.name;
    if (is_scale ? dimension.length < moves.back().pick.length : dimension.length != moves.back().pick.length)
      return {};
  }
  return moves;
}

std::optional<std::string> Carrier::carry(const Original& from, const Original& user,
                                          const Moves& users_moves) {
  const io::Variable& variable = from.variable;
  if (io::has_references(variable.type) || (variable.dataset && !variable.dataset->has_shape)) return {};
  std::optional<Moves> moves = moves_of(from, user, users_moves);
  if (!moves) return {};
  variable.require_readable();
  Picks picks;
  for (const Move& move : *moves) {
    picks.push_back(move.pick);
    has_moved_companion_ = has_moved_companion_ || move.is_moved_axis;
  }

  const auto [entry, is_new] = variables_.try_emplace({from.name, picks}, schema_.variables.size());
  if (is_new) {
    // Coordinates have the name of their dimension.
    std::string name = io::base_name(from.name);
    const std::size_t a =
        std::ranges::find(from.dimensions, name, &io::Dimension::name) - from.dimensions.begin();
    const bool is_coordinate = a < picks.size() && !from.dimensions[a].id.empty();
    if (is_coordinate) name = schema_.dimensions[dimension_for(from.dimensions[a], a, picks[a])].name;
    name =
        take_name(name, is_coordinate ? from.dimensions[a].id : from.name, variable_names_, dimension_names_);
    schema_.variables.push_back({name, variable.type, shape_after(picks)});
  }
  moves->insert(moves->end(), users_moves.begin(), users_moves.end());
  describe(entry->second, from, *moves);
  return schema_.variables[entry->second].name;
}

std::optional<std::string> Carrier::follow(const std::string& word, Reference kind, const Original& user,
                                           const Moves& moves) {
  if (kind == Reference::methods) {
    const std::size_t a =
        std::ranges::find(user.dimensions, word, &io::Dimension::name) - user.dimensions.begin();
    if (a == user.dimensions.size() || user.dimensions[a].id.empty()) return word;
    return schema_.dimensions[dimension_for(user.dimensions[a], a, moves[a].pick)].name;
  }
  if (kind == Reference::dimensions && user.variable.netcdf) {
    const std::optional<io::Dimension> dimension = user.variable.netcdf->dimension(user.variable.entry, word);
    if (!dimension) return {};
    const auto found = std::ranges::find(moves, dimension->id, &Move::dimension);
    const Move move = found != moves.end() ? *found : Move{dimension->id, Pick::whole(dimension->length)};
    const int number = dimension_for(*dimension, 0, move.pick);
    carry_coordinates(*dimension, user, move, moves);
    return schema_.dimensions[number].name;
  }
  const std::string name = nearest(user.name, word);
  // In plain HDF5, a word that names nothing may be no name at all.
  if (name.empty())
    return !file_.is_netcdf() || std::ranges::count(external_, word) > 0 ? std::optional(word) : std::nullopt;
  return kind == Reference::topology ? std::nullopt : carry(original(name), user, moves);
}

std::string Carrier::nearest(const std::string& user, const std::string& name) const {
  for (std::string group = name.starts_with('/') ? "/" : user; !group.empty();) {
    group.erase(group.rfind('/'));
    std::string candidate =
        io::full_name(std::filesystem::path(fmt::format("{}/{}", group, name)).lexically_normal());
    if (file_.holds_variable(candidate)) return candidate;
  }
  return {};
}

std::string Carrier::take_name(const std::string& name, const std::string& id,
                               std::map<std::string, std::string>& own,
                               const std::map<std::string, std::string>& others) {
  const auto is_free = [&](const std::string& candidate) {
    return !own.contains(candidate) && (!others.contains(candidate) || others.at(candidate) == id);
  };
  const std::string allowed = format_ == io::Format::hdf5 ? name : io::netcdf_name(name);
  std::string taken = is_free(allowed) ? allowed : io::numbered_name(allowed + suffix_, is_free);
  own[taken] = id;
  return taken;
}

// netCDF reads a compound, an enum or an opaque type only if the file names it before using it.
void Carrier::name_types(hid_t type) {
  for (const io::Handle& inner : io::inner_types(type)) name_types(inner);
  const H5T_class_t kind = H5Tget_class(type);
  if (kind != H5T_COMPOUND && kind != H5T_ENUM && kind != H5T_OPAQUE && kind != H5T_VLEN) return;
  const auto is_same = [&](const io::Schema::Type& named) { return H5Tequal(named.type, type) > 0; };
  if (std::ranges::any_of(schema_.types, is_same)) return;
  if (!named_types_) named_types_ = file_.named_types();
  const auto found = std::ranges::find_if(*named_types_, is_same);
  if (found == named_types_->end()) return;
  suffix_.clear();
  schema_.types.push_back({take_name(found->name, "a type", variable_names_, dimension_names_), found->type});
}

void Carrier::copy_cells(const std::vector<std::string>& names, const io::Output::Finder& find) const {
  for (const auto& [key, number] : variables_) {
    if (number >= results_) copy_picked(originals_.at(key.first).variable, key.second, find(names[number]));
  }
}

}  // namespace selvage::command
