#pragma once

#include <string>
#include <vector>

#include "io/file/atomic_file.hpp"
#include "io/series/description.hpp"

namespace selvage::detail::io {

/// The XML file through which ParaView and VisIt read a series. One rank writes it, and a record costs only
/// its own text: as with the series itself, two copies take turns at the path.
class XdmfFile {
 public:
  /// `series` is the path of the file that it describes.
  XdmfFile(const std::string& series, AtomicFile::Existing existing);

  [[nodiscard]] const std::string& temporary_path() const { return file_.path(); }

  /// Puts a file for those records at the path, unless the series' mesh has no axes or more than three. Each
  /// call has the times of the one before, and perhaps more.
  void publish(const SeriesDescription& description, const std::vector<double>& times);

 private:
  /// The records that a copy has, and where their text ends.
  struct Extent {
    std::size_t records = 0;
    std::uint64_t end = 0;
  };

  std::string series_name_;  ///< as XML text
  AtomicFile file_;
  bool has_begun_ = false;
  Extent published_;
  Extent twin_;
};

/// See `Series::xdmf_path`.
[[nodiscard]] std::string xdmf_path_of(const std::string& series);

}  // namespace selvage::detail::io
