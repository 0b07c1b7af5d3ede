#include "program.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <selvage/exchange/runtime.hpp>
#include <selvage/geometry/error.hpp>

#include "printing.hpp"
#include "signals.hpp"
#include "wording.hpp"

namespace selvage::command {

namespace {

constexpr int failure = 1;
constexpr int wrong_usage = 2;

int obey(const std::string& name, const Invocation& invocation, const std::function<void()>& work) {
  try {
    if (!invocation.mistake.empty()) throw UsageError(invocation.mistake);
    if (invocation.answer.empty()) {
      work();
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

int run_program(const std::string& name, const Invocation& invocation, const std::function<void()>& work) {
  try {
    // It gets no arguments, since Kokkos would answer --help itself.
    const Runtime runtime;
    handle_signals();
    return obey(name, invocation, work);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
    return failure;
  }
}

std::vector<Index> rank_layout(const Arguments& arguments) {
  std::vector<Index> ranks = arguments.counts("--ranks");
  if (ranks.empty()) return ranks;
  Index unplaced = world_size();
  bool divides = true;
  for (const Index count : ranks) {
    divides = divides && (count == 0 || unplaced % count == 0);
    unplaced /= std::max<Index>(count, 1);
  }
  if (divides && (unplaced == 1 || std::ranges::count(ranks, 0) > 0)) return ranks;
  misuse("--ranks asks for the layout {}, but this run has {}; its product must be mpirun's -np",
         wording::shape_text(ranks), counted(world_size(), "rank"));
}

ProgressMeter::When progress_choice(const Arguments& arguments) {
  if (arguments.has("--no-progress")) return ProgressMeter::When::never;
  return arguments.has("--progress") ? ProgressMeter::When::always : ProgressMeter::When::slow;
}

Traffic of_all_ranks(Traffic sent) {
  MPI_Allreduce(MPI_IN_PLACE, &sent.exchanges, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &sent.messages, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &sent.bytes, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return sent;
}

}  // namespace selvage::command
