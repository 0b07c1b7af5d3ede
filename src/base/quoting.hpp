// A user's text in a message.
#pragma once

#include <string>
#include <string_view>

namespace selvage::detail {

/// `text` in double quotes, with control characters escaped.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// `text` with control characters escaped, so that it takes one line and cannot drive a terminal.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace selvage::detail
