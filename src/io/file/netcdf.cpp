#include "io/file/netcdf.hpp"

#include <algorithm>

#include "io/file/netcdf_calls.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

using Sizes = std::vector<std::size_t>;

/// The cell type of each of netCDF's types, by its number. NC_NAT and NC_CHAR have none.
constexpr std::array<CellType, NC_UINT64 + 1> netcdf_numbers = {
    CellType{},
    cell_type_of<std::int8_t>(),
    CellType{},
    cell_type_of<std::int16_t>(),
    cell_type_of<std::int32_t>(),
    cell_type_of<float>(),
    cell_type_of<double>(),
    cell_type_of<std::uint8_t>(),
    cell_type_of<std::uint16_t>(),
    cell_type_of<std::uint32_t>(),
    cell_type_of<std::int64_t>(),
    cell_type_of<std::uint64_t>(),
};

Handle type_from_netcdf(nc_type type) {
  if (type == NC_CHAR) return own(H5Tcopy(H5T_C_S1));
  if (type <= NC_NAT || type > NC_UINT64) check_netcdf(NC_EBADTYPE);
  return stored_type(netcdf_numbers[type]);
}

/// Returns the list from a call of the form `get(&count, ids)`.
template <class Get>
std::vector<int> ids_from(const Get& get) {
  int count = 0;
  check_netcdf(get(&count, nullptr));
  std::vector<int> ids(count);
  if (count > 0) check_netcdf(get(&count, ids.data()));
  return ids;
}

/// "" for the root, and otherwise "/a/b".
std::string group_prefix(int group) {
  int parent = 0;
  if (nc_inq_grp_parent(group, &parent) != NC_NOERR) return {};
  NetcdfName name = {};
  check_netcdf(nc_inq_grpname(group, name.data()));
  return fmt::format("{}/{}", group_prefix(parent), name.data());
}

Dimension dimension_of(int group, int id) {
  NetcdfName name = {};
  std::size_t length = 0;
  check_netcdf(nc_inq_dim(group, id, name.data(), &length));
  // A dimension belongs to the group that defines it, which may be one above its variable's.
  for (int parent = 0; nc_inq_grp_parent(group, &parent) == NC_NOERR; group = parent) {
    const auto own_ids = ids_from([&](int* count, int* ids) { return nc_inq_dimids(group, count, ids, 0); });
    if (std::ranges::count(own_ids, id) > 0) break;
  }
  return {fmt::format("{}/{}", group_prefix(group), name.data()), name.data(), static_cast<Index>(length)};
}

/// netCDF-C wants pointers even for a variable with no axes.
Sizes sizes_of(const Extents& values) {
  Sizes sizes(values.begin(), values.end());
  sizes.push_back(0);
  return sizes;
}

class OpenNetcdf final : public Netcdf {
 public:
  OpenNetcdf(int descriptor, bool writable) {
    QuietErrors::note_netcdf();
    // A classic file is read in blocks of this size.
    std::size_t block_bytes = std::size_t{128} << 10;
    check_netcdf(nc__open(path_of_descriptor(descriptor).c_str(), writable ? NC_WRITE : NC_NOWRITE,
                          &block_bytes, &id_));
  }

  ~OpenNetcdf() override {
    if (id_ >= 0) nc_close(id_);
  }

  void close() override { check_netcdf(nc_close(std::exchange(id_, -1))); }

  [[nodiscard]] std::vector<std::string> variables() const override {
    std::vector<std::string> names;
    for (const int id : ids_from([&](int* count, int* ids) { return nc_inq_varids(id_, count, ids); })) {
      NetcdfName name = {};
      check_netcdf(nc_inq_varname(id_, id, name.data()));
      names.push_back(fmt::format("/{}", name.data()));
    }
    return names;
  }

  [[nodiscard]] std::optional<Entry> find(const std::string& full_name) const override {
    Entry entry = {.group = id_, .variable = NC_GLOBAL, .is_group = true};
    for (std::string rest = full_name.substr(1); !rest.empty();) {
      // The name of a classic variable may have a slash.
      if (const std::optional<int> id = variable_in(entry.group, rest))
        return variable_entry(entry.group, *id);
      const std::size_t slash = std::min(rest.find('/'), rest.size());
      // In a classic file, netCDF-C takes any name for that of the root group.
      const int status = nc_inq_grp_ncid(entry.group, rest.substr(0, slash).c_str(), &entry.group);
      if (status != NC_NOERR || entry.group == id_) return {};
      rest.erase(0, slash + 1);
    }
    return entry;
  }

  [[nodiscard]] std::optional<Dimension> dimension(const Entry& user,
                                                   const std::string& name) const override {
    int id = 0;
    if (nc_inq_dimid(user.group, name.c_str(), &id) != NC_NOERR) return {};
    return dimension_of(user.group, id);
  }

  [[nodiscard]] std::vector<std::string> attribute_names(const Entry& owner) const override {
    int count = 0;
    check_netcdf(nc_inq_varnatts(owner.group, owner.variable, &count));
    std::vector<std::string> names;
    for (int a = 0; a < count; ++a) {
      NetcdfName name = {};
      check_netcdf(nc_inq_attname(owner.group, owner.variable, a, name.data()));
      names.emplace_back(name.data());
    }
    return names;
  }

