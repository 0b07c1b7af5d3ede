#include <selvage/io/checkpoint.hpp>

#include <array>

#include "comm/context/ledger.hpp"
#include "exchange/collective.hpp"
#include "io/checkpoint/checkpoint_format.hpp"
#include "io/file/checksum.hpp"

namespace selvage {

namespace {

namespace io = detail::io;
using detail::CheckpointContents;
using detail::Datum;
using detail::fail;

constexpr std::size_t longest_entry_name = 200;
constexpr std::size_t longest_entry_text = 10000;

void require_entry_name(const std::string& name) {
  io::require_no_null(name);
  if (name.empty() || name == "." || name.size() > longest_entry_name ||
      name.find('/') != std::string::npos) {
    fail("{} cannot name an entry; give 1 to {} bytes with no slash", io::in_quotes(name),
         longest_entry_name);
  }
}

/// Checks the entries, and returns them in words.
std::string entries_text(const std::map<std::string, Datum>& entries) {
  std::string text;
  for (const auto& [name, datum] : entries) {
    require_entry_name(name);
    if (const auto* const words = std::get_if<std::string>(&datum)) {
      io::require_no_null(*words);
      if (words->size() > longest_entry_text) {
        fail("the text of {} has {} bytes, but the most is {}; keep longer ones in an array",
             io::in_quotes(name), words->size(), longest_entry_text);
      }
    }
    text += fmt::format(", {} = {}", io::printable(name), io::datum_text(datum));
  }
  return text;
}

std::string arrays_text(MPI_Comm comm, const CheckpointContents& contents) {
  std::string text;
  for (const auto& [name, x] : contents.arrays) {
    require_entry_name(name);
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(comm, x.grid().comm(), &relation);
    if (relation == MPI_UNEQUAL) {
      fail("the array {} lies on other ranks than the checkpoint; give both one communicator",
           io::in_quotes(name));
    }
    text += fmt::format(", {} of {} {}", io::printable(name), detail::shape_text(x.shape()),
                        detail::to_string(x.type()));
  }
  return text;
}

/// Runs the `work` of a public call, once all ranks have described the same state.
void run_on_checkpoint(const char* call, MPI_Comm comm, const std::string& path,
                       const CheckpointContents& contents, const std::function<void()>& work) {
  if (!detail::mpi_is_running()) fail("{}: MPI is not running; call it while a Runtime lives", call);
  if (comm == MPI_COMM_NULL) fail("{}: the communicator is MPI_COMM_NULL; give one that has this rank", call);
  const io::QuietErrors quiet;
  const auto in_call = [&](const auto& part) {
    try {
      return part();
    } catch (const Error& error) {
      fail("{}: {}", call, error.what());
    }
  };
  const auto describe = [&] {
    io::require_no_null(path);
    std::ignore = entries_text(contents.values);
    return detail::Call::of(
        call, io::in_quotes(path) + arrays_text(comm, contents) + entries_text(contents.settings));
  };
  detail::begin_call(comm, call, [&] { return in_call(describe); });
  in_call(work);
}

}  // namespace

void Checkpoint::add(const std::string& name, const detail::AnyArray& array) {
  if (!array) fail("Checkpoint::add: the handle for {} is empty; give an array", io::in_quotes(name));
  contents_.arrays[name] = array;
}

const Datum& Checkpoint::value(const std::string& name, const Datum& like) const {
  if (!contains(name)) {
    fail("Checkpoint::get: there is no value {}; set it, or load a file that has it", io::in_quotes(name));
  }
  const Datum& found = contents_.values.at(name);
  if (found.index() != like.index()) {
    constexpr std::array types = {"std::int64_t", "double", "std::string"};
    fail("Checkpoint::get: {} is {}, not a {}; get it as a {}", io::in_quotes(name), io::datum_text(found),
         types[like.index()], types[found.index()]);
  }
  return found;
}

void Checkpoint::save(const std::filesystem::path& path) const {
  run_on_checkpoint("Checkpoint::save", comm_, path, contents_,
                    [&] { io::save_checkpoint(comm_, contents_, path); });
}

void Checkpoint::load(const std::filesystem::path& path) {
  run_on_checkpoint("Checkpoint::load", comm_, path, contents_,
                    [&] { contents_.values = io::load_checkpoint(comm_, contents_, path); });
}

std::uint32_t checksum(const detail::AnyArray& x) {
  detail::io::ArrayCrc crc(x);
  io::stored_bands(x).gather(x, [&](const Box& band, const std::byte* cells) { crc.add(band, cells); });
  return crc.total();
}

}  // namespace selvage
