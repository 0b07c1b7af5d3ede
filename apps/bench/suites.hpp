#pragma once

#include "table.hpp"

namespace bench {

struct Options {
  Effort effort;

  /// Small cases only, to check that every form runs and is right.
  bool quick = false;
};

/// The cases that have targets, and the others.
void halo_suite(const Options& options, Results& results);
void halo_variants_suite(const Options& options, Results& results);

void rotate_suite(const Options& options, Results& results);

void app_suite(const Options& options, Results& results);
void checkpoint_suite(const Options& options, Results& results);

}  // namespace bench
