#include "io/file/output.hpp"

#include <algorithm>

#include "base/abandon.hpp"
#include "base/arithmetic.hpp"
#include "comm/transport/mpi_check.hpp"
#include "exchange/collective.hpp"
#include "geometry/box_set.hpp"
#include "io/file/classic_header.hpp"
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

/// Whether `allocate` can give it fixed places without writing all of its cells.
bool can_allocate(const Dataset& dataset) {
  return dataset.may_lack_cells() && dataset.filters().empty() &&
         (dataset.layout == H5D_CHUNKED || dataset.layout == H5D_CONTIGUOUS);
}

/// Allocates the space of a region that is about to be written, by writing one cell of each of its chunks.
/// netCDF-C has no call for that.
void allocate(const Dataset& dataset, const Hyperslab& region) {
  if (product(region.count) == 0) return;
  const std::vector<std::byte> zero(dataset.cell_size());
  const Extents one(region.count.size(), 1);
  for (const Hyperslab& part :
       dataset.chunk.empty() ? std::vector{region} : cut_at_chunks(region, dataset.chunk)) {
    check(H5Dwrite(dataset.id, dataset.type, space_of(one), select(dataset.id, {part.start, one}),
                   H5P_DEFAULT, zero.data()));
  }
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

/// On closing, HDF5 cuts off what it has not used.
void reserve_room(const AtomicFile& temporary, double bytes) {
  constexpr double more_than_any_disk = 0x1p63;
  temporary.reserve(static_cast<std::uint64_t>(std::min(bytes, more_than_any_disk)));
}

Dataset stored_dataset(hid_t file, const std::string& name, const std::string& label) {
  return {own(H5Dopen2(file, stored_name(file, name).c_str(), H5P_DEFAULT)),
          fmt::format("{} in {}", in_quotes(full_name(name)), label)};
}

Hyperslab region_of(const Grid& grid, const Extents& origin) {
  return hyperslab_of(box_of(grid.shape()), origin);
}

}  // namespace

void create_file(const AtomicFile& temporary, double bytes) {
  reserve_room(temporary, bytes);
  const Handle properties = ordered_properties(H5P_FILE_CREATE);
  check(H5Fclose(check(H5Fcreate(temporary.path().c_str(), H5F_ACC_TRUNC, properties, temporary_access()))));
}

void edit_file(const AtomicFile& temporary, double bytes, const std::function<void(hid_t)>& change) {
  reserve_room(temporary, bytes);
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

/// An open file of either kind, whose variables are just as they are stored. It may be none.
class Output::Opened {
 public:
  Opened() = default;
  Opened(Handle file, std::string label) : file_(std::move(file)), label_(std::move(label)) {}

  Opened(const std::string& path, std::string label, bool is_classic, bool writable)
      : label_(std::move(label)) {
    if (is_classic) {
      classic_ = open_netcdf(Descriptor(path, O_RDONLY), writable);
    } else {
      file_ = writable ? own(H5Fopen(path.c_str(), H5F_ACC_RDWR, temporary_access()))
                       : open_input(path, label_).file;
    }
  }

  [[nodiscard]] Netcdf& classic() const { return *classic_; }

  [[nodiscard]] Variable variable(const std::string& name) const {
    if (!classic_) return Variable(stored_dataset(file_, name, label_));
    const std::optional<Netcdf::Entry> entry = classic_->find(full_name(name));
    if (!entry) throw LibraryError(in_quotes(name) + " is gone");
    return {classic_, *entry, fmt::format("{} in {}", in_quotes(full_name(name)), label_)};
  }

  void close() {
    if (classic_) classic_->close();
    if (file_.valid()) check(H5Fclose(file_.release()));
  }

 private:
  Handle file_;
  std::shared_ptr<Netcdf> classic_;
  std::string label_;
};

Output::Output(MPI_Comm comm, const std::string& path, const std::string& label, Start start,
               const AtomicFile::Announce& announce)
    : comm_(comm),
      rank_(comm_rank(comm)),
      ranks_(comm_size(comm)),
      label_(label),
      temporary_(comm, path, label,
                 start == Start::only_new ? AtomicFile::Existing::refuse : AtomicFile::Existing::replace,
                 announce) {
  if (start == Start::copy) {
    copy_target();
  } else {
    on_rank_zero(comm,
                 [&] { attempt("write " + label_, [&] { create_file(temporary_, structure_bytes); }); });
  }
}

Output::~Output() {
  // HDF5 closes everything when MPI stops, and may since have given its numbers to other objects.
  if (!mpi_is_running() && !changes_.empty()) abandon(new (std::nothrow) std::vector(std::move(changes_)));
}

void Output::copy_target() {
  std::array kind = {false, false};
  on_rank_zero(comm_, [&] {
    const Source locked_against_writers(target(), label_);
    temporary_.copy_target();
    kind = {!locked_against_writers.is_netcdf(), is_classic_netcdf(temporary_.path())};
  });
  broadcast(comm_, 0, kind.data(), sizeof(kind));
  is_plain_ = kind[0];
  is_classic_ = kind[1];
}

void Output::expect_many_commits() { has_many_commits_ = keeps_twin_ = true; }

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
  // netCDF-C may open it too, and HDF5 wants all who do so to lock alike.
  return is_plain_ ? open_input(temporary_.path(), label_, temporary_access())
                   : open_input(temporary_.path(), label_);
}

