// What a non-blocking NCCL communicator costs. Selvage uses one so that it can be aborted, but from version
// 2.23 NCCL starts a thread for each group on it. One GPU is enough to see that.
#include "nccl_suite.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "comm/context/settings.hpp"
#include "kernels/device/gpu.hpp"
#include "kernels/device/memory.hpp"
#include "suites.hpp"

namespace bench {

namespace {

namespace detail = selvage::detail;

/// The two halves of a buffer, and a group that sends the first to the second.
class Loopback {
 public:
  explicit Loopback(std::size_t bytes) : bytes_(bytes) {
    buffer_.reserve(2 * bytes);
    batch_.sends = {{0, buffer_.data(), bytes}};
    batch_.receives = {{0, buffer_.data() + bytes, bytes}};
  }

  void run(detail::DeviceTransport& transport) {
    transport.start(batch_, nullptr);
    transport.stream()->mark(batch_);
    while (!transport.is_done(batch_)) {
    }
  }

  [[nodiscard]] bool verify(detail::DeviceTransport& transport) {
    std::vector<std::byte> sent(bytes_);
    std::vector<std::byte> received(bytes_);
    for (std::size_t i = 0; i < bytes_; ++i) sent[i] = static_cast<std::byte>(1 + i % 251);
    const detail::Queue queue;
    queue.upload(buffer_.data(), sent.data(), bytes_);
    queue.zero(buffer_.data() + bytes_, bytes_);
    queue.fence();
    run(transport);
    queue.download(received.data(), buffer_.data() + bytes_, bytes_);
    queue.fence();
    return received == sent;
  }

 private:
  std::size_t bytes_;
  detail::MessageBuffer buffer_;
  detail::DeviceBatch batch_;
};

}  // namespace

void compare_nccl_communicators(detail::DeviceOpener open, const Effort& effort, Results& results) {
  const auto communicator = [&](bool blocking) {
    std::string why_not;
    auto transport = open({MPI_COMM_SELF, detail::gpu_number(), 0, blocking}, why_not);
    if (!transport) throw std::runtime_error("NCCL cannot start: " + why_not);
    return transport;
  };
  const auto usual = communicator(false);
  const auto blocking = communicator(true);
  Table table{"NCCL, from a rank to itself", {"non-blocking", "blocking"}};
  for (const std::size_t bytes : {8, 8 << 10, 1 << 20}) {
    Loopback loopback(bytes);
    const auto form = [&](const std::string& name, detail::DeviceTransport* transport) {
      return Form{name, [&loopback, transport] { loopback.run(*transport); },
                  [&loopback, transport] { return loopback.verify(*transport); }};
    };
    const std::string name = fmt::format("a message of {} bytes", bytes);
    const std::vector<double> seconds =
        time_forms({form(table.forms[0], usual.get()), form(table.forms[1], blocking.get())}, effort);
    table.rows.push_back({name, seconds});
    results.figures.push_back({name + ": time by non-blocking over blocking NCCL", seconds[0] / seconds[1]});
  }
  results.tables.push_back(table);
  blocking->close(false);
  usual->close(false);
}

void nccl_suite(const Options& options, Results& results) {
  const detail::DeviceOpener open = detail::Settings::from_environment(MPI_COMM_WORLD).open_nccl;
  if (open != nullptr) return compare_nccl_communicators(open, options.effort, results);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::fputs("it measures nothing, since this build has no NCCL\n", stderr);
}

}  // namespace bench
