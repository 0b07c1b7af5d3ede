#include "io/file/output.hpp"

#include <algorithm>
#include <optional>

#include "base/arithmetic.hpp"
#include "comm/transport/mpi_check.hpp"
#include "exchange/collective.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

/// Room for the headers, heaps and index nodes of a change.
constexpr double structure_bytes = 256 << 10;

/// ROMIO takes what comes before a colon for a file system, and Open MPI 4.1 copies the path to a buffer of
/// 256 bytes.
bool suits_mpi_io(const std::string& path) {
  return path.size() < 220 && path.find(':') == std::string::npos;
}

/// Whether the dataset's space is already allocated, so that writing cells changes no metadata.
bool has_fixed_places(const Dataset& dataset) {
  H5D_alloc_time_t time = H5D_ALLOC_TIME_ERROR;
  check(H5Pget_alloc_time(dataset.properties, &time));
  if (dataset.layout == H5D_CHUNKED) return time == H5D_ALLOC_TIME_EARLY && dataset.filters().empty();
  return dataset.layout == H5D_CONTIGUOUS &&
         (time == H5D_ALLOC_TIME_EARLY || H5Dget_storage_size(dataset.id) > 0);
}

/// The transfer is independent: the collective writes of Open MPI 4.1 can corrupt a file.
void write_slab(const Dataset& dataset, CellType type, const Hyperslab& shard, const Hyperslab& slab,
                const std::byte* cells) {
  attempt("write " + dataset.label, [&] {
    check(H5Dwrite(dataset.id, memory_type(dataset.type, type), select_in_memory(shard, slab),
                   select(dataset.id, slab), H5P_DEFAULT, cells));
  });
}

/// Returns the callback for one of `parts` equal parts of the work whose progress goes to `whole`.
Progress progress_of_part(const Progress& whole, std::size_t part, std::size_t parts) {
  if (!whole) return {};
  return [=](double done) { whole((static_cast<double>(part) + done) / static_cast<double>(parts)); };
}

/// Returns the access properties for a temporary file. No other program knows of it, so it takes no lock,
/// which some file systems lack. The format is that of HDF5 1.8, the oldest that has attributes over 64 KiB.
Handle temporary_access() {
  Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST));
  take_no_locks(access);
  return access;
}

}  // namespace

void create_file(const AtomicFile& temporary, double bytes) {
  temporary.reserve(static_cast<std::uint64_t>(bytes));
  const Handle properties = ordered_properties(H5P_FILE_CREATE);
  check(H5Fclose(check(H5Fcreate(temporary.path().c_str(), H5F_ACC_TRUNC, properties, temporary_access()))));
}

void edit_file(const AtomicFile& temporary, double bytes, const std::function<void(hid_t)>& change) {
  constexpr double more_than_any_disk = 0x1p63;
  // On closing, HDF5 cuts off what it has not used.
  temporary.reserve(static_cast<std::uint64_t>(std::min(bytes, more_than_any_disk)));
  Handle file = own(H5Fopen(temporary.path().c_str(), H5F_ACC_RDWR, temporary_access()));
  change(file);
  check(H5Fclose(file.release()));
}

double room_for(const Dataset& dataset, const Hyperslab& region) {
  constexpr double index_bytes_per_chunk = 512;
  auto cells = 1.0;
  auto chunks = 1.0;
  for (std::size_t a = 0; a < region.count.size(); ++a) {
    if (region.count[a] == 0) return 0;
    // A contiguous dataset gets its place all at once.
    const Index unit = dataset.chunk.empty() ? dataset.shape[a] : dataset.chunk[a];
    const Index touched = ceil_div(region.start[a] + region.count[a], unit) - region.start[a] / unit;
    chunks *= static_cast<double>(touched);
    cells *= static_cast<double>(touched * unit);
  }
  return cells * static_cast<double>(dataset.cell_size()) + chunks * index_bytes_per_chunk;
}

Output::Output(MPI_Comm comm, const std::string& path, const std::string& label, Start start,
               const AtomicFile::Announce& announce)
    : comm_(comm),
      rank_(comm_rank(comm)),
      ranks_(comm_size(comm)),
      label_(label),
      temporary_(comm, path, label,
                 start == Start::only_new ? AtomicFile::Existing::refuse : AtomicFile::Existing::replace,
                 announce) {
  on_rank_zero(comm, [&] {
    if (start == Start::copy) {
      const Input locked_against_writers = open_input(target(), label_);
      temporary_.copy_target();
    } else {
      attempt("write " + label_, [&] { create_file(temporary_, structure_bytes); });
    }
  });
}

void Output::require_intact() const {
  if (!failure_.empty()) fail("{} is left as it was, because an earlier change failed: {}", label_, failure_);
}

void Output::guarded(const std::function<void()>& change) {
  require_intact();
  try {
    change();
  } catch (const Error& error) {
    failure_ = error.what();
    throw;
  }
}

