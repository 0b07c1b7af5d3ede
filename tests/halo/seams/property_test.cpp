// Random fields in random worlds, on any grids. Whole memory is compared, so a cell that should not be
// written is checked too.
#include <cmath>
#include <map>
#include <selvage/exchange/halo.hpp>

#include "halo/seams/worlds.hpp"
#include "support/grids.hpp"

namespace selvage::test {
namespace {

using Memory = std::vector<std::vector<double>>;

constexpr double untouched = -0.25;
constexpr double in_hole = -0.75;

/// A whole multiple of 840, so that the mean of up to 8 is exact.
double number_for(const Ints& name, Index level) {
  std::uint64_t mixed = level + 1;
  for (const Index value : name) mixed = (mixed + value + 100) * 0x9E3779B97F4A7C15U >> 7;
  return 840 * static_cast<double>(mixed % 100'003 + 1);
}

/// A point that a component stores.
struct Stored {
  Ints index;
  int part;
  int sign;
  bool is_owned;  ///< by any rank

  [[nodiscard]] double own_number(Index level) const { return number_for(index, level + 10 * part); }
};

/// A cell of this rank's memory.
struct Cell {
  int part;
  Index level;
  Index at;
  Ints index;
  Place place;
  bool is_owned;
  bool is_read;

  [[nodiscard]] bool is_original() const { return is_owned && !place.is_beyond_fold; }
};

class Globe {
 public:
  Globe(MPI_Comm comm, Random& random)
      : world(random_world(random)),
        fills_holes(random.one_in(2)),
        grid_(random.one_in(2)
                  ? random_grid(random, comm, world.shape)
                  : Grid::adopt(comm, random_boxes(random, world.shape, size_of(comm))[rank_in(comm)],
                                {.shape = world.shape})),
        is_star_(random.one_in(3)) {
    const Index farthest = grid_.axes() > 3 ? 1 : random.one_in(8) ? 7 : 2;
    for (int a = 0; a < grid_.axes(); ++a) {
      const Index most = a == 0 && world.has_blocks ? 0 : farthest;
      const Width& reach = reach_.emplace_back(random.between(0, most), random.between(0, most));
      ghosts_.emplace_back(reach.below + (most > 0 && random.one_in(5) ? 1 : 0), reach.above);
    }
    halo.emplace(grid_, is_star_ ? Stencil::star(reach_) : Stencil::box(reach_), world.boundaries,
                 HaloOptions{ghosts_, fills_holes ? Boundary::constant(in_hole) : Boundary::open()});
    const Index levels = random.one_in(3) ? 2 : 0;
    Random mine(random.between(0, 1'000'000) + rank_in(comm));
    memory.resize(world.shifts.size());
    for (int part = 0; part < std::ssize(memory); ++part) add_part(part, levels, random, mine);
    if (world.turning != Turning::scalar) join_parts();
  }

  /// Sets every cell of the memory, and returns a copy.
  template <class Value>
  Memory fill(const Value& value) {
    for (const Cell& cell : cells) memory[cell.part][cell.at] = value(cell);
    return memory;
  }

  void expect(const Cell& cell, double value) const {
    EXPECT_EQ(memory[cell.part][cell.at], value)
        << "at " << Point(cell.index) << " of part " << cell.part << " on " << Point(world.shape);
  }

  World world;
  bool fills_holes;
  std::optional<Halo> halo;
  Memory memory;
  std::vector<Field> fields;
  std::vector<Cell> cells;
  std::map<Ints, std::vector<Stored>> stored;  ///< by place

 private:
  [[nodiscard]] int owner(Ints index) const {
    for (std::size_t a = 0; a < index.size(); ++a) index[a] = std::min(index[a], world.shape[a] - 1);
    return grid_.owner(index);
  }

  void add_part(int part, Index levels, Random& random, Random& mine) {
    const Ints& shifts = world.shifts[part];
    const Box points{Point::filled(grid_.axes(), 0), world.points(part)};
    for (const Ints& index : indices_of(points.hi)) {
      const Place place = world.place(part, index);
      if (!place.is_beyond_fold) stored[place.name].push_back({index, part, place.sign, owner(index) >= 0});
    }

    // The levels come after the grid's axes, until the view shuffles them. Each rank lays its memory out
    // anew.
    Ints extents = halo->extents();
    for (int a = 0; a < grid_.axes(); ++a) extents[a] += shifts[a] == both_faces ? 1 : 0;
    if (levels > 0) extents.push_back(levels);
    Ints strides(extents.size());
    for (Index size = 1; const Index a : mine.permutation(std::ssize(extents)))
      size = (strides[a] = size) * std::max<Index>(extents[a], 1);
    memory[part].assign(cell_count(extents), untouched);
    Ints view_axes = random.permutation(std::ssize(extents));
    Ints view_extents = extents;
    Ints view_strides = strides;
    for (std::size_t a = 0; a < extents.size(); ++a) {
      view_extents[view_axes[a]] = extents[a];
      view_strides[view_axes[a]] = strides[a];
    }
    view_axes.resize(grid_.axes());
    Field field = halo->of(memory[part].data(), view_extents, view_strides).axes(view_axes);
    for (int a = 0; a < grid_.axes(); ++a)
      field = shifts[a] == both_faces ? field.staggered(a) : field.shifted(a, shifts[a]);
    fields.push_back(field);

    const Box shard = grid_.owned();
    for (Ints index : shard.empty() ? std::vector<Ints>() : indices_of(extents)) {
      const Index at = std::inner_product(index.begin(), index.end(), strides.begin(), Index{0});
      const Index level = levels > 0 ? index.back() : 0;
      index.resize(grid_.axes());
      int outside = 0;
      bool is_near = true;
      for (int a = 0; a < grid_.axes(); ++a) {
        index[a] += shard.lo[a] - ghosts_[a].below;
        outside +=
            index[a] < shard.lo[a] || index[a] >= shard.hi[a] + (shifts[a] == both_faces ? 1 : 0) ? 1 : 0;
        is_near = is_near && index[a] >= shard.lo[a] - reach_[a].below;
      }
      cells.push_back({part, level, at, index, world.place(part, index),
                       points.contains(index) && owner(index) == grid_.rank(),
                       is_near && (!is_star_ || outside <= 1)});
    }
  }

  void join_parts() {
    const auto take = [&](const auto& parts) { fields.assign(parts.begin(), parts.end()); };
    const bool is_vector = world.turning == Turning::vector;
    if (fields.size() == 2)
      return take(is_vector ? vector(fields[0], fields[1]) : pair(fields[0], fields[1]));
    take(is_vector ? vector(fields[0], fields[1], fields[2]) : pair(fields[0], fields[1], fields[2]));
  }

  Grid grid_;
  bool is_star_;
  std::vector<Width> reach_;
  std::vector<Width> ghosts_;
};

template <class Body>
void for_each_globe(int seeds, const Body& body) {
  on_every_path(seeds, [&](MPI_Comm comm, Random& random) {
    if (testing::Test::HasFailure() && size_of(comm) == 1) return;
    Globe globe(comm, random);
    body(comm, globe);
  });
}

template <class Call>
void in_one_message_per_peer(MPI_Comm comm, const Call& call) {
  const Traffic before = traffic(comm);
  call();
  EXPECT_LE((traffic(comm) - before).exchanges, 1);
  EXPECT_LT((traffic(comm) - before).messages, size_of(comm));
}

TEST(SeamProperty, EachGhostGetsTheValueOfItsPlace) {
  for_each_globe(80, [](MPI_Comm comm, Globe& globe) {
    const auto value = [](const Cell& cell) {
      return cell.place.sign * number_for(cell.place.name, cell.level);
    };
    globe.fill([&](const Cell& cell) { return cell.is_original() ? value(cell) : untouched; });
    in_one_message_per_peer(comm, [&] { start(globe.fields).finish(); });
    const double hole = globe.fills_holes ? in_hole : untouched;
    for (const Cell& cell : globe.cells) {
      const std::vector<Stored>& copies = globe.stored[cell.place.name];
      const auto owned = std::ranges::count(copies, true, &Stored::is_owned);
      if (cell.is_original()) {
        globe.expect(cell, value(cell));
      } else if (!cell.is_read || copies.empty()) {
        globe.expect(cell, cell.is_read ? cell.place.constant.value_or(untouched) : untouched);
      } else if (owned == 0 || owned == std::ssize(copies) || globe.memory[cell.part][cell.at] != hole) {
        globe.expect(cell, owned > 0 ? value(cell) : hole);
      }
    }
  });
}

TEST(SeamProperty, AccumulateIsTheAdjointOfExchange) {
  for_each_globe(30, [](MPI_Comm comm, Globe& globe) {
    const auto small = [&](const Cell& cell, Index salt) {
      return std::fmod(number_for({cell.part, cell.at, rank_in(comm)}, salt) / 840, 101) - 50;
    };
    globe.fill([](const Cell&) { return 0.0; });
    exchange(globe.fields);
    const Memory constants = globe.memory;
    const Memory x = globe.fill([&](const Cell& cell) { return cell.is_original() ? small(cell, 0) : 0; });
    exchange(globe.fields);
    const Memory exchanged = globe.memory;
    const Memory y = globe.fill([&](const Cell& cell) { return small(cell, 1); });
    in_one_message_per_peer(comm, [&] { accumulate(globe.fields); });
    std::array<double, 2> products = {};
    for (const Cell& cell : globe.cells) {
      const auto of = [&](const Memory& memory) { return memory[cell.part][cell.at]; };
      products[0] += (of(exchanged) - of(constants)) * of(y);
      products[1] += of(x) * of(globe.memory);
      if (cell.is_original()) {
        EXPECT_EQ(of(exchanged), of(x));
      }
      if (!cell.is_original()) globe.expect(cell, of(y));
    }
    MPI_Allreduce(MPI_IN_PLACE, products.data(), 2, MPI_DOUBLE, MPI_SUM, comm);
    EXPECT_EQ(products[0], products[1]);
  });
}

/// What a point that holds its own number should hold once it is synchronized. At a corner of the cube, where
/// the components of a vector are twins of each other, the first is left open.
std::optional<double> settled(const Cell& cell, std::vector<Stored> twins, Twins rule) {
  std::erase_if(twins, [](const Stored& twin) { return !twin.is_owned; });
  const Stored& first = *std::ranges::min_element(twins, {}, &Stored::index);
  if (rule == Twins::first) {
    if (first.index == cell.index) return Stored{cell.index, cell.part, 1, true}.own_number(cell.level);
    if (first.sign == 0 || std::ranges::count(twins, first.index, &Stored::index) > 1) return std::nullopt;
    return cell.place.sign * first.sign * first.own_number(cell.level);
  }
  double sum = 0;
  for (const Stored& twin : twins) sum += twin.sign * twin.own_number(cell.level);
  return cell.place.sign * sum / static_cast<double>(twins.size());
}

TEST(SeamProperty, SynchronizeSettlesTheTwinsAndNothingElse) {
  for_each_globe(50, [](MPI_Comm comm, Globe& globe) {
    for (const Twins rule : {Twins::first, Twins::average}) {
      globe.fill(
          [](const Cell& cell) { return Stored{cell.index, cell.part, 1, true}.own_number(cell.level); });
      const Memory before = globe.memory;
      in_one_message_per_peer(comm, [&] { synchronize(globe.fields, rule); });
      for (const Cell& cell : globe.cells) {
        const std::optional<double> value = cell.is_original()
                                                ? settled(cell, globe.stored[cell.place.name], rule)
                                                : before[cell.part][cell.at];
        if (value) globe.expect(cell, *value);
      }
      // Tenths round, so a mean of equal ones that is computed again may differ.
      globe.fill([&](const Cell& cell) { return before[cell.part][cell.at] / 8400; });
      synchronize(globe.fields, rule);
      const Memory once = globe.memory;
      synchronize(globe.fields, rule);
      EXPECT_EQ(globe.memory, once);
    }
  });
}

TEST(SeamProperty, PoisonFillsAllGhostsAndNoOwnedPoint) {
  for_each_globe(8, [](MPI_Comm comm, Globe& globe) {
    const Traffic before = traffic(comm);
    poison(globe.fields);
    EXPECT_EQ((traffic(comm) - before).messages, 0);
    for (const Cell& cell : globe.cells)
      EXPECT_EQ(std::isnan(globe.memory[cell.part][cell.at]), !cell.is_owned);
  });
}

}  // namespace
}  // namespace selvage::test
