#include "kernels/device/queue.hpp"

#include <cstring>

#include "kernels/device/memory.hpp"

#include <list>
#include <optional>
#include <selvage/kernels/spaces.hpp>

#include "base/text.hpp"
#include "base/thresholds.hpp"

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

/// No execution-space instance may outlive Kokkos, but a queue may. So all instances are let go when it ends.
struct Queue::Instance {
  /// What all queues share. It is never destroyed, since Kokkos may end in a static's destructor.
  struct Registry {
    std::optional<ExecutionSpace> standard;  ///< kept, since making one allocates in Kokkos 4
    std::list<Instance*> bound;
    bool has_hook = false;
  };

  static Registry& registry() {
    static auto* const all = new Registry;
    if (!all->has_hook && Kokkos::is_initialized()) {
      all->has_hook = true;
      all->standard.emplace();
      Kokkos::push_finalize_hook(release_all);
    }
    return *all;
  }

  static void release_all() {
    Registry& all = registry();
    while (!all.bound.empty()) {
      all.bound.front()->given->fence();
      all.bound.front()->release();
    }
    all.standard.reset();
  }

  void hold(const ExecutionSpace& space) {
    std::list<Instance*>& bound = registry().bound;
    if (!given) bound.splice(bound.end(), unbound);
    given = space;
  }

  void release() {
    if (given) unbound.splice(unbound.end(), registry().bound, place);
    given.reset();
  }

  /// Returns `work(space)`. Kokkos must be running, though it may be among its finalize hooks.
  template <class Work>
  auto use(const Work& work) const {
    if (given) return work(*given);
    if (const Registry& all = registry(); all.standard) return work(*all.standard);
    if (!Kokkos::is_initialized()) fail("Kokkos has been finalized; work on a device's cells before that");
    return work(ExecutionSpace());
  }

  std::optional<ExecutionSpace> given;

  /// Its node of `bound`, which is kept here so that binding allocates nothing.
  std::list<Instance*> unbound = {this};
  std::list<Instance*>::iterator place = unbound.begin();
};

Queue::Queue() : instance_(std::make_unique<Instance>()) {
  // A queue's first use may be inside another hook, when it is too late to add one.
  static_cast<void>(Instance::registry());
}

Queue::~Queue() { instance_->release(); }

void Queue::bind(const void* instance) {
  if (instance != nullptr) {
    instance_->hold(*static_cast<const ExecutionSpace*>(instance));
  } else {
    instance_->release();
  }
}

const void* Queue::instance() const { return instance_->given ? &*instance_->given : nullptr; }

void Queue::fence() const {
  if (Kokkos::is_initialized()) instance_->use([](const ExecutionSpace& space) { space.fence(); });
}

int Queue::host_threads() const {
  if (thresholds.pretended_threads > 0) return static_cast<int>(thresholds.pretended_threads);
  if (!Kokkos::is_initialized()) return 1;
  return instance_->use([](const ExecutionSpace& space) { return threads_of(host_part_of(space)); });
}

void Queue::launch(const std::string& label, Index first, Index past, const void* body,
                   void (*call)(const void*, Index)) const {
  if (host_launcher != nullptr) return host_launcher(first, past, body, call);
  if (!Kokkos::is_initialized()) {
    for (Index i = first; i < past; ++i) call(body, i);
    return;
  }
  auto host = instance_->use(host_part_of<ExecutionSpace>);
  // Left to choose the chunk size, Kokkos 4 may allocate.
  const IndexRange<decltype(host)> range(host, first, past, Kokkos::ChunkSize(1));
  const bool backwards = thresholds.pretended_threads > 1;
  Kokkos::parallel_for(label, range, [=](Index i) { call(body, backwards ? first + past - 1 - i : i); });
  if constexpr (!finishes_at_once<decltype(host)>) host.fence();
}

void Queue::upload(std::byte* device, const std::byte* host, std::size_t bytes) const {
  instance_->use([&](const ExecutionSpace& space) {
    copy_bytes<MemorySpace, Kokkos::HostSpace>(space, device, host, bytes);
  });
}

void Queue::download(std::byte* host, const std::byte* device, std::size_t bytes) const {
  instance_->use([&](const ExecutionSpace& space) {
    copy_bytes<Kokkos::HostSpace, MemorySpace>(space, host, device, bytes);
  });
}

void Queue::copy(std::byte* to, const std::byte* from, std::size_t bytes) const {
  if (default_space() == Space::host) return static_cast<void>(std::memmove(to, from, bytes));
  instance_->use(
      [&](const ExecutionSpace& space) { copy_bytes<MemorySpace, MemorySpace>(space, to, from, bytes); });
}

void Queue::zero(std::byte* device, std::size_t bytes) const {
  if (default_space() == Space::host) return static_cast<void>(std::memset(device, 0, bytes));
  instance_->use([&](const ExecutionSpace& space) {
    Kokkos::deep_copy(space, ByteView<char, MemorySpace>(reinterpret_cast<char*>(device), bytes), char{0});
  });
}

void Queue::look_for_tools() { watched_ = Kokkos::Profiling::profileLibraryLoaded(); }

ToolRegion::ToolRegion(const Queue& queue, const char* name) : pushed_(queue.is_watched()) {
  if (pushed_) Kokkos::Profiling::pushRegion(std::string("selvage::") + name);
}

ToolRegion::~ToolRegion() {
  if (pushed_) Kokkos::Profiling::popRegion();
}

}  // namespace selvage::detail
