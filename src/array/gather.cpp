// Between a sharded array and a whole copy of it on every rank.
#include <algorithm>
#include <selvage/array/any_array.hpp>
#include <vector>

#include "array/borrowed.hpp"
#include "exchange/collective.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "halo/grid_state.hpp"
#include "kernels/copy/layout.hpp"

namespace selvage::detail {

namespace {

std::shared_ptr<const Call> call_on(const char* name, const AnyArray& x) {
  return Call::of(name, Borrowed(x).text(), x.grid().state().decomposition.digest(0));
}

}  // namespace

void scatter(const AnyArray& x, const void* values, std::size_t count) {
  const GridState& grid = x.grid().state();
  begin_call(grid.context->comm(), "scatter", [&] {
    if (count != static_cast<std::size_t>(x.grid().size())) {
      fail("scatter: there are {} values, but the {} grid has {} cells; every rank must hold them all", count,
           shape_text(x.shape()), x.grid().size());
    }
    return call_on("scatter", x);
  });
  x.write_on_host([&](std::byte* cells) {
    copy_box(cells, grid.owned, static_cast<const std::byte*>(values), box_of(x.shape()), grid.owned,
             x.type());
  });
}

void gather(const AnyArray& x, const std::function<void*(std::size_t cells)>& allocate) {
  const GridState& grid = x.grid().state();
  const Context& context = *grid.context;
  context.require_open("gather");
  const std::size_t cell_size = x.type().size;
  std::byte* whole = nullptr;
  std::vector<std::byte> incoming;
  begin_call(context.comm(), "gather", [&] {
    const double bytes = static_cast<double>(x.grid().size()) * static_cast<double>(cell_size);
    const std::string need =
        fmt::format("gather: the {} array takes {}", shape_text(x.shape()), bytes_text(bytes));
    if (bytes * context.node_ranks() > context.memory().node) {
      fail("{} on each of the {} ranks of a node, which can have {}; gather a slice of it", need,
           context.node_ranks(), bytes_text(context.memory().node));
    }
    if (bytes > context.memory().rank)
      fail("{} on each rank, which can have {}; gather a slice of it", need,
           bytes_text(context.memory().rank));
    return call_on("gather", x);
  });
  collectively(context.comm(), [&] {
    try {
      // Touching the pages of the whole takes long, so the smaller one fails first.
      if (context.size() > 1) incoming.reserve(grid.decomposition.largest_shard() * cell_size);
      whole = static_cast<std::byte*>(allocate(x.grid().size()));
      incoming.resize(incoming.capacity());
    } catch (const std::bad_alloc&) {
      fail("gather: rank {} cannot allocate {} for the {} array; gather a slice of it", context.rank(),
           bytes_text(static_cast<double>(x.grid().size()) * static_cast<double>(cell_size)),
           shape_text(x.shape()));
    }
  });
  x.read_on_host([&](const std::byte* mine) {
    for (int rank = 0; rank < (x.axes() == 0 ? 1 : context.size()); ++rank) {
      const Box shard = grid.decomposition.shard(rank);
      std::byte* cells = rank == context.rank() ? const_cast<std::byte*>(mine) : incoming.data();
      broadcast(context.comm(), rank, cells, shard.size() * cell_size);
      copy_box(whole, box_of(x.shape()), cells, shard, shard, x.type());
    }
  });
}

}  // namespace selvage::detail
