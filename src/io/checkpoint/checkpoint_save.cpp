#include <algorithm>

#include "exchange/collective.hpp"
#include "io/checkpoint/checkpoint_format.hpp"
#include "io/checkpoint/footer.hpp"
#include "io/file/checksum.hpp"
#include "io/file/output.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

/// More than HDF5 needs beside the cells. It does not recover from a disk that fills while it closes a file.
double manifest_room(const CheckpointContents& contents) {
  constexpr double per_entry = 32 << 10;
  return per_entry * (2 + contents.arrays.size() + contents.settings.size() + contents.values.size());
}

/// Makes the datasets, and returns where the cells of each start in the file.
std::vector<std::uint64_t> lay_out_arrays(const AtomicFile& temporary, const CheckpointContents& contents) {
  double bytes = manifest_room(contents);
  create_file(temporary, bytes);
  for (const auto& [name, x] : contents.arrays) bytes += x.grid().size() * x.type().size;
  std::vector<std::uint64_t> starts;
  edit_file(temporary, bytes, [&](hid_t file) {
    for (const auto& [name, x] : contents.arrays) {
      starts.push_back(
          H5Dget_offset(create_dataset(file, checkpoint_dataset(name), stored_type(x.type()), x.shape())));
    }
  });
  return starts;
}

}  // namespace

void save_checkpoint(MPI_Comm comm, const CheckpointContents& contents, const std::string& path) {
  const std::string label = in_quotes(path);
  const auto edit = [&](const std::function<void()>& work) {
    on_rank_zero(comm, [&] { attempt("write " + label, work); });
  };
  edit([&] { AtomicFile::remove_leftovers(path); });
  AtomicFile temporary(comm, path, label, AtomicFile::Existing::replace, {});
  std::vector<std::uint64_t> starts(contents.arrays.size());
  edit([&] { starts = lay_out_arrays(temporary, contents); });
  broadcast(comm, 0, starts.data(), starts.size() * sizeof(starts[0]));

  Manifest manifest = {contents.settings, contents.values, {}};
  std::vector<ByteRange> ranges;
  for (const auto& [name, x] : contents.arrays) {
    const std::uint64_t start = starts[manifest.checksums.size()];
    if (x.grid().size() > 0) ranges.push_back({start, x.grid().size() * x.type().size});
    ArrayCrc crc(x);
    stored_bands(x).gather(x, [&](const Box& band, const std::byte* cells) {
      crc.add(band, cells);
      for_each_run(band, x.shape(), x.type().size,
                   [&](std::uint64_t offset, std::size_t at, std::size_t bytes) {
                     temporary.write(start + offset, {cells + at, bytes});
                   });
    });
    manifest.checksums[name] = std::int64_t{crc.total()};
  }

  // Rank 0 is about to set the file's length, which it must not do from a stale copy on a network disk.
  temporary.flush();
  edit([&] {
    edit_file(temporary, manifest_room(contents), [&](hid_t file) { write_manifest(file, manifest); });
    std::ranges::sort(ranges, {}, &ByteRange::start);
    append_footer(temporary, ranges);
  });
  temporary.publish();
}

}  // namespace selvage::detail::io
