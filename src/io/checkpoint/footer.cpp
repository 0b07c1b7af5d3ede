#include "io/checkpoint/footer.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>

#include "base/thresholds.hpp"
#include "geometry/text.hpp"
#include "io/file/checksum.hpp"
#include "io/file/names.hpp"

namespace selvage::detail::io {

namespace {

constexpr std::string_view footer_mark = "SELVAGE1";
constexpr std::uint64_t word_bytes = 8;

std::string little_endian(std::uint64_t word) {
  std::string bytes;
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(word >> shift);
  return bytes;
}

std::string bytes_at(std::ifstream& file, std::uint64_t start, std::uint64_t count) {
  std::string bytes(count, '\0');
  file.seekg(static_cast<std::streamoff>(start)).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

std::uint64_t word_at(std::ifstream& file, std::uint64_t start) {
  const std::string bytes = bytes_at(file, start, word_bytes);
  std::uint64_t word = 0;
  for (std::size_t i = word_bytes; i-- > 0;) word = word << 8 | static_cast<unsigned char>(bytes[i]);
  return word;
}

/// The CRC-32 of the bytes before `end` that are in no range, or none if they are not all there.
std::optional<std::uint32_t> crc_around(std::ifstream& file, std::vector<ByteRange> ranges,
                                        std::uint64_t end) {
  const auto block = static_cast<std::uint64_t>(thresholds.footer_block_bytes);
  ranges.push_back({end, 0});
  std::uint32_t crc = 0;
  std::uint64_t at = 0;
  for (const ByteRange& range : ranges) {
    if (range.start < at || range.start > end || range.bytes > end - range.start) return {};
    for (; at < range.start; at += block)
      crc = crc_of(bytes_at(file, at, std::min(block, range.start - at)), crc);
    at = range.start + range.bytes;
  }
  return file ? std::optional(crc) : std::nullopt;
}

}  // namespace

void append_footer(const AtomicFile& temporary, const std::vector<ByteRange>& cells) {
  std::uint64_t end = std::filesystem::file_size(temporary.path());
  const auto append = [&](const std::string& bytes) {
    temporary.write(end, std::as_bytes(std::span(bytes)));
    end += bytes.size();
  };
  std::string table;
  for (const ByteRange& range : cells) table += little_endian(range.start) + little_endian(range.bytes);
  append(table + little_endian(cells.size()));
  std::ifstream file(temporary.path(), std::ios::binary);
  const std::optional<std::uint32_t> crc = crc_around(file, cells, end);
  if (!crc) fail("cannot read back what was written beside {}", in_quotes(temporary.target()));
  append(little_endian(*crc) + std::string(footer_mark));
}

FooterState check_footer(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error || size < 3 * word_bytes) return FooterState::absent;
  std::ifstream file(path, std::ios::binary);
  if (bytes_at(file, size - word_bytes, word_bytes) != footer_mark) return FooterState::absent;

  const std::uint64_t table_end = size - 3 * word_bytes;
  const std::uint64_t count = word_at(file, table_end);
  if (count > table_end / (2 * word_bytes)) return FooterState::broken;
  std::vector<ByteRange> ranges;
  for (std::uint64_t at = table_end - 2 * word_bytes * count; at < table_end; at += 2 * word_bytes) {
    ranges.push_back({word_at(file, at), word_at(file, at + word_bytes)});
    if (ranges.back().start > size || ranges.back().bytes == 0) return FooterState::broken;
  }
  const std::uint64_t crc = word_at(file, table_end + word_bytes);
  return crc_around(file, ranges, table_end + word_bytes) == crc ? FooterState::intact : FooterState::broken;
}

}  // namespace selvage::detail::io
