#pragma once

#include <mpi.h>

#include <string>
#include <type_traits>

#include "exchange/collective.hpp"
#include "io/file/hdf5.hpp"

namespace selvage::detail::io {

/// Collective. Runs the `work` of a public call on the file `label`, once all ranks have given it the same
/// `arguments`. An error gets the call's name in front.
template <class Work>
std::invoke_result_t<Work> run_file_call(MPI_Comm comm, const char* call, const std::string& label,
                                         const std::string& arguments, const Work& work) {
  if (!mpi_is_running()) fail("{}: MPI is not running; use {} while a Runtime lives", call, label);
  if (comm == MPI_COMM_NULL) fail("{}: the communicator is MPI_COMM_NULL; give one that has this rank", call);
  require_agreement(comm, call, arguments);
  const QuietErrors quiet;
  const HeldTraps held;
  try {
    return work();
  } catch (const Error& error) {
    fail("{}: {}", call, error.what());
  }
}

}  // namespace selvage::detail::io
