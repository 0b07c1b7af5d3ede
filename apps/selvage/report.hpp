#pragma once

#include <selvage/transport/traffic.hpp>
#include <string>

#include "job.hpp"

namespace selvage::command {

/// What running a job took.
struct Outcome {
  Shape ranks;
  Traffic sent;  ///< the most exchanges of any rank, and the messages and bytes of all
  double read_seconds = 0;
  double operation_seconds = 0;
  double write_seconds = 0;
};

/// The summary for people, or the JSON object if the request asks for that.
[[nodiscard]] std::string report(const Request& request, const io::Variable& source, const Job& job,
                                 const Outcome& outcome);

}  // namespace selvage::command
