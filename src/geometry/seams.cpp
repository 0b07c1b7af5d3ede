#include "geometry/seams.hpp"

#include <algorithm>
#include <mutex>

#include "base/arithmetic.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// How many lengths of an axis a read may reach across seams. Each length takes copies of its own.
constexpr Index most_lengths = 16;

std::string side_text(const Seam::Side& side) {
  return fmt::format("the {} side of axis {} of block {}", side.end == Seam::low ? "low" : "high",
                     counted(side.axis), counted(side.block));
}

Point counted_axes(Point axes) {
  for (Index& axis : axes) axis = counted(axis);
  return axes;
}

/// `name` starts each error.
Turn turn_of(const std::string& name, const Seam& seam, const Shape& shape) {
  const auto& [first, second, reversed, given] = seam;
  for (const Seam::Side& side : {first, second}) {
    if (side.block < 0 || side.block >= shape[0]) {
      fail("{} names block {}, but the {} grid has {} blocks along axis {}", name, counted(side.block),
           shape_text(shape), shape[0], counted(0));
    }
    if (side.axis < 1 || side.axis >= shape.axes()) {
      fail("{} names axis {}, but the blocks of the {} grid have the axes {} to {}", name, counted(side.axis),
           shape_text(shape), counted(1), counted(shape.axes() - 1));
    }
  }
  Turn turn = Turn::identity(shape.axes());
  Point matches = turn.axes;
  std::swap(matches[first.axis], matches[second.axis]);
  if (!given.empty()) matches = given;
  if (!std::ranges::is_permutation(matches, turn.axes) || matches[0] != 0 ||
      matches[first.axis] != second.axis) {
    fail("{} has the axes {}; name each of the grid's once, and match {} with {} and {} with {}", name,
         point_text(counted_axes(matches)), counted(0), counted(0), counted(first.axis),
         counted(second.axis));
  }
  for (const Index axis : reversed) {
    if (axis < 1 || axis >= shape.axes() || axis == first.axis || std::ranges::count(reversed, axis) > 1) {
      fail("{} reverses the axes {}; name only axes that run along {}, and each once", name,
           point_text(counted_axes(reversed)), side_text(first));
    }
  }
  turn.offsets[0] = 2 * (second.block - first.block);
  for (int a = 1; a < shape.axes(); ++a) {
    const Index b = matches[a];
    turn.axes[b] = a;
    if (a == first.axis) {
      turn.signs[b] = first.end == second.end ? -1 : 1;
      turn.offsets[b] = 2 * (second.end * shape[b] - turn.signs[b] * first.end * shape[a]);
    } else if (shape[a] != shape[b]) {
      fail("{} does not match: it lays the {} cells of axis {} along the {} of axis {}; they must be as many",
           name, shape[a], counted(a), shape[b], counted(b));
    } else if (std::ranges::count(reversed, a) > 0) {
      turn.signs[b] = -1;
      turn.offsets[b] = 2 * shape[b];
    }
  }
  return turn;
}

void require_near(const char* call, const Shape& shape, const PerAxis<Width>& reach, int axis) {
  const Index farthest = std::max(reach[axis].below, reach[axis].above);
  if (product(shape) == 0 || farthest <= most_lengths * shape[axis]) return;
  fail("{}: it reaches {} cells along axis {}, which has {}; across seams the limit is {} times that", call,
       farthest, counted(axis), shape[axis], most_lengths);
}

void require_fold_fits(const char* call, const Boundaries& boundaries, const Shape& shape, int axis,
                       int side) {
  const Wall& wall = boundaries[axis].wall(side);
  const char* const noun = wall.kind == Wall::Kind::fold ? "fold" : "pole";
  const std::string name = fmt::format("{}: the {} at the {} side of axis {}", call, noun,
                                       side == 0 ? "low" : "high", counted(axis));
  if (wall.about < -shape.axes() || wall.about >= shape.axes())
    fail("{} turns about axis {}, but the grid has {}", name, counted(wall.about), axes_text(shape.axes()));
  const Index about = modulo(wall.about, shape.axes());
  if (about == axis) {
    fail(
        "{} turns about that same axis; give a list of boundaries, with periodic() for the axis that it "
        "turns about and the {} for another",
        name, noun);
  }
  const Wall& around = boundaries[about].wall(0);
  if (around.kind != Wall::Kind::periodic || around.negated)
    fail("{} turns about axis {}, which is {}; it must be periodic", name, counted(about), wall_text(around));
  if (shape[about] % 2 != 0) {
    fail("{} turns about axis {}, which has an odd length of {} cells; it must be even", name, counted(about),
         shape[about]);
  }
  if (folds_through_cells(wall) && shape[axis] == 1)
    fail("{} runs through its only cell; with the pivots t and u that axis needs at least 2", name);
  const Wall& other = boundaries[axis].wall(1 - side);
  if (is_fold(other) && modulo(other.about, shape.axes()) != about)
    fail("{} turns about axis {}, but the other side about another; give both one", name, counted(about));
}

