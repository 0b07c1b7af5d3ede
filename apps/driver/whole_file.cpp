#include "whole_file.hpp"

#include <cerrno>
#include <cstring>

#include "exchange/collective.hpp"
#include "geometry/text.hpp"
#include "io/file/atomic_file.hpp"
#include "io/file/names.hpp"
#include "printing.hpp"

namespace selvage::driver {

namespace {

std::string text_of_file(const std::string& path, std::size_t most_bytes) {
  const std::string label = detail::io::in_quotes(path);
  const detail::io::Descriptor file(path, O_RDONLY);
  if (file < 0) detail::fail("cannot read {}: {}", label, std::strerror(errno));
  std::string text;
  for (std::string block(1 << 16, '\0');;) {
    const ssize_t count = ::read(file, block.data(), block.size());
    if (count < 0) detail::fail("cannot read {}: {}", label, std::strerror(errno));
    if (count == 0) break;
    text.append(block, 0, count);
    if (text.find('\0', text.size() - count) != std::string::npos) {
      detail::fail("{} is not UTF-8 text; if it is UTF-16, save it again as UTF-8", label);
    }
    if (text.size() > most_bytes) {
      detail::fail("{} is too long; the most is {}", label,
                   detail::bytes_text(static_cast<double>(most_bytes)));
    }
  }
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

}  // namespace

std::string read_text(const std::string& path, std::size_t most_bytes) {
  std::string text;
  detail::collectively(MPI_COMM_WORLD, [&] {
    if (command::world_rank() == 0) text = text_of_file(path, most_bytes);
  });
  return detail::broadcast_text(MPI_COMM_WORLD, 0, std::move(text));
}

void write_whole(const std::string& path, const std::function<std::string()>& make) {
  using detail::io::AtomicFile;
  detail::collectively(MPI_COMM_WORLD, [&] {
    if (command::world_rank() != 0) return;
    const std::string bytes = make();
    AtomicFile::remove_leftovers(path);
    AtomicFile draft(MPI_COMM_SELF, path, detail::io::in_quotes(path), AtomicFile::Existing::replace, {});
    draft.write(0, std::as_bytes(std::span(bytes)));
    draft.publish();
  });
}

}  // namespace selvage::driver
