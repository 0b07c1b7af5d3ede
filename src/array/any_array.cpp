#include <selvage/array/any_array.hpp>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "geometry/text.hpp"
#include "halo/grid_state.hpp"
#include "kernels/device/memory.hpp"
#include "kernels/device/queue.hpp"
#include "runtime/survey.hpp"

namespace selvage::detail {

namespace {

struct ByteStorage final : Storage {
  DeviceBuffer buffer;
};

}  // namespace

void require_kokkos() { ensure_kokkos("Array"); }

std::unique_ptr<Storage> allocate_bytes(const Shape& extents, std::size_t cell_size) {
  auto storage = std::make_unique<ByteStorage>();
  storage->buffer.reserve(product(extents) * cell_size);
  storage->data = storage->buffer.data();
  return storage;
}

void require_memory(const char* call, const Grid& grid, CellType type, Index count) {
  const GridState& state = grid.state();
  const Context& context = *state.context;
  state.decomposition.require_regular(call);
  const auto cell_bytes = static_cast<double>(count) * static_cast<double>(type.size);
  // Some rank holds the largest shard, and some node at least an even share of the whole.
  const double on_rank = cell_bytes * static_cast<double>(state.decomposition.largest_shard());
  const double on_node = cell_bytes * static_cast<double>(grid.size()) / context.nodes();
  const double rank_memory = memory_of_rank(context);
  const bool fits_node = default_space() != Space::host || on_node <= context.memory().node;
  if (fits_node && on_rank <= rank_memory) return;
  fail("{}: {} of {} {} need{} {} on one {}, which can have {}; use more {}s or less data", call,
       count == 1 ? "an array" : fmt::format("{} arrays", count), shape_text(grid.shape()), to_string(type),
       count == 1 ? "s" : "", bytes_text(fits_node ? on_rank : on_node), fits_node ? "rank" : "node",
       bytes_text(fits_node ? rank_memory : context.memory().node), fits_node ? "rank" : "node");
}

void require_axes(const char* call, const AnyArray& x, int axes) {
  if (x.axes() != axes) {
    fail("{}: it needs an array with {}, but this one has the shape {}{}", call, axes_text(axes),
         shape_text(x.shape()), axes == 0 ? "; reduce it first, as with sum" : "");
  }
}

AnyArray::AnyArray(const Grid& grid, CellType type, Allocator allocator) {
  grid.state().context->require_open("Array");
  require_memory("Array", grid, type, 1);
  require_kokkos();
  const Box& owned = grid.state().owned;
  const std::size_t size = owned.size() * type.size;
  std::unique_ptr<Storage> storage;
  try {
    storage = allocator(owned.shape(), type.size);
  } catch (const std::exception&) {
    fail("Array: rank {} cannot allocate {} for its {} shard; use more ranks or less data", grid.rank(),
         bytes_text(static_cast<double>(size)), shape_text(owned.shape()));
  }
  if (default_space() == Space::host) prefer_huge_pages(storage->data, size);
  // Kokkos aborts if a View is freed after it has stopped, so an array that outlives it keeps its memory.
  const auto release = [](Storage* cells) {
    if (kokkos_running()) delete cells;
  };
  shared_ = std::make_shared<const Shared>(Shared{grid, type, allocator, {storage.release(), release}});
}

AnyArray AnyArray::like(const Grid& grid) const { return {grid, type(), shared().allocator}; }

std::size_t AnyArray::bytes() const { return grid().state().owned.size() * type().size; }

void AnyArray::refuse_null() {
  fail("the array handle is empty; assign an Array made on a grid to it first");
}

void AnyArray::zero() const {
  const Queue queue;
  std::byte* cells = storage().data;
  const auto size = static_cast<Index>(bytes());
  if (size == 0) return;
  if (default_space() == Space::device) return queue.zero(cells, size);
  // Each thread is the first to touch the pages that it will work on.
  const Index slab = thresholds.zeroed_slab_bytes;
  static const std::string label = "selvage::zero";
  queue.on_host(label, 0, ceil_div(size, slab),
                [&](Index i) { std::memset(cells + i * slab, 0, std::min(slab, size - i * slab)); });
}

void AnyArray::read_on_host(const std::function<void(const std::byte*)>& use) const {
  if (default_space() == Space::host) return use(storage().data);
  std::vector<std::byte> cells(bytes());
  const Queue queue;
  queue.download(cells.data(), storage().data, cells.size());
  queue.fence();
  use(cells.data());
}

void AnyArray::write_on_host(const std::function<void(std::byte*)>& fill) const {
  if (default_space() == Space::host) return fill(storage().data);
  std::vector<std::byte> cells(bytes());
  fill(cells.data());
  const Queue queue;
  queue.upload(storage().data, cells.data(), cells.size());
  queue.fence();
}

}  // namespace selvage::detail
