#include "kernels/queue.hpp"

#include <optional>
#include <selvage/kernels/spaces.hpp>

#include "geometry/thresholds.hpp"

namespace selvage::detail {

namespace {

template <class Byte, class Memory>
using ByteView = Kokkos::View<Byte*, Kokkos::LayoutRight, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class ToMemory, class FromMemory>
void copy_bytes(const ExecutionSpace& space, std::byte* to, const std::byte* from, std::size_t bytes) {
  Kokkos::deep_copy(space, ByteView<char, ToMemory>(reinterpret_cast<char*>(to), bytes),
                    ByteView<const char, FromMemory>(reinterpret_cast<const char*>(from), bytes));
}

template <class Space>
auto host_part_of(const Space& space) {
  if constexpr (runs_on_host<Space>) {
    return space;
  } else {
    return Kokkos::DefaultHostExecutionSpace();
  }
}

}  // namespace

struct Queue::Instance {
  std::optional<ExecutionSpace> given;
  std::optional<ExecutionSpace> standard;  ///< kept, since making one allocates in Kokkos 4

  [[nodiscard]] const ExecutionSpace& get() {
    if (given) return *given;
    return standard ? *standard : standard.emplace();
  }
};

Queue::Queue() : instance_(std::make_unique<Instance>()) {}
Queue::~Queue() = default;

void Queue::bind(const void* instance) {
  if (instance != nullptr) {
    instance_->given = *static_cast<const ExecutionSpace*>(instance);
  } else {
    instance_->given.reset();
  }
}

const void* Queue::instance() const { return instance_->given ? &*instance_->given : nullptr; }

void Queue::fence() const { instance_->get().fence(); }

int Queue::host_threads() const {
  if (thresholds.pretended_threads > 0) return static_cast<int>(thresholds.pretended_threads);
  return Kokkos::is_initialized() ? threads_of(host_part_of(instance_->get())) : 1;
}

void Queue::launch(const std::string& label, Index first, Index past, const void* body,
                   void (*call)(const void*, Index)) const {
  if (!Kokkos::is_initialized()) {
    for (Index i = first; i < past; ++i) call(body, i);
    return;
  }
  auto host = host_part_of(instance_->get());
  // Left to choose the chunk size, Kokkos 4 may allocate.
  const IndexRange<decltype(host)> range(host, first, past, Kokkos::ChunkSize(1));
  const bool backwards = thresholds.pretended_threads > 1;
  Kokkos::parallel_for(label, range, [=](Index i) { call(body, backwards ? first + past - 1 - i : i); });
  if constexpr (!finishes_at_once<decltype(host)>) host.fence();
}

void Queue::upload(std::byte* device, const std::byte* host, std::size_t bytes) const {
  copy_bytes<MemorySpace, Kokkos::HostSpace>(instance_->get(), device, host, bytes);
}

void Queue::download(std::byte* host, const std::byte* device, std::size_t bytes) const {
  copy_bytes<Kokkos::HostSpace, MemorySpace>(instance_->get(), host, device, bytes);
}

void Queue::zero(std::byte* device, std::size_t bytes) const {
  Kokkos::deep_copy(instance_->get(), ByteView<char, MemorySpace>(reinterpret_cast<char*>(device), bytes),
                    char{0});
}

void Queue::look_for_tools() { watched_ = Kokkos::Profiling::profileLibraryLoaded(); }

ToolRegion::ToolRegion(const Queue& queue, const char* name) : pushed_(queue.is_watched()) {
  if (pushed_) Kokkos::Profiling::pushRegion(std::string("selvage::") + name);
}

ToolRegion::~ToolRegion() {
  if (pushed_) Kokkos::Profiling::popRegion();
}

}  // namespace selvage::detail