Source Output::source() const {
  require_intact();
  if (is_committed_) return Source(target(), label_);
  return is_classic_ ? Source(temporary_.path(), label_) : Source(inspect(), is_plain_);
}

void Output::examine(const std::function<void(const Input&)>& look) const {
  on_rank_zero(comm_, [&] { attempt("read " + label_, [&] { look(inspect()); }); });
}

std::vector<std::string> Output::define(const Schema& schema, Format format) {
  broadcast(comm_, 0, &format, sizeof(format));
  keeps_twin_ = false;
  is_plain_ = false;
  is_classic_ = format != Format::hdf5 && format != Format::netcdf4;
  std::vector<std::string> names;
  change_on_rank_zero([&] {
    // netCDF-C cannot be told to take no lock.
    const bool can_use_netcdf = SELVAGE_WITH_NETCDF != 0 && has_locks(temporary_.path());
    if (format == Format::hdf5 || (format == Format::netcdf4 && !can_use_netcdf)) {
      edit_file(temporary_, schema.bytes() + structure_bytes,
                [&](hid_t file) { write_hdf5_schema(file, schema); });
      for (const Schema::Variable& variable : schema.variables) names.push_back(variable.name);
      return;
    }
    reserve_room(temporary_, schema.bytes() + structure_bytes);
    names = write_netcdf_schema(Descriptor(temporary_.path(), O_RDONLY), schema, format);
    if (is_classic_) return;
    edit_file(temporary_, schema.bytes() + structure_bytes, [&](hid_t file) {
      for (const std::string& name : names) {
        const Dataset dataset = stored_dataset(file, name, label_);
        if (can_allocate(dataset)) allocate(dataset, {Extents(dataset.shape.size()), dataset.shape});
      }
    });
  });
  std::string list;
  for (const std::string& name : names) list += name + '\0';
  names = split(broadcast_text(comm_, 0, list), '\0');
  names.pop_back();
  return names;
}

void Output::limit_notes() {
  // Past this, making the changes again would hardly be quicker than a copy.
  constexpr std::size_t most_notes = 10000;
  keeps_twin_ = keeps_twin_ && changes_.size() + fillings_.size() <= most_notes;
  if (keeps_twin_) return;
  changes_.clear();
  fillings_.clear();
}

void Output::change_on_rank_zero(const std::function<void()>& change) {
  guarded([&] { on_rank_zero(comm_, [&] { attempt("write " + label_, change); }); });
  changes_.push_back(change);
  limit_notes();
}

void Output::edit(double bytes, const std::function<void(hid_t)>& change) {
  change_on_rank_zero([=, this] { edit_file(temporary_, bytes + structure_bytes, change); });
}

void Output::edit_classic(const std::function<void(Netcdf&)>& change) {
  change_on_rank_zero([=, this] {
    Opened file(temporary_.path(), label_, true, true);
    change(file.classic());
    file.close();
  });
}

void Output::edit_cells(double bytes, const std::function<void(const Finder&)>& change) {
  change_on_rank_zero([=, this] {
    if (!is_classic_) reserve_room(temporary_, bytes + structure_bytes);
    Opened file(temporary_.path(), label_, is_classic_, true);
    change([&](const std::string& name) { return file.variable(name); });
    file.close();
  });
}

void Output::before_removal() {
  keeps_twin_ = keeps_twin_ && fillings_.empty();
  limit_notes();
}

