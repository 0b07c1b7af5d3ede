#include "bindings/python/borrowing.hpp"

#include <bit>

#include "base/text.hpp"
#include "bindings/python/conversions.hpp"
#include "kernels/device/memory.hpp"

namespace selvage::detail::python {

namespace {

/// How the tensor in a DLPack capsule starts.
struct Tensor {
  std::byte* data;
  std::int32_t device_kind;
  std::int32_t device;
  std::int32_t axes;
  std::uint8_t type_code;
  std::uint8_t bits;
  std::uint16_t lanes;
  const std::int64_t* extents;
  const std::int64_t* strides;  ///< in cells, or null for row-major order
  std::uint64_t offset;         ///< in bytes
};

/// NumPy's letter for the kind of cell that a buffer's format names.
char kind_of(std::string_view format) {
  if (format.find_first_of(std::endian::native == std::endian::little ? "@=<" : "@=>") == 0)
    format.remove_prefix(1);
  if (format.starts_with('Z')) return 'c';
  if (format.size() != 1) return 'V';
  const auto is_one_of = [&](std::string_view letters) { return letters.find(format[0]) != letters.npos; };
  return is_one_of("fdg")      ? 'f'
         : is_one_of("bhilqn") ? 'i'
         : is_one_of("BHILQN") ? 'u'
         : is_one_of("?")      ? 'b'
                               : 'V';
}

void require_view_axes(std::size_t axes) {
  if (axes > max_view_axes) refuse_axis_count(axes, max_view_axes);
}

Cells cells_of(const char* call, const Py_buffer& buffer) {
  const std::string_view format = buffer.format;
  if (format == "O" || format.find("O:") != format.npos)
    fail("{}: the array holds Python objects, which cannot travel; give one of numbers", call);
  require_view_axes(buffer.ndim);
  Cells cells{.data = static_cast<std::byte*>(buffer.buf),
              .type = cell_type_for(kind_of(format), buffer.itemsize),
              .read_only = buffer.readonly != 0};
  const Index part = cells.type.kind == CellType::Kind::complex ? buffer.itemsize / 2 : buffer.itemsize;
  bool is_aligned = buffer.itemsize > 0 && (cells.type.kind == CellType::Kind::opaque || buffer.len == 0 ||
                                            reinterpret_cast<std::uintptr_t>(buffer.buf) % part == 0);
  for (int a = 0; a < buffer.ndim && is_aligned; ++a) {
    is_aligned = buffer.shape[a] <= 1 || buffer.strides[a] % buffer.itemsize == 0;
    cells.extents.push_back(buffer.shape[a]);
    cells.strides.push_back(buffer.strides[a] / buffer.itemsize);
  }
  if (!is_aligned)
    fail("{}: the array's cells are not aligned to their {} bytes; give a copy of it", call, buffer.itemsize);
  return cells;
}

Cells cells_of(const char* call, const Tensor& tensor) {
  // DLPack's numbers for memory of the host, and for such memory that CUDA or HIP has pinned.
  const bool on_host = tensor.device_kind == 1 || tensor.device_kind == 3 || tensor.device_kind == 11;
  if (!on_host && default_space() == Space::host)
    fail("{}: the array lies on a device, but this Selvage is built for the host; give a host array", call);
  require_view_axes(tensor.axes);
  constexpr std::string_view kinds = "iufVVcb";  // in the order of DLPack's codes
  const bool is_number = tensor.lanes == 1 && tensor.type_code < kinds.size() &&
                         (kinds[tensor.type_code] != 'f' || tensor.bits > 16);
  if (tensor.bits % 8 != 0) fail("{}: the array has cells of {} bits; give whole bytes", call, tensor.bits);
  Cells cells{
      .data = tensor.data + tensor.offset,
      .type = cell_type_for(is_number ? kinds[tensor.type_code] : 'V', tensor.bits / 8 * tensor.lanes),
      .extents = std::span(tensor.extents, tensor.axes),
      .strides = ViewIndices::filled(tensor.axes, 1),
      .on_device = !on_host};
  for (int a = tensor.axes - 1; a > 0; --a) cells.strides[a - 1] = cells.strides[a] * cells.extents[a];
  if (tensor.strides != nullptr) cells.strides = std::span(tensor.strides, tensor.axes);
  return cells;
}

}  // namespace

Loan borrow(const char* call, py::handle object) {
  if (PyObject_CheckBuffer(object.ptr()) != 0) {
    if (auto view = py::reinterpret_steal<py::object>(PyMemoryView_FromObject(object.ptr())))
      return {cells_of(call, *PyMemoryView_GET_BUFFER(view.ptr())), std::move(view)};
    PyErr_Clear();  // an array on a device may have the protocol, and refuse it
  }
  if (!py::hasattr(object, "__dlpack__")) {
    fail("{}: this {} is no array; give one that has the buffer protocol or DLPack", call,
         Py_TYPE(object.ptr())->tp_name);
  }
  try {
    // With no stream named, the array's library orders its work before the device's default stream. The
    // capsule is left unconsumed, so that it frees the tensor itself.
    py::object capsule = object.attr("__dlpack__")();
    const void* tensor = PyCapsule_GetPointer(capsule.ptr(), "dltensor");
    if (tensor == nullptr) throw py::error_already_set();
    return {cells_of(call, *static_cast<const Tensor*>(tensor)), std::move(capsule)};
  } catch (const py::error_already_set& error) {
    fail("{}: the array's __dlpack__ failed: {}", call, py::str(error.value()).cast<std::string>());
  }
}

}  // namespace selvage::detail::python
