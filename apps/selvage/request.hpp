// What `rotate` and `slice` ask for, as far as it can be checked without the file.
#pragma once

#include <optional>
#include <selvage/array/movement.hpp>
#include <string>
#include <vector>

#include "bounds.hpp"
#include "command.hpp"
#include "io/file/schema.hpp"
#include "progress.hpp"

namespace selvage::command {

struct Request {
  using Kind = detail::Movement::Kind;

  Request(Kind operation, const Arguments& arguments);

  [[nodiscard]] bool rotates() const { return kind == Kind::rotate || kind == Kind::multi_rotate; }
  [[nodiscard]] bool is_multi() const { return kind == Kind::multi_rotate || kind == Kind::multi_slice; }

  /// The name of a multi-op's result: "left2", "left1", "center", "right1", ...
  [[nodiscard]] std::string result_name(Index number) const;

  Kind kind;
  std::string file;
  std::string dataset;
  std::string out;
  std::optional<std::string> axis;
  Index by = 0;
  Index left = 0;
  Index right = 0;
  std::vector<Index> keep;  ///< the numbers of a multi-op's results that are wanted, in ascending order
  std::vector<Bounds> bounds;
  std::vector<Index> ranks;
  std::optional<detail::io::Format> format;
  bool overwrite = false;
  bool json = false;
  ProgressMeter::When progress = ProgressMeter::When::slow;
};

/// The options that `rotate` and `slice` share, around a subcommand's own.
[[nodiscard]] std::vector<Option> with_shared_options(const std::vector<Option>& own);

/// Whether --left or --right is given.
[[nodiscard]] bool asks_for_several(const Arguments& arguments);

}  // namespace selvage::command
