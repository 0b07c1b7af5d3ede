#include "io/file/bands.hpp"

#include <algorithm>
#include <exception>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "exchange/collective.hpp"
#include "exchange/flight.hpp"
#include "geometry/box_set.hpp"
#include "halo/grid_state.hpp"
#include "kernels/copy/layout.hpp"

namespace selvage::detail::io {

namespace {

/// Lengthens `unit` by whole multiples, from its last axis on, as far as `whole` and `most_cells` allow.
Shape grown(Shape unit, const Shape& whole, Index most_cells) {
  for (int a = unit.axes() - 1; a >= 0; --a) {
    const Index wanted = std::max<Index>(ceil_div(whole[a], unit[a]), 1);
    const Index times = std::clamp<Index>(most_cells / product(unit), 1, wanted);
    unit[a] *= times;
    if (times < wanted) break;
  }
  return unit;
}

Index cells_within(Index bytes, std::size_t cell_size) {
  return std::max<Index>(bytes / static_cast<Index>(cell_size), 1);
}

/// The bands of one rank's box, in row-major order.
class BandsOfBox {
 public:
  BandsOfBox(const Box& box, const Grain& grain, std::size_t cell_size) : box_(box), first_(box.lo) {
    if (box.empty()) return;
    for (int a = 0; a < box.axes(); ++a) first_[a] -= (box.lo[a] + grain.offset[a]) % grain.shape[a];
    const Box around = {first_, box.hi};
    const Index most_cells = std::min(cells_within(thresholds.band_bytes, cell_size),
                                      thresholds.most_slab_chunks * product(grain.shape));
    spacing_ = grown(grain.shape, around.shape(), most_cells);
    for (int a = 0; a < box.axes(); ++a) counts_.push_back(ceil_div(around.extent(a), spacing_[a]));
  }

  [[nodiscard]] Index count() const { return box_.empty() ? 0 : product(counts_); }

  /// No band has more cells.
  [[nodiscard]] Index most_cells() const {
    return box_.empty() ? 0 : intersection(box_of(spacing_), box_of(box_.shape())).size();
  }

  /// It is empty past the last.
  [[nodiscard]] Box at(Index number) const {
    if (number >= count()) return {box_.lo, box_.lo};
    Point corner = first_;
    for (int a = box_.axes() - 1; a >= 0; number /= counts_[a--])
      corner[a] += number % counts_[a] * spacing_[a];
    return intersection(moved(box_of(spacing_), corner), box_);
  }