void require_blocks_fit(const char* call, const Boundaries& boundaries, const Shape& shape,
                        const PerAxis<Width>& reach) {
  const SeamList* const list = boundaries[0].wall(0).seams;
  if (list == SeamList::cubed_sphere() && (shape.axes() < 3 || shape[0] != 6 || shape[1] != shape[2]))
    fail("{}: the grid is {}, but a cubed sphere's must be 6xNxN: face, x and y", call, shape_text(shape));
  if (shape.axes() < 2)
    fail("{}: the grid has 1 axis, but seams need one that numbers the blocks, and more for their cells",
         call);
  if (reach[0].below > 0 || reach[0].above > 0) {
    fail(
        "{}: it reaches along axis {}, which numbers the blocks; give a width of 0 there, and the others "
        "axis by axis",
        call, counted(0));
  }
  const Gluing gluing(call, *list, shape);
  for (const auto& [side, turn] : gluing.turns()) {
    for (int a = 1; a < shape.axes(); ++a) {
      if (a == std::get<1>(side)) require_near(call, shape, reach, a);
      const bool is_moved = a == std::get<1>(side) || turn.axes[a] != a || turn.signs[a] < 0;
      if (is_moved && boundaries[a].wall(0).kind == Wall::Kind::periodic) {
        fail(
            "{}: axis {} is periodic, but a seam glues or turns it; give it the seams too, or a wall for its "
            "other sides",
            call, counted(a));
      }
    }
  }
}

}  // namespace

const SeamList* SeamList::of(const std::vector<Seam>& seams) {
  std::vector<Index> key;
  for (const Seam& seam : seams) {
    for (const Seam::Side& side : {seam.first, seam.second})
      key.insert(key.end(), {side.block, side.axis, side.end});
    for (const Point& axes : {seam.reversed, seam.axes}) {
      key.push_back(axes.axes());
      key.insert(key.end(), axes.begin(), axes.end());
    }
  }
  static std::mutex mutex;
  static auto* const lists = new std::map<std::vector<Index>, SeamList>;
  const std::lock_guard lock(mutex);
  return &lists->try_emplace(key, SeamList{seams, detail::digest(key)}).first->second;
}

const SeamList* SeamList::cubed_sphere() {
  static const SeamList* const list = [] {
    std::vector<Seam> seams;
    for (Index face = 0; face < 6; ++face) {
      const Index straight = face % 2 == 0 ? 1 : 2;  // the axis that goes on into the next face
      const Index bent = 3 - straight;
      seams.push_back({{face, straight, Seam::high}, {(face + 1) % 6, straight, Seam::low}});
      seams.push_back({{face, bent, Seam::high}, {(face + 2) % 6, straight, Seam::low}, Point{straight}});
    }
    return of(seams);
  }();
  return list;
}

bool has_seams(const Boundaries& boundaries, int axes) {
  for (int a = 0; a < 2 * axes; ++a) {
    if (is_seam(boundaries[a / 2].wall(a % 2))) return true;
  }
  return false;
}

Gluing::Gluing(const char* call, const SeamList& list, const Shape& shape) {
  for (Index number = 0; const Seam& seam : list.seams) {
    const std::string name = fmt::format("{}: seam {}", call, counted(number++));
    const Turn turn = turn_of(name, seam, shape);
    for (const auto& [side, onward] : {std::pair(seam.first, turn), std::pair(seam.second, turn.inverse())}) {
      if (!turns_.try_emplace({side.block, side.axis, side.end}, onward).second)
        fail("{} glues {} a second time; name each side once", name, side_text(side));
    }
  }
}

const Turn* Gluing::across(Index block, int axis, int side) const {
  const auto found = turns_.find({block, axis, side});
  return found == turns_.end() ? nullptr : &found->second;
}

void require_seams_fit(const char* call, const Boundaries& boundaries, const Shape& shape,
                       const PerAxis<Width>& reach) {
  if (!has_seams(boundaries, shape.axes())) return;
  const SeamList* const list = boundaries[0].wall(0).seams;
  int folded = -1;
  for (int at = 0; at < 2 * shape.axes(); ++at) {
    const int a = at / 2;
    const Wall& wall = boundaries[a].wall(at % 2);
    if (wall.seams != list && (wall.seams != nullptr || a == 0)) {
      fail(
          "{}: the seams of axis {} are not those of both sides of axis {}, which numbers the blocks; give "
          "one list to all of them",
          call, counted(a), counted(0));
    }
    if (!is_fold(wall)) continue;
    if (list != nullptr) fail("{}: axis {} has a fold or a pole, which blocks cannot have", call, counted(a));
    require_fold_fits(call, boundaries, shape, a, at % 2);
    require_near(call, shape, reach, a);
    if (folded >= 0 && folded != a)
      fail("{}: axes {} and {} both have a fold or a pole; only one may", call, counted(folded), counted(a));
    folded = a;
  }
  if (list != nullptr) require_blocks_fit(call, boundaries, shape, reach);
}

}  // namespace selvage::detail
