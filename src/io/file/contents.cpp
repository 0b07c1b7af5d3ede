#include "io/file/contents.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

namespace selvage::detail::io {

namespace {

constexpr std::string_view clash_mark = "_nc4_non_coord_";

/// A link that a walk has reached.
struct Link {
  hid_t group;  ///< the one that holds it
  std::string part;
  std::string name;  ///< the full one
  std::size_t depth;
  H5L_type_t type;
};

/// Visits the links below a group of that name and depth, in alphabetical order and down to one level past
/// `deepest_name`. It follows only hard links, and enters no group that is already in `entered`.
void walk(hid_t group, const std::string& name, std::size_t depth, std::set<hobj_ref_t>& entered,
          const std::function<void(const Link&)>& visit) {
  if (!entered.insert(address_of(group)).second) return;
  std::vector<std::pair<std::string, H5L_type_t>> links;
  const auto note = [](hid_t /*group*/, const char* part, const H5L_info_t* link, void* list) -> herr_t {
    static_cast<decltype(links)*>(list)->emplace_back(part, link->type);
    return 0;
  };
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &links));

  for (const auto& [part, type] : links) {
    const Link link = {group, part, fmt::format("{}/{}", name, part), depth + 1, type};
    visit(link);
    if (type != H5L_TYPE_HARD || link.depth > deepest_name) continue;
    const Handle below(H5Gopen2(group, part.c_str(), H5P_DEFAULT));
    if (below.valid()) walk(below, link.name, link.depth, entered, visit);
  }
}

Handle root_of(hid_t object) { return own(H5Gopen2(object, "/", H5P_DEFAULT)); }

struct Lister {
  const std::string& label;
  std::vector<Entry> entries = {};
  std::set<std::pair<std::string, hobj_ref_t>> listed = {};

  /// Lists what is below the root, or below the group of an external link, unless that was done before.
  void list(hid_t group, const std::string& name, std::size_t depth) {
    std::error_code ignored;
    const std::string file = std::filesystem::canonical(file_name_of(group), ignored);
    if (!listed.emplace(file, address_of(group)).second) return;
    std::set<hobj_ref_t> entered;
    walk(group, name, depth, entered, [&](const Link& link) {
      if (link.depth > deepest_name) {
        fail("{} has names more than {} levels deep, which is the limit; store it with fewer groups", label,
             deepest_name);
      }
      const Handle object = find_object(link.group, link.part);
      const H5I_type_t kind = object.valid() ? H5Iget_type(object) : H5I_BADID;
      entries.push_back({link.name, kind, link_text(link.group, link.part)});
      if (link.type == H5L_TYPE_EXTERNAL && kind == H5I_GROUP) list(object, link.name, link.depth);
    });
  }
};

std::string datasets_text(const Input& input) {
  std::vector<std::string> names;
  for (const Entry& entry : entries_of(input)) {
    if (entry.kind == H5I_DATASET) names.push_back(entry.name);
  }
  return names.empty() ? "it has no datasets" : "its datasets are " + list_text(names);
}

[[noreturn]] void refuse_missing(const Input& input, const std::string& name) {
  require_sound_links(input, name);
  fail("{} has no dataset {}; {}", input.label, in_quotes(name), datasets_text(input));
}

}  // namespace

void require_sound_links(const Input& input, const std::string& name) {
  Handle group = root_of(input.file);
  std::string reached;
  for (const std::string& part : parts_of(name)) {
    reached += '/' + part;
    const htri_t exists = H5Lexists(group, part.c_str(), H5P_DEFAULT);
    if (exists < 0) fail("{} is damaged: {}", input.label, hdf5_reason());
    if (exists == 0) break;
    Handle object = find_object(group, part);
    if (!object.valid()) {
      const std::string reason = hdf5_reason();
      const std::string link = link_text(group, part);
      if (link.empty()) fail("{} in {} is damaged: {}", in_quotes(reached), input.label, reason);
      fail("{} in {} is a link to {}, which cannot be opened; put that back, or mend the link",
           in_quotes(reached), input.label, in_quotes(link));
    }
    if (H5Iget_type(object) != H5I_GROUP) break;
    group = std::move(object);
  }
}

std::string link_text(hid_t place, const std::string& name) {
  H5L_info_t link{};
  if (H5Lget_info(place, name.c_str(), &link, H5P_DEFAULT) < 0) return {};
  if (link.type != H5L_TYPE_SOFT && link.type != H5L_TYPE_EXTERNAL) return {};
  std::vector<char> value(link.u.val_size + 1);
  check(H5Lget_val(place, name.c_str(), value.data(), link.u.val_size, H5P_DEFAULT));
  if (link.type == H5L_TYPE_SOFT) return value.data();
  const char* file = nullptr;
  const char* object = nullptr;
  check(H5Lunpack_elink_val(value.data(), link.u.val_size, nullptr, &file, &object));
  return fmt::format("{}:{}", file, object);
}

