#pragma once

#include <string>

#include "transport/context.hpp"

namespace selvage::detail {

/// Makes a loop that waits for other ranks advance all flights, and give up the core when that helps.
class Waiter {
 public:
  /// With no context it does not spin, and the loop must call MPI itself.
  explicit Waiter(const Context* context);

  /// Call it each time that what is waited for has not come.
  void pause();

  /// Whether it has waited for longer than SELVAGE_TIMEOUT allows.
  [[nodiscard]] bool is_late();

 private:
  MPI_Comm comm_;
  int spins_left_;
  double timeout_;
  double deadline_ = 0;
};

/// Says that this rank has waited too long, and `what` for, and ends all ranks.
[[noreturn]] void abort_job(const Context& context, const std::string& what);

}  // namespace selvage::detail
