#pragma once

namespace selvage {

/// Starts MPI and Kokkos unless they are started, and stops what it started.
///
/// A program that starts them itself needs none. Arrays and grids may outlive it, but cannot be used then.
class Runtime {
 public:
  Runtime();

  /// Removes the arguments that are meant for MPI or Kokkos.
  Runtime(int& argc, char**& argv);

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// Collective if it started MPI. While an exception unwinds, it waits two seconds for the other ranks to
  /// get here too, and otherwise leaves MPI running, so that one rank's failure cannot hang the job.
  ~Runtime();

 private:
  Runtime(int* argc, char*** argv);

  bool started_mpi_ = false;
  bool started_kokkos_ = false;
};

}  // namespace selvage
