#pragma once

#include <fmt/format.h>

#include <map>
#include <optional>
#include <selvage/geometry/indices.hpp>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace selvage::command {

/// A command line that is wrong whatever the files hold. Every rank finds it by itself.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void misuse(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

/// The value of a whole decimal number of 64 bits, if that is all that `text` is.
[[nodiscard]] std::optional<Index> as_integer(const std::string& text);

/// The value of a decimal number such as "-1.5e3", if that is all that `text` is. It may be infinite or NaN.
[[nodiscard]] std::optional<double> as_real(const std::string& text);

/// The pieces of a list such as "1, 2,3", without the spaces around them.
[[nodiscard]] std::vector<std::string> items_of(const std::string& list, char separator = ',');

/// What the user gave a subcommand, by the names of its options, such as "FILE" and "--axis".
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values) { values_[name] = std::move(values); }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }

  /// Every value of an option that repeats.
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const;

  /// The option must have been given.
  [[nodiscard]] const std::string& text(const std::string& name) const { return values_.at(name).front(); }

  /// 0 if the option was not given.
  [[nodiscard]] Index integer(const std::string& name) const;

  /// A list of numbers that are not negative, such as "1,2,2". It is empty if the option was not given.
  [[nodiscard]] std::vector<Index> counts(const std::string& name) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace selvage::command
