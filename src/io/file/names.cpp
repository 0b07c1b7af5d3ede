#include "io/file/names.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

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

std::size_t utf8_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length == 0) return 1;
  if (length == 1 || length > std::min<std::size_t>(text.size(), 4)) return 0;
  unsigned code = first & (0x7FU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if (std::countl_one(byte) != 1) return 0;
    code = code << 6 | (byte & 0x3FU);
  }
  constexpr std::array<unsigned, 5> least = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_reserved = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
  return code >= least[length] && code <= 0x10FFFF && !is_reserved ? length : 0;
}

std::string netcdf_name(const std::string& name) {
  std::string allowed = name.empty() ? "_" : name;
  for (std::size_t at = 0; at < allowed.size();) {
    const std::size_t length = utf8_length(std::string_view(allowed).substr(at));
    const auto c = static_cast<unsigned char>(allowed[at]);
    const bool is_sign = c < 0x80 && std::isalnum(c) == 0;
    const bool is_banned =
        c < ' ' || c == 0x7F || c == '/' || (at == 0 && is_sign) || (at + 1 == allowed.size() && c == ' ');
    if (length == 0 || is_banned) allowed[at] = '_';
    at += std::max<std::size_t>(length, 1);
  }
  return allowed;
}

std::string numbered_name(const std::string& name, const std::function<bool(const std::string&)>& is_free) {
  std::string candidate = name;
  for (int number = 1; !is_free(candidate); ++number) candidate = fmt::format("{}_{}", name, number);
  return candidate;
}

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
