// HDF5's identifiers and errors, in C++ terms.
#pragma once

#include <hdf5.h>

#include <cfenv>
#include <selvage/geometry/error.hpp>
#include <selvage/geometry/indices.hpp>
#include <string>
#include <utility>
#include <vector>

#include "geometry/text.hpp"
#include "io/file/names.hpp"

namespace selvage::detail::io {

/// One length or index per axis of a dataset, which may have more axes than an array.
using Extents = std::vector<Index>;

/// Shares an identifier of any kind. One made from a failed call's result is not valid.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle(const Handle& other) : id_(other.id_) {
    if (valid()) H5Iinc_ref(id_);
  }
  Handle& operator=(Handle other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (valid()) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  [[nodiscard]] bool valid() const { return id_ >= 0; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Keeps HDF5 from printing its error stack, and then restores the application's own setting.
class QuietErrors {
 public:
  QuietErrors();
  QuietErrors(const QuietErrors&) = delete;
  QuietErrors& operator=(const QuietErrors&) = delete;
  ~QuietErrors();

  /// Call it before netCDF-C. On its first use, that turns HDF5's default printer off and relies on it
  /// staying so, also in the application's own calls. That printer is then not restored.
  static void note_netcdf() { has_used_netcdf_ = true; }

 private:
  static inline bool has_used_netcdf_ = false;

  bool had_used_netcdf_ = has_used_netcdf_;
  H5E_auto2_t printer_ = nullptr;
  herr_t (*old_style_printer_)(void*) = nullptr;
  void* data_ = nullptr;
};

/// Keeps floating-point exceptions from trapping, and then restores the application's flags and traps. Cells
/// and attributes may be any NaN, and are converted and compared.
class HeldTraps {
 public:
  HeldTraps() { std::feholdexcept(&saved_); }
  HeldTraps(const HeldTraps&) = delete;
  HeldTraps& operator=(const HeldTraps&) = delete;
  ~HeldTraps() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_ = {};
};

/// A failure in the words of HDF5 or netCDF-C, which do not say what was being done.
class LibraryError : public Error {
 public:
  using Error::Error;
};

/// Why the last HDF5 call failed, on one line. Any other call in between erases that.
[[nodiscard]] std::string hdf5_reason();

template <class Status>
Status check(Status status) {
  if (status < 0) throw LibraryError(hdf5_reason());
  return status;
}

[[nodiscard]] inline Handle own(hid_t id) { return Handle(check(id)); }

/// Runs `work`. A failure of either becomes the Error "cannot `action`: reason".
template <class Work>
auto attempt(const std::string& action, const Work& work) {
  try {
    return work();
  } catch (const LibraryError& error) {
    fail("cannot {}: {}", action, error.what());
  }
}

/// Returns the text from an HDF5 call of the form `get(buffer, size)`, which returns the text's length.
template <class Get>
[[nodiscard]] std::string text_from(const Get& get) {
  std::string text(check(get(nullptr, 0)), '\0');
  check(get(text.data(), text.size() + 1));
  return text;
}

/// The path of the file that holds an object, which an external link may have led to.
[[nodiscard]] std::string file_name_of(hid_t object);

/// Turns locking off in these properties of file access. HDF5_USE_FILE_LOCKING overrides that, and is the
/// only way before HDF5 1.10.7.
void take_no_locks(hid_t access);

/// A dataspace; with no axes, that of one cell.
[[nodiscard]] Handle space_of(const Extents& shape);

/// Returns creation properties that record the order of links and attributes. netCDF lists them in that
/// order, and refuses to change a file that lacks it.
[[nodiscard]] Handle ordered_properties(hid_t property_class);

}  // namespace selvage::detail::io
