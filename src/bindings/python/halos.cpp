// Halo, Field and Pending, on the caller's own arrays.
#include <selvage/exchange/request.hpp>

#include "base/text.hpp"
#include "bindings/python/borrowing.hpp"
#include "bindings/python/conversions.hpp"
#include "exchange/collective.hpp"
#include "halo/field_reader.hpp"
#include "halo/grid_state.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail::python {

namespace {

using namespace py::literals;
using SharedHalo = std::shared_ptr<HaloState>;

HeldField field_of(const char* call, const SharedHalo& halo, py::handle array) {
  Loan loan = borrow(call, array);
  return {FieldReader::make(halo, loan.cells, {}), std::move(loan.owner)};
}

/// An exchange, and the arrays that it works on.
class Exchange {
 public:
  /// Collective. Each item is a field, a list or tuple of items, or, if there is a halo, an array.
  Exchange(const Request& request, const SharedHalo& halo, py::handle items) {
    try {
      add(request.call, halo, items);
    } catch (const Error&) {
      if (!halo && fields_.empty()) throw;
      const HaloState& known = halo ? *halo : FieldReader(fields_.front()).halo();
      const InLibrary call;
      refuse_call(*known.grid.state().context, request.call);
    }
    request_ = request;
  }

  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  ~Exchange() {
    if (!is_in_flight_) return;
    const InLibrary call;
    pending_ = {};
  }

  void start() {
    const InLibrary call;
    pending_ = start_fields(request_, fields_);
    is_in_flight_ = true;
  }

  void run() {
    const InLibrary call;
    start_fields(request_, fields_).finish();
    fence();
  }

  bool test() {
    const InLibrary call;
    if (!pending_.test()) return false;
    fence();
    return true;
  }

  void finish() {
    const InLibrary call;
    pending_.finish();
    fence();
  }

 private:
  void add(const char* call, const SharedHalo& halo, py::handle item, int depth = 0) {
    if ((PyTuple_Check(item.ptr()) || PyList_Check(item.ptr())) && depth < 3) {
      for (const py::handle part : item) add(call, halo, part, depth + 1);
    } else if (PyObject_CheckBuffer(item.ptr()) == 0 && py::isinstance<HeldField>(item)) {
      fields_.push_back(item.cast<const HeldField&>().field);
      owners_.push_back(py::reinterpret_borrow<py::object>(item));
    } else if (halo) {
      Loan loan = borrow(call, item);
      fields_.push_back(FieldReader::make(halo, loan.cells, {}));
      owners_.push_back(std::move(loan.owner));
    } else {
      fail("{}: this {} is no field; give halo.of(array)", call, Py_TYPE(item.ptr())->tp_name);
    }
  }

  /// The caller has no Kokkos instance to order its own work on, so a device's work ends here too.
  void fence() const {
    if (std::ranges::any_of(fields_, [](const Field& field) { return FieldReader(field).cells().on_device; }))
      Queue().fence();
  }

