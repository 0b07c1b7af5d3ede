#include "io/names.hpp"

#include <algorithm>

#include "geometry/text.hpp"

namespace selvage::detail::io {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char c : text) {
    if (c == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

std::vector<std::string> names_down_to(const std::string& name) {
  require_no_null(name);
  std::vector<std::string> names;
  for (const std::string& piece : split(name, '/')) {
    if (!piece.empty() && piece != ".") names.push_back((names.empty() ? "" : names.back()) + "/" + piece);
  }
  return names;
}

std::string full_name(const std::string& name) {
  const std::vector<std::string> names = names_down_to(name);
  return names.empty() ? "/" : names.back();
}

std::string base_name(const std::string& name) { return name.substr(name.rfind('/') + 1); }

void require_no_null(const std::string& text) {
  if (text.find('\0') != std::string::npos) fail("{} has a null character; leave it out", in_quotes(text));
}

std::string list_text(const std::vector<std::string>& items) {
  const std::size_t shown = std::min<std::size_t>(items.size(), 40);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) text += (i > 0 ? ", " : "") + printable(items[i]);
  return shown == items.size() ? text : fmt::format("{} and {} more", text, items.size() - shown);
}

}  // namespace selvage::detail::io
