#include "io/bands.hpp"

#include <algorithm>

#include "exchange/collective.hpp"
#include "geometry/arithmetic.hpp"
#include "geometry/box_set.hpp"
#include "transport/mpi_check.hpp"

namespace selvage::detail::io {

namespace {

/// Long enough for a parallel file system, and short enough to stay in cache between its uses.
constexpr std::size_t band_bytes = std::size_t{4} << 20;

Box box_of_band(const Band& band) {
  Box box = {band.region.start, band.region.start};
  for (int a = 0; a < box.axes(); ++a) box.hi[a] += band.region.count[a];
  return box;
}

/// The number of cells before `cell` in a dense copy of `whole`.
Index place_in(const Box& whole, const Point& cell) {
  Index place = 0;
  for (int a = 0; a < whole.axes(); ++a) place = place * whole.extent(a) + cell[a] - whole.lo[a];
  return place;
}

/// One side of an MPI_Alltoallw: for each peer, a part of a dense box.
class PeerParts {
 public:
  explicit PeerParts(int ranks) : counts(ranks), types(ranks, MPI_BYTE) {}
  PeerParts(const PeerParts&) = delete;
  PeerParts& operator=(const PeerParts&) = delete;
  ~PeerParts() {
    for (MPI_Datatype& type : types) {
      if (type != MPI_BYTE) MPI_Type_free(&type);
    }
  }

  /// A part lies within a band, so its counts fit an int. Its strides and its start need not.
  void set(int peer, const Box& whole, const Box& part, std::size_t cell_size) {
    if (part.empty()) return;
    MPI_Datatype& type = types[peer];
    const auto wrap = [&](MPI_Datatype outer) { std::swap(type, outer), MPI_Type_free(&outer); };
    MPI_Datatype outer = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(static_cast<int>(part.extent(-1) * cell_size), MPI_BYTE, &type);
    auto stride = static_cast<MPI_Aint>(cell_size);
    for (int a = part.axes() - 2; a >= 0; --a) {
      stride *= whole.extent(a + 1);
      MPI_Type_create_hvector(static_cast<int>(part.extent(a)), 1, stride, type, &outer);
      wrap(outer);
    }
    const auto start = static_cast<MPI_Aint>(place_in(whole, part.lo) * cell_size);
    MPI_Type_create_hindexed_block(1, 1, &start, type, &outer);
    wrap(outer);
    MPI_Type_commit(&type);
    counts[peer] = 1;
  }

  std::vector<int> counts;
  std::vector<MPI_Datatype> types;
};

/// Whether a shard holds all of a band, which is then one run of its cells too.
bool holds_band(const Box& shard, const Box& band) { return intersection(shard, band) == band; }

/// Collective. Fills `buffer` with this rank's band of that round, unless its shard holds it.
void trade_bands(const AnyArray& x, const std::byte* cells, const Bands& bands, std::size_t round,
                 std::byte* buffer) {
  const Grid& grid = x.grid();
  int ranks = 0;
  MPI_Comm_size(grid.comm(), &ranks);
  PeerParts out(ranks);
  PeerParts in(ranks);
  bool needed = false;
  for (int taker = 0; taker < ranks; ++taker) {
    if (round >= bands.of_rank(taker).size()) continue;
    const Box band = box_of_band(bands.of_rank(taker)[round]);
    if (holds_band(grid.owned(taker), band)) continue;
    needed = true;
    out.set(taker, grid.owned(), intersection(grid.owned(), band), x.type().size);
    for (int giver = 0; taker == grid.rank() && giver < ranks; ++giver) {
      in.set(giver, band, intersection(grid.owned(giver), band), x.type().size);
    }
  }
  if (!needed) return;
  const std::vector<int> starts(ranks);
  const std::byte nothing = {};
  check_mpi("MPI_Alltoallw", MPI_Alltoallw(x.bytes() > 0 ? cells : &nothing, out.counts.data(), starts.data(),
                                           out.types.data(), buffer, in.counts.data(), starts.data(),
                                           in.types.data(), grid.comm()));
}

}  // namespace

Bands::Bands(MPI_Comm comm, const Shape& shape, std::size_t cell_size) {
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &ranks_);
  const auto most_cells = static_cast<Index>(std::max<std::size_t>(band_bytes / cell_size, 1));
  std::uint64_t offset = 0;
  for (Region& region : cut_into_slabs(region_of(box_of(shape), {}), {}, most_cells)) {
    const std::size_t bytes = product(region.count) * cell_size;
    bands_.push_back({std::move(region), offset, bytes});
    offset += bytes;
  }
}

std::span<const Band> Bands::of_rank(int rank) const {
  const Index share = std::ssize(bands_) / ranks_;
  const Index rest = std::ssize(bands_) % ranks_;
  return std::span(bands_).subspan(rank * share + std::min<Index>(rank, rest), share + (rank < rest ? 1 : 0));
}

void for_each_band(const AnyArray& x, const std::function<void(const Band&, const std::byte*)>& use) {
  MPI_Comm comm = x.grid().comm();
  const Bands bands(comm, x.shape(), x.type().size);
  const Box shard = x.grid().owned();
  std::vector<std::byte> buffer;
  collectively(comm, [&] {
    std::size_t bytes = 1;
    for (const Band& band : bands.mine()) {
      if (!holds_band(shard, box_of_band(band))) bytes = std::max(bytes, band.bytes);
    }
    buffer.resize(bytes);
  });
  x.read_on_host([&](const std::byte* cells) {
    // A rank that fails still serves the others, so that they need not meet after every band.
    std::exception_ptr failure;
    for (std::size_t round = 0; round < bands.of_rank(0).size(); ++round) {
      trade_bands(x, cells, bands, round, buffer.data());
      if (failure || round >= bands.mine().size()) continue;
      const Band& band = bands.mine()[round];
      const Box box = box_of_band(band);
      try {
        use(band, holds_band(shard, box) ? cells + place_in(shard, box.lo) * x.type().size : buffer.data());
      } catch (const std::exception&) {
        failure = std::current_exception();
      }
    }
    collectively(comm, [&] {
      if (failure) std::rethrow_exception(failure);
    });
  });
}

}  // namespace selvage::detail::io