std::vector<Entry> entries_of(const Input& input) {
  Lister lister{input.label};
  attempt(fmt::format("list {}, which may be damaged", input.label),
          [&] { lister.list(root_of(input.file), "", 0); });
  std::ranges::sort(lister.entries, {}, &Entry::name);
  return std::move(lister.entries);
}

bool any_early_dataset(hid_t file, int most, const std::function<bool(hid_t)>& test) {
  std::vector<Handle> groups = {root_of(file)};
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (hsize_t n = 0; most > 0; ++n, --most) {
      H5L_info_t link{};
      if (H5Lget_info_by_idx(groups[g], ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, n, &link, H5P_DEFAULT) < 0)
        break;
      if (link.type != H5L_TYPE_HARD) continue;
      const Handle object =
          own(H5Oopen_by_idx(groups[g], ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, n, H5P_DEFAULT));
      if (H5Iget_type(object) == H5I_GROUP) groups.push_back(object);
      if (H5Iget_type(object) == H5I_DATASET && test(object)) return true;
    }
  }
  return false;
}

bool has_tree_of_groups(hid_t file) {
  constexpr std::size_t deepest_group = 100;
  bool is_tree = true;
  std::set<hobj_ref_t> entered;
  walk(root_of(file), "", 0, entered, [&](const Link& link) {
    const Handle group(H5Gopen2(link.group, link.part.c_str(), H5P_DEFAULT));
    const bool is_new =
        !group.valid() || (link.type == H5L_TYPE_HARD && !entered.contains(address_of(group)));
    is_tree = is_tree && is_new && link.type != H5L_TYPE_EXTERNAL && link.depth <= deepest_group;
  });
  return is_tree;
}

hobj_ref_t address_of(hid_t place, const std::string& name) {
  hobj_ref_t address = 0;
  check(H5Rcreate(&address, place, name.c_str(), H5R_OBJECT, -1));
  return address;
}

std::map<hobj_ref_t, std::string> names_by_address(hid_t object) {
  std::map<hobj_ref_t, std::string> names;
  std::set<hobj_ref_t> entered;
  walk(root_of(object), "", 0, entered, [&](const Link& link) {
    if (link.type != H5L_TYPE_HARD || link.depth > deepest_name) return;
    names.try_emplace(address_of(link.group, link.part), link.name);
  });
  return names;
}

std::string stored_name(hid_t file, const std::string& name) {
  std::string full = full_name(name);
  std::string marked = full;
  marked.insert(full.rfind('/') + 1, clash_mark);
  return H5Lexists(file, marked.c_str(), H5P_DEFAULT) > 0 ? marked : full;
}

std::string shown_name(const std::string& stored) {
  std::string name = stored;
  return base_name(name).starts_with(clash_mark) ? name.erase(name.rfind('/') + 1, clash_mark.size()) : name;
}

Handle find_object(hid_t place, const std::string& name) {
  return Handle(H5Oopen(place, name.c_str(), H5P_DEFAULT));
}

Handle open_object(const Input& input, const std::string& name) {
  Handle object = find_object(input.file, stored_name(input.file, name));
  if (!object.valid()) refuse_missing(input, name);
  return object;
}

Handle open_dataset(const Input& input, const std::string& name) {
  Handle object = open_object(input, name);
  if (const H5I_type_t kind = H5Iget_type(object); kind != H5I_DATASET) {
    fail("{} in {} is a {}, not a dataset; {}", in_quotes(name), input.label,
         kind == H5I_GROUP ? "group" : "type", datasets_text(input));
  }
  return object;
}

void require_own_name(const Input& input, const std::string& name) {
  Handle object = root_of(input.file);
  std::string reached;
  for (const std::string& part : parts_of(name)) {
    if (H5Iget_type(object) != H5I_GROUP) {
      fail("{} in {} is not a group, so it cannot hold {}; choose another name", in_quotes(reached),
           input.label, in_quotes(name));
    }
    if (H5Lexists(object, part.c_str(), H5P_DEFAULT) <= 0) return;
    reached += '/' + part;
    object = find_object(object, part);
    if (!object.valid()) refuse_missing(input, reached);
    if (file_name_of(object) != file_name_of(input.file)) {
      fail("{} in {} lies in another file, {}; open that file to change it", in_quotes(reached), input.label,
           in_quotes(file_name_of(object)));
    }
  }
}

void make_groups_above(hid_t file, const std::string& name) {
  const Handle properties = ordered_properties(H5P_GROUP_CREATE);
  const std::vector<std::string> parts = parts_of(name);
  Handle group = root_of(file);
  for (std::size_t p = 0; p + 1 < parts.size(); ++p) {
    const char* part = parts[p].c_str();
    const bool exists = check(H5Lexists(group, part, H5P_DEFAULT)) > 0;
    group = own(exists ? H5Gopen2(group, part, H5P_DEFAULT)
                       : H5Gcreate2(group, part, H5P_DEFAULT, properties, H5P_DEFAULT));
  }
}

}  // namespace selvage::detail::io
