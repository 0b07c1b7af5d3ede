#include "exchange/transfer.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// A layer is a set of targets that all read different source cells. On a device, each takes a launch.
constexpr Index most_device_layers = 65536;

/// How many targets each source cell fills.
Index layers_of(const PerAxis<Run>& runs) {
  Index layers = 1;
  for (const Run& run : runs) layers *= run.repeats * (run.from_step == 0 ? run.count : 1);
  return layers;
}

}  // namespace

Placement Placement::dense(int slot, const Box& box, std::size_t cell_size) {
  return {{slot, 0}, box.lo, dense_strides(box, static_cast<Index>(cell_size))};
}

Index Transfer::bytes_of(const Message& message) const {
  return message.cells() * product(extra) * static_cast<Index>(type.size);
}

Index Transfer::constant_bytes() const {
  return set_bytes() * (constant_sets.empty() ? 1 : 1 + *std::ranges::max_element(constant_sets));
}

std::vector<Placement> CopyBuilder::place(const Message& message, Address buffer, bool column_major) const {
  const int axes = transfer_.source.origin.axes();
  const int all_axes = axes + transfer_.extra.axes();
  std::vector<Placement> placements;
  for (const Region& region : message.regions) {
    Placement& placement =
        placements.emplace_back(buffer, Point::filled(axes, 0), ViewIndices::filled(all_axes, 0));
    auto bytes = static_cast<Index>(transfer_.type.size);
    for (int i = 0; i < all_axes; ++i) {
      const int position = column_major ? i : all_axes - 1 - i;
      const Index a = transfer_.order.empty() ? position : transfer_.order[position];
      placement.strides[a] = bytes;
      bytes *= a < axes ? region[a].count : transfer_.extra[a - axes];
    }
    buffer.offset += bytes;
  }
  return placements;
}

Placement CopyBuilder::target_of(const Piece& piece) const {
  const Placement& target = transfer_.targets[piece.need];
  Placement turned = target;
  for (int b = 0; b < piece.target_axes.axes(); ++b) {
    turned.origin[b] = target.origin[piece.target_axes[b]];
    turned.strides[b] = target.strides[piece.target_axes[b]];
  }
  return turned;
}

void CopyBuilder::add(const Placement& to, const Placement& from, const PerAxis<Run>& runs, bool negate) {
  // Backwards, the layers all land on the same cells, so they must not run at once.
  const Index layers = action_ == Action::assign ? 1 : layers_of(runs);
  const bool on_device = transfer_.space == Space::device;
  if (layers == 1 || (!on_device && layers > thresholds.most_ghost_layers)) {
    return for_each_nest(runs, max_view_axes - transfer_.extra.axes(),
                         [&](const PerAxis<Run>& part) { add_copy(to, from, part, negate); });
  }
  layers_ += layers;
  if (on_device && layers_ > most_device_layers) {
    fail(
        "halo.accumulate: at least {} layers of ghosts land on the same cells, but the limit on a device is "
        "{}; use a smaller stencil, or a view on the host",
        layers_, most_device_layers);
  }
  add_layers(to, from, runs, negate);
}

void CopyBuilder::add_layers(const Placement& to, const Placement& from, const PerAxis<Run>& runs,
                             bool negate) {
  for (int a = 0; a < runs.axes(); ++a) {
    PerAxis<Run> layers = runs;
    Run& run = layers[a];
    if (run.repeats == 1 && run.from_step == 0) {
      run.repeats = std::exchange(run.count, 1);
      run.period = run.to_step;
    }
    if (run.repeats > 1)
      return for_each_repeat(layers, a,
                             [&](const PerAxis<Run>& part) { add_layers(to, from, part, negate); });
  }
  add_copy(to, from, runs, negate);
}

void CopyBuilder::add_copy(const Placement& to, const Placement& from, const PerAxis<Run>& runs,
                           bool negate) {
  const bool backwards = action_ != Action::assign;
  Address target = to.address;
  Address source = from.address;
  std::vector<Loop> loops;
  for (int a = 0; a < runs.axes(); ++a) {
    const Run& run = runs[a];
    target.offset += (run.to - to.origin[a]) * to.strides[a];
    source.offset += (run.from - from.origin[a]) * from.strides[a];
    loops.push_back({run.count, run.to_step * to.strides[a], run.from_step * from.strides[a]});
    loops.push_back({run.repeats, run.period * to.strides[a], 0});
  }
  for (int e = 0; e < transfer_.extra.axes(); ++e) {
    loops.push_back({transfer_.extra[e], to.strides[runs.axes() + e], from.strides[runs.axes() + e]});
  }
  if (backwards) {
    std::swap(target, source);
    for (Loop& loop : loops) std::swap(loop.to_stride, loop.from_stride);
  }
  Copy& copy = copies_.emplace_back(make_copy(target, source, loops, transfer_.type, action_, negate));
  copy.group = transfer_.source.address.slot;
  copy.ordered = backwards;
}

void CopyBuilder::local() {
  // On a device, one kernel then reads the source once for all of its targets.
  const bool fans_out = transfer_.space == Space::device && transfer_.whole && transfer_.targets.size() > 1;
  const std::vector<Piece>& pieces = transfer_.schedule->local;
  for (const Piece& piece : fans_out ? with_common_core(pieces) : pieces) {
    const Placement target = target_of(piece);
    if (piece.constant < 0) {
      add(target, transfer_.source, piece.runs, piece.negate);
    } else if (action_ == Action::assign) {
      const int set = transfer_.constant_sets.empty() ? 0 : transfer_.constant_sets[piece.need];
      const Address constant{constants_.slot, constants_.offset + set * transfer_.set_bytes() +
                                                  piece.constant * static_cast<Index>(transfer_.type.size)};
      add(target, {constant, target.origin, ViewIndices::filled(target.strides.axes(), 0)}, piece.runs,
          piece.negate);
    }
  }
}

void CopyBuilder::source_end(const Message& message, Address buffer, bool column_major) {
  const std::vector<Placement> placements = place(message, buffer, column_major);
  for (std::size_t r = 0; r < placements.size(); ++r) {
    PerAxis<Run> runs;
    for (const Stride& axis : message.regions[r]) {
      runs.push_back({.from = axis.start, .count = axis.count, .from_step = axis.step});
    }
    add(placements[r], transfer_.source, runs, false);
  }
}

void CopyBuilder::target_end(const Message& message, Address buffer, bool column_major) {
  if (action_ != Action::assign) {
    const auto size = static_cast<Index>(transfer_.type.size);
    const Loop cells[] = {{transfer_.bytes_of(message) / size, size, 0}};
    copies_.push_back(make_copy(buffer, constants_, cells, transfer_.type));
  }
  const std::vector<Placement> placements = place(message, buffer, column_major);
  for (const Piece& piece : message.pieces) {
    add(target_of(piece), placements[piece.region], piece.runs, piece.negate);
  }
}

}  // namespace selvage::detail
