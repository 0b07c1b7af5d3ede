// Conway's Life on a torus, with a byte a cell. A step is one generation.
#include <algorithm>
#include <cstdint>
#include <map>
#include <selvage/selvage.hpp>

#include "driver/app.hpp"
#include "driver/whole_file.hpp"
#include "pattern.hpp"

namespace life {

namespace {

namespace sv = selvage;
namespace driver = sv::driver;
using Cells = sv::Array<std::uint8_t>;

sv::Plan generations(const Cells& cells, const sv::CompileOptions& options) {
  sv::Program program;
  const auto w = sv::neighbors(program.input(cells), sv::Stencil::box(1), sv::Boundary::periodic());
  const auto around = w(-1, -1) + w(-1, 0) + w(-1, 1) + w(0, -1) + w(0, 1) + w(1, -1) + w(1, 0) + w(1, 1);
  // Three neighbours, or two and the cell itself.
  program.output(cells, sv::cast<std::uint8_t>((around | w(0, 0)) == 3));
  return program.compile(options);
}

sv::Index population_of(const Cells& cells) {
  sv::Program program;
  const auto count = program.output(sv::sum(sv::cast<sv::Index>(program.input(cells))));
  program.compile().run();
  return count.item();
}

/// The pattern in the middle of the grid, which is where four shards meet.
Cells cells_of(const Pattern& pattern, const sv::Grid& grid) {
  Cells cells(grid);
  const auto shard = Kokkos::create_mirror_view(sv::view<2>(cells));
  const sv::Box own = grid.owned();
  const sv::Index top = (grid.shape()[0] - pattern.rows) / 2 - own.lo[0];
  const sv::Index left = (grid.shape()[1] - pattern.columns) / 2 - own.lo[1];
  for (const Run& run : pattern.runs) {
    if (top + run.row < 0 || top + run.row >= own.extent(0)) continue;
    const sv::Index end = std::min(left + run.column + run.length, own.extent(1));
    for (sv::Index j = std::max<sv::Index>(left + run.column, 0); j < end; ++j) shard(top + run.row, j) = 1;
  }
  Kokkos::deep_copy(sv::view<2>(cells), shard);
  return cells;
}

/// A pattern with LifeWiki's populations on the unbounded plane, by generation.
struct Known {
  std::string name;
  std::string rle;
  std::map<sv::Index, double> populations;
};

std::vector<Known> known_patterns() {
  return {{"r-pentomino", "b2o$2o$bo!", {{1103, 116}}},
          {"acorn", "bo$3bo$2o2b3o!", {{4408, 1057}, {5206, 633}}},
          {"diehard", "6bo$2o$bo3b3o!", {{130, 0}}}};
}

Pattern pattern_from(const std::string& name) {
  for (const Known& known : known_patterns()) {
    if (known.name == name) return parse_pattern(known.rle, name);
  }
  constexpr std::size_t most_bytes = 16 << 20;
  return parse_pattern(driver::read_text(name, most_bytes), name);
}

driver::Simulation start(const driver::Settings& settings) {
  const Pattern pattern = pattern_from(settings.text("pattern"));
  const sv::Index n = settings.integer("size");
  if (const sv::Index side = std::max(pattern.rows, pattern.columns); side > n) {
    settings.refuse("size", "the pattern needs " + std::to_string(side) + " at least");
  }
  const Cells cells = cells_of(pattern, settings.grid({n, n}, 2));
  driver::Simulation simulation = {
      .plan = generations(cells, settings.compile_options()),
      .state = {{"cells", cells}},
      .fields = [=] { return driver::Arrays{{"cells", cells}}; },
      .results = [=](sv::Index /*step*/) { return driver::Numbers{{"population", population_of(cells)}}; },
      .identity = {{"pattern_checksum", sv::Index{sv::checksum(cells)}}}};
  for (const Known& known : known_patterns()) {
    const auto found = known.populations.find(settings.integer("steps"));
    if (found == known.populations.end() || pattern != parse_pattern(known.rle, known.name)) continue;
    simulation.verify = [cells, expected = found->second] {
      return std::vector<driver::Check>{
          {"population", static_cast<double>(population_of(cells)), expected, 0}};
    };
  }
  return simulation;
}

}  // namespace

}  // namespace life

int main(int argc, char** argv) {
  return selvage::driver::run(
      {.name = "life",
       .summary = "Plays Conway's Life on a torus.",
       .keys = {{"size", 512, "The cells along each axis", 1, life::most_side},
                {.name = "pattern",
                 .fallback = "r-pentomino",
                 .help = "An RLE or plaintext file, or r-pentomino, acorn or diehard",
                 .choices = {"r-pentomino", "acorn", "diehard"},
                 .use = selvage::driver::Key::Use::input},
                selvage::driver::steps_per_exchange_key(0)},
       .steps = 1103,
       .cases =
           "the R-pentomino at step 1103 (size 512), the acorn at 4408 and 5206 (size 3072), and diehard at "
           "130 (size 64)",
       .start = life::start},
      argc, argv);
}
