#include <selvage/array/any_array.hpp>

#include "bindings/c/arguments.hpp"
#include "halo/grid_state.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail::bindings {

namespace {

/// Collective.
selvage_grid handle_for(const Grid& grid) {
  require_kokkos();
  return grids().add(std::make_shared<HaloState>(grid, Stencil::star(0), Boundary::periodic(), Widths()));
}

const Grid& grid_at(selvage_grid grid) { return grids().at(grid)->grid; }

Point one_per_axis(const std::int64_t* numbers, int axes) {
  if (axes < 1 || axes > max_axes) fail("{} were given, but a grid has 1 to {}", axes_text(axes), max_axes);
  return std::span(numbers, axes);
}

GridOptions options_of(const selvage_grid_options& options, const Shape& shape, const Context& context) {
  require_zeroed("selvage_grid_options", options);
  if (!all_zero(std::span(options.ranks).subspan(shape.size())))
    fail("there are ranks for more axes than the shape {} has", shape_text(shape));
  GridOptions asked{.ranks = std::span(options.ranks).first(shape.size())};
  if (options.column_major == 0) return asked;
  return {.ranks = Decomposition::choose(context.size(), shape, asked, context.node_map(), true).blocks()};
}

selvage_status adopt_for_c(const char* call, MPI_Comm comm, const selvage_box* owned,
                           std::optional<const int64_t*> shape, selvage_grid* grid) {
  clear(grid);
  return guarded(call, [&] {
    Box box;
    AdoptOptions options;
    read_together(call, *context_of(call, comm), [&] {
      given("grid", grid);
      given("owned", owned);
      box = {one_per_axis(owned->lo, owned->axes), one_per_axis(owned->hi, owned->axes)};
      if (shape) options.shape = one_per_axis(given("shape", *shape), owned->axes);
    });
    *grid = handle_for(Grid::adopt(comm, box, options));
  });
}

}  // namespace

extern "C" {

selvage_status selvage_grid_create(MPI_Comm comm, int axes, const int64_t* shape,
                                   const selvage_grid_options* options, selvage_grid* grid) {
  clear(grid);
  return guarded(__func__, [&, call = __func__] {
    const auto context = context_of(call, comm);
    Shape extents;
    GridOptions cuts;
    read_together(call, *context, [&] {
      given("grid", grid);
      extents = one_per_axis(given("shape", shape), axes);
      cuts = options_of(options != nullptr ? *options : selvage_grid_options(), extents, *context);
    });
    *grid = handle_for(Grid(comm, extents, cuts));
  });
}

selvage_status selvage_grid_adopt(MPI_Comm comm, const selvage_box* owned, selvage_grid* grid) {
  return adopt_for_c(__func__, comm, owned, std::nullopt, grid);
}

selvage_status selvage_grid_adopt_within(MPI_Comm comm, const selvage_box* owned, const int64_t* shape,
                                         selvage_grid* grid) {
  return adopt_for_c(__func__, comm, owned, shape, grid);
}

selvage_status selvage_grid_is_regular(selvage_grid grid, int* regular) {
  return guarded(__func__, [&] { *given("regular", regular) = grid_at(grid).is_regular() ? 1 : 0; });
}

selvage_status selvage_grid_create_slice(selvage_grid grid, const selvage_range* ranges, int axis, int left,
                                         int right, selvage_grid* sliced) {
  clear(sliced);
  return guarded(__func__, [&, call = __func__] {
    const GridState& whole = grid_at(grid).state();
    const Shape& shape = whole.decomposition.shape();
    std::vector<Stride> slices;
    read_together(call, *whole.context, [&] {
      given("sliced", sliced);
      whole.decomposition.require_regular(call);
      slices = checked_windows(call, shape, ranges_of(ranges, shape), axis, left, right)[left];
    });
    const auto words = [&] {
      std::string text = "the cells";
      for (const Stride& slice : slices)
        text += fmt::format(" [{} from {} by {}]", slice.count, counted(slice.start), slice.step);
      return text;
    };
    begin_call(whole.context->comm(), call, [&] { return Call::with_indices(call, words); });
    *sliced = handle_for(
        Grid(std::make_shared<GridState>(whole.context, detail::sliced(whole.decomposition, slices))));
  });
}

selvage_status selvage_grid_destroy(selvage_grid* grid) {
  return guarded(__func__, [&] { grids().destroy(grid); });
}

selvage_status selvage_grid_axes(selvage_grid grid, int* axes) {
  return guarded(__func__, [&] { *given("axes", axes) = grid_at(grid).axes(); });
}

selvage_status selvage_grid_shape(selvage_grid grid, int64_t* shape) {
  return guarded(__func__, [&] { std::ranges::copy(grid_at(grid).shape(), given("shape", shape)); });
}

selvage_status selvage_grid_ranks(selvage_grid grid, int* ranks) {
  return guarded(__func__, [&] { std::ranges::copy(grid_at(grid).ranks(), given("ranks", ranks)); });
}

selvage_status selvage_grid_owned(selvage_grid grid, selvage_box* owned) {
  return guarded(__func__, [&] { *given("owned", owned) = box_for_c(grid_at(grid).owned()); });
}

selvage_status selvage_grid_owned_by(selvage_grid grid, int rank, selvage_box* owned) {
  return guarded(__func__, [&] { *given("owned", owned) = box_for_c(grid_at(grid).owned(rank)); });
}

selvage_status selvage_grid_owner(selvage_grid grid, const int64_t* cell, int* rank) {
  return guarded(__func__, [&] {
    const Grid& found = grid_at(grid);
    require_no_complaint();
    *given("rank", rank) = found.owner(one_per_axis(given("cell", cell), found.axes()));
  });
}

selvage_status selvage_get_traffic(MPI_Comm comm, selvage_traffic* sent) {
  return guarded(__func__, [&] {
    if (comm == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL");
    const Traffic total = traffic(comm);
    *given("sent", sent) = {total.exchanges, total.messages, total.bytes};
  });
}

}  // extern "C"

}  // namespace selvage::detail::bindings
