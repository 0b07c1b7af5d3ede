// The border between C and C++: exceptions stop here, and become a status and a text.
#pragma once

#include <selvage/selvage.h>

#include <algorithm>
#include <iterator>

#include "comm/context/context.hpp"
#include "exchange/collective.hpp"
#include "geometry/text.hpp"

namespace selvage::detail::bindings {

/// An error with a status of its own.
struct StatusError : Error {
  StatusError(selvage_status code, const std::string& text) : Error(text), status(code) {}

  selvage_status status;
};

/// Keeps the text of the exception that is being handled, as an error in `call`.
[[nodiscard]] selvage_status keep_error(const char* call) noexcept;

void leave_call() noexcept;

/// Runs the body of a function of selvage.h.
template <class Body>
selvage_status guarded(const char* call, const Body& body) noexcept {
  selvage_status status = SELVAGE_SUCCESS;
  try {
    body();
  } catch (...) {
    status = keep_error(call);
  }
  leave_call();
  return status;
}

/// Throws the *complaint*, if any: a mistake that the Fortran module has found in this call's arguments.
void require_no_complaint();

/// Collective. Runs `read`, which looks at this rank's arguments. If it throws anywhere, every rank does.
template <class Read>
void read_together(const char* call, const Context& context, const Read& read) {
  context.require_open(call);
  collectively(context.comm(), [&] {
    require_no_complaint();
    read();
  });
}

/// Returns `pointer`, or throws if it is null.
template <class T>
T* given(const char* name, T* pointer) {
  if (pointer == nullptr) fail("`{}` is a null pointer", name);
  return pointer;
}

/// Makes sure that a handle is null if the call that should make it fails.
template <class Handle>
void clear(Handle* handle) {
  if (handle != nullptr) *handle = nullptr;
}

template <class List>
bool all_zero(const List& list) {
  return std::all_of(std::begin(list), std::end(list), [](auto value) { return value == 0; });
}

template <class Struct>
void require_zeroed(const char* type, const Struct& arguments) {
  if (!all_zero(arguments.reserved)) fail("a {} has a `reserved` that is not 0; start it from zeros", type);
}

}  // namespace selvage::detail::bindings