Handle Output::open_together(std::span<const Filling> fillings) const {
  if (is_classic_) return {};
  // One rank needs no MPI-IO, which takes longer to load than most files take to write.
  bool together = ranks_ > 1 && suits_mpi_io(temporary_.path());
  on_rank_zero(comm_, [&] {
    attempt("write " + label_, [&] {
      std::vector<const Filling*> unplaced;
      double bytes = structure_bytes;
      {
        const Input input = inspect();
        for (const Filling& filling : fillings) {
          const Dataset dataset = stored_dataset(input.file, filling.piece.name, label_);
          if (has_fixed_places(dataset)) continue;
          together = together && can_allocate(dataset);
          unplaced.push_back(&filling);
          bytes += room_for(dataset, region_of(filling.grid, filling.piece.origin));
        }
      }
      if (unplaced.empty()) return;
      if (!together) return reserve_room(temporary_, bytes);
      edit_file(temporary_, bytes, [&](hid_t file) {
        for (const Filling* filling : unplaced)
          allocate(stored_dataset(file, filling->piece.name, label_),
                   region_of(filling->grid, filling->piece.origin));
      });
    });
  });
  broadcast(comm_, 0, &together, sizeof(together));
  if (!together) return {};

  const Handle access = temporary_access();
  check(H5Pset_fapl_mpio(access, comm_, MPI_INFO_NULL));
  Handle file(H5Fopen(temporary_.path().c_str(), H5F_ACC_RDWR, access));
  int opened = file.valid() ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &opened, 1, MPI_INT, MPI_SUM, comm_);
  if (opened == 0 || opened == ranks_) return file;
  file.release();  // closing it would wait for the ranks that failed
  fail("cannot write {}: only {} of {} ranks could open it; choose a directory that all ranks share", label_,
       opened, ranks_);
}

void Output::write(const Filling& filling, const Opened& file, bool together,
                   const Progress& progress) const {
  const Piece& piece = filling.piece;
  // The array's ranks may be in another order than the file's.
  MPI_Comm comm = filling.grid.comm();
  std::array writer = {rank_ == 0 ? Index{comm_rank(comm)} : 0};
  if (!together) all_reduce(comm, writer, MPI_MAX);

  std::unique_ptr<const Variable> variable;
  std::unique_ptr<const Variable> committed;
  Handle memory = piece.type;
  Grain grain;
  collectively(comm_, [&] {
    if (!together && rank_ != 0) return;
    attempt("write " + label_, [&] {
      variable = std::make_unique<Variable>(file.variable(piece.name));
      if (!memory.valid()) memory = memory_type(variable->type, filling.type);
      grain = variable->grain(filling.grid.shape(), filling.type.size, piece.origin);
      if (piece.array) return;
      committed =
          std::make_unique<Variable>(Opened(target(), label_, is_classic_, false).variable(piece.name));
    });
  });
  if (!together) broadcast(comm_, 0, &grain, sizeof(grain));

  const Bands bands(filling.grid, filling.type.size, grain,
                    together ? std::nullopt : std::optional(static_cast<int>(writer[0])), progress);
  const auto put = [&](const Box& band, const std::byte* cells) {
    variable->write(hyperslab_of(band, piece.origin), memory, cells);
  };
  if (piece.array) {
    bands.gather(piece.array, put);
  } else {
    bands.for_each([&](const Box& band, std::byte* room) {
      committed->read(hyperslab_of(band, piece.origin), memory, room);
      put(band, room);
    });
  }
  // Closing the dataset would not report that its last chunks could not be stored.
  if (together) return;
  on_rank_zero(comm_, [&] {
    if (variable->dataset) attempt("write " + label_, [&] { check(H5Dflush(variable->dataset->id)); });
  });
}

void Output::write(std::span<const Filling> fillings, const Progress& progress) const {
  if (fillings.empty()) return;
  Handle shared = open_together(fillings);
  const bool together = shared.valid();
  Opened file(std::move(shared), label_);
  const auto on_writers = [&](const std::function<void()>& work) {
    collectively(comm_, [&] {
      if (together || rank_ == 0) attempt("write " + label_, work);
    });
  };
  if (!together) on_writers([&] { file = Opened(temporary_.path(), label_, is_classic_, true); });
  for (std::size_t f = 0; f < fillings.size(); ++f)
    write(fillings[f], file, together, progress_of_part(progress, f, fillings.size()));
  on_writers([&] { file.close(); });
}

void Output::fill(std::span<const Piece> pieces, const Progress& progress) {
  std::vector<Filling> fillings;
  for (const Piece& piece : pieces) {
    if (piece.array.grid().size() > 0) fillings.push_back({piece, piece.array.grid(), piece.array.type()});
  }
  guarded([&] { write(fillings, progress); });
  for (const Filling& filling : fillings) {
    // The twin gets these cells on a grid of our own, since the array's communicator may be freed before.
    if (!keeps_twin_) break;
    const Piece& piece = filling.piece;
    fillings_.push_back({{piece.name, {}, piece.origin}, Grid(comm_, filling.grid.shape()), filling.type});
  }
  limit_notes();
}

void Output::commit() {
  guarded([&] { temporary_.publish(keeps_twin_); });
  is_committed_ = true;
}

void Output::reopen() {
  guarded([&] {
    const auto changes = std::exchange(changes_, {});
    const auto fillings = std::exchange(fillings_, {});
    is_committed_ = false;
    keeps_twin_ = true;
    if (!temporary_.reopen(has_many_commits_)) return copy_target();
    on_rank_zero(comm_, [&] {
      for (const auto& change : changes) attempt("write " + label_, change);
    });
    write(fillings, {});
  });
}

}  // namespace selvage::detail::io
