// Writes a schema through netCDF-C.
#include <algorithm>

#include "io/file/dimensions.hpp"
#include "io/file/netcdf.hpp"
#include "io/file/netcdf_calls.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

int creation_mode(Format format) {
  switch (format) {
    case Format::classic: return NC_CLOBBER;
    case Format::offset64: return NC_64BIT_OFFSET;
    case Format::cdf5: return NC_64BIT_DATA;
    default: return NC_NETCDF4;
  }
}

/// Runs `work`, and says in a failure what it was about.
template <class Work>
void concerning(const std::string& subject, hid_t type, const Work& work) {
  try {
    work();
  } catch (const LibraryError& error) {
    throw LibraryError(
        fmt::format("this format cannot hold {}, which is {} ({})", subject, type_text(type), error.what()));
  }
}

class SchemaWriter {
 public:
  SchemaWriter(int descriptor, const Schema& schema, Format format) : schema_(schema), format_(format) {
    QuietErrors::note_netcdf();
    check_netcdf(nc_create(path_of_descriptor(descriptor).c_str(), creation_mode(format), &id_));
  }
  SchemaWriter(const SchemaWriter&) = delete;
  SchemaWriter& operator=(const SchemaWriter&) = delete;
  ~SchemaWriter() {
    if (id_ >= 0) nc_close(id_);
  }

  std::vector<std::string> write() {
    // Every cell is about to be written.
    if (format_ != Format::netcdf4) check_netcdf(nc_set_fill(id_, NC_NOFILL, nullptr));
    for (const Schema::Dimension& dimension : schema_.dimensions) {
      // A length of 0 means an unlimited one.
      check_netcdf(nc_def_dim(id_, dimension.name.c_str(), dimension.length, &dimensions_.emplace_back()));
    }
    for (const Attribute& attribute : schema_.attributes) put(NC_GLOBAL, attribute, "the file");
    std::vector<std::string> names;
    names.reserve(schema_.variables.size());
    for (const Schema::Variable& variable : schema_.variables) names.push_back(define(variable));
    check_netcdf(nc_close(std::exchange(id_, -1)));
    return names;
  }

 private:
  std::string define(const Schema::Variable& variable) {
    std::vector<int> dimensions(variable.dimensions.size());
    std::ranges::transform(variable.dimensions, dimensions.begin(), [&](int d) { return dimensions_.at(d); });
    int id = 0;
    concerning(in_quotes(variable.name), variable.type, [&] {
      check_netcdf(nc_def_var(id_, variable.name.c_str(), type_for(variable.type),
                              static_cast<int>(dimensions.size()), dimensions.data(), &id));
    });
    if (format_ == Format::netcdf4) choose_storage(id, variable);
    for (const Attribute& attribute : variable.attributes) put(id, attribute, in_quotes(variable.name));
    NetcdfName name = {};
    check_netcdf(nc_inq_varname(id_, id, name.data()));
    return name.data();
  }

  void choose_storage(int id, const Schema::Variable& variable) const {
    if (!has_variable_length(variable.type)) check_netcdf(nc_def_var_fill(id_, id, NC_NOFILL, nullptr));
    if (is_big_endian(variable.type) && atomic_type_for(variable.type) != NC_NAT)
      check_netcdf(nc_def_var_endian(id_, id, NC_ENDIAN_BIG));
    if (!variable.is_series) return;
    const std::vector<hsize_t> chunk = series_chunk({variable.shape.begin() + 1, variable.shape.end()},
                                                    static_cast<Index>(H5Tget_size(variable.type)));
    check_netcdf(nc_def_var_chunking(id_, id, NC_CHUNKED,
                                     std::vector<std::size_t>(chunk.begin(), chunk.end()).data()));
  }

  /// Whether netCDF-4 keeps that name of an attribute for itself. A classic file may still have it.
  [[nodiscard]] bool is_reserved(int variable, const std::string& name) const {
    if (name == "_FillValue" || (!name.starts_with('_') && !is_bookkeeping(name, true))) return false;
    return nc_put_att_text(id_, variable, name.c_str(), 0, "") == NC_ENAMEINUSE;
  }

