#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/file/dataset.hpp"

namespace selvage::command {

namespace io = detail::io;

/// Carries types and attributes from one file into the root group of a new one, on a single rank.
class Carrier {
 public:
  /// `reserved` are names that `free_name` must not give.
  Carrier(const io::Input& from, hid_t to, std::set<std::string> reserved);

  [[nodiscard]] hid_t file() const { return to_; }

  /// `name`, with a number after it if it is taken. It is taken from then on.
  [[nodiscard]] std::string free_name(const std::string& name);

  /// Makes a dataset with the type and the attributes of `source`, and cells that are still to be written.
  io::Handle create_like(const io::Dataset& source, const std::string& name, const io::Extents& shape);

  /// Copies all attributes but those that would be wrong in another file: references, and netCDF's records of
  /// its own dimensions.
  void copy_attributes(hid_t from, hid_t to);

 private:
  struct NamedType {
    std::string name;
    io::Handle type;
    bool carried = false;
  };

  /// netCDF reads a compound, an enum or an opaque type only if the file names it before using it.
  void carry_type_names(hid_t type);

  const io::Input& from_;
  hid_t to_;
  std::set<std::string> taken_;
  std::optional<std::vector<NamedType>> named_types_;
};

/// Gives `object` the attribute `offset`. One that it has is renamed `source_offset`.
void set_offset(hid_t object, Index offset);

/// About the most room in a file that a copy of the object's header and attributes takes.
[[nodiscard]] double header_bytes(hid_t object);

}  // namespace selvage::command
