#include "printing.hpp"
#include "wording.hpp"

#include <mpi.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>
#include <selvage/exchange/collectively.hpp>

namespace selvage::command {

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

void print(const std::string& text) {
  collectively(MPI_COMM_WORLD, [&] {
    if (world_rank() == 0 && (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)) {
      wording::fail("cannot write to standard output: {}", std::strerror(errno));
    }
  });
}

void complain(const std::string& line) {
  if (world_rank() == 0) std::fputs((line + "\n").c_str(), stderr);
}

std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string table_text(const std::vector<Row>& rows) {
  // One long cell should not push every row apart.
  constexpr std::size_t widest = 40;
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::clamp(row[c].size(), widths[c], widest);
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      if (widths[c] > 0) text += fmt::format("  {:{}}", wording::printable(row[c]), widths[c]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string counted(Index count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace selvage::command
