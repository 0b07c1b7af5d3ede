#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "bindings/c/call.hpp"
#include "halo/halo_state.hpp"

namespace selvage::detail::bindings {

/// The table from handles of one type to their objects. A handle is a number that is never reused, so using a
/// destroyed one is an error and not a crash.
template <class Handle, class Object>
class Handles {
 public:
  explicit Handles(const char* noun) : noun_(noun) {}

  [[nodiscard]] Handle add(Object object) {
    entries_.push_back({++last_, std::move(object)});
    return std::bit_cast<Handle>(last_);
  }

  /// Returns the handle's object, or null. The pointer is valid until the next `add` or `take`.
  [[nodiscard]] Object* find(Handle handle) {
    const auto entry = entry_of(handle);
    return entry == entries_.end() ? nullptr : &entry->object;
  }

  [[nodiscard]] Object& at(Handle handle) {
    if (Object* object = find(handle)) return *object;
    throw StatusError(SELVAGE_ERROR_HANDLE,
                      fmt::format("the {} {}", noun_,
                                  handle == nullptr ? "has not been created, or was destroyed"
                                                    : "was destroyed through another copy, or never set"));
  }

  /// Takes the object out, and sets the handle to null.
  Object take(Handle& handle) {
    Object object = std::move(at(handle));
    entries_.erase(entry_of(std::exchange(handle, nullptr)));
    return object;
  }

  /// Does nothing to a null handle.
  void destroy(Handle* handle) {
    if (*given(noun_, handle) != nullptr) take(*handle);
  }

 private:
  struct Entry {
    std::uintptr_t number;
    Object object;
  };

  auto entry_of(Handle handle) {
    const auto number = std::bit_cast<std::uintptr_t>(handle);
    const auto entry = std::ranges::lower_bound(entries_, number, {}, &Entry::number);
    return entry != entries_.end() && entry->number == number ? entry : entries_.end();
  }

  const char* noun_;
  std::uintptr_t last_ = 1 << 16;  ///< a variable that was never set is often a small number
  std::vector<Entry> entries_;
};

using SharedHalo = std::shared_ptr<HaloState>;

// The tables are never destroyed, since a call may come from a static's destructor.

/// A grid is kept as a halo with no ghosts, which is what its fields have.
inline Handles<selvage_grid, SharedHalo>& grids() {
  static auto* const table = new Handles<selvage_grid, SharedHalo>("grid");
  return *table;
}

inline Handles<selvage_halo, SharedHalo>& halos() {
  static auto* const table = new Handles<selvage_halo, SharedHalo>("halo");
  return *table;
}

}  // namespace selvage::detail::bindings
