// The names of objects in a file, and how names are shown to people.
#pragma once

#include <string>
#include <vector>

#include "geometry/quoting.hpp"

namespace selvage::detail::io {

using detail::in_quotes;
using detail::printable;

/// The pieces of `text` between separators, empty ones included.
[[nodiscard]] std::vector<std::string> split(const std::string& text, char separator);

/// "/a/b" for "a/b", "/a//b/" and "./a/b".
[[nodiscard]] std::string full_name(const std::string& name);

/// "b" for "/a/b".
[[nodiscard]] std::string base_name(const std::string& name);

/// "/a" and "/a/b" for "a/b".
[[nodiscard]] std::vector<std::string> names_down_to(const std::string& name);

/// Throws if `text` has a null character, where HDF5 and the system would cut it short.
void require_no_null(const std::string& text);

/// The items with commas between them; of a long list, the first few and the number of the others.
[[nodiscard]] std::string list_text(const std::vector<std::string>& items);

}  // namespace selvage::detail::io
