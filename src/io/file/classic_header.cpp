#include "io/file/classic_header.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <vector>

#include "base/text.hpp"
#include "io/file/descriptor.hpp"

namespace selvage::detail::io {

namespace {

/// Walks a header, as the netCDF Users Guide specifies it. Its numbers are kept as long doubles, which hold
/// any of them exactly and do not overflow.
class ClassicHeader {
 public:
  ClassicHeader(int descriptor, off_t size, const std::string& label)
      : descriptor_(descriptor), size_(size), label_(label) {}

  /// Where the last cell of any variable ends.
  long double end_of_data() {
    const auto version = static_cast<int>(std::fmod(number(4), 256));
    count_bytes_ = version == 5 ? 8 : 4;
    const long double records = number(count_bytes_);
    std::vector<long double> lengths;
    for (Index left = list_length(); left > 0; --left) {
      skip_name();
      lengths.push_back(number(count_bytes_));
    }
    skip_attributes();

    long double end = 0;
    long double end_of_first_record = 0;
    std::vector<long double> record_parts;
    for (Index left = list_length(); left > 0; --left) {
      skip_name();
      long double bytes = 1;
      bool has_records = false;
      for (Index axes = count(most_axes); axes > 0; --axes) {
        const long double length = lengths[count(std::ssize(lengths) - 1)];
        has_records = has_records || length == 0;
        bytes *= std::max(length, 1.0L);
      }
      skip_attributes();
      bytes *= type_size();
      at_ += count_bytes_;
      long double& furthest = has_records ? end_of_first_record : end;
      furthest = std::max(furthest, number(version == 1 ? 4 : 8) + bytes);
      if (has_records) record_parts.push_back(bytes);
    }
    long double record_bytes = 0;
    for (const long double part : record_parts)
      record_bytes += record_parts.size() == 1 ? part : padded(part);
    return records == 0 ? end : std::max(end, end_of_first_record + (records - 1) * record_bytes);
  }

 private:
  // These are netCDF-C's own limits, which it does not check on reading.
  static constexpr Index longest_name = 256;
  static constexpr Index most_axes = 1024;

  static long double padded(long double bytes) { return 4 * std::ceil(bytes / 4); }

  [[noreturn]] void refuse() const {
    fail("{} is classic netCDF, but its header is truncated or damaged; copy or write it again", label_);
  }

  long double number(int bytes) {
    std::array<unsigned char, 8> digits = {};
    if (::pread(descriptor_, digits.data(), bytes, at_) != bytes) refuse();
    at_ += bytes;
    long double value = 0;
    for (int i = 0; i < bytes; ++i) value = 256 * value + digits[i];
    return value;
  }

  Index count(Index most) {
    const long double value = number(count_bytes_);
    if (value > static_cast<long double>(most)) refuse();
    return static_cast<Index>(value);
  }

  Index list_length() {
    at_ += 4;
    return count(size_ / 8);
  }

  int type_size() {
    constexpr std::array sizes = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const long double type = number(4);
    if (type < 1 || type >= sizes.size()) refuse();
    return sizes[static_cast<int>(type)];
  }

  void skip(Index bytes) { at_ += static_cast<off_t>(padded(static_cast<long double>(bytes))); }
  void skip_name() { skip(count(longest_name)); }

  void skip_attributes() {
    for (Index left = list_length(); left > 0; --left) {
      skip_name();
      const int size = type_size();
      skip(size * count(size_ / size));
    }
  }

  int descriptor_;
  off_t size_;
  const std::string& label_;
  off_t at_ = 0;
  int count_bytes_ = 4;
};

}  // namespace

bool is_classic_netcdf(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return false;
  std::string start(4, '\0');
  if (::read(Descriptor(path, O_RDONLY), start.data(), start.size()) != std::ssize(start)) return false;
  return start == "CDF\x01" || start == "CDF\x02" || start == "CDF\x05";
}

void require_whole_classic_file(int descriptor, const std::string& label) {
  struct stat status{};
  ::fstat(descriptor, &status);
  const long double end = ClassicHeader(descriptor, status.st_size, label).end_of_data();
  if (end <= static_cast<long double>(status.st_size)) return;
  fail("{} is truncated: it ends before its data does; copy or write it again", label);
}

}  // namespace selvage::detail::io
