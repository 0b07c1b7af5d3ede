#include "runtime/survey.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>

#include "base/quoting.hpp"
#include "comm/transport/mpi_check.hpp"
#include "exchange/collective.hpp"
#include "kernels/device/memory.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail {

namespace {

/// Seconds for an exchange within a rank, and within a node.
constexpr double own_latency = 0.2e-6;
constexpr double node_latency = 1.5e-6;

/// The least time of a few all-reduces, for each of their rounds between nodes.
double measured_latency(const Context& context) {
  double least = 1;
  for (int i = 0; i < 6; ++i) {
    std::array<Index, 1> nothing = {};
    const double start = MPI_Wtime();
    all_reduce(context.comm(), nothing, MPI_MAX);
    all_reduce(context.comm(), nothing, MPI_MAX);
    least = std::min(least, (MPI_Wtime() - start) / 2);
  }
  return least / std::bit_width(static_cast<unsigned>(context.nodes() - 1));
}

Index last_cache_bytes() {
#ifdef _SC_LEVEL3_CACHE_SIZE
  // A larger one is that of several chips together, of which a core can use only its own.
  return std::clamp<Index>(sysconf(_SC_LEVEL3_CACHE_SIZE), 0, Index{32} << 20);
#else
  return 0;
#endif
}

}  // namespace

Index cache_bytes() {
  const std::string_view text = environment("SELVAGE_CACHE_BYTES");
  if (text.empty()) {
#ifdef _SC_LEVEL2_CACHE_SIZE
    if (const Index found = sysconf(_SC_LEVEL2_CACHE_SIZE); found > 0) return found;
#endif
    return Machine().cache_bytes;
  }
  Index bytes = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), bytes).ptr != text.data() + text.size() ||
      bytes < 64 || bytes > Index{1} << 40) {
    fail("SELVAGE_CACHE_BYTES is {}; set it to a whole number of bytes from 64 to 2^40", in_quotes(text));
  }
  return bytes;
}

double memory_of_rank(const Context& context) {
  // The limits of the host are not those of a device, where only the absurd is refused before it is tried.
  constexpr double beyond_any_device = 0x1p40;
  return default_space() == Space::host ? context.memory().rank
                                        : std::max(context.memory().node, beyond_any_device);
}

Machine own_machine(const Context& context) {
  return {.cache_bytes = cache_bytes(),
          .threads = Queue().host_threads(),
          .is_device = default_space() == Space::device || context.settings().stage_all};
}

Machine survey_machine(const Context& context) {
  const MPI_Comm comm = context.comm();
  Machine own;
  collectively(comm, [&] { own = own_machine(context); });
  const double latency = context.size() == 1    ? own_latency
                         : context.nodes() == 1 ? node_latency
                                                : measured_latency(context);
  std::array<Index, 4> least = {
      own.cache_bytes, own.threads, -static_cast<Index>(latency * 1e9),
      environment("SELVAGE_CACHE_BYTES").empty() ? last_cache_bytes() / context.node_ranks() : 0};
  all_reduce(comm, least, MPI_MIN);
  return {least[0], static_cast<int>(least[1]), own.is_device, static_cast<double>(-least[2]) * 1e-9,
          least[3]};
}

Job job_of(const Context& context) {
  return {.ranks = {context.rank()},
          .combine = [comm = context.comm()](std::span<Index> sums, std::span<Index> maxima) {
            all_reduce(comm, sums, MPI_SUM);
            all_reduce(comm, maxima, MPI_MAX);
          }};
}

}  // namespace selvage::detail
