#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <selvage/geometry/cell_type.hpp>
#include <string>
#include <vector>

#include "io/file/hdf5.hpp"

namespace selvage::detail::io {

/// Values of a stored type in memory. It frees the parts of variable length that HDF5 allocates on reading.
class Values {
 public:
  Values(hid_t type, hid_t space);
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;
  ~Values();

  [[nodiscard]] std::byte* data() { return bytes_.data(); }

 private:
  Handle type_;
  Handle space_;
  std::vector<std::byte> bytes_;
};

/// An attribute with its values. It belongs to no file, and its type is HDF5's whatever the file's format.
struct Attribute {
  /// Reads one that `object` has. Errors call the object `owner`.
  Attribute(hid_t object, const std::string& called, const std::string& owner = "an object");

  /// Copies values of a fixed size.
  Attribute(const std::string& called, hid_t stored, const Extents& shape, const void* bytes,
            const std::string& owner = "an object");

  /// One string, in the form that netCDF calls text.
  [[nodiscard]] static Attribute of_text(const std::string& name, const std::string& text);

  /// Strings of variable length. With no axes in `shape`, there is one.
  [[nodiscard]] static Attribute of_strings(const std::string& name, const Extents& shape,
                                            const std::vector<std::string>& texts);

  [[nodiscard]] bool is_text() const { return H5Tget_class(type) == H5T_STRING; }
  [[nodiscard]] bool is_number() const;

  /// The values as they are stored.
  [[nodiscard]] const std::byte* data() const { return values->data(); }

  [[nodiscard]] std::vector<std::string> texts() const;

  /// The values as cells of a number type. Throws if that would change one.
  [[nodiscard]] std::vector<std::byte> numbers(CellType wanted) const;

  template <class Number>
  [[nodiscard]] std::vector<Number> numbers() const {
    const std::vector<std::byte> bytes = numbers(cell_type_of<Number>());
    std::vector<Number> items(bytes.size() / sizeof(Number));
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::byte*>(items.data()));
    return items;
  }

  std::string name;
  std::string label;
  Handle type;
  Handle space;
  std::size_t count = 0;
  std::shared_ptr<Values> values;
};

/// The attributes of a variable or a group, each of which is read when it is asked for.
struct Attributes {
  /// Those of an HDF5 object.
  [[nodiscard]] static Attributes of(const Handle& object, const std::string& owner);

  /// If there is none of that name, the error lists those that there are.
  [[nodiscard]] Attribute at(const std::string& name) const;

  /// The attribute's text, or "" unless it exists and is one string.
  [[nodiscard]] std::string text(const std::string& name) const;

  std::string owner;  ///< for messages
  std::function<std::vector<std::string>()> names;
  std::function<std::optional<Attribute>(const std::string& name)> find;
};

/// In the order they were made if the file records that, and otherwise by name.
[[nodiscard]] std::vector<std::string> attribute_names(hid_t object);

[[nodiscard]] bool has_attribute(hid_t object, const std::string& name);

/// The attribute's text, or "" unless it exists and is one string.
[[nodiscard]] std::string text_attribute(hid_t object, const std::string& name);

/// Makes or replaces an attribute.
void set_attribute(hid_t object, const std::string& name, hid_t type, hid_t space, const void* values);
void set_attribute(hid_t object, const Attribute& attribute);

/// About the most room in a file that the attribute takes.
[[nodiscard]] double room_for(const Attribute& attribute);

}  // namespace selvage::detail::io
