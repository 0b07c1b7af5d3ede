#include "arguments.hpp"
#include "wording.hpp"

#include <charconv>

namespace selvage::command {

using wording::in_quotes;

namespace {

template <class Number>
std::optional<Number> as_number(const std::string& text) {
  const bool plus = text.starts_with('+') && !text.starts_with("+-");
  const char* const end = text.data() + text.size();
  Number value = 0;
  const auto [stop, error] = std::from_chars(text.data() + (plus ? 1 : 0), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<Index> as_integer(const std::string& text) { return as_number<Index>(text); }
std::optional<double> as_real(const std::string& text) { return as_number<double>(text); }

std::vector<std::string> items_of(const std::string& list, char separator) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= list.size(); start += items.back().size() + 1)
    items.push_back(list.substr(start, list.find(separator, start) - start));
  for (std::string& item : items) {
    item.erase(item.find_last_not_of(' ') + 1);
    item.erase(0, item.find_first_not_of(' '));
  }
  return items;
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

Index Arguments::integer(const std::string& name) const {
  if (!has(name)) return 0;
  const std::optional<Index> value = as_integer(text(name));
  if (!value)
    misuse("{} is {}, but it takes a whole number of at most 18 digits", name, in_quotes(text(name)));
  return *value;
}

std::vector<Index> Arguments::counts(const std::string& name) const {
  std::vector<Index> values;
  if (!has(name)) return values;
  for (const std::string& item : items_of(text(name))) {
    values.push_back(as_integer(item).value_or(-1));
    if (values.back() < 0) misuse("{} is {}, but it takes counts such as 1,2,2", name, in_quotes(text(name)));
  }
  return values;
}

}  // namespace selvage::command
