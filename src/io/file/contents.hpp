// Finding the objects of a file by name.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/file/input.hpp"

namespace selvage::detail::io {

/// A name in a file.
struct Entry {
  std::string name;
  H5I_type_t kind = H5I_BADID;  ///< H5I_BADID if it leads nowhere
  std::string link = {};        ///< where a soft or external link points
};

/// Where a soft or external link points, as "/name" or "file:/name". It is empty for any other name.
[[nodiscard]] std::string link_text(hid_t place, const std::string& name);

/// Every name, in alphabetical order. A group that has several names is entered once. It throws if a name is
/// deeper than `deepest_name`.
[[nodiscard]] std::vector<Entry> entries_of(const Input& input);

/// Whether `test` holds for a dataset among the first `most` objects, in the order in which they were made.
/// It is false for a file that does not record that order.
[[nodiscard]] bool any_early_dataset(hid_t file, int most, const std::function<bool(hid_t)>& test);

/// Whether each group has just one name, and none is nested deeply or lies in another file.
[[nodiscard]] bool has_tree_of_groups(hid_t file);

/// Throws if the way to an object of that name is damaged, or leads through a broken link.
void require_sound_links(const Input& input, const std::string& name);

/// Where the object of that name lies in its file, which is also what a reference to it holds.
[[nodiscard]] hobj_ref_t address_of(hid_t place, const std::string& name = ".");

/// The first name of each object in the file that holds `object`, without those deeper than `deepest_name`.
[[nodiscard]] std::map<hobj_ref_t, std::string> names_by_address(hid_t object);

/// The full name of the dataset that holds a variable. netCDF-4 gives it another than the variable's if a
/// dimension has that, and netCDF-C has no call that tells.
[[nodiscard]] std::string stored_name(hid_t file, const std::string& name);

/// The reverse.
[[nodiscard]] std::string shown_name(const std::string& stored);

/// The object of that name, or a handle that is not valid.
[[nodiscard]] Handle find_object(hid_t place, const std::string& name);

/// The object of that name. If there is none, the error lists the datasets that there are.
[[nodiscard]] Handle open_object(const Input& input, const std::string& name);

/// Like `open_object`, but the object must be a dataset.
[[nodiscard]] Handle open_dataset(const Input& input, const std::string& name);

/// Throws unless an object of that name lies, or would be made, in this very file. Changing another file
/// through a link would not wait for the commit.
void require_own_name(const Input& input, const std::string& name);

/// Makes the groups above `name` that are missing.
void make_groups_above(hid_t file, const std::string& name);

}  // namespace selvage::detail::io
