#include "halo/seams/worlds.hpp"

#include <array>
#include <map>

namespace selvage::test {

namespace {

Index half_cells(Index index, Index shift) { return 2 * index + 1 + std::max<Index>(shift, -1); }

Index on_faces(Random& random) { return std::array<Index, 3>{1, -1, both_faces}[random.between(0, 2)]; }

/// Draws components that fit any seam: each lies alike along its own axis, and alike along the others.
void draw_block_fields(World& world, Random& random, int dimensions, bool is_plain) {
  world.has_blocks = true;
  world.wraps.assign(world.shape.size(), false);
  world.turning = is_plain ? Turning::scalar : static_cast<Turning>(random.between(0, 2));
  const bool along = !is_plain && !random.one_in(3);
  const bool across = world.turning == Turning::scalar ? along : random.one_in(2);
  for (int part = 0; part < (world.turning == Turning::scalar ? 1 : dimensions); ++part) {
    Ints& shifts = world.shifts.emplace_back(world.shape.size(), 0);
    for (int a = 0; a < dimensions; ++a) shifts[a + 1] = (a == part ? along : across) ? on_faces(random) : 0;
  }
}

/// Gives each place of a world without twins the first component's point that stores it.
World with_sources(World world) {
  std::map<Ints, Ints> cells;
  for (const Ints& cell : indices_of(world.shape)) cells[world.place(0, cell).name] = cell;
  world.place = [cells, place = world.place](int part, const Ints& at) {
    Place found = place(part, at);
    if (cells.contains(found.name)) found.source = cells.at(found.name);
    return found;
  };
  return world;
}

/// What `folded_world` has drawn.
struct Folded {
  enum class Kind { f, t, u, pole, wall };

  World world;
  std::vector<std::array<Side, 2>> sides = {};
  std::array<Kind, 2> kinds = {};
  std::array<bool, 2> negated = {};
  Index x = 0;
  Index y = 0;

  [[nodiscard]] Index line(int side) const {
    const Index inset = kinds[side] == Kind::t || kinds[side] == Kind::u ? 1 : 0;
    return side == 0 ? inset : 2 * world.shape[y] - inset;
  }

  /// By how many half cells a row lies beyond the fold at a side.
  [[nodiscard]] Index beyond(int part, Index row, int side) const {
    return kinds[side] == Kind::wall ? -1
                                     : (2 * side - 1) * (half_cells(row, world.shifts[part][y]) - line(side));
  }

  /// Returns the change of sign.
  int cross(int part, Ints& at, int side) const {
    at[y] -= (2 * side - 1) * beyond(part, at[y], side);
    const Index pivot = kinds[side] == Kind::t ? 1 : 0;
    at[x] +=
        kinds[side] == Kind::pole ? world.shape[x] / 2 : pivot - half_cells(at[x], world.shifts[part][x]);
    at[x] = *land(at[x], world.shape[x], {}).index;
    return negated[side] != (world.turning == Turning::vector) ? -1 : 1;
  }

