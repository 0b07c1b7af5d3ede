#include "io/file/hdf5.hpp"

#include <string_view>

namespace selvage::detail::io {

QuietErrors::QuietErrors() {
#ifndef H5_NO_DEPRECATED_SYMBOLS
  // HDF5 gives a printer back only through the version of the call that set it.
  unsigned new_style = 1;
  H5Eauto_is_v2(H5E_DEFAULT, &new_style);
  if (new_style == 0) {
    H5Eget_auto1(&old_style_printer_, &data_);
    H5Eset_auto1(nullptr, nullptr);
    return;
  }
#endif
  H5Eget_auto2(H5E_DEFAULT, &printer_, &data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

QuietErrors::~QuietErrors() {
  if (has_used_netcdf_ && !had_used_netcdf_) {
    // A new stack has the default printer.
    H5E_auto2_t usual = nullptr;
    H5Eget_auto2(Handle(H5Ecreate_stack()), &usual, nullptr);
    if (printer_ == usual) printer_ = nullptr;
  }
#ifndef H5_NO_DEPRECATED_SYMBOLS
  if (old_style_printer_ != nullptr) {
    H5Eset_auto1(old_style_printer_, data_);
    return;
  }
#endif
  if (printer_ != nullptr) H5Eset_auto2(H5E_DEFAULT, printer_, data_);
}

std::string hdf5_reason() {
  std::string reason;
  const auto keep_innermost = [](unsigned /*depth*/, const H5E_error2_t* entry, void* text) -> herr_t {
    auto& kept = *static_cast<std::string*>(text);
    if (kept.empty() && entry->desc != nullptr) kept = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);

  // The system's message comes amid addresses and the time of day.
  constexpr std::string_view marker = "error message = '";
  if (const auto found = reason.find(marker); found != std::string::npos) {
    const auto start = found + marker.size();
    const std::string what = reason.substr(0, reason.find_first_of(":,"));
    reason = fmt::format("{} ({})", what, reason.substr(start, reason.find('\'', start) - start));
  }
  return reason.empty() ? "HDF5 gives no reason" : printable(reason);
}

std::string file_name_of(hid_t object) {
  return text_from([&](char* buffer, std::size_t size) { return H5Fget_name(object, buffer, size); });
}

void take_no_locks([[maybe_unused]] hid_t access) {
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  check(H5Pset_file_locking(access, false, true));
#endif
}

Handle space_of(const Extents& shape) {
  if (shape.empty()) return own(H5Screate(H5S_SCALAR));
  const std::vector<hsize_t> lengths(shape.begin(), shape.end());
  return own(H5Screate_simple(static_cast<int>(lengths.size()), lengths.data(), nullptr));
}

Handle ordered_properties(hid_t property_class) {
  constexpr unsigned ordered = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
  Handle properties = own(H5Pcreate(property_class));
  check(H5Pset_attr_creation_order(properties, ordered));
  check(H5Pset_obj_track_times(properties, false));
  if (property_class != H5P_DATASET_CREATE) check(H5Pset_link_creation_order(properties, ordered));
  return properties;
}

}  // namespace selvage::detail::io
