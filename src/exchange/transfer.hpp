// Turns a schedule's pieces, which are in global indices, into copies between places in memory.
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

  /// Whether this rank prefers to pack with the first of those axes contiguous.
  bool column_major = false;

  /// Whether the source and the targets are dense arrays, and every cell of the targets is written.
  bool whole = false;

  /// For each target, the set of boundary constants that it uses. If this is empty, there is one set.
  std::vector<int> constant_sets = {};

  /// The size of a message's cells.
  [[nodiscard]] Index bytes_of(const Message& message) const;

  /// The size of one set of constants, which has a cell for each side of each axis, and one for holes.
  [[nodiscard]] Index set_bytes() const { return (hole_constant + 1) * static_cast<Index>(type.size); }

  /// The size of all sets of constants.
  [[nodiscard]] Index constant_bytes() const;
};

/// Appends a transfer's copies to a list. With an action other than `assign` they run backwards, and combine
/// each target cell into the source cell that would fill it.
class CopyBuilder {
 public:
  /// `constants` holds the boundary constants, or, for running backwards, the identity of the action.
  CopyBuilder(const Transfer& transfer, Action action, Address constants, std::vector<Copy>& copies)
      : transfer_(transfer), action_(action), constants_(constants), copies_(copies) {}

  void local();

  /// Adds the copies between the source and a message that the schedule sends, which lies at `buffer`.
  void source_end(const Message& message, Address buffer, bool column_major);

  /// Adds the copies between a message that the schedule receives and the targets.
  void target_end(const Message& message, Address buffer, bool column_major);

 private:
  [[nodiscard]] std::vector<Placement> place(const Message& message, Address buffer, bool column_major) const;
  [[nodiscard]] Placement target_of(const Piece& piece) const;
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
