#include "command.hpp"
#include "transform.hpp"

namespace selvage::command {

namespace {

constexpr const char* rotate_notes =
    R"(--by K writes numpy.roll(x, -K, axis) under the dataset's base name, with its
netCDF coordinates rotated too. --left and --right write L + R + 1 rotations
from one exchange: left2 is x rotated left by 2, center is x, and right1 is x
rotated right by 1. Every result keeps the dataset's type and attributes, and
has coordinates of its own along the axis, such as lon_left2.

Examples:
  selvage rotate in.nc /T --axis lon --by 64 -o out.nc
  mpirun -np 4 selvage rotate in.nc /T --axis lon --left 2 --right 2 -o out.h5
  mpirun -np 4 selvage rotate in.h5 /u --axis -1 --left 2 --keep left2,center -o out.h5)";

void rotate(const Arguments& arguments) {
  const bool several = asks_for_several(arguments);
  if (several == arguments.has("--by")) {
    misuse("give either --by K for one rotation, or --left L and --right R for several");
  }
  transform(Request(several ? Request::Kind::multi_rotate : Request::Kind::rotate, arguments));
}

}  // namespace

Command rotate_command() {
  const std::vector<Option> options = {
      {"--axis", "A", "The axis: 0 is the first, -1 the last; or a netCDF dimension's name",
       Option::Use::required},
      {"--by", "K", "Rotate left by K cells, or right if K is negative"},
  };
  return {"rotate", "Rotate a dataset along an axis, by one amount or by several",
          with_shared_options(options), rotate_notes, rotate};
}

}  // namespace selvage::command
