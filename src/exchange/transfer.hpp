// From a schedule's pieces, in global indices, to copies between places in memory.
#pragma once

#include <memory>
#include <vector>

#include "kernels/copy/copy.hpp"
#include "kernels/device/memory.hpp"
#include "schedule/schedule.hpp"

namespace selvage::detail {

/// Where cells lie in memory.
struct Placement {
  Address address;      ///< of the cell at `origin`
  Point origin;         ///< a global index
  ViewIndices strides;  ///< in bytes, along the grid's axes and then along any others

  /// The cells of `box`, dense and row-major.
  [[nodiscard]] static Placement dense(int slot, const Box& box, std::size_t cell_size);
};

/// A schedule, applied to cells in memory.
struct Transfer {
  std::shared_ptr<const Schedule> schedule;
  CellType type;
  Space space = Space::host;
  Placement source;
  std::vector<Placement> targets;  ///< one per need

  /// The extents of the axes beyond the grid's, which travel whole.
  ViewIndices extra = {};

  /// The axes in the order that the caller's view has them, if that is not the order of the strides.
  ViewIndices order = {};

  /// Whether this rank would rather pack that order backwards.
  bool column_major = false;

  /// Its source and targets are dense arrays, and it writes every cell of the targets.
  bool whole = false;

  /// For each target, which set of constants fills it past the walls. If this is empty, there is one set.
  std::vector<int> constant_sets = {};

  /// The size of a message's cells.
  [[nodiscard]] Index bytes_of(const Message& message) const;

  /// The room for a constant on each side of each axis.
  [[nodiscard]] Index set_bytes() const { return 2 * max_axes * static_cast<Index>(type.size); }

  /// The room for all sets.
  [[nodiscard]] Index constant_bytes() const;
};

/// Makes a transfer's copies. With an action other than `assign` they run backwards, and combine each target
/// with the source cell that it is filled from.
class CopyBuilder {
 public:
  /// The transfer's constants lie at `constants`. Running backwards, the first is the action's identity.
  CopyBuilder(const Transfer& transfer, Action action, Address constants, std::vector<Copy>& copies)
      : transfer_(transfer), action_(action), constants_(constants), copies_(copies) {}

  void local();

  /// Between the source and a message that the schedule sends, whose cells lie at `buffer`.
  void source_end(const Message& message, Address buffer, bool column_major);

  /// Between a message that the schedule receives and the targets.
  void target_end(const Message& message, Address buffer, bool column_major);

 private:
  [[nodiscard]] std::vector<Placement> place(const Message& message, Address buffer, bool column_major) const;
  void add(const Placement& to, const Placement& from, const PerAxis<Run>& runs, bool negate);
  void add_layers(const Placement& to, const Placement& from, const PerAxis<Run>& runs, bool negate);
  void add_copy(const Placement& to, const Placement& from, const PerAxis<Run>& runs, bool negate);

  const Transfer& transfer_;
  Action action_;
  Address constants_;
  std::vector<Copy>& copies_;
  Index layers_ = 0;
};

}  // namespace selvage::detail
