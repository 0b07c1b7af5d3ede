#include "io/file/names.hpp"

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

std::vector<std::string> parts_of(const std::string& name) {
  require_no_null(name);
  std::vector<std::string> parts = split(name, '/');
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  if (parts.size() > deepest_name) {
    fail("the name that starts {} is {} levels deep, but the limit is {}; use fewer groups",
         in_quotes(name.substr(0, 20)), parts.size(), deepest_name);
  }
  return parts;
}

std::string full_name(const std::string& name) {
  std::string full;
  for (const std::string& part : parts_of(name)) full += '/' + part;
  return full.empty() ? "/" : full;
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
