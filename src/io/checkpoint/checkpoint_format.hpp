// Where things are in a checkpoint's HDF5 file. docs/reference/files.md describes the same.
#pragma once

#include <map>
#include <selvage/io/checkpoint.hpp>
#include <string>

#include "io/file/bands.hpp"
#include "io/file/input.hpp"

namespace selvage::detail::io {

/// All that a checkpoint holds but its cells.
struct Manifest {
  std::map<std::string, Datum> settings;
  std::map<std::string, Datum> values;
  std::map<std::string, Datum> checksums;  ///< of each array
};

/// The dataset of the array with that name.
[[nodiscard]] std::string checkpoint_dataset(const std::string& name);

void write_manifest(hid_t file, const Manifest& manifest);

/// Throws unless the file is a checkpoint of a version that this release reads.
void require_known_version(const Input& input);

[[nodiscard]] Manifest read_manifest(const Input& input);

/// An integer, a double with every digit, or a string in quotes.
[[nodiscard]] std::string datum_text(const Datum& datum);

/// Collective. See Checkpoint.
void save_checkpoint(MPI_Comm comm, const CheckpointContents& contents, const std::string& path);

/// Collective. Returns the file's values.
[[nodiscard]] std::map<std::string, Datum> load_checkpoint(MPI_Comm comm, const CheckpointContents& contents,
                                                           const std::string& path);

/// The bands of an array that is stored as its row-major bytes.
[[nodiscard]] inline Bands stored_bands(const AnyArray& x) {
  return {x.grid(), x.type().size, grain_of(x.shape(), x.type().size)};
}

}  // namespace selvage::detail::io
