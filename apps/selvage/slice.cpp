#include "command.hpp"
#include "transform.hpp"

namespace selvage::command {

namespace {

constexpr const char* slice_notes =
    R"(A range is START:END:STEP, as in NumPy: END is left out, each part is optional,
and a negative bound counts from the end. Axes past the last range are whole.
A bound outside the axis is an error, and STEP must be positive.

Alone, --range writes the slice under the dataset's base name, with its netCDF
coordinates sliced too. With --axis, --left and --right it writes L + R + 1
slices from one exchange: on that axis, result i (leftL is 0) is
x[START + i : END - (L + R) + i : STEP]. Every result keeps the dataset's type
and attributes, and has coordinates of its own along that axis.

Examples:
  selvage slice in.nc /T --range :,0:8,::2,-32: -o out.nc
  mpirun -np 4 selvage slice in.nc /T --range :: --axis lat --left 1 --right 1 -o out.h5)";

void slice(const Arguments& arguments) {
  const bool several = asks_for_several(arguments);
  if (several != arguments.has("--axis")) {
    misuse(
        "--axis goes with --left and --right; give it with them for several slices, or none of them for one");
  }
  Request request(several ? Request::Kind::multi_slice : Request::Kind::slice, arguments);
  request.bounds = bounds_of(arguments.text("--range"));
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
