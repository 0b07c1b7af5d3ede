// Box, Grid, Stencil, Seam and Boundary.
#include <pybind11/complex.h>

#include <selvage/exchange/grid.hpp>

#include "bindings/python/conversions.hpp"
#include "geometry/text.hpp"
#include "halo/grid_state.hpp"

namespace selvage::detail::python {

namespace {

using namespace py::literals;

void bind_box(py::module_& module) {
  py::class_<Box>(module, "Box", "The cells from `lo` up to, but not including, `hi`.")
      .def(py::init([](const Point& lo, const Point& hi) {
             if (lo.axes() != hi.axes())
               fail("Box: lo is {}, but hi is {}; give as many of each", point_text(lo), point_text(hi));
             return Box{lo, hi};
           }),
           "lo"_a, "hi"_a)
      .def_readonly("lo", &Box::lo)
      .def_readonly("hi", &Box::hi)
      .def_property_readonly("shape", &Box::shape)
      .def_property_readonly("slices",
                             [](const Box& box) {
                               py::tuple slices(box.axes());
                               for (int a = 0; a < box.axes(); ++a)
                                 slices[a] = py::slice(box.lo[a], box.lo[a] + box.extent(a), 1);
                               return slices;
                             })
      .def(
          "__eq__", [](const Box& a, const Box& b) { return a == b; }, py::is_operator())
      .def("__repr__", [](const Box& box) { return py::str("Box({}, {})").format(box.lo, box.hi); });
}

void bind_grid(py::module_& module) {
  py::class_<Grid>(module, "Grid", "A global shape, cut into one shard for each rank.")
      .def(py::init([](const Shape& shape, Comm comm, const Shape& ranks,
                       const std::vector<std::vector<Index>>& sizes) {
             const InLibrary call;
             return Grid(comm.handle, shape, {ranks, sizes});
           }),
           "shape"_a, py::kw_only(), "comm"_a = py::none(), "ranks"_a = py::tuple(), "sizes"_a = py::tuple())
      .def_static(
          "adopt",
          [](const Box& owned, Comm comm, const std::optional<Shape>& shape) {
            return shape ? Grid::adopt(comm.handle, owned, {*shape}) : Grid::adopt(comm.handle, owned);
          },
          "owned"_a, py::kw_only(), "comm"_a = py::none(), "shape"_a = py::none(), Unlocked())
      .def_property_readonly("shape", &Grid::shape)
      .def_property_readonly("ranks", &Grid::ranks)
      .def_property_readonly("rank", &Grid::rank)
      .def_property_readonly("is_regular", &Grid::is_regular)
      .def_property_readonly("comm",
                             [](const Grid& grid) {
                               grid.state().context->require_open("grid.comm");
                               return py::module_::import("mpi4py.MPI")
                                   .attr("Intracomm")
                                   .attr("f2py")(MPI_Comm_c2f(grid.comm()));
                             })
      .def(
          "owned",
          [](const Grid& grid, std::optional<int> rank) { return grid.owned(rank.value_or(grid.rank())); },
          "rank"_a = py::none())
      .def("owner", &Grid::owner, "cell"_a)
      .def(
          "__eq__", [](const Grid& a, const Grid& b) { return a == b; }, py::is_operator())
      .def("__repr__", [](const Grid& grid) { return "<" + grid_text(grid.state().decomposition) + ">"; });
}

Seam::Side side_of(const std::tuple<Index, Index, std::string>& side) {
  const auto& [block, axis, end] = side;
  return {block, axis, static_cast<Seam::End>(choice_of("Seam", "the end", end, {"low", "high"}))};
}

Boundary constant_of(const py::object& given) {
  using Number = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>>;
  const py::object number = py::hasattr(given, "item") ? given.attr("item")() : given;
  py::detail::make_caster<Number> caster;
  if (!caster.load(number, false)) throw py::type_error("Boundary.constant: give a number");
  return std::visit([](const auto& value) { return Boundary::constant(value); },
                    static_cast<Number&>(caster));
}

void bind_boundary(py::module_& module) {
  using Side = std::tuple<Index, Index, std::string>;
  py::class_<Seam>(module, "Seam",
                   "Two sides of blocks, each (block, axis, 'low' or 'high'), glued together.")
      .def(py::init([](const Side& first, const Side& second, const Point& reversed, const Point& axes) {
             return Seam{side_of(first), side_of(second), reversed, axes};
           }),
           "first"_a, "second"_a, py::kw_only(), "reversed"_a = py::tuple(), "axes"_a = py::tuple());
  py::class_<Boundary>(module, "Boundary", "The rule for what lies past the two sides of an axis.")
      .def_static("periodic", &Boundary::periodic)
      .def_static("constant", &constant_of, "value"_a)
      .def_static("edge", &Boundary::edge)
      .def_static("symmetric", &Boundary::symmetric)
      .def_static("reflect", &Boundary::reflect)
      .def_static("open", &Boundary::open)
      .def_static(
          "fold",
          [](Index axis, const std::string& pivot) {
            return Boundary::fold(
                axis, static_cast<Pivot>(choice_of("Boundary.fold", "pivot", pivot, {"f", "t", "u"})));
          },
          "axis"_a, "pivot"_a)
      .def_static("pole", &Boundary::pole, "axis"_a)
      .def_static("seams", &Boundary::seams, "seams"_a, Unlocked())
      .def_static("cubed_sphere", &Boundary::cubed_sphere, Unlocked())
      .def_static("sides", &Boundary::sides, "low"_a, "high"_a)
      .def("negated", &Boundary::negated);
}

}  // namespace

Widths widths_of(const GivenWidths& given) {
  if (const Index* all = std::get_if<Index>(&given)) return *all;
  std::vector<Width> list;
  for (const auto& item : std::get<1>(given)) {
    const Index* both = std::get_if<Index>(&item);
    list.push_back(both != nullptr ? Width(*both) : Width(std::get<1>(item).first, std::get<1>(item).second));
  }
  return list;
}

void bind_geometry(py::module_& module) {
  bind_box(module);
  bind_grid(module);
  bind_boundary(module);
  py::class_<Stencil>(module, "Stencil", "The offsets that a kernel reads around each cell.")
      .def_static(
          "star", [](const GivenWidths& radius) { return Stencil::star(widths_of(radius)); }, "radius"_a)
      .def_static(
          "box", [](const GivenWidths& radius) { return Stencil::box(widths_of(radius)); }, "radius"_a)
      .def_static("offsets", &Stencil::offsets, "offsets"_a);
}

}  // namespace selvage::detail::python
