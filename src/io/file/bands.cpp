#include "io/file/bands.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "comm/transport/mpi_check.hpp"
#include "exchange/collective.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail::io {

namespace {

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

/// Whether a shard holds all of a band, which is then one run of its cells too.
bool holds_band(const Box& shard, const Box& band) { return intersection(shard, band) == band; }

/// Calls `visit(offset, bytes)` for each row of `part` in a dense copy of `whole`.
template <class Visit>
void for_each_row(const Box& whole, const Box& part, std::size_t cell_size, const Visit& visit) {
  if (part.empty()) return;
  Shape rows = part.shape();
  const std::size_t bytes = std::exchange(rows[rows.axes() - 1], 1) * cell_size;
  for_each_point(rows, [&](Point row) {
    for (int a = 0; a < row.axes(); ++a) row[a] += part.lo[a];
    visit(place_in(whole, row) * cell_size, bytes);
  });
}

/// Brings bands to the ranks that take them, in rounds of one band a rank. Messages are packed, since MPI
/// moves contiguous ones in a single copy, and others in small pieces for which both ends must be running.
class BandGather {
 public:
  /// Collective.
  BandGather(const AnyArray& x, const Bands& bands)
      : grid_(x.grid()), cell_size_(x.type().size), bands_(bands), ranks_(comm_size(grid_.comm())) {
    std::size_t out = 0;
    std::size_t in = 0;
    bool needed = false;
    for (std::size_t round = 0; round < rounds(); ++round) {
      std::size_t bytes = 0;
      for (int receiver = 0; receiver < ranks_; ++receiver) {
        const std::optional<Box> band = wanted_by(receiver, round);
        if (!band) continue;
        needed = true;
        bytes += intersection(grid_.owned(), *band).size() * cell_size_;
        if (receiver == grid_.rank()) in = std::max(in, band->size() * cell_size_);
      }
      out = std::max(out, bytes);
    }
    if (!needed) return;
    collectively(grid_.comm(), [&] {
      outgoing_.resize(out);
      incoming_.resize(in);
      band_.resize(in);
    });
    check_mpi("MPI_Comm_dup", MPI_Comm_dup(grid_.comm(), &comm_));
  }

  BandGather(const BandGather&) = delete;
  BandGather& operator=(const BandGather&) = delete;

  ~BandGather() {
    if (comm_ != MPI_COMM_NULL) MPI_Comm_free(&comm_);
  }

  [[nodiscard]] std::size_t rounds() const { return bands_.of_rank(0).size(); }

  /// Collective. Returns the cells of this rank's band of that round, if it has one.
  const std::byte* run(std::size_t round, const std::byte* cells) {
    const std::optional<Box> mine = wanted_by(grid_.rank(), round);
    std::vector<MPI_Request> requests;
    std::byte* at = incoming_.data();
    for (int sender = 0; mine && sender < ranks_; ++sender) {
      const auto bytes = static_cast<int>(intersection(grid_.owned(sender), *mine).size() * cell_size_);
      if (bytes == 0 || sender == grid_.rank()) continue;
      check_mpi("MPI_Irecv", MPI_Irecv(at, bytes, MPI_BYTE, sender, 0, comm_, &requests.emplace_back()));
      at += bytes;
    }
    const std::byte* const own_part = send(round, cells, requests);
    for (MPI_Request& request : requests) wait_for(request);
    if (mine) return assemble(*mine, own_part);
    if (round >= bands_.mine().size()) return nullptr;
    return cells + place_in(grid_.owned(), bands_.mine()[round].region.start) * cell_size_;
  }

 private:
  /// Returns a rank's band of that round, unless it has none or its own shard holds the whole band.
  [[nodiscard]] std::optional<Box> wanted_by(int receiver, std::size_t round) const {
    if (round >= bands_.of_rank(receiver).size()) return {};
    const Box band = box_of_band(bands_.of_rank(receiver)[round]);
    return holds_band(grid_.owned(receiver), band) ? std::nullopt : std::optional(band);
  }

  /// Returns where the part for this rank itself was packed.
  const std::byte* send(std::size_t round, const std::byte* cells, std::vector<MPI_Request>& requests) {
    const Box shard = grid_.owned();
    const std::byte* own_part = nullptr;
    std::byte* at = outgoing_.data();
    for (int receiver = 0; receiver < ranks_; ++receiver) {
      const std::optional<Box> band = wanted_by(receiver, round);
      if (!band) continue;
      const std::byte* const start = at;
      for_each_row(shard, intersection(shard, *band), cell_size_, [&](std::size_t offset, std::size_t bytes) {
        at = std::copy_n(cells + offset, bytes, at);
      });
      if (receiver == grid_.rank()) {
        own_part = start;
      } else if (at != start) {
        check_mpi("MPI_Isend", MPI_Isend(start, static_cast<int>(at - start), MPI_BYTE, receiver, 0, comm_,
                                         &requests.emplace_back()));
      }
    }
    return own_part;
  }

  const std::byte* assemble(const Box& band, const std::byte* own_part) {
    const std::byte* received = incoming_.data();
    for (int sender = 0; sender < ranks_; ++sender) {
      const std::byte*& from = sender == grid_.rank() ? own_part : received;
      for_each_row(band, intersection(grid_.owned(sender), band), cell_size_,
                   [&](std::size_t offset, std::size_t bytes) {
                     std::copy_n(std::exchange(from, from + bytes), bytes, &band_[offset]);
                   });
    }
    return band_.data();
  }

  const Grid& grid_;
  std::size_t cell_size_;
  const Bands& bands_;
  int ranks_ = 1;
  MPI_Comm comm_ = MPI_COMM_NULL;
  std::vector<std::byte> outgoing_;
  std::vector<std::byte> incoming_;
  std::vector<std::byte> band_;
};

}  // namespace

Bands::Bands(MPI_Comm comm, const Shape& shape, std::size_t cell_size)
    : rank_(comm_rank(comm)), ranks_(comm_size(comm)) {
  const auto most_cells = std::max<Index>(thresholds.band_bytes / static_cast<Index>(cell_size), 1);
  std::uint64_t offset = 0;
  for (Hyperslab& region : cut_into_slabs(hyperslab_of(box_of(shape), {}), {}, most_cells)) {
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
  BandGather gather(x, bands);
  x.read_on_host([&](const std::byte* cells) {
    // A rank that fails goes on sending its cells, so that the ranks need to check for errors only at the
    // end.
    std::exception_ptr failure;
    for (std::size_t round = 0; round < gather.rounds(); ++round) {
      const std::byte* const band = gather.run(round, cells);
      if (failure || band == nullptr) continue;
      try {
        use(bands.mine()[round], band);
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
