#pragma once

#include <utility>

namespace selvage {

namespace detail {
class Flight;
}

/// An exchange that has been started. Until it is finished, owned cells may be read, but those being sent
/// must not be written, and ghosts must not be touched. Pending exchanges may be finished in any order.
///
/// The functions that return one are [[nodiscard]]. The class is not, since nvcc would warn of every
/// assignment.
class Pending {
 public:
  /// Makes a handle that counts as finished.
  Pending() = default;

  explicit Pending(detail::Flight* flight) : flight_(flight) {}
  Pending(Pending&& other) noexcept : flight_(std::exchange(other.flight_, nullptr)) {}

  /// Finishes the exchange that this one held.
  Pending& operator=(Pending&& other) noexcept {
    const Pending old(std::exchange(flight_, std::exchange(other.flight_, nullptr)));
    return *this;
  }

  /// Finishes the exchange. If that fails, it ends the program, unless an exception is already unwinding.
  ~Pending();

  /// Lets all pending exchanges progress, without waiting. True if this one is then finished.
  bool test();

  /// Waits until the ghosts are written. It may wait for peers to reach `test` or `finish` too. Calling it
  /// again does nothing.
  void finish();

 private:
  detail::Flight* flight_ = nullptr;
};

}  // namespace selvage
