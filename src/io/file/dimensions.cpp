#include "io/file/dimensions.hpp"

#include <hdf5_hl.h>

#include <cstring>
#include <string_view>

#include "io/file/attributes.hpp"
#include "io/file/contents.hpp"

namespace selvage::detail::io {

namespace {

constexpr std::string_view bare_mark = "This is a netCDF dimension but not a netCDF variable.";

/// The first scale of each axis, or 0. The list is checked, since HDF5's own calls trust it blindly.
std::vector<hobj_ref_t> scale_references(const Dataset& dataset) {
  std::vector<hobj_ref_t> references(dataset.shape.size());
  if (!has_attribute(dataset.id, "DIMENSION_LIST")) return references;
  const Attribute list(dataset.id, "DIMENSION_LIST");
  if (list.count != references.size() || H5Tequal(list.type, own(H5Tvlen_create(H5T_STD_REF_OBJ))) <= 0) {
    return references;
  }

  for (std::size_t a = 0; a < references.size(); ++a) {
    hvl_t scales{};
    std::memcpy(&scales, list.data() + a * sizeof(scales), sizeof(scales));
    if (scales.len > 0) std::memcpy(&references[a], scales.p, sizeof(hobj_ref_t));
  }
  return references;
}

}  // namespace

bool is_scale(hid_t dataset) { return text_attribute(dataset, "CLASS") == "DIMENSION_SCALE"; }

bool is_bare_dimension(hid_t dataset) {
  return is_scale(dataset) && text_attribute(dataset, "NAME").starts_with(bare_mark);
}

Handle create_bare_dimension(hid_t file, const std::string& name, Index length) {
  Handle scale = own(H5Dcreate2(file, name.c_str(), H5T_IEEE_F32BE, space_of({length}), H5P_DEFAULT,
                                ordered_properties(H5P_DATASET_CREATE), H5P_DEFAULT));
  check(H5DSset_scale(scale, fmt::format("{}{:10}", bare_mark, length).c_str()));
  return scale;
}

bool is_bookkeeping(const std::string& name, bool of_scale) {
  if (name == "CLASS" || name == "NAME") return of_scale;
  return name == "DIMENSION_LIST" || name == "REFERENCE_LIST" || name == "_Netcdf4Dimid" ||
         name == "_Netcdf4Coordinates" || name == "_NCProperties" || name == "_nc3_strict";
}

std::string Dimensions::own_name_of(hid_t object) {
  const auto [entry, is_new] = names_in_file_.try_emplace(file_name_of(object));
  if (is_new) entry->second = names_by_address(object);
  return entry->second[address_of(object)];
}

std::vector<std::string> Dimensions::scales_of(const Dataset& dataset) {
  std::vector<std::string> scales;
  for (const hobj_ref_t reference : scale_references(dataset)) {
    const auto [entry, is_new] = known_.try_emplace({file_name_of(dataset.id), reference});
    if (is_new && reference != 0) {
      // Copying a dataset between files leaves it with references that lead nowhere.
      const Handle scale(H5Rdereference2(dataset.id, H5P_DEFAULT, H5R_OBJECT, &reference));
      if (scale.valid() && H5Iget_type(scale) == H5I_DATASET && is_scale(scale))
        entry->second = own_name_of(scale);
    }
    scales.push_back(entry->second);
  }
  if (!scales.empty() && is_scale(dataset.id)) scales[0] = own_name_of(dataset.id);
  return scales;
}

std::vector<std::string> Dimensions::names_of(const Dataset& dataset) {
  std::vector<std::string> labels;
  if (has_attribute(dataset.id, "DIMENSION_LABELS")) {
    if (const Attribute attribute(dataset.id, "DIMENSION_LABELS"); attribute.is_text())
      labels = attribute.texts();
  }
  std::vector<std::string> names = scales_of(dataset);
  labels.resize(names.size());
  for (std::size_t a = 0; a < names.size(); ++a)
    names[a] = names[a].empty() ? labels[a] : base_name(names[a]);
  return names;
}

void Dimensions::detach(const Dataset& dataset) {
  if (is_scale(dataset.id)) return;
  unsigned axis = 0;
  for (const std::string& scale : scales_of(dataset)) {
    if (!scale.empty()) check(H5DSdetach_scale(dataset.id, find_object(dataset.id, scale), axis));
    ++axis;
  }
}

}  // namespace selvage::detail::io