 private:
  Box box_;
  Point first_;  ///< the corner of the first grain
  Shape spacing_;
  Shape counts_;
};

Decomposition on_one_rank(const Decomposition& array, int rank) {
  std::vector<Cuts> cuts;
  for (const Index length : array.shape()) cuts.push_back(Cuts::even(length, 1));
  return rank == 0 ? Decomposition(array.ranks(), cuts) : Decomposition(array.ranks(), cuts, {rank});
}

/// Turns a schedule whose cells keep their indices into the one that takes them back.
void reverse(Schedule& schedule) {
  std::swap(schedule.sends, schedule.receives);
  for (Message& message : schedule.sends) message.pieces.clear();
  for (Message& message : schedule.receives) {
    for (const Region& region : message.regions) {
      Piece piece = {.runs = {}, .region = static_cast<int>(message.pieces.size())};
      for (const Stride& axis : region) piece.add({.to = axis.start, .count = axis.count});
      message.pieces.push_back(piece);
    }
  }
}

/// The first axis from which a box within `whole` is one run of it.
int run_axis(const Box& box, const Shape& whole) {
  int a = std::max(box.axes() - 1, 0);
  while (a > 0 && box.extent(a) == whole[a]) --a;
  return a;
}

}  // namespace

Grain grain_of(const Shape& shape, std::size_t cell_size, const Extents& origin, const Extents& chunk,
               bool filtered) {
  const Point zeros = Point::filled(shape.axes(), 0);
  const auto last_axes = [&](const Extents& all) {
    return Point(Extents(all.end() - shape.axes(), all.end()));
  };
  Grain grain = {chunk.empty() ? shape : last_axes(chunk),
                 chunk.empty() || origin.empty() ? zeros : last_axes(origin)};
  for (int a = 0; a < shape.axes(); ++a) {
    grain.shape[a] = std::max<Index>(grain.shape[a], 1);
    grain.offset[a] %= grain.shape[a];
    if (grain.offset[a] + shape[a] > grain.shape[a]) continue;
    grain.shape[a] = std::max<Index>(shape[a], 1);
    grain.offset[a] = 0;
  }
  const Index most_bytes = filtered ? thresholds.most_file_slab_bytes : thresholds.band_bytes;
  if (!chunk.empty() && product(grain.shape) <= cells_within(most_bytes, cell_size)) return grain;
  grain.shape =
      grown(Shape::filled(shape.axes(), 1), grain.shape, cells_within(thresholds.file_run_bytes, cell_size));
  for (int a = 0; a < shape.axes(); ++a) grain.offset[a] %= grain.shape[a];
  return grain;
}

Decomposition aligned_with(const Decomposition& array, const Grain& grain) {
  constexpr Index least_grains_across = 4;
  const Shape& shape = array.shape();
  Shape blocks = array.blocks();
  bool suits = product(blocks) == array.ranks();
  Shape grains;
  for (int a = 0; a < array.axes(); ++a) {
    const Index even = shape[a] / blocks[a];
    const bool is_wide = grain.shape[a] == 1 || even >= least_grains_across * grain.shape[a];
    suits = suits && (blocks[a] == 1 || (is_wide && array.cuts(a).longest() <= even + even / 2 + 2));
    grains.push_back(ceil_div(grain.offset[a] + shape[a], grain.shape[a]));
    blocks[a] = std::min(blocks[a], grains[a]);
  }
  if (suits || array.axes() == 0 || product(shape) == 0) return array;

  // Ranks that one axis has no grains for go to the next before it, so that only neighbours trade cells.
  for (int a = array.axes() - 1; a >= 0; --a)
    blocks[a] = std::clamp<Index>(array.ranks() / (product(blocks) / blocks[a]), 1, grains[a]);
  std::vector<Cuts> cuts;
  for (int a = 0; a < array.axes(); ++a) {
    const Index each = ceil_div(grains[a], blocks[a]);
    cuts.push_back(
        Cuts::even(blocks[a] * each * grain.shape[a], blocks[a]).sliced({grain.offset[a], 1, shape[a]}));
  }
  return {array.ranks(), std::move(cuts)};
}

Bands::Bands(const Grid& grid, std::size_t cell_size, const Grain& grain, std::optional<int> only_taker,
             Progress progress)
    : grid_(grid),
      cell_size_(cell_size),
      grain_(grain),
      takers_(only_taker ? on_one_rank(grid.state().decomposition, *only_taker)
                         : aligned_with(grid.state().decomposition, grain)),
      first_taker_(only_taker.value_or(0)),
      is_local_(grid.axes() == 0 || takers_.ranks() == 1 || takers_.is_identical(grid.state().decomposition)),
      progress_(std::move(progress)) {}

void Bands::in_rounds(const std::function<void(Index, const Box&, std::byte*, const Attempt&)>& step,
                      bool reading) const {
  MPI_Comm comm = grid_.comm();
  const BandsOfBox mine(takers_.shard(grid_.rank()), grain_, cell_size_);
  std::unique_ptr<std::byte[]> room;
  collectively(comm,
               [&] { room = std::make_unique_for_overwrite<std::byte[]>(mine.most_cells() * cell_size_); });
  std::array rounds = {mine.count()};
  all_reduce(grid_.state().context->comm(), rounds, MPI_MAX);

  // A rank that fails goes on trading cells, so that the ranks need to check for errors only now and then.
  std::exception_ptr failure;
  const Attempt keeping_failure = [&](const std::function<void()>& work) {
    try {
      // Every rank holds the cell of an array with no axes, so each reads it, and one writes it.
      if (!failure && (reading || grid_.axes() > 0 || grid_.rank() == first_taker_)) work();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  };
  const Index rounds_per_check = ceil_div(thresholds.file_slab_bytes, thresholds.band_bytes);
  for (Index round = 0; round < rounds[0];) {
    step(round, mine.at(round), room.get(), keeping_failure);
    ++round;
    if (round % rounds_per_check != 0 && round < rounds[0]) continue;
    collectively(comm, [&] {
      if (failure) std::rethrow_exception(failure);
    });
    if (progress_) progress_(static_cast<double>(round) / static_cast<double>(rounds[0]));
  }
}

std::byte* Bands::in_place(const Box& band, std::byte* shard) const {
  if (!is_local_ || band.empty()) return nullptr;
  const Box owned = grid_.owned();
  for (int a = run_axis(band, owned.shape()) - 1; a >= 0; --a) {
    if (band.extent(a) > 1) return nullptr;
  }
  return shard + Layout::dense({}, owned, cell_size_).offset_of(band.lo);
}

void Bands::move(Index round, std::byte* shard, const Box& band, std::byte* room, bool back) const {
  const GridState& grid = grid_.state();
  const Need need = {takers_, std::vector<AxisMap>(grid_.axes()), [&](const Box& box) {
                       const Box wanted = BandsOfBox(box, grain_, cell_size_).at(round);
                       return std::vector<Box>(wanted.empty() ? 0 : 1, wanted);
                     }};
  auto schedule = std::make_shared<Schedule>(make_schedule(grid.decomposition, {&need, 1}, grid_.rank()));
  Transfer transfer = {schedule,
                       {cell_size_, CellType::Kind::opaque},
                       Space::host,
                       Placement::dense(0, grid.owned, cell_size_),
                       {Placement::dense(1, band, cell_size_)}};
  if (back) {
    reverse(*schedule);
    std::swap(transfer.source, transfer.targets.front());
  }
  // The traffic and the times that a program can ask for are those of its own exchanges.
  const Traffic traffic = grid.context->traffic;
  const PhaseTimes times = grid.context->times;
  const Flight::Handle flight = Flight::of(std::make_shared<Route>(
      "selvage::bands", grid.context, std::vector{std::move(transfer)}, 2, round, Action::assign, false));
  flight->bind(0, shard);
  flight->bind(1, room);
  flight->run();
  grid.context->traffic = traffic;
  grid.context->times = times;
}

void Bands::for_each(const std::function<void(const Box&, std::byte*)>& visit) const {
  const auto step = [&](Index /*round*/, const Box& band, std::byte* room, const Attempt& attempt) {
    if (!band.empty()) attempt([&] { visit(band, room); });
  };
  in_rounds(step, false);
}

void Bands::gather(const AnyArray& x, const std::function<void(const Box&, const std::byte*)>& use) const {
  x.read_on_host([&](const std::byte* cells) {
    auto* const shard = const_cast<std::byte*>(cells);
    const auto step = [&](Index round, const Box& band, std::byte* room, const Attempt& attempt) {
      const std::byte* const place = in_place(band, shard);
      if (place == nullptr) move(round, shard, band, room, false);
      if (!band.empty()) attempt([&] { use(band, place != nullptr ? place : room); });
    };
    in_rounds(step, false);
  });
}

void Bands::scatter(const AnyArray& x, const std::function<void(const Box&, std::byte*)>& fill) const {
  x.write_on_host([&](std::byte* shard) {
    const auto step = [&](Index round, const Box& band, std::byte* room, const Attempt& attempt) {
      std::byte* const place = in_place(band, shard);
      if (!band.empty()) attempt([&] { fill(band, place != nullptr ? place : room); });
      if (place == nullptr) move(round, shard, band, room, true);
    };
    in_rounds(step, true);
  });
}

void for_each_run(const Box& band, const Shape& shape, std::size_t cell_size,
                  const std::function<void(std::uint64_t, std::size_t, std::size_t)>& visit) {
  const Layout whole = Layout::dense({}, box_of(shape), cell_size);
  Shape starts = band.shape();
  std::fill(starts.begin() + run_axis(band, shape), starts.end(), 1);
  const std::size_t bytes = band.size() / product(starts) * cell_size;
  std::size_t at = 0;
  for_each_point(starts, [&](const Point& start) {
    visit(whole.offset_of(moved(band, start).lo), std::exchange(at, at + bytes), bytes);
  });
}

}  // namespace selvage::detail::io
