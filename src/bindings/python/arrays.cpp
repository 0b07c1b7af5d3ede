// The untyped arrays and values, and the one call that performs any operation on either.
#include <selvage/array/any_value.hpp>

#include "base/text.hpp"
#include "bindings/python/borrowing.hpp"
#include "bindings/python/conversions.hpp"
#include "kernels/device/memory.hpp"

namespace selvage::detail::python {

namespace {

using namespace py::literals;

Movement::Kind kind_named(const std::string& name) {
  // In the order of Movement::Kind.
  return static_cast<Movement::Kind>(
      choice_of("perform", "kind", name,
                {"copy",         "rotate",     "multi_rotate", "shift",       "slice",       "multi_slice",
                 "update_slice", "transpose",  "reshape",      "expand_dims", "squeeze",     "broadcast",
                 "reduce_axis",  "reduce_all", "pad",          "flip",        "concatenate", "stack",
                 "take",         "add_at",     "slice_at",     "apply"}));
}

Operator operator_named(const std::string& name) {
#define SELVAGE_NAME(code, ...) #code,
  return static_cast<Operator>(
      choice_of("perform", "code", name, {SELVAGE_OPERATORS(SELVAGE_NAME, SELVAGE_NAME)}));
#undef SELVAGE_NAME
}

/// A Movement that owns its arguments, which come as the keywords of that name.
class GivenMovement {
 public:
  GivenMovement(const std::string& kind, const py::kwargs& arguments) : movement_{.kind = kind_named(kind)} {
    for (const auto [key, value] : arguments) {
      try {
        set(key.cast<std::string>(), value);
      } catch (const py::cast_error&) {
        throw py::type_error(py::str("{}: {} cannot be {!r}").format(kind, key, value));
      }
    }
  }

  GivenMovement(const GivenMovement&) = delete;
  GivenMovement& operator=(const GivenMovement&) = delete;

  [[nodiscard]] const Movement& get() const { return movement_; }

 private:
  void set(const std::string& name, py::handle value) {
    if (name == "axis") movement_.axis = value.cast<Index>();
    if (name == "amount") movement_.amount = value.cast<Index>();
    if (name == "left") movement_.left = value.cast<Index>();
    if (name == "right") movement_.right = value.cast<Index>();
    if (name == "code") movement_.code = operator_named(value.cast<std::string>());
    if (name == "grid") movement_.grid = value.cast<const Grid*>();
    if (name == "numbers") movement_.numbers = &(numbers_ = value.cast<Shape>());
    if (name == "points") movement_.points = &(points_ = value.cast<std::vector<Point>>());
    if (name == "widths") movement_.widths = &(widths_ = widths_of(value.cast<GivenWidths>()));
    if (name == "boundaries")
      movement_.boundaries = &(boundaries_ = boundaries_of(value.cast<GivenBoundaries>()));
    if (name == "dtype") {
      movement_.type = value.cast<CellType>();
      movement_.allocator = allocate_bytes;
    }
    if (name == "ranges") {
      for (const Point& range : value.cast<std::vector<Point>>())
        ranges_.push_back({range[0], range[1], range[2]});
      movement_.ranges = &ranges_;
    }
  }

  Movement movement_;
  Ranges ranges_;
  Boundaries boundaries_;
  Shape numbers_;
  Widths widths_;
  std::vector<Point> points_;
};

/// What arrays and values both have.
template <class Handle>
py::class_<Handle> bind_handle(py::module_& module, py::class_<Handle> handle) {
  module.def("perform",
             [](const std::string& kind, const std::vector<Handle>& operands, const py::kwargs& arguments) {
               const GivenMovement movement(kind, arguments);
               const InLibrary call;
               return perform(movement.get(), operands);
             });
  return handle.def_property_readonly("shape", &Handle::shape)
      .def_property_readonly("grid", [](const Handle& x) { return Grid(x.grid()); });
}

/// The bytes of a dense NumPy array of that many.
std::byte* bytes_of(const py::buffer_info& buffer, std::size_t size) {
  if (PyBuffer_IsContiguous(buffer.view(), 'C') == 0 || static_cast<std::size_t>(buffer.view()->len) != size)
    fail("the buffer must be dense, and have {} bytes", size);
  return static_cast<std::byte*>(buffer.ptr);
}

void scatter_from(const AnyArray& x, const py::buffer& whole) {
  const py::buffer_info buffer = whole.request();
  const std::byte* cells = bytes_of(buffer, x.grid().size() * x.type().size);
  const InLibrary call;
  scatter(x, cells, x.grid().size());
}

/// `allocate` gives the NumPy array for all cells. It is called only once the ranks know that it can fit.
py::object gathered(const AnyArray& x, const py::function& allocate) {
  py::object whole;
  const InLibrary call;
  gather(x, [&](std::size_t cells) -> void* {
    const py::gil_scoped_acquire python;
    try {
      whole = allocate();
    } catch (const py::error_already_set&) {
      throw std::bad_alloc();
    }
    return bytes_of(py::buffer(whole).request(true), cells * x.type().size);
  });
  return whole;
}

py::bytes own_bytes(const AnyArray& x) {
  py::bytes copy;
  x.read_on_host([&](const std::byte* cells) { copy = {reinterpret_cast<const char*>(cells), x.bytes()}; });
  return copy;
}

void set_own_bytes(const AnyArray& x, const py::buffer& own) {
  const py::buffer_info buffer = own.request();
  x.write_on_host([&](std::byte* cells) { std::copy_n(bytes_of(buffer, x.bytes()), x.bytes(), cells); });
}

py::buffer_info own_cells(const AnyArray& x) {
  static std::byte none;
  std::byte* const cells = x.bytes() > 0 ? x.storage().data : &none;
  return {reinterpret_cast<std::uint8_t*>(cells), static_cast<py::ssize_t>(x.bytes())};
}

}  // namespace

void bind_arrays(py::module_& module) {
  module.attr("on_device") = default_space() == Space::device;
  bind_handle(module, py::class_<AnyValue>(module, "Value"));
  bind_handle(module, py::class_<AnyArray>(module, "Cells", py::buffer_protocol()))
      .def(py::init([](const Grid& grid, CellType type) {
        const InLibrary call;
        return AnyArray(grid, type);
      }))
      .def_buffer(&own_cells)
      .def("own_bytes", &own_bytes)
      .def("set_own_bytes", &set_own_bytes)
      .def("scatter", &scatter_from)
      .def("gather", &gathered)
      .def(
          "scalar",
          [](const AnyArray& beside, CellType type, const std::string& cell) {
            return scalar_beside(beside, type, cell.data());
          },
          Unlocked())
      .def(
          "copy_to", [](const AnyArray& from, const AnyArray& to) { run(Movement(), from, {&to, 1}); },
          Unlocked())
      .def(
          "copy_field",
          [](const AnyArray& array, const HeldField& held, bool to_array) {
            run_copy(held.field, array, to_array);
          },
          Unlocked());
}

}  // namespace selvage::detail::python
