#include "base/quoting.hpp"

#include <fmt/format.h>

namespace selvage::detail {

std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (c == '\n') {
      shown += "\\n";
    } else if (code < 0x20 || code == 0x7F) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += c;
    }
  }
  return shown;
}

}  // namespace selvage::detail
