#include "references.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace selvage::command {

namespace {

/// The rest of the text is prose, so it stays as it is.
std::string with_renamed_keys(std::string text, const Renaming& rename) {
  for (std::size_t colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
    const std::size_t start = text.find_last_of(" \t\n", colon) + 1;
    const std::string key = text.substr(start, colon - start);
    const std::string name = rename(key).value_or(key);
    text.replace(start, key.size(), name);
    colon = start + name.size();
  }
  return text;
}

}  // namespace

Reference reference_in(const std::string& attribute) {
  using enum Reference;
  static const std::map<std::string, Reference> kinds = {
      {"ancillary_variables", variables},
      {"bounds", variables},
      {"cell_measures", terms},
      {"cell_methods", methods},
      {"climatology", variables},
      {"compress", dimensions},
      {"coordinate_interpolation", topology},
      {"coordinates", variables},
      {"formula_terms", terms},
      {"geometry", topology},
      {"grid_mapping", mappings},
      {"instance_dimension", dimensions},
      {"location_index_set", topology},
      {"mesh", topology},
      {"nodes", topology},
      {"quantization", variables},
      {"sample_dimension", dimensions},
  };
  return kinds.contains(attribute) ? kinds.at(attribute) : none;
}

std::vector<std::string> words_of(const std::string& text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  for (const char c : text) {
    const bool is_gap = std::string_view(" \t\r\n,").find(c) != std::string_view::npos;
    if (!is_gap && !is_in_word && (c != ':' || words.empty())) words.emplace_back();
    if (!is_gap) words.back() += c;
    is_in_word = !is_gap && c != ':';
  }
  return words;
}

std::string renamed(const std::string& text, Reference kind, const Renaming& rename) {
  if (kind == Reference::methods) return with_renamed_keys(text, rename);
  const std::vector<std::string> words = words_of(text);
  std::vector<std::string> kept;
  std::string key;  // is kept once a name follows it
  bool is_key_gone = false;
  for (const std::string& word : words) {
    if (word.ends_with(':')) {
      const std::string bare = word.substr(0, word.size() - 1);
      key = kind == Reference::terms ? bare : rename(bare).value_or("");
      is_key_gone = key.empty();
    } else if (const std::optional<std::string> name = is_key_gone ? std::nullopt : rename(word)) {
      if (!key.empty()) kept.push_back(std::exchange(key, {}) + ':');
      kept.push_back(*name);
    }
  }
  return kept == words ? text : fmt::format("{}", fmt::join(kept, " "));
}

}  // namespace selvage::command