Input Output::inspect() const {
  require_intact();
  return open_input(temporary_.path(), label_, temporary_access());
}

void Output::examine(const std::function<void(const Input&)>& look) const {
  on_rank_zero(comm_, [&] { attempt("read " + label_, [&] { look(inspect()); }); });
}

void Output::edit_here(double bytes, const std::function<void(hid_t)>& change) const {
  attempt("write " + label_, [&] { edit_file(temporary_, bytes + structure_bytes, change); });
}

void Output::edit(double bytes, const std::function<void(hid_t)>& change) {
  guarded([&] { on_rank_zero(comm_, [&] { edit_here(bytes, change); }); });
}

Dataset Output::dataset_for(hid_t file, const Piece& piece) const {
  const std::string name = full_name(piece.name);
  return {own(H5Dopen2(file, name.c_str(), H5P_DEFAULT)), fmt::format("{} in {}", in_quotes(name), label_)};
}

Hyperslab Output::own_hyperslab(const Piece& piece) const {
  // Every rank holds the cell of an array with no axes, and one writes it.
  if (piece.array.axes() == 0 && rank_ != 0) return {{0}, {0}};
  return hyperslab_of(piece.array.grid().owned(), piece.origin);
}

Handle Output::open_together(std::span<const Piece> pieces) const {
  if (!suits_mpi_io(temporary_.path())) return {};
  int suitable = 1;
  examine([&](const Input& input) {
    const auto fixed = [&](const Piece& piece) { return has_fixed_places(dataset_for(input.file, piece)); };
    suitable = std::ranges::all_of(pieces, fixed) ? 1 : 0;
  });
  MPI_Bcast(&suitable, 1, MPI_INT, 0, comm_);
  if (suitable == 0) return {};

  // One rank needs no MPI-IO, which takes longer to load than most files take to write.
  const Handle access = temporary_access();
  if (ranks_ > 1) check(H5Pset_fapl_mpio(access, comm_, MPI_INFO_NULL));
  Handle file(H5Fopen(temporary_.path().c_str(), H5F_ACC_RDWR, access));
  int opened = file.valid() ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &opened, 1, MPI_INT, MPI_SUM, comm_);
  if (opened == 0 || opened == ranks_) return file;
  file.release();  // closing it would wait for the ranks that failed
  fail("cannot write {}: only {} of {} ranks could open it; choose a directory that all ranks share", label_,
       opened, ranks_);
}

void Output::fill_together(Handle file, std::span<const Piece> pieces, const Progress& progress) const {
  for (std::size_t p = 0; p < pieces.size(); ++p) {
    const AnyArray& x = pieces[p].array;
    std::optional<Dataset> dataset;
    collectively(comm_, [&] { dataset = dataset_for(file, pieces[p]); });
    const Hyperslab shard = own_hyperslab(pieces[p]);
    const std::vector<Hyperslab> slabs = slabs_of(*dataset, shard, x.type().size);
    x.read_on_host([&](const std::byte* cells) {
      const auto write = [&](std::size_t s) { write_slab(*dataset, x.type(), shard, slabs[s], cells); };
      in_rounds(comm_, slabs.size(), write, progress_of_part(progress, p, pieces.size()));
    });
  }
  const std::string reason = H5Fclose(file.release()) < 0 ? hdf5_reason() : "";
  collectively(comm_, [&] {
    if (!reason.empty()) fail("cannot write {}: {}", label_, reason);
  });
}

void Output::fill_in_turns(std::span<const Piece> pieces, const Progress& progress) const {
  const auto write_shard = [&](const Piece& piece) {
    const Hyperslab shard = own_hyperslab(piece);
    if (std::ranges::count(shard.count, 0) > 0) return;
    const double bytes = [&] {
      const Dataset dataset = dataset_for(inspect().file, piece);
      return has_fixed_places(dataset) ? 0 : room_for(dataset, shard);
    }();
    edit_here(bytes, [&](hid_t file) {
      const Dataset dataset = dataset_for(file, piece);
      piece.array.read_on_host([&](const std::byte* cells) {
        for (const Hyperslab& slab : slabs_of(dataset, shard, piece.array.type().size)) {
          write_slab(dataset, piece.array.type(), shard, slab, cells);
        }
      });
      check(H5Dflush(dataset.id));
    });
  };
  for (int turn = 0; turn < ranks_; ++turn) {
    collectively(comm_, [&] {
      if (turn == rank_) std::ranges::for_each(pieces, write_shard);
    });
    if (progress) progress(static_cast<double>(turn + 1) / ranks_);
  }
}

void Output::fill(std::span<const Piece> pieces, const Progress& progress) {
  guarded([&] {
    if (Handle file = open_together(pieces); file.valid()) {
      fill_together(std::move(file), pieces, progress);
    } else {
      fill_in_turns(pieces, progress);
    }
  });
}

void Output::commit() {
  guarded([&] { temporary_.publish(); });
}

}  // namespace selvage::detail::io
