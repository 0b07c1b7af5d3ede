#include "bindings/c/call.hpp"

#include <array>
#include <string_view>

#include "bindings/c/fortran_hooks.hpp"

namespace selvage::detail::bindings {

namespace {

/// A text that never allocates, and outlives the destructors that run when a program ends.
template <std::size_t Capacity>
class FixedText {
 public:
  void assign(std::string_view text) {
    size_ = 0;
    append(text);
  }

  /// What does not fit is left out.
  void append(std::string_view text) {
    size_ += text.copy(letters_.data() + size_, Capacity - size_);
    letters_[size_] = '\0';
  }

  [[nodiscard]] std::string_view view() const { return {letters_.data(), size_}; }

 private:
  std::array<char, Capacity + 1> letters_ = {};
  std::size_t size_ = 0;
};

thread_local FixedText<8191> last_error;
thread_local FixedText<63> fortran_call;
thread_local FixedText<255> fortran_complaint;

/// A message without the name of the C++ call that starts it.
std::string_view reason_in(std::string_view message) {
  const std::size_t space = message.find(' ');
  return space != std::string_view::npos && message.substr(0, space).ends_with(':')
             ? message.substr(space + 1)
             : message;
}

}  // namespace

selvage_status keep_error(const char* call) noexcept {
  last_error.assign(fortran_call.view().empty() ? call : fortran_call.view());
  last_error.append(": ");
  try {
    throw;
  } catch (const StatusError& error) {
    last_error.append(error.what());
    return error.status;
  } catch (const std::bad_alloc&) {
    last_error.append("this rank ran out of memory");
    return SELVAGE_ERROR_MEMORY;
  } catch (const std::exception& error) {
    last_error.append(reason_in(error.what()));
  } catch (...) {
    last_error.append("an exception of an unknown type was thrown");
  }
  return SELVAGE_ERROR;
}

void leave_call() noexcept {
  first_index() = 0;
  fortran_call.assign({});
  fortran_complaint.assign({});
}

void require_no_complaint() {
  if (!fortran_complaint.view().empty()) fail("{}", fortran_complaint.view());
}

extern "C" {

void selvage_fortran_enter(const char* call, std::size_t call_length, const char* complaint,
                           std::size_t complaint_length) noexcept {
  first_index() = 1;
  fortran_call.assign({call, call_length});
  fortran_complaint.assign({complaint, complaint_length});
}

const char* selvage_last_error(void) { return last_error.view().data(); }

const char* selvage_version(void) { return SELVAGE_VERSION_STRING; }

}  // extern "C"

}  // namespace selvage::detail::bindings
