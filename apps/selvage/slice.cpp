#include "command.hpp"
#include "io/names.hpp"
#include "transform.hpp"

namespace selvage::command {

namespace {

using detail::io::in_quotes;

constexpr const char* slice_notes =
    R"(A range is START:END:STEP, as in NumPy: END is left out, each part is optional,
and a negative bound counts from the end. Axes past the last range are whole.
A bound outside the axis is an error, and STEP must be positive.

Alone, --range writes the slice under the dataset's base name, with its netCDF
coordinates sliced too. With --axis, --left and --right it writes L + R + 1
slices from one exchange: on that axis, result i (leftL is 0) is
x[START + i : END - (L + R) + i : STEP]. Every result keeps the dataset's type
and attributes.

Examples:
  selvage slice in.nc /T --range :,0:8,::2,-32: -o out.nc
  mpirun -np 4 selvage slice in.nc /T --range : --axis lat --left 1 --right 1 -o out.h5)";

Bounds bounds_from(const std::string& text) {
  std::vector<std::string> parts = items_of(text, ':');
  if (parts.size() == 1 && as_integer(text)) {
    misuse("--range has the single index {}, but a slice keeps its axes; write a range such as 3:4", text);
  }
  const auto refuse = [&] {
    misuse("--range has {}, which is not START:END or START:END:STEP", in_quotes(text));
  };
  if (parts.size() < 2 || parts.size() > 3) refuse();
  parts.resize(3);
  for (const std::string& part : parts) {
    if (!part.empty() && !as_integer(part)) refuse();
  }
  Bounds bounds = {text, as_integer(parts[0]), as_integer(parts[1]), as_integer(parts[2]).value_or(1)};
  if (bounds.step < 1) misuse("--range has {}, but a step must be 1 or more", text);
  return bounds;
}

void slice(const Arguments& arguments) {
  const bool several = asks_for_several(arguments);
  if (several != arguments.has("--axis")) {
    misuse(
        "--axis goes with --left and --right; give it with them for several slices, or none of them for one");
  }
  Request request(several ? Request::Kind::multi_slice : Request::Kind::slice, arguments);
  for (const std::string& text : items_of(arguments.text("--range")))
    request.bounds.push_back(bounds_from(text));
  transform(request);
}

}  // namespace

Command slice_command() {
  const std::vector<Option> options = {
      {"--range", "RANGES", "A range for each axis, such as 0:8,:,::2", Option::Use::required},
      {"--axis", "A", "The axis of --left and --right: a number or a netCDF dimension's name"},
  };
  return {"slice", "Cut a slice out of a dataset, or several that overlap", with_shared_options(options),
          slice_notes, slice};
}

}  // namespace selvage::command
