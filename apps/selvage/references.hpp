// The attributes in which the CF conventions name other variables and dimensions.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace selvage::command {

enum class Reference {
  none,
  variables,   ///< "lat lon"
  terms,       ///< "a: hyam b: hybm", where the words after the keys are variables
  mappings,    ///< "crs", or "crs: x y", where the keys are variables too
  dimensions,  ///< "lat lon"
  methods,     ///< "time: mean", where the keys may be dimensions
  topology,    ///< a variable that leads to lists of indices, which a move would make wrong
};

[[nodiscard]] Reference reference_in(const std::string& attribute);

/// The words of a list. Spaces and commas part them, and a colon ends one.
[[nodiscard]] std::vector<std::string> words_of(const std::string& text);

/// Gives what a name becomes, or nothing if it is to be left out.
using Renaming = std::function<std::optional<std::string>(const std::string&)>;

/// Returns the text with its names changed. It is `text` itself if none is, and empty if none is left.
[[nodiscard]] std::string renamed(const std::string& text, Reference kind, const Renaming& rename);

}  // namespace selvage::command
