#include "io/contents.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

namespace selvage::detail::io {

namespace {

class Lister {
 public:
  explicit Lister(hid_t file) {
    const Handle root = own(H5Gopen2(file, "/", H5P_DEFAULT));
    enter(root, "", "/");
  }

  std::vector<Entry> entries;

 private:
  /// Lists what is below `group`, which is `own_name` in its own file, unless that was done before.
  void enter(hid_t group, const std::string& prefix, const std::string& own_name) {
    std::error_code ignored;
    if (!entered_.emplace(std::filesystem::canonical(file_name_of(group), ignored), own_name).second) return;

    std::vector<std::pair<std::string, H5L_type_t>> links;
    const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* list) -> herr_t {
      static_cast<decltype(links)*>(list)->emplace_back(name, link->type);
      return 0;
    };
    check(H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, note, &links));

    for (const auto& [name, type] : links) {
      const Handle object = find_object(group, name);
      const Entry entry = {fmt::format("{}/{}", prefix, name),
                           object.valid() ? H5Iget_type(object) : H5I_BADID, link_text(group, name)};
      entries.push_back(entry);
      if (type == H5L_TYPE_EXTERNAL && entry.kind == H5I_GROUP) {
        enter(object, entry.name, full_name(entry.link.substr(entry.link.rfind(':') + 1)));
      }
    }
  }

  std::set<std::pair<std::string, std::string>> entered_;
};

std::string datasets_text(const Input& input) {
  const std::vector<std::string> names = dataset_names(input);
  return names.empty() ? "it has no datasets" : "its datasets are " + list_text(names);
}

[[noreturn]] void refuse_missing(const Input& input, const std::string& name) {
  for (const std::string& part : names_down_to(name)) {
    const htri_t exists = H5Lexists(input.file, part.c_str(), H5P_DEFAULT);
    if (exists < 0) fail("{} is damaged: {}", input.label, hdf5_reason());
    if (exists == 0) break;
    if (const Handle object = find_object(input.file, part); object.valid()) {
      if (H5Iget_type(object) == H5I_GROUP) continue;
      break;
    }
    const std::string reason = hdf5_reason();
    const std::string link = link_text(input.file, part);
    if (link.empty()) fail("{} in {} is damaged: {}", in_quotes(part), input.label, reason);
    fail("{} in {} is a link to {}, which cannot be opened; put that back, or mend the link", in_quotes(part),
         input.label, in_quotes(link));
  }
  fail("{} has no dataset {}; {}", input.label, in_quotes(name), datasets_text(input));
}

}  // namespace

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
  std::vector<Entry> entries = attempt(fmt::format("list {}, which may be damaged", input.label),
                                       [&] { return Lister(input.file).entries; });
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

std::vector<std::string> dataset_names(const Input& input) {
  std::vector<std::string> names;
  for (const Entry& entry : entries_of(input)) {
    if (entry.kind == H5I_DATASET) names.push_back(entry.name);
  }
  return names;
}

Handle find_object(hid_t place, const std::string& name) {
  return Handle(H5Oopen(place, name.c_str(), H5P_DEFAULT));
}

Handle open_object(const Input& input, const std::string& name) {
  Handle object = find_object(input.file, full_name(name));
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
  for (const std::string& part : names_down_to(name)) {
    if (H5Lexists(input.file, part.c_str(), H5P_DEFAULT) <= 0) return;
    const Handle object = open_object(input, part);
    if (file_name_of(object) != file_name_of(input.file)) {
      fail("{} in {} lies in another file, {}; open that file to change it", in_quotes(part), input.label,
           in_quotes(file_name_of(object)));
    }
    if (part != full_name(name) && H5Iget_type(object) != H5I_GROUP) {
      fail("{} in {} is not a group, so it cannot hold {}; choose another name", in_quotes(part), input.label,
           in_quotes(name));
    }
  }
}

void make_groups_above(hid_t file, const std::string& name) {
  const Handle properties = ordered_properties(H5P_GROUP_CREATE);
  for (const std::string& part : names_down_to(name)) {
    if (part == full_name(name) || check(H5Lexists(file, part.c_str(), H5P_DEFAULT)) > 0) continue;
    const Handle group = own(H5Gcreate2(file, part.c_str(), H5P_DEFAULT, properties, H5P_DEFAULT));
  }
}

}  // namespace selvage::detail::io