  Place operator()(int part, Ints at) const {
    Place place;
    while (beyond(part, at[y], 0) > 0 || beyond(part, at[y], 1) > 0) {
      place.sign *= cross(part, at, beyond(part, at[y], 0) > 0 ? 0 : 1);
      place.is_beyond_fold = true;
    }
    const Ints points = world.points(part);
    int sign = 1;
    for (Index a = 0; a < std::ssize(at); ++a) {
      const Index first = a == y && beyond(part, 0, 0) > 0 ? 1 : 0;
      const Index count = points[a] - first - (a == y && beyond(part, points[a] - 1, 1) > 0 ? 1 : 0);
      const Side& side = sides[a][at[a] < first ? 0 : 1];
      const Landing landing = land(at[a] - first, count, side);
      if (!landing.index && side.pad == Pad::open)
        return {.name = {}, .is_beyond_fold = place.is_beyond_fold};
      if (!landing.index) place.constant = side.value;
      sign = !landing.index ? 1 : landing.negate ? -sign : sign;
      at[a] = first + landing.index.value_or(0);
    }
    if (place.constant) return {{}, 1, sign * *place.constant, place.is_beyond_fold};
    place.sign *= sign;
    place.name = place.source = at;
    place.source_sign = place.sign;
    for (const int side : {0, 1}) {
      if (beyond(part, place.name[y], side) != 0) continue;
      const int change = cross(part, at, side);
      if (at == place.name && change < 0) place.sign = 0;
      if (at < place.name) place.sign *= change;
      place.name = std::min(place.name, at);
    }
    place.name.push_back(part);
    return place;
  }
};

using Direction = std::array<Index, 3>;

Direction opposite(const Direction& d) { return {-d[0], -d[1], -d[2]}; }

/// The place of a point of a cube's face, in half cells from the middle of the cube.
Place on_cube(const World& world, int part, const Ints& at) {
  constexpr Direction x = {1, 0, 0};
  constexpr Direction y = {0, 1, 0};
  constexpr Direction z = {0, 0, 1};
  const std::array<Direction, 3> frames[] = {{y, z, x},
                                             {opposite(x), z, y},
                                             {opposite(x), opposite(y), z},
                                             {opposite(z), opposite(y), opposite(x)},
                                             {opposite(z), x, opposite(y)},
                                             {y, x, opposite(z)}};
  std::array<Direction, 3> frame = frames[at[0]];
  Direction& normal = frame[2];
  const Index n = world.shape[1];
  std::array<Index, 2> offsets = {half_cells(at[1], world.shifts[part][1]) - n,
                                  half_cells(at[2], world.shifts[part][2]) - n};
  if (std::abs(offsets[0]) > n && std::abs(offsets[1]) > n) return {};
  for (int a = 0; a < 2; ++a) {
    for (; offsets[a] > n; offsets[a] -= 2 * n) frame[a] = opposite(std::exchange(normal, frame[a]));
    for (; offsets[a] < -n; offsets[a] += 2 * n) normal = opposite(std::exchange(frame[a], normal));
  }
  Place place;
  for (int k = 0; k < 3; ++k)
    place.name.push_back(offsets[0] * frame[0][k] + offsets[1] * frame[1][k] + n * normal[k]);
  if (world.turning == Turning::scalar) return place;

  const Direction& own = frame[part];
  const auto axis = std::ranges::find_if(own, [](Index step) { return step != 0; }) - own.begin();
  int sign = static_cast<int>(own[axis]);
  if (std::abs(offsets[part]) < n) {
    place.name.push_back(axis);
  } else {
    // It points over an edge, from this face to another or back.
    const int outward = offsets[part] > 0 ? 1 : -1;
    sign = normal < (outward > 0 ? own : opposite(own)) ? outward : -outward;
  }
  if (std::abs(offsets[0]) == n && std::abs(offsets[1]) == n) sign = 0;
  if (world.turning == Turning::vector) place.sign = sign;
  return place;
}

/// What `block_world` has drawn.
struct Cut {
  struct Block {
    Ints position;  ///< in the array, in blocks
    Ints axes;      ///< the array's axis for each of its own
    Ints signs;
  };

  World world;
  Ints counts = {};
  std::vector<bool> wraps = {};
  Side wall = {};
  std::vector<Block> blocks = {};

  [[nodiscard]] Seam::Side side_of(Index number, Index axis, Index direction) const {
    const Block& block = blocks[number];
    const Index own = std::ranges::find(block.axes, axis) - block.axes.begin();
    return {number, own + 1, direction * block.signs[own] > 0 ? Seam::high : Seam::low};
  }

  [[nodiscard]] Seam seam(Index a, Index b, Index axis, bool names_axes) const {
    Seam seam{side_of(a, axis, 1), side_of(b, axis, -1)};
    if (names_axes) seam.axes = Point::filled(static_cast<int>(counts.size()) + 1, 0);
    for (Index other = 0; other < std::ssize(counts); ++other) {
      const Seam::Side from = side_of(a, other, 1);
      const Seam::Side to = side_of(b, other, 1);
      if (names_axes) seam.axes[from.axis] = to.axis;
      if (other != axis && from.end != to.end) seam.reversed.push_back(from.axis);
    }
    return seam;
  }

