// The pieces of messages, worded as Selvage's own errors are.
#pragma once

#include <fmt/format.h>

#include <selvage/geometry/error.hpp>
#include <selvage/geometry/indices.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace selvage::wording {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// `text` with control characters escaped, so that it takes one line and cannot drive a terminal.
[[nodiscard]] std::string printable(const std::string& text);

/// The same in double quotes.
[[nodiscard]] std::string in_quotes(const std::string& text);

/// The items with commas between them. A long list is cut short.
[[nodiscard]] std::string list_text(const std::vector<std::string>& items);

/// "32x48", or "()" with no axes.
[[nodiscard]] std::string shape_text(std::span<const Index> shape);

/// "1 axis", "3 axes"
[[nodiscard]] std::string axes_text(Index axes);

/// "512 B", "1.5 MiB"
[[nodiscard]] std::string bytes_text(double bytes);

}  // namespace selvage::wording
