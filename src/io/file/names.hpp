// The names of objects in a file, and how names are shown to people.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/quoting.hpp"

namespace selvage::detail::io {

using detail::in_quotes;
using detail::printable;

/// The most parts that a name may have. HDF5 walks and removes groups by recursion.
inline constexpr std::size_t deepest_name = 1000;

/// The pieces of `text` between separators, empty ones included.
[[nodiscard]] std::vector<std::string> split(const std::string& text, char separator);

/// "/a/b" for "a/b", "/a//b/" and "./a/b".
[[nodiscard]] std::string full_name(const std::string& name);

/// "b" for "/a/b".
[[nodiscard]] std::string base_name(const std::string& name);

/// "a" and "b" for "/a/b". It throws if there are more than `deepest_name`, and so does `full_name`.
[[nodiscard]] std::vector<std::string> parts_of(const std::string& name);

/// The length of the UTF-8 character that `text` starts with, or 0 if it starts with none.
[[nodiscard]] std::size_t utf8_length(std::string_view text);

/// `name`, with an underscore for each byte that netCDF does not allow there.
[[nodiscard]] std::string netcdf_name(const std::string& name);

/// The first of `name`, `name_1`, `name_2`, ... that `is_free`.
[[nodiscard]] std::string numbered_name(const std::string& name,
                                        const std::function<bool(const std::string&)>& is_free);

/// Throws if `text` has a null character, where HDF5 and the system would cut it short.
void require_no_null(const std::string& text);

/// The items with commas between them; of a long list, the first few and the number of the others.
[[nodiscard]] std::string list_text(const std::vector<std::string>& items);

}  // namespace selvage::detail::io
