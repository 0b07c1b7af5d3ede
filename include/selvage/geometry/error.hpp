#pragma once

#include <stdexcept>

namespace selvage {

/// Every error that Selvage reports. A collective call that is given bad arguments throws on every rank;
/// of a wrong view in a repeated exchange, the other ranks learn only later.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace selvage
