#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timing.hpp"

namespace bench {

/// The times of some cases, each in the same forms.
struct Table {
  struct Row {
    std::string name;
    std::vector<double> seconds;
  };

  std::string title;
  std::vector<std::string> forms = {};
  std::vector<Row> rows = {};

  /// Times the forms, and returns the new row's seconds.
  std::vector<double> measure(const std::string& name, const std::vector<Form>& candidates,
                              const Effort& effort);
};

/// What lies behind the ratio of a plan's speed to a hand-written solver's.
struct Speeds {
  /// Cells stepped in a second, by all ranks together.
  double planned = 0;
  double by_hand = 0;

  double compile_seconds = 0;
};

/// A ratio, with the bound that it should keep if it has one.
struct Figure {
  enum class Bound { none, at_least, at_most };

  std::string name;
  double value = 0;
  Bound bound = Bound::none;
  double target = 0;
  std::optional<Speeds> speeds = {};
};

struct Results {
  std::vector<Table> tables;
  std::vector<Figure> figures;

  /// For each solver in operators that ran beyond the cache, its time over that of plain loops.
  std::vector<double> beyond_cache;
};

/// Markdown tables.
[[nodiscard]] std::string as_text(const Results& results);
[[nodiscard]] std::string as_json(const Results& results, int ranks);

}  // namespace bench
