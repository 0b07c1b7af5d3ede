#include <selvage/exchange/grid.hpp>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "comm/transport/mpi_check.hpp"
#include "exchange/collective.hpp"
#include "geometry/box_set.hpp"
#include "halo/grid_state.hpp"

namespace selvage {

namespace detail {

GridState::GridState(std::shared_ptr<Context> shared_context, Decomposition split)
    : context(std::move(shared_context)),
      decomposition(std::move(split)),
      owned(decomposition.shard(context->rank())) {
  static Index made = 0;
  id = ++made;
}

Grid GridState::derived(const Decomposition& split) {
  std::shared_ptr<GridState> keeper = keeper_.lock();
  if (!keeper) keeper = shared_from_this();
  // On an adopted grid, an empty shard keeps the caller's extents, which a result must not inherit.
  if (keeper->decomposition.is_identical(split) && keeper->owned == split.shard(context->rank()))
    return Grid(std::move(keeper));
  std::vector<std::shared_ptr<GridState>>& kept = keeper->derived_;
  auto found =
      std::ranges::find_if(kept, [&](const auto& grid) { return grid->decomposition.is_identical(split); });
  if (found == kept.end()) {
    if (std::ssize(kept) >= thresholds.derived_grids) kept.pop_back();
    found = kept.insert(kept.end(), std::make_shared<GridState>(context, split));
    (*found)->keeper_ = keeper;
  }
  std::rotate(kept.begin(), found, found + 1);
  return Grid(kept.front());
}

std::string grid_text(const Decomposition& split) {
  if (!split.is_regular()) return fmt::format("an irregular {} grid", shape_text(split.shape()));
  return fmt::format("a {} grid on {} ranks", shape_text(split.shape()), shape_text(split.blocks()));
}

void require_same_context(const char* call, const GridState& a, const GridState& b) {
  if (a.context != b.context) {
    fail("{}: the grids of shapes {} and {} were made on different communicators; make both on the same one",
         call, shape_text(a.decomposition.shape()), shape_text(b.decomposition.shape()));
  }
}

}  // namespace detail

Grid::Grid(MPI_Comm comm, const Shape& shape, const GridOptions& options) {
  auto context = detail::context_of("Grid", comm);
  std::string request = "the shape " + detail::shape_text(shape);
  if (!options.ranks.empty()) request += " on ranks " + detail::shape_text(options.ranks);
  if (!options.sizes.empty()) request += " with sizes";
  for (const auto& sizes : options.sizes) request += fmt::format(" {}", detail::point_text(sizes));
  detail::require_agreement(context->comm(), "Grid", request);
  state_ = std::make_shared<detail::GridState>(
      context, detail::Decomposition::choose(context->size(), shape, options, context->node_map()));
}

Grid Grid::adopt(MPI_Comm comm, const Box& owned) { return adopt(comm, owned, {}); }

Grid Grid::adopt(MPI_Comm comm, const Box& owned, const AdoptOptions& options) {
  auto context = detail::context_of("Grid::adopt", comm);
  detail::require_agreement(context->comm(), "Grid::adopt",
                            options.shape.empty() ? "" : "the shape " + detail::shape_text(options.shape));
  static_assert(std::is_trivially_copyable_v<Box>);
  std::vector<Box> boxes(context->size());
  MPI_Request request = MPI_REQUEST_NULL;
  detail::check_mpi("MPI_Iallgather", MPI_Iallgather(&owned, sizeof(Box), MPI_BYTE, boxes.data(), sizeof(Box),
                                                     MPI_BYTE, context->comm(), &request));
  detail::wait_for(request);
  auto state =
      std::make_shared<detail::GridState>(context, detail::Decomposition::adopt(boxes, options.shape));
  state->owned = owned;  // an empty box keeps the extents that the caller's arrays have
  return Grid(std::move(state));
}

const Shape& Grid::shape() const { return state_->decomposition.shape(); }
Index Grid::size() const { return detail::product(shape()); }
bool Grid::is_regular() const { return state_->decomposition.is_regular(); }
Box Grid::owned() const { return state_->owned; }
int Grid::rank() const { return state_->context->rank(); }

Shape Grid::ranks() const {
  state_->decomposition.require_regular("grid.ranks");
  return state_->decomposition.blocks();
}

MPI_Comm Grid::comm() const {
  state_->context->require_open("grid.comm");
  return state_->context->user();
}

Box Grid::owned(int rank) const {
  const int ranks = state_->decomposition.ranks();
  if (rank < 0 || rank >= ranks)
    detail::fail("grid.owned: there is no rank {}; give one from 0 to {}", rank, ranks - 1);
  return rank == this->rank() ? state_->owned : state_->decomposition.shard(rank);
}

int Grid::owner(const Point& cell) const {
  if (cell.axes() != axes() || !detail::box_of(shape()).contains(cell)) {
    Point given = cell;
    for (Index& index : given) index = detail::counted(index);
    detail::fail("grid.owner: {} is not a cell of the {} grid; give one in {}", detail::point_text(given),
                 detail::shape_text(shape()), detail::box_text(detail::box_of(shape())));
  }
  return state_->decomposition.owner(cell);
}

bool Grid::operator==(const Grid& other) const {
  return state_ == other.state_ ||
         (state_->context == other.state_->context && state_->decomposition == other.state_->decomposition);
}

}  // namespace selvage
