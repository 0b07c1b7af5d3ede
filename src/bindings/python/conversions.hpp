// How the library's small types are spelled in Python.
#pragma once

#include <mpi.h>
#include <pybind11/stl.h>

#include <selvage/geometry/boundary.hpp>
#include <selvage/geometry/cell_type.hpp>
#include <selvage/geometry/stencil.hpp>
#include <variant>

#include "bindings/python/module.hpp"

namespace selvage::detail::python {

/// An mpi4py communicator, a Grid for its communicator, or None for all ranks.
struct Comm {
  MPI_Comm handle = MPI_COMM_NULL;
};

/// Starts MPI and Kokkos if need be. Gives false if `object` is no Comm.
[[nodiscard]] bool read_comm(py::handle object, Comm& comm);

/// The type for one of NumPy's letters for a kind of cell. All but those of numbers are opaque.
[[nodiscard]] constexpr CellType cell_type_for(char kind, std::size_t size) {
  const std::size_t place = std::string_view("biufc").find(kind);
  return {size, static_cast<CellType::Kind>(place == std::string_view::npos ? 0 : place + 1)};
}

/// One number, or for each axis a number or a pair.
using GivenWidths = std::variant<Index, std::vector<std::variant<Index, std::pair<Index, Index>>>>;
[[nodiscard]] Widths widths_of(const GivenWidths& given);

using GivenBoundaries = std::variant<Boundary, std::vector<Boundary>>;
[[nodiscard]] inline Boundaries boundaries_of(const GivenBoundaries& given) {
  return std::visit([](const auto& either) { return Boundaries(either); }, given);
}

}  // namespace selvage::detail::python

// NOLINTBEGIN(readability-identifier-naming): the names are pybind11's
namespace pybind11::detail {

template <>
struct type_caster<selvage::Shape> {
  PYBIND11_TYPE_CASTER(selvage::Shape, const_name("tuple[int, ...]"));

  bool load(handle source, bool convert) {
    make_caster<std::vector<selvage::Index>> list;
    if (!list.load(source, convert)) return false;
    value = cast_op<const std::vector<selvage::Index>&>(list);
    return true;
  }

  static handle cast(const selvage::Shape& shape, return_value_policy /*policy*/, handle /*parent*/) {
    return tuple(pybind11::cast(std::vector<selvage::Index>(shape))).release();
  }
};

/// It comes as a NumPy dtype, and goes back as the name of one.
template <>
struct type_caster<selvage::detail::CellType> {
  PYBIND11_TYPE_CASTER(selvage::detail::CellType, const_name("dtype"));

  bool load(handle source, bool /*convert*/) {
    if (!hasattr(source, "kind")) return false;
    value = selvage::detail::python::cell_type_for(source.attr("kind").cast<char>(),
                                                   source.attr("itemsize").cast<std::size_t>());
    return true;
  }

  static handle cast(selvage::detail::CellType type, return_value_policy /*policy*/, handle /*parent*/) {
    return str(to_string(type)).release();
  }
};

template <>
struct type_caster<selvage::detail::python::Comm> {
  PYBIND11_TYPE_CASTER(selvage::detail::python::Comm, const_name("mpi4py.MPI.Comm | Grid | None"));

  bool load(handle source, bool /*convert*/) { return selvage::detail::python::read_comm(source, value); }
};

}  // namespace pybind11::detail
// NOLINTEND(readability-identifier-naming)
