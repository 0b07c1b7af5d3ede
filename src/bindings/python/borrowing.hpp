#pragma once

#include <selvage/exchange/field.hpp>

#include "bindings/python/module.hpp"

namespace selvage::detail::python {

/// The cells of a Python object, by the buffer protocol or by DLPack. They stay where they are for as long as
/// `owner` lives.
struct Loan {
  Cells cells;
  py::object owner;
};

/// Throws an error in `call` if the object is no array, or one that the library cannot address.
[[nodiscard]] Loan borrow(const char* call, py::handle object);

/// A field, and what keeps its cells alive.
struct HeldField {
  Field field;
  py::object owner;
};

}  // namespace selvage::detail::python
