#include <hdf5.h>

#include <array>

#include "command.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  using namespace selvage::command;
  const std::array commands = {rotate_command(), slice_command(), info_command(), plan_command()};
  const Invocation invocation = parse(commands, argc, argv);
  const std::string name = invocation.command != nullptr ? "selvage " + invocation.command->name : "selvage";
  return run_program(name, invocation, [&] {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    invocation.command->run(invocation.arguments);
  });
}
