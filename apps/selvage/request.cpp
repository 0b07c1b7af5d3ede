#include "request.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "io/file/names.hpp"
#include "program.hpp"

namespace selvage::command {

namespace {

using detail::io::in_quotes;

/// More results than this are a slip of the finger.
constexpr Index most_per_side = 10000;

Index side_of(const Arguments& arguments, const std::string& name) {
  const Index cells = arguments.integer(name);
  if (cells < 0 || cells > most_per_side) {
    misuse("{} is {}, but each step makes a result; give a number from 0 to {}", name, cells, most_per_side);
  }
  return cells;
}

Index result_number(const Request& request, const std::string& name) {
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const Index distance = std::min(as_integer(name.substr(digits)).value_or(0), most_per_side + 1);
  const Index number = request.left + (name.starts_with("left") ? -distance : distance);
  const Index last = request.left + request.right;
  if (number < 0 || number > last || request.result_name(number) != name) {
    misuse("--keep has {}, but the results are {} to {}", in_quotes(name), request.result_name(0),
           request.result_name(last));
  }
  return number;
}

std::vector<Index> kept_results(const Request& request, const Arguments& arguments) {
  if (arguments.has("--keep")) {
    std::set<Index> numbers;
    for (const std::string& name : items_of(arguments.text("--keep")))
      numbers.insert(result_number(request, name));
    return {numbers.begin(), numbers.end()};
  }
  std::vector<Index> numbers(request.left + request.right + 1);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

detail::io::Format format_from(const std::string& name) {
  using enum detail::io::Format;
  const std::map<std::string, detail::io::Format> formats = {
      {"netcdf4", netcdf4}, {"classic", classic}, {"64bit-offset", offset64}, {"cdf5", cdf5}};
  if (!formats.contains(name))
    misuse("--format is {}; give netcdf4, classic, 64bit-offset or cdf5", in_quotes(name));
  return formats.at(name);
}

}  // namespace

Request::Request(Kind operation, const Arguments& arguments)
    : kind(operation),
      file(arguments.text("FILE")),
      dataset(arguments.text("DATASET")),
      out(arguments.text("--output")),
      by(arguments.integer("--by")),
      left(side_of(arguments, "--left")),
      right(side_of(arguments, "--right")),
      ranks(rank_layout(arguments)),
      overwrite(arguments.has("--overwrite")),
      json(arguments.has("--json")) {
  if (out.empty()) misuse("--output is empty; give a file name");
  if (arguments.has("--format")) format = format_from(arguments.text("--format"));
  if (arguments.has("--axis")) axis = arguments.text("--axis");
  if (is_multi()) {
    keep = kept_results(*this, arguments);
  } else if (arguments.has("--keep")) {
    misuse("--keep chooses among the results of --left and --right; give those too, or leave it out");
  }
  progress = progress_choice(arguments);
}

std::string Request::result_name(Index number) const {
  if (number == left) return "center";
  return number < left ? fmt::format("left{}", left - number) : fmt::format("right{}", number - left);
}

std::vector<Option> with_shared_options(const std::vector<Option>& own) {
  std::vector<Option> options = {
      {"FILE", "", "An HDF5, netCDF or MATLAB 7.3 file", Option::Use::required},
      {"DATASET", "", "A dataset in it, such as /T; `selvage info FILE` lists them", Option::Use::required},
      {"--left", "L", "Make the results leftL ... left1 before center"},
      {"--right", "R", "Make the results right1 ... rightR after center"},
      {"--keep", "NAMES", "Only these results, such as left2,center; the others cost nothing"},
      {"-o,--output", "OUT", "The file to write; it appears only when it is complete", Option::Use::required},
      {"--format", "NAME",
       "netcdf4, classic, 64bit-offset or cdf5; by default netcdf4 for a netCDF input, else HDF5"},
      {"--overwrite", "", "Replace OUT if it exists"},
      {"--ranks", "N,N,...", "The number of ranks along each axis; 0 lets selvage choose"},
      {"--json", "", "Print one JSON object in place of the summary"},
      {"--progress", "", "Show progress from the start, not only after a second"},
      {"--no-progress", "", "Never show progress"},
  };
  options.insert(options.begin() + 2, own.begin(), own.end());
  return options;
}

bool asks_for_several(const Arguments& arguments) {
  return arguments.has("--left") || arguments.has("--right");
}

}  // namespace selvage::command
