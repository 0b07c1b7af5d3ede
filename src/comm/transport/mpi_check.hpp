#pragma once

#include <mpi.h>

#include "base/text.hpp"

namespace selvage::detail {

/// Throws unless `status`, which the MPI function `call` returned, is success.
inline void check_mpi(const char* call, int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, text, &length);
  fail("{} failed: {}", call, text);
}

}  // namespace selvage::detail
