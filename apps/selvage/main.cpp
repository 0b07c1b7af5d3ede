#include <hdf5.h>
#include <mpi.h>

#include <array>
#include <cstdio>
#include <selvage/exchange/runtime.hpp>
#include <selvage/geometry/error.hpp>

#include "parser.hpp"
#include "printing.hpp"
#include "signals.hpp"

namespace selvage::command {

namespace {

constexpr int failure = 1;
constexpr int wrong_usage = 2;

int run(int argc, char** argv) {
  const std::array commands = {rotate_command(), slice_command(), info_command()};
  const Invocation invocation = parse(commands, argc, argv);
  const std::string name = invocation.command != nullptr ? "selvage " + invocation.command->name : "selvage";
  try {
    if (!invocation.mistake.empty()) throw UsageError(invocation.mistake);
    if (invocation.answer.empty()) {
      invocation.command->run(invocation.arguments);
    } else {
      print(invocation.answer);
    }
    return 0;
  } catch (const UsageError& error) {
    complain(fmt::format("{0}: {1} (see `{0} --help`)", name, error.what()));
    return wrong_usage;
  } catch (const Error& error) {
    complain(fmt::format("{}: {}", name, error.what()));
    return failure;
  } catch (const std::exception& error) {
    // The other ranks know nothing of this, and would wait for ever.
    std::fprintf(stderr, "%s: rank %d failed: %s\n", name.c_str(), world_rank(), error.what());
    return MPI_Abort(MPI_COMM_WORLD, failure);
  }
}

}  // namespace

}  // namespace selvage::command

int main(int argc, char** argv) {
  try {
    // It gets no arguments, since Kokkos would answer --help itself.
    const selvage::Runtime runtime;
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    selvage::command::handle_signals();
    return selvage::command::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "selvage: %s\n", error.what());
    return selvage::command::failure;
  }
}
