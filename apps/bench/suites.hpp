#pragma once

#include "table.hpp"

namespace bench {

struct Options {
  Effort effort;

  /// Small cases only, to check that every form runs and is right.
  bool quick = false;
};

void rotate_suite(const Options& options, Results& results);

}  // namespace bench