  Request request_ = {};
  std::vector<Field> fields_;
  std::vector<py::object> owners_;
  Pending pending_;
  bool is_in_flight_ = false;
};

Request accumulation(const char* call, const std::string& combine) {
  return {call, static_cast<Combine>(choice_of(call, "combine", combine, {"sum", "min", "max"}))};
}

Request synchronization(const char* call, const std::string& twins) {
  const bool is_first = choice_of(call, "twins", twins, {"first", "average"}) == 0;
  return {.call = call, .task = is_first ? HaloTask::first : HaloTask::average};
}

/// The calls that are both methods of a halo and functions of the module. `Self` is the halo, or nothing.
template <class... Self, class Scope>
void bind_exchanges(Scope& scope) {
  static constexpr bool is_method = sizeof...(Self) > 0;
  scope.def("exchange", [](const Self&... halo, const py::args& items) {
    Exchange({is_method ? "halo.exchange" : "exchange"}, {halo...}, items).run();
  });
  scope.def("start", [](const Self&... halo, const py::args& items) {
    auto exchange =
        std::make_unique<Exchange>(Request{is_method ? "halo.start" : "start"}, SharedHalo{halo...}, items);
    exchange->start();
    return exchange;
  });
  scope.def(
      "accumulate",
      [](const Self&... halo, const py::args& items, const std::string& combine) {
        Exchange(accumulation(is_method ? "halo.accumulate" : "accumulate", combine), {halo...}, items).run();
      },
      "combine"_a = "sum");
  scope.def(
      "synchronize",
      [](const Self&... halo, const py::args& items, const std::string& twins) {
        Exchange(synchronization(is_method ? "halo.synchronize" : "synchronize", twins), {halo...}, items)
            .run();
      },
      "twins"_a);
  scope.def("poison", [](const Self&... halo, const py::args& items) {
    Exchange({.call = is_method ? "halo.poison" : "poison", .task = HaloTask::poison}, {halo...}, items)
        .run();
  });
}

/// `vector` or `pair`.
template <Turning Kind>
py::tuple components(const HeldField& x, const HeldField& y, const HeldField* z) {
  const auto held = [&](const auto& fields) {
    py::list list;
    const HeldField* given[] = {&x, &y, z};
    for (const Field& field : fields) list.append(HeldField{field, given[list.size()]->owner});
    return py::tuple(list);
  };
  constexpr bool is_vector = Kind == Turning::vector;
  if (z == nullptr)
    return held(is_vector ? selvage::vector(x.field, y.field) : selvage::pair(x.field, y.field));
  return held(is_vector ? selvage::vector(x.field, y.field, z->field)
                        : selvage::pair(x.field, y.field, z->field));
}

void bind_field(py::module_& module) {
  py::class_<HeldField>(module, "Field", "An array, with the Halo that says where its ghosts are.")
      .def(
          "boundary",
          [](const HeldField& x, const GivenBoundaries& given) {
            return HeldField{x.field.boundary(boundaries_of(given)), x.owner};
          },
          "boundary"_a)
      .def(
          "staggered",
          [](const HeldField& x, Index axis) { return HeldField{x.field.staggered(axis), x.owner}; },
          "axis"_a)
      .def(
          "shifted",
          [](const HeldField& x, Index axis, Index direction) {
            return HeldField{x.field.shifted(axis, direction), x.owner};
          },
          "axis"_a, "direction"_a)
      .def(
          "axes",
          [](const HeldField& x, const Point& axes) { return HeldField{x.field.axes(axes), x.owner}; },
          "axes"_a);
  module.def("vector", &components<Turning::vector>, "u"_a, "v"_a, "w"_a = nullptr);
  module.def("pair", &components<Turning::pair>, "x"_a, "y"_a, "z"_a = nullptr);
}

}  // namespace

void bind_halos(py::module_& module) {
  bind_field(module);
  py::class_<Exchange>(module, "Pending", "An exchange that has been started.")
      .def("test", &Exchange::test)
      .def("finish", &Exchange::finish)
      .def("__enter__", [](const py::object& self) { return self; })
      .def("__exit__", [](Exchange& exchange, const py::args& /*error*/) { exchange.finish(); });

  py::class_<HaloState, SharedHalo> halo(module, "Halo", "The ghosts around each shard, in your own arrays.");
  halo.def(py::init([](const Grid& grid, const Stencil& stencil, const GivenBoundaries& boundary,
                       const std::optional<GivenWidths>& ghosts, const std::optional<Boundary>& holes) {
             const InLibrary call;
             return std::make_shared<HaloState>(grid, stencil, boundaries_of(boundary),
                                                ghosts ? widths_of(*ghosts) : Widths(),
                                                holes.value_or(Boundary::open()));
           }),
           "grid"_a, "stencil"_a, "boundary"_a, py::kw_only(), "ghosts"_a = py::none(),
           "holes"_a = py::none())
      .def(
          "of", [](const SharedHalo& self, py::handle array) { return field_of("halo.of", self, array); },
          "array"_a)
      .def_readonly("grid", &HaloState::grid)
      .def_readonly("extents", &HaloState::extents)
      .def_readonly("owned", &HaloState::owned)
      .def_readonly("interior", &HaloState::interior)
      .def_readonly("rim", &HaloState::rim)
      .def("__repr__", [](const HaloState& self) { return "<Halo of " + self.text + ">"; });
  bind_exchanges<SharedHalo>(halo);
  bind_exchanges<>(module);
}

}  // namespace selvage::detail::python
