#include "io/file/bands.hpp"

#include <algorithm>
#include <optional>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "comm/transport/mpi_check.hpp"
#include "exchange/collective.hpp"
#include "geometry/box_set.hpp"
#include "kernels/copy/layout.hpp"

namespace selvage::detail::io {

namespace {

/// Brings bands to the ranks that take them, in rounds of one band a rank. Messages are packed, since MPI
/// moves contiguous ones in a single copy, and others in small pieces for which both ends must be running.
class BandGather {
 public:
  /// Collective.
  BandGather(const AnyArray& x, const Bands& bands)
      : grid_(x.grid()), type_(x.type()), bands_(bands), ranks_(comm_size(grid_.comm())) {
    std::size_t out = 0;
    std::size_t in = 0;
    bool needed = false;
    for (std::size_t round = 0; round < rounds(); ++round) {
      std::size_t bytes = 0;
      for (int receiver = 0; receiver < ranks_; ++receiver) {
        const std::optional<Box> band = wanted_by(receiver, round);
        if (!band) continue;
        needed = true;
        if (receiver == grid_.rank()) {
          in = std::max(in, band->size() * type_.size);
        } else {
          bytes += intersection(grid_.owned(), *band).size() * type_.size;
        }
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
      const auto bytes = static_cast<int>(intersection(grid_.owned(sender), *mine).size() * type_.size);
      if (bytes == 0 || sender == grid_.rank()) continue;
      check_mpi("MPI_Irecv", MPI_Irecv(at, bytes, MPI_BYTE, sender, 0, comm_, &requests.emplace_back()));
      at += bytes;
    }
    send(round, cells, requests);
    for (MPI_Request& request : requests) wait_for(request);
    if (mine) return assemble(*mine, cells);
    if (round >= bands_.mine().size()) return nullptr;
    return cells + Layout::dense({}, grid_.owned(), type_.size).offset_of(bands_.mine()[round].region.start);
  }

 private:
  /// Returns a rank's band of that round, unless it has none or its own shard holds the whole band.
  [[nodiscard]] std::optional<Box> wanted_by(int receiver, std::size_t round) const {
    if (round >= bands_.of_rank(receiver).size()) return {};
    const Hyperslab& region = bands_.of_rank(receiver)[round].region;
    const Box band = moved(box_of(Shape(region.count)), region.start);
    return intersection(grid_.owned(receiver), band) == band ? std::nullopt : std::optional(band);
  }

  void send(std::size_t round, const std::byte* cells, std::vector<MPI_Request>& requests) {
    std::byte* at = outgoing_.data();
    for (int receiver = 0; receiver < ranks_; ++receiver) {
      const std::optional<Box> band = wanted_by(receiver, round);
      if (!band || receiver == grid_.rank()) continue;
      const Box part = intersection(grid_.owned(), *band);
      if (part.empty()) continue;
      copy_box(at, part, cells, grid_.owned(), part, type_);
      const auto bytes = static_cast<int>(part.size() * type_.size);
      check_mpi("MPI_Isend", MPI_Isend(at, bytes, MPI_BYTE, receiver, 0, comm_, &requests.emplace_back()));
      at += bytes;
    }
  }

  const std::byte* assemble(const Box& band, const std::byte* cells) {
    copy_box(band_.data(), band, cells, grid_.owned(), intersection(grid_.owned(), band), type_);
    const std::byte* at = incoming_.data();
    for (int sender = 0; sender < ranks_; ++sender) {
      if (sender == grid_.rank()) continue;
      const Box part = intersection(grid_.owned(sender), band);
      copy_box(band_.data(), band, at, part, part, type_);
      at += part.size() * type_.size;
    }
    return band_.data();
  }

  const Grid& grid_;
  CellType type_;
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
