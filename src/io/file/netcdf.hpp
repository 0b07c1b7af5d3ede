// All that Selvage asks of netCDF-C.
#pragma once

#include <selvage/config.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/file/attributes.hpp"
#include "io/file/schema.hpp"
#include "io/file/slabs.hpp"

namespace selvage::detail::io {

/// What an axis of a variable runs along.
struct Dimension {
  std::string id;    ///< its full name, or "" if the axis has none
  std::string name;  ///< what people call it, or ""
  Index length = 0;
};

[[nodiscard]] inline std::vector<std::string> names_of(const std::vector<Dimension>& dimensions) {
  std::vector<std::string> names(dimensions.size());
  std::ranges::transform(dimensions, names.begin(), &Dimension::name);
  return names;
}

/// A file that this rank has open in netCDF-C. A failure of that library is a LibraryError.
class Netcdf {
 public:
  /// A variable or a group.
  struct Entry {
    int group = 0;
    int variable = 0;
    bool is_group = false;
    bool has_records = false;  ///< its first dimension is unlimited
    std::vector<Dimension> dimensions = {};

    [[nodiscard]] Extents shape() const {
      Extents lengths;
      for (const Dimension& dimension : dimensions) lengths.push_back(dimension.length);
      return lengths;
    }
  };

  Netcdf() = default;
  Netcdf(const Netcdf&) = delete;
  Netcdf& operator=(const Netcdf&) = delete;
  virtual ~Netcdf() = default;

  [[nodiscard]] virtual std::optional<Entry> find(const std::string& full_name) const = 0;

  /// The dimension of that name in the group of `user`, or in one above.
  [[nodiscard]] virtual std::optional<Dimension> dimension(const Entry& user,
                                                           const std::string& name) const = 0;

  [[nodiscard]] virtual std::vector<std::string> attribute_names(const Entry& owner) const = 0;

  /// Reads cells of the variable's own type.
  virtual void read(const Entry& variable, const Hyperslab& region, std::byte* cells) const = 0;

  // The rest is for classic files, whose types are all plain numbers and characters.

  [[nodiscard]] virtual std::vector<std::string> variables() const = 0;
  [[nodiscard]] virtual Handle type_of(const Entry& variable) const = 0;
  [[nodiscard]] virtual std::optional<Attribute> attribute(const Entry& owner, const std::string& name,
                                                           const std::string& label) const = 0;
  virtual void write(const Entry& variable, const Hyperslab& region, const std::byte* cells) = 0;
  virtual void set_attribute(const Entry& owner, const Attribute& attribute) = 0;

  /// Unlike the destructor, it throws if what was written cannot be stored.
  virtual void close() = 0;

  [[nodiscard]] static Attributes attributes_of(const std::shared_ptr<Netcdf>& file, const Entry& owner,
                                                const std::string& label) {
    return {label, [=] { return file->attribute_names(owner); },
            [=](const std::string& name) { return file->attribute(owner, name, label); }};
  }
};

#if SELVAGE_WITH_NETCDF

/// Opens the file that `descriptor` is open on.
[[nodiscard]] std::shared_ptr<Netcdf> open_netcdf(int descriptor, bool writable);

/// Makes the file that `descriptor` is open on a netCDF file with all but the cells of `schema`. Returns the
/// names of its variables, as netCDF-C spells them.
std::vector<std::string> write_netcdf_schema(int descriptor, const Schema& schema, Format format);

#else

[[noreturn]] inline void refuse_netcdf() {
  throw LibraryError("this Selvage was built without netCDF-C; build it with -DSELVAGE_NETCDF=ON");
}

inline std::shared_ptr<Netcdf> open_netcdf(int /*descriptor*/, bool /*writable*/) { refuse_netcdf(); }

inline std::vector<std::string> write_netcdf_schema(int /*descriptor*/, const Schema& /*schema*/,
                                                    Format /*format*/) {
  refuse_netcdf();
}

#endif

}  // namespace selvage::detail::io