  void read(const Entry& variable, const Hyperslab& region, std::byte* cells) const override {
    check_netcdf(nc_get_vara(variable.group, variable.variable, sizes_of(region.start).data(),
                             sizes_of(region.count).data(), cells));
  }

  void write(const Entry& variable, const Hyperslab& region, const std::byte* cells) override {
    check_netcdf(nc_put_vara(variable.group, variable.variable, sizes_of(region.start).data(),
                             sizes_of(region.count).data(), cells));
  }

  [[nodiscard]] Handle type_of(const Entry& variable) const override {
    nc_type type = NC_NAT;
    check_netcdf(nc_inq_vartype(variable.group, variable.variable, &type));
    return type_from_netcdf(type);
  }

  [[nodiscard]] std::optional<Attribute> attribute(const Entry& owner, const std::string& name,
                                                   const std::string& label) const override {
    nc_type type = NC_NAT;
    std::size_t count = 0;
    if (nc_inq_att(owner.group, owner.variable, name.c_str(), &type, &count) != NC_NOERR) return {};
    const Handle stored = type_from_netcdf(type);
    if (type == NC_CHAR) check(H5Tset_size(stored, std::max<std::size_t>(count, 1)));
    Attribute read(name, stored, Extents(type == NC_CHAR ? 0 : 1, static_cast<Index>(count)), nullptr, label);
    check_netcdf(nc_get_att(owner.group, owner.variable, name.c_str(), read.values->data()));
    return read;
  }

  void set_attribute(const Entry& owner, const Attribute& attribute) override {
    check_netcdf(nc_redef(id_));
    if (!put_atomic_attribute(owner.group, owner.variable, attribute)) check_netcdf(NC_EBADTYPE);
    check_netcdf(nc_enddef(id_));
  }

 private:
  static std::optional<int> variable_in(int group, const std::string& name) {
    int id = 0;
    if (name.size() > NC_MAX_NAME || nc_inq_varid(group, name.c_str(), &id) != NC_NOERR) return {};
    return id;
  }

  [[nodiscard]] Entry variable_entry(int group, int variable) const {
    const std::vector<int> ids = ids_from([&](int* count, int* list) {
      return nc_inq_var(group, variable, nullptr, nullptr, count, list, nullptr);
    });
    int unlimited = -1;
    check_netcdf(nc_inq_unlimdim(id_, &unlimited));
    Entry entry = {.group = group, .variable = variable, .has_records = !ids.empty() && ids[0] == unlimited};
    for (const int id : ids) entry.dimensions.push_back(dimension_of(group, id));
    return entry;
  }

  int id_ = -1;
};

}  // namespace

nc_type atomic_type_for(hid_t stored) {
  const H5T_class_t kind = H5Tget_class(stored);
  if (kind == H5T_STRING && has_variable_length(stored)) return NC_STRING;
  if (kind == H5T_STRING) return H5Tget_size(stored) == 1 ? NC_CHAR : NC_NAT;
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) return NC_NAT;
  const auto found = std::ranges::find(netcdf_numbers, cell_type_in(stored)) - netcdf_numbers.begin();
  return found < std::ssize(netcdf_numbers) ? static_cast<nc_type>(found) : NC_NAT;
}

bool put_atomic_attribute(int file, int variable, const Attribute& attribute) {
  const char* const name = attribute.name.c_str();
  int format = 0;
  check_netcdf(nc_inq_format(file, &format));
  const bool has_strings = format == NC_FORMAT_NETCDF4;
  if (attribute.is_text()) {
    const std::vector<std::string> texts = attribute.texts();
    if (texts.size() == 1 && !has_variable_length(attribute.type)) {
      // A character array may have null characters before its last one.
      std::string_view all(reinterpret_cast<const char*>(attribute.data()), H5Tget_size(attribute.type));
      all = all.substr(0, attribute.name == "_FillValue" ? 1 : all.find_last_not_of('\0') + 1);
      check_netcdf(nc_put_att_text(file, variable, name, all.size(), all.data()));
    } else if (texts.size() == 1 && !has_strings) {
      check_netcdf(nc_put_att_text(file, variable, name, texts[0].size(), texts[0].c_str()));
    } else {
      std::vector<const char*> starts(texts.size() + 1);
      std::ranges::transform(texts, starts.begin(), [](const std::string& text) { return text.c_str(); });
      check_netcdf(nc_put_att_string(file, variable, name, texts.size(), starts.data()));
    }
    return true;
  }
  nc_type type = atomic_type_for(attribute.type);
  if (type == NC_NAT) return false;
  if (type > NC_DOUBLE && !has_strings && format != NC_FORMAT_CDF5) {
    const auto is_int = [](long double value) { return value >= INT32_MIN && value <= INT32_MAX; };
    type = std::ranges::all_of(attribute.numbers<long double>(), is_int) ? NC_INT : NC_DOUBLE;
  }
  check_netcdf(nc_put_att(file, variable, name, type, attribute.count,
                          attribute.numbers(netcdf_numbers[type]).data()));
  return true;
}

std::shared_ptr<Netcdf> open_netcdf(int descriptor, bool writable) {
  return std::make_shared<OpenNetcdf>(descriptor, writable);
}

}  // namespace selvage::detail::io