  Place operator()(int part, const Ints& at) const {
    const Block& block = blocks[at[0]];
    Place place{Ints(counts.size())};
    bool is_outside = false;
    for (std::size_t a = 0; a < counts.size(); ++a) {
      const Index axis = block.axes[a];
      const Index n = world.shape[a + 1];
      Index index = at[a + 1];
      const Index next = block.position[axis] + (index < 0 ? -1 : 1) * block.signs[a];
      if (!wraps[axis] && (next < 0 || next == counts[axis])) {
        const Landing landing = land(index, world.points(part)[a + 1], wall);
        if (!landing.index) return wall.pad == Pad::open ? Place() : Place{{}, 1, wall.value};
        index = *landing.index;
      }
      const Index offset = half_cells(index, world.shifts[part][a + 1]) - n;
      Index& global = place.name[axis] = (2 * block.position[axis] + 1) * n + block.signs[a] * offset;
      if (wraps[axis]) global = *land(global, 2 * n * counts[axis], {}).index;
      is_outside = is_outside || global < 0 || global > 2 * n * counts[axis];
    }
    if (world.turning != Turning::scalar) place.name.push_back(block.axes[part]);
    if (world.turning == Turning::vector) place.sign = static_cast<int>(block.signs[part]);
    return is_outside ? Place() : place;
  }
};

}  // namespace

Ints World::points(int part) const {
  Ints result = shape;
  for (std::size_t a = 0; a < shape.size(); ++a)
    result[a] += shifts[part][a] == both_faces && !wraps[a] ? 1 : 0;
  return result;
}

World folded_world(Random& random, bool is_plain) {
  Folded drawn;
  World& world = drawn.world;
  const Ints axes = random.permutation(random.one_in(3) ? 3 : 2);
  drawn.x = axes[0];
  drawn.y = axes[1];
  for (Index a = 0; a < std::ssize(axes); ++a) {
    world.shape.push_back(a == drawn.x   ? 2 * random.between(1, 5)
                          : a == drawn.y ? random.between(2, 5)
                                         : random.between(1, 3));
    auto [low, high] = a == drawn.x ? std::pair<Side, Side>() : random.sides(!is_plain);
    if (a != drawn.x && low.pad == Pad::wrap) low.negated = high.negated = random.one_in(2);
    drawn.sides.push_back({low, high});
    world.boundaries.push_back(boundary_of(std::pair(low, high)));
    world.wraps.push_back(low.pad == Pad::wrap);
  }
  std::array<Boundary, 2> ends = {world.boundaries[drawn.y], world.boundaries[drawn.y]};
  const bool needs_both = world.wraps[drawn.y];
  const bool has_none = random.one_in(6);
  for (const int side : {0, 1}) {
    const bool folds = !has_none && (needs_both || random.one_in(4) != (side == 1));
    drawn.kinds[side] = folds ? static_cast<Folded::Kind>(random.between(0, 3)) : Folded::Kind::wall;
    if (!folds) continue;
    const Index about = drawn.x - (random.one_in(4) ? std::ssize(axes) : 0);
    ends[side] = drawn.kinds[side] == Folded::Kind::pole
                     ? Boundary::pole(about)
                     : Boundary::fold(about, static_cast<Pivot>(drawn.kinds[side]));
    drawn.negated[side] = random.one_in(4);
    if (drawn.negated[side]) ends[side] = ends[side].negated();
    drawn.sides[drawn.y][side] = {Pad::open};
    world.wraps[drawn.y] = false;
  }
  world.boundaries[drawn.y] = Boundary::sides(ends[0], ends[1]);
  world.turning = is_plain ? Turning::scalar : static_cast<Turning>(random.between(0, 2));
  world.shifts.assign(world.turning == Turning::scalar ? 1 : 2, Ints(axes.size(), 0));
  for (Ints& shifts : world.shifts) {
    for (Index& shift : shifts) shift = is_plain || random.one_in(2) ? 0 : on_faces(random);
  }
  World result = world;
  result.place = drawn;
  return result;
}

World cubed_world(Random& random, bool is_plain) {
  World world;
  const Index n = random.between(1, 4);
  world.shape = {6, n, n};
  world.boundaries.assign(3, Boundary::cubed_sphere());
  draw_block_fields(world, random, 2, is_plain);
  world.place = [world](int part, const Ints& at) { return on_cube(world, part, at); };
  return is_plain ? with_sources(world) : world;
}

World block_world(Random& random, bool is_plain) {
  Cut cut;
  World& world = cut.world;
  const int dimensions = random.one_in(5) ? 3 : random.one_in(8) ? 1 : 2;
  const bool swaps = !random.one_in(4);
  world.shape = {1};
  for (int a = 0; a < dimensions; ++a) {
    world.shape[0] *= cut.counts.emplace_back(random.between(1, dimensions == 3 ? 2 : 3));
    world.shape.push_back(swaps && a > 0 ? world.shape[1] : random.between(1, dimensions == 3 ? 2 : 4));
    cut.wraps.push_back(random.one_in(3));
  }
  const std::vector<Ints> positions = indices_of(cut.counts);
  for (const Index number : random.permutation(world.shape[0])) {
    Cut::Block& block =
        cut.blocks.emplace_back(Cut::Block{positions[number], random.permutation(dimensions), {}});
    if (!swaps) std::ranges::sort(block.axes);
    for (int a = 0; a < dimensions; ++a) block.signs.push_back(random.one_in(2) ? 1 : -1);
  }
  std::vector<Seam> seams;
  for (Index number = 0; number < world.shape[0]; ++number) {
    for (int axis = 0; axis < dimensions; ++axis) {
      Ints next = cut.blocks[number].position;
      next[axis] = (next[axis] + 1) % cut.counts[axis];
      if (next[axis] == 0 && !cut.wraps[axis]) continue;
      const Index other = std::ranges::find(cut.blocks, next, &Cut::Block::position) - cut.blocks.begin();
      seams.push_back(cut.seam(number, other, axis, dimensions == 3 || random.one_in(4)));
    }
  }
  cut.wall = {static_cast<Pad>(random.between(1, is_plain ? 4 : 5)), false, -5};
  world.boundaries.assign(dimensions + 1,
                          cut.wall.pad == Pad::open ? Boundary::seams(seams) : boundary_of(cut.wall));
  world.boundaries[0] = Boundary::seams(seams);
  draw_block_fields(world, random, dimensions, is_plain || dimensions == 1);
  World result = world;
  result.place = cut;
  return is_plain ? with_sources(result) : result;
}

World random_world(Random& random, bool is_plain) {
  constexpr std::array kinds = {folded_world, folded_world, cubed_world, block_world};
  return kinds[random.between(0, 3)](random, is_plain);
}

std::vector<Box> random_boxes(Random& random, const Ints& shape, int ranks) {
  std::vector<Box> boxes = {{Point::filled(static_cast<int>(shape.size()), 0), shape}};
  for (const Index count = ranks + random.between(0, 2); std::ssize(boxes) < count;) {
    Box& box = random.one_in(2) ? *std::ranges::max_element(boxes, {}, &Box::size)
                                : boxes[random.between(0, std::ssize(boxes) - 1)];
    const Index axis = random.between(0, box.axes() - 1);
    Box upper = box;
    box.hi[axis] = upper.lo[axis] =
        random.between(box.lo[axis] + std::min<Index>(box.extent(axis), 1), box.hi[axis]);
    boxes.push_back(upper);
  }
  std::vector<Box> chosen;
  for (const Index number : random.permutation(std::ssize(boxes))) chosen.push_back(boxes[number]);
  chosen.resize(ranks);
  if (std::ranges::all_of(chosen, &Box::empty)) chosen.back() = boxes.front();
  return chosen;
}

}  // namespace selvage::test
