#include "bindings/c/call.hpp"

#include <string_view>

#include "bindings/c/fortran_hooks.hpp"

namespace selvage::detail::bindings {

namespace {

// Plain arrays never allocate, and outlive the destructors that run when a program ends.
thread_local char last_error[8192];
thread_local char fortran_call[64];
thread_local char fortran_complaint[256];

/// What does not fit is left out.
template <std::size_t Size>
void assign(char (&to)[Size], std::string_view text) {
  to[text.copy(to, Size - 1)] = '\0';
}

/// A message without the name of the C++ call that starts it.
std::string_view reason_in(std::string_view message) {
  const std::size_t space = message.find(' ');
  return space != std::string_view::npos && message.substr(0, space).ends_with(':')
             ? message.substr(space + 1)
             : message;
}

}  // namespace

selvage_status keep_error(const char* call) noexcept {
  const auto keep = [&](selvage_status status, std::string_view reason) {
    *fmt::format_to_n(last_error, sizeof(last_error) - 1, "{}: {}",
                      fortran_call[0] != '\0' ? fortran_call : call, reason)
         .out = '\0';
    return status;
  };
  try {
    throw;
  } catch (const StatusError& error) {
    return keep(error.status, error.what());
  } catch (const std::bad_alloc&) {
    return keep(SELVAGE_ERROR_MEMORY, "this rank ran out of memory");
  } catch (const std::exception& error) {
    return keep(SELVAGE_ERROR, reason_in(error.what()));
  } catch (...) {
    return keep(SELVAGE_ERROR, "an exception of an unknown type was thrown");
  }
}

void leave_call() noexcept {
  first_index() = 0;
  fortran_call[0] = fortran_complaint[0] = '\0';
}

void require_no_complaint() {
  if (fortran_complaint[0] != '\0') throw Error(fortran_complaint);
}

extern "C" {

void selvage_fortran_enter(const char* call, std::size_t call_length, const char* complaint,
                           std::size_t complaint_length) noexcept {
  first_index() = 1;
  assign(fortran_call, {call, call_length});
  assign(fortran_complaint, {complaint, complaint_length});
}

const char* selvage_last_error(void) { return last_error; }

const char* selvage_version(void) { return SELVAGE_VERSION_STRING; }

}  // extern "C"

}  // namespace selvage::detail::bindings
