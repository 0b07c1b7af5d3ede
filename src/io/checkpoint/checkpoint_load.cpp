#include <ranges>
#include <utility>

#include "exchange/collective.hpp"
#include "io/checkpoint/checkpoint_format.hpp"
#include "io/checkpoint/footer.hpp"
#include "io/file/checksum.hpp"
#include "io/file/reading.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

[[noreturn]] void refuse_damage(const std::string& label, const std::string& reason) {
  fail("{} is corrupted: {}; restart from another checkpoint", label, reason);
}

/// Collective. Runs `look` on every rank. In a file that opened, a failure of HDF5 means damage.
void look_into(MPI_Comm comm, const std::string& label, const std::function<void()>& look) {
  collectively(comm, [&] {
    try {
      look();
    } catch (const LibraryError& error) {
      refuse_damage(label, error.what());
    }
  });
}

/// Every way in which the file's settings differ from the program's, in one message.
void require_same_settings(const Manifest& manifest, const CheckpointContents& contents,
                           const std::string& label) {
  std::map<std::string, std::pair<std::string, std::string>> both;
  for (const auto& [name, datum] : manifest.settings) both[name].first = datum_text(datum);
  for (const auto& [name, datum] : contents.settings) both[name].second = datum_text(datum);
  std::vector<std::string> differences;
  for (const auto& [name, texts] : both) {
    const auto& [saved, wanted] = texts;
    if (saved == wanted) continue;
    differences.push_back(fmt::format("{} is {} there but {} here", name, saved.empty() ? "not set" : saved,
                                      wanted.empty() ? "not set" : wanted));
  }
  if (differences.empty()) return;
  fail("{} does not match this run: {}; restart with the settings that it was saved with", label,
       list_text(differences));
}

template <class Item>
std::vector<std::string> keys_of(const std::map<std::string, Item>& items) {
  const auto keys = std::views::keys(items);
  return {keys.begin(), keys.end()};
}

std::vector<Dataset> matching_datasets(const Input& input, const Manifest& manifest,
                                       const CheckpointContents& contents) {
  if (keys_of(manifest.checksums) != keys_of(contents.arrays)) {
    fail("{} does not match this run: it has the arrays [{}], but this run has [{}]", input.label,
         list_text(keys_of(manifest.checksums)), list_text(keys_of(contents.arrays)));
  }
  std::vector<Dataset> datasets;
  for (const auto& [name, x] : contents.arrays) {
    const Dataset& dataset =
        datasets.emplace_back(own(H5Dopen2(input.file, checkpoint_dataset(name).c_str(), H5P_DEFAULT)),
                              fmt::format("the array {} in {}", in_quotes(name), input.label));
    dataset.require_plain_cells();
    if (dataset.shape != Extents(x.shape()) || cell_type_in(dataset.type) != x.type() ||
        dataset.cell_size() != x.type().size) {
      fail("{} does not match this run: the array {} is {} {} there but {} {} here", input.label,
           in_quotes(name), shape_text(dataset.shape), type_text(dataset.type), shape_text(x.shape()),
           to_string(x.type()));
    }
  }
  return datasets;
}

/// Collective. The CRC-32 of the stored bytes of a dataset that is shaped as `x` is.
std::int64_t crc_of_dataset(const Dataset& dataset, const AnyArray& x, const std::string& label) {
  ArrayCrc crc(x);
  stored_bands(x).for_each([&](const Box& band, std::byte* cells) {
    const Hyperslab region = hyperslab_of(band, {});
    const Handle memory = space_of(region.count);
    if (H5Dread(dataset.id, dataset.type, memory, select(dataset.id, region), H5P_DEFAULT, cells) < 0)
      refuse_damage(label, hdf5_reason());
    crc.add(band, cells);
  });
  return crc.total();
}

}  // namespace

std::map<std::string, Datum> load_checkpoint(MPI_Comm comm, const CheckpointContents& contents,
                                             const std::string& path) {
  const std::string label = in_quotes(path);
  FooterState footer = FooterState::absent;
  collectively(comm, [&] {
    footer = check_footer(path);
    if (footer == FooterState::broken)
      refuse_damage(label, "its structure and settings do not match their checksum");
  });
  Input input;
  Manifest manifest;
  std::vector<Dataset> datasets;
  look_into(comm, label, [&] {
    input = open_input(path);
    require_known_version(input);
    if (footer == FooterState::absent) {
      fail("{} is truncated, or was changed by another program: the checksum at its end is missing", label);
    }
    manifest = read_manifest(input);
    require_same_settings(manifest, contents, label);
    datasets = matching_datasets(input, manifest, contents);
  });
  // Another job may have put a new checkpoint there while the ranks opened it.
  std::string checksums;
  for (const auto& entry : manifest.checksums) checksums += fmt::format(" {}", datum_text(entry.second));
  const std::string first = broadcast_text(comm, 0, checksums);
  collectively(comm, [&] {
    if (checksums != first) fail("{} was replaced while it was being opened; load it again", label);
  });

  auto dataset = datasets.begin();
  for (const auto& [name, x] : contents.arrays) {
    if (Datum(crc_of_dataset(*dataset++, x, label)) == manifest.checksums.at(name)) continue;
    refuse_damage(label,
                  fmt::format("the cells of the array {} do not match their checksum", in_quotes(name)));
  }
  dataset = datasets.begin();
  for (const auto& [name, x] : contents.arrays)
    Reading(Variable(std::move(*dataset++)), x.type(), {}).fill(x);
  return std::move(manifest.values);
}

}  // namespace selvage::detail::io
