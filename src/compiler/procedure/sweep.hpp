// A sweep runs a body for `count` steps in one pass over a rank's cells. Each step reads the state that the
// step before it gave, and only the last writes to stores.
#pragma once

#include "compiler/procedure/sweep_body.hpp"

namespace selvage::detail {

enum class LevelId : int { none = -1 };

template <class Item>
using PerLevel = IdVector<LevelId, Item>;

/// A time level: one of the body's values in one step. A load has one level, which all steps share.
struct Level {
  ValueId id;
  const BodyValue* value;
  Box around = {};  ///< a rank needs only the cells at these offsets from its shard of the sweep's grid

  Box bulk = {};  ///< the same, away from slabs

  [[nodiscard]] bool is_loaded() const { return value->store != StoreId::none; }
};

/// Where an invocation finds an argument. One that is no cells has no level.
struct Source {
  LevelId level = LevelId::none;
  Offsets offsets = {};
};

/// One of the body's kernels in one step.
struct Invocation {
  const Kernel* kernel;
  Index step;
  std::vector<Source> sources = {};  ///< one for each argument
  std::vector<LevelId> results = {};
};

/// A root in one step.
struct Writing {
  LevelId level;
  int root;  ///< among the body's
  Index step;
};

struct Sweep {
  /// Infers the levels that the last step depends on, and their bounds. A count above 1 needs `can_repeat()`.
  Sweep(std::shared_ptr<const SweepBody> step, Index steps);

  /// The most cells by which levels reach past the roots along an axis, both sides together, away from slabs.
  [[nodiscard]] Index margin(int axis) const;

  /// The offsets that must have been made of an invocation's source before the invocation runs.
  [[nodiscard]] const Box& reach(const Source& source) const {
    return levels[source.level].is_loaded() ? source.offsets.read : source.offsets.reach;
  }

  /// Whether an invocation reads a level, and for each of its cells just the cell of that index.
  [[nodiscard]] static bool reads_own_cell(const Invocation& invocation, LevelId level);

  /// The level that overwrites a store, or none.
  [[nodiscard]] LevelId overwriter(StoreId store) const;

  std::shared_ptr<const SweepBody> body;
  Index count;

  PerLevel<Level> levels;
  std::vector<Invocation> invocations;  ///< each after those that it reads
  std::vector<Writing> writings;        ///< the last are those of the last step, one for each root

  /// After many stencils, the cells that are read form a ragged set. Each kernel then computes the box around
  /// them.
  bool computes_hulls = false;

 private:
  void unroll();
  void infer_bounds();
  void drop_unread();
};

}  // namespace selvage::detail
