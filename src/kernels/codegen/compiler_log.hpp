#pragma once

#include <algorithm>
#include <string>

#include "base/quoting.hpp"

namespace selvage::detail::codegen {

/// The line of a compiler's output that names its first error, or else the last line, fit for a message.
[[nodiscard]] inline std::string error_line(const std::string& log) {
  const std::size_t line = log.rfind('\n', std::min(log.find("error"), log.empty() ? 0 : log.size() - 2)) + 1;
  return printable(log.substr(line, log.find('\n', line) - line).substr(0, 200));
}

}  // namespace selvage::detail::codegen
