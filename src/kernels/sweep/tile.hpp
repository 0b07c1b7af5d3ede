// The work of a sweep on one tile: copies and calls of kernels, each on a run of planes.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <selvage/kernels/block.hpp>
#include <tuple>
#include <vector>

#include "kernels/copy/copy_list.hpp"
#include "kernels/copy/layout.hpp"

namespace selvage::detail {

/// The addresses of planes, by the first one, the stride, the ring and their number. The tiles of a worker
/// have their rings in the same memory, and so share most of their lists.
using PlaneLists = std::map<std::tuple<std::byte*, Index, Index, Index>, std::vector<std::byte*>>;

class Tile {
 public:
  /// One argument or result of a call: a layout, and the cell in it that goes with the call's first.
  struct Operand {
    int layout = 0;
    Point first = {};
    Index cell_bytes = 0;                       ///< 0 for a scalar
    const std::vector<Box>* guarded = nullptr;  ///< the offsets that a window may read
  };

  /// One cell that goes to another in the wave that writes the roots' plane `time`.
  struct PointCopy {
    Address to;
    Address from;
    Index time;
  };

  /// With a `wave` of 0, everything runs whole, in the order in which it was added.
  Tile(Index wave, Space space) : wave_(wave), space_(space) {}

  [[nodiscard]] Index wave() const { return wave_; }
  [[nodiscard]] int add(const Layout& layout);
  [[nodiscard]] const Layout& layout(int number) const { return layouts_[number]; }

  /// The first plane of the piece is copied in the wave that writes the roots' plane `time`.
  void add_copy(int to, int from, const Piece& piece, CellType type, Index time);

  /// Points that land on one cell do so in their order.
  void add_points(std::vector<PointCopy> points, CellType type, Action action);

  /// Says that those cells of a layout are likely to be in no cache. Their first plane is first used at
  /// `time`.
  void expect_misses(const Layout& cells, CellType type, Index time);

  /// A copy that precedes all waves.
  void add_opening(int to, int from, const Piece& piece, CellType type);

  /// The copies that follow may read what those before wrote.
  void add_barrier() { barrier_ = true; }

  /// A call for the cells of `box`, of which the first has the global index `origin`. With no origin, the
  /// kernel treats all cells alike, and may get rows that follow each other in memory as one. It does just
  /// the planes and rows that lie `steps` apart.
  void add_call(const MapKernel& kernel, const Box& box, const std::optional<Point>& origin,
                const std::vector<Operand>& operands, Index time, const Point& steps);

  /// Call this once, after all work has been added.
  void finish();

  /// Turns the slots of all layouts into addresses. `device_slots` holds the same, in the default memory
  /// space.
  void attach(Slots slots, Slots device_slots, PlaneLists& lists);

  /// `poll`, if any, is called now and then.
  void run(const Queue& queue, void (*poll)()) const;

  /// A guard that has tripped since the last call, if there is one.
  [[nodiscard]] const StencilGuard* take_tripped();

 private:
  /// The planes of one side of a copy: listed if they lie in a ring.
  struct Planes {
    int layout = 0;
    Index first = 0;
    Index step = 0;
    std::byte* const* listed = nullptr;
    std::byte* base = nullptr;
    Index stride = 0;  ///< in bytes, if they are not listed

    [[nodiscard]] std::byte* operator[](Index i) const {
      return listed != nullptr ? listed[i * step] : base + i * stride;
    }
  };

  struct PlaneCopy {
    Planes to;
    Planes from;
    HostTask task;
  };

  struct Call {
    const MapKernel* kernel;
    Block block;
    std::vector<Stream> streams;
    std::vector<std::pair<int, Index>> planes;  ///< each stream's layout, and its first plane in that
    Index plane_step = 1;
  };

  struct PointList {
    struct CellRun {
      Address to;
      Address from;
      Index bytes;
    };

    std::optional<HostTask> adder;
    std::vector<CellRun> runs = {};
    std::vector<int> starts = {};  ///< the first run of each plane, and then their number
    std::vector<std::array<std::byte*, 2>> ends = {};

    void attach(Slots slots);
    void run(Index first, Index past) const;
  };

  struct Step {
    /// On a device, a copy is a list of them, and points are copies.
    enum class Kind : std::uint8_t { copy, call, points };

    Index time;
    Index planes;
    Kind kind;
    int number;
  };

  /// Planes that are each asked for during the wave before they are used.
  struct Forecast {
    Address address;
    Index stride;
    Index planes;
    Index time;
    Index bytes;  ///< of each
    const std::byte* first = nullptr;
  };

  static constexpr int most_runs = 32;

  void plan_prefetch();
  [[nodiscard]] int runs_of_wave(Index front, const std::byte** runs) const;
  void add_step(const Step& step);
  void add_device_copy(const Copy& copy);
  [[nodiscard]] std::byte* const* planes_of(int number, Slots slots, PlaneLists& lists) const;
  void run_step(const Step& step, Index first, Index past, std::span<const std::byte* const> runs = {}) const;

  Index wave_;
  Space space_;
  bool barrier_ = false;
  Index start_ = 0;
  Index end_ = 0;
  Index waves_per_poll_ = 1;
  std::vector<Layout> layouts_;
  std::vector<Step> openings_;
  std::vector<Step> steps_;
  std::vector<PlaneCopy> copies_;
  std::vector<Call> calls_;
  std::vector<PointList> points_;
  std::vector<Forecast> forecasts_;
  std::list<StencilGuard> guards_;
  std::vector<std::vector<Copy>> device_copies_;
  std::vector<CopyList> device_lists_;
  Slots device_slots_ = nullptr;
};

}  // namespace selvage::detail
