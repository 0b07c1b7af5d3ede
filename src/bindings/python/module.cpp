// The module itself: the lifetimes of MPI and Kokkos, communicators, threads and errors.
#include "bindings/python/module.hpp"

#include <fmt/ranges.h>
#include <selvage/config.h>

#include <selvage/exchange/grid.hpp>
#include <selvage/exchange/runtime.hpp>
#include <selvage/transport/traffic.hpp>

#include "base/text.hpp"
#include "bindings/python/conversions.hpp"
#include "comm/context/context.hpp"
#include "comm/transport/mpi_check.hpp"
#include "exchange/collective.hpp"

namespace selvage::detail::python {

namespace {

/// Python's garbage collector may finish an exchange in the middle of a gather, on the same thread.
std::recursive_mutex library_mutex;

/// It is made at the first use of a communicator, so that importing the package starts nothing.
Runtime* runtime = nullptr;

/// A handle of another MPI would name some other communicator here, or none.
void require_same_mpi() {
  static bool is_checked = false;
  if (is_checked) return;
  char ours[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  MPI_Get_library_version(ours, &length);
  const auto theirs = py::module_::import("mpi4py.MPI").attr("Get_library_version")().cast<std::string>();
  if (!theirs.starts_with(ours))
    fail("comm: mpi4py uses {:.40}, but Selvage uses {:.40}; build both with one MPI", theirs, ours);
  is_checked = true;
}

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param): pybind11's type
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const py::object raised =
        py::module_::import("selvage._errors").attr("error_for")(py::bytes(error.what()));
    PyErr_SetObject(py::type::handle_of(raised).ptr(), raised.ptr());
  }
}

void bind_job(py::module_& module) {
  module.def(
      "rank", [](Comm comm) { return comm_rank(comm.handle); }, py::arg("comm") = py::none(),
      "This rank's number.");
  module.def(
      "ranks", [](Comm comm) { return comm_size(comm.handle); }, py::arg("comm") = py::none(),
      "The number of ranks.");
  module.def("sent", [](Comm comm) {
    const Traffic sent = traffic(comm.handle);
    return std::tuple(sent.exchanges, sent.messages, sent.bytes);
  });
  module.def("stop", [] { delete std::exchange(runtime, nullptr); }, Unlocked());
  module.def("end_job", [](int status) {
    if (mpi_is_running() && comm_size(MPI_COMM_WORLD) > 1) MPI_Abort(MPI_COMM_WORLD, status);
  });
}

}  // namespace

InLibrary::InLibrary() : lock_(library_mutex) {}

int choice_of(const char* call, const char* what, std::string_view given,
              std::initializer_list<std::string_view> names) {
  const auto* const found = std::ranges::find(names, given);
  if (found == names.end())
    fail("{}: {} is {}; give one of \"{}\"", call, what, in_quotes(given), fmt::join(names, "\", \""));
  return static_cast<int>(found - names.begin());
}

bool read_comm(py::handle object, Comm& comm) {
  const bool is_grid = py::isinstance<Grid>(object);
  const bool is_mpi4py = !is_grid && py::hasattr(object, "py2f") && py::hasattr(object, "Split");
  if (!is_grid && !is_mpi4py && !object.is_none()) return false;
  if (is_mpi4py) require_same_mpi();
  if (runtime == nullptr) runtime = new Runtime;
  comm.handle = is_grid     ? object.cast<const Grid&>().comm()
                : is_mpi4py ? MPI_Comm_f2c(object.attr("py2f")().cast<MPI_Fint>())
                            : MPI_COMM_WORLD;
  Context::require_usable("comm", comm.handle);
  return true;
}

}  // namespace selvage::detail::python

// NOLINTNEXTLINE(readability-identifier-naming)
PYBIND11_MODULE(_core, module) {
  using namespace selvage::detail::python;
  module.attr("version") = SELVAGE_VERSION_STRING;
  py::register_local_exception_translator(translate);
  bind_geometry(module);
  bind_job(module);
  bind_halos(module);
  bind_arrays(module);
  bind_programs(module);
  bind_files(module);
}
