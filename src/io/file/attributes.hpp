#pragma once

#include <algorithm>
#include <cstddef>
#include <selvage/geometry/cell_type.hpp>
#include <string>
#include <vector>

#include "io/file/hdf5.hpp"

namespace selvage::detail::io {

/// Values of a stored type in memory. It frees the parts of variable length that HDF5 allocates on reading.
class Values {
 public:
  Values(hid_t type, hid_t space);
  Values(Values&&) = default;
  Values& operator=(Values&&) = delete;
  ~Values();

  [[nodiscard]] std::byte* data() { return bytes_.data(); }

 private:
  Handle type_;
  Handle space_;
  std::vector<std::byte> bytes_;
};

/// An open attribute.
struct Attribute {
  /// If there is none of that name, the error lists those of `object`, which it calls `owner`.
  Attribute(hid_t object, const std::string& name, const std::string& owner = "an object");

  [[nodiscard]] bool is_text() const { return H5Tget_class(type) == H5T_STRING; }
  [[nodiscard]] bool is_number() const;

  /// The values as they are stored.
  [[nodiscard]] Values values() const;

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

  Handle id;
  std::string label;
  Handle type;
  Handle space;
  std::size_t count = 0;
};

/// In the order they were made if the file records that, and otherwise by name.
[[nodiscard]] std::vector<std::string> attribute_names(hid_t object);

[[nodiscard]] bool has_attribute(hid_t object, const std::string& name);

/// The attribute's text, or "" unless it exists and is one string.
[[nodiscard]] std::string text_attribute(hid_t object, const std::string& name);

/// Makes or replaces an attribute.
void set_attribute(hid_t object, const std::string& name, hid_t type, hid_t space, const void* values);

/// The same with UTF-8 strings of variable length, which h5py and netCDF both give as text.
void set_text_attribute(hid_t object, const std::string& name, hid_t space,
                        const std::vector<std::string>& texts);

}  // namespace selvage::detail::io
