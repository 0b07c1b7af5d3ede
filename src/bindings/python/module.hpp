// What the parts of the module `selvage._core` share.
#pragma once

#include <pybind11/pybind11.h>

#include <initializer_list>
#include <mutex>
#include <string_view>

namespace selvage::detail::python {

namespace py = pybind11;

/// Lets Python's other threads run during a call of the library, but keeps them out of the library.
class InLibrary {
 public:
  InLibrary();

 private:
  py::gil_scoped_release released_;
  std::lock_guard<std::recursive_mutex> lock_;
};

/// Marks a function whose whole body runs so. The body must not touch a Python object.
using Unlocked = py::call_guard<InLibrary>;

/// The place of `given` among `names`. Throws an error in `call`, about its argument `what`, if it has none.
[[nodiscard]] int choice_of(const char* call, const char* what, std::string_view given,
                            std::initializer_list<std::string_view> names);

void bind_geometry(py::module_& module);
void bind_arrays(py::module_& module);
void bind_programs(py::module_& module);
void bind_halos(py::module_& module);
void bind_files(py::module_& module);

}  // namespace selvage::detail::python