  void put(int variable, Attribute attribute, const std::string& owner) {
    if (is_reserved(variable, attribute.name))
      attribute.name.insert(0, attribute.name[0] == '_' ? "source" : "source_");
    concerning(fmt::format("the attribute {} of {}", in_quotes(attribute.name), owner), attribute.type, [&] {
      if (put_atomic_attribute(id_, variable, attribute)) return;
      const Handle native = own(H5Tget_native_type(attribute.type, H5T_DIR_DEFAULT));
      std::vector<std::byte> values(attribute.count * H5Tget_size(native));
      // Values of variable length are already laid out as the machine's are.
      convert(has_variable_length(native) ? native : attribute.type, attribute.data(), native, values.data(),
              attribute.count);
      check_netcdf(nc_put_att(id_, variable, attribute.name.c_str(), type_for(attribute.type),
                              attribute.count, values.data()));
    });
  }

  /// netCDF's type for a stored one, which is defined when it is first used.
  nc_type type_for(hid_t stored) {
    if (const nc_type atomic = atomic_type_for(stored); atomic != NC_NAT) return atomic;
    const Handle native = own(H5Tget_native_type(stored, H5T_DIR_DEFAULT));
    for (const auto& [known, type] : defined_) {
      if (H5Tequal(known, native) > 0) return type;
    }
    const auto named = std::ranges::find_if(
        schema_.types, [&](const Schema::Type& type) { return H5Tequal(type.type, stored) > 0; });
    const std::string name =
        named != schema_.types.end() ? named->name : fmt::format("_type{}_t", ++unnamed_types_);
    const nc_type type = define_type(native, name.c_str());
    defined_.emplace_back(native, type);
    return type;
  }

  nc_type define_type(hid_t native, const char* name) {
    const std::vector<Handle> inner = inner_types(native);
    nc_type type = NC_NAT;
    switch (H5Tget_class(native)) {
      case H5T_OPAQUE: check_netcdf(nc_def_opaque(id_, H5Tget_size(native), name, &type)); break;
      case H5T_VLEN: check_netcdf(nc_def_vlen(id_, name, type_for(inner[0]), &type)); break;
      case H5T_ENUM:
        check_netcdf(nc_def_enum(id_, type_for(inner[0]), name, &type));
        for (int m = 0; m < H5Tget_nmembers(native); ++m) {
          std::int64_t value = 0;
          check(H5Tget_member_value(native, m, &value));
          check_netcdf(nc_insert_enum(id_, type, member_name(native, m).c_str(), &value));
        }
        break;
      case H5T_COMPOUND: return define_compound(native, inner, name);
      default: check_netcdf(NC_EBADTYPE);
    }
    return type;
  }

  nc_type define_compound(hid_t native, const std::vector<Handle>& members, const char* name) {
    // netCDF-C wants the types of the members defined first.
    std::vector<nc_type> types(members.size());
    std::ranges::transform(members, types.begin(), [&](const Handle& member) {
      return type_for(H5Tget_class(member) == H5T_ARRAY ? inner_types(member).front() : member);
    });
    nc_type type = NC_NAT;
    check_netcdf(nc_def_compound(id_, H5Tget_size(native), name, &type));
    for (int m = 0; m < std::ssize(members); ++m) {
      const Extents shape = array_type_shape(members[m]);
      const std::vector<int> lengths(shape.begin(), shape.end());
      check_netcdf(nc_insert_array_compound(id_, type, member_name(native, m).c_str(),
                                            H5Tget_member_offset(native, m), types[m],
                                            static_cast<int>(lengths.size()), lengths.data()));
    }
    return type;
  }

  const Schema& schema_;
  Format format_;
  int id_ = -1;
  std::vector<int> dimensions_;
  std::vector<std::pair<Handle, nc_type>> defined_;
  int unnamed_types_ = 0;
};

}  // namespace

std::vector<std::string> write_netcdf_schema(int descriptor, const Schema& schema, Format format) {
  return SchemaWriter(descriptor, schema, format).write();
}

}  // namespace selvage::detail::io
