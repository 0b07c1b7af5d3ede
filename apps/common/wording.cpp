#include "wording.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace selvage::wording {

std::string printable(const std::string& text) {
  std::string shown;
  for (const unsigned char c : text) {
    const bool is_control = c < ' ' || c == 0x7F;
    shown += c == '\n'    ? "\\n"
             : is_control ? fmt::format("\\x{:02x}", c)
                          : std::string(1, static_cast<char>(c));
  }
  return shown;
}

std::string in_quotes(const std::string& text) { return '"' + printable(text) + '"'; }

std::string list_text(const std::vector<std::string>& items) {
  const Index shown = std::min<Index>(std::ssize(items), 40);
  const std::string text =
      printable(fmt::format("{}", fmt::join(items.begin(), items.begin() + shown, ", ")));
  return shown == std::ssize(items) ? text : fmt::format("{} and {} more", text, std::ssize(items) - shown);
}

std::string shape_text(std::span<const Index> shape) {
  return shape.empty() ? "()" : fmt::format("{}", fmt::join(shape, "x"));
}

std::string axes_text(Index axes) { return fmt::format("{} {}", axes, axes == 1 ? "axis" : "axes"); }

std::string bytes_text(double bytes) {
  constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, units[unit]);
}

}  // namespace selvage::wording
