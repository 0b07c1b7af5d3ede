// Makes LeakSanitizer usable in an MPI program. MPI leaks much while it starts and stops. So what it
// allocates in MPI_Init is exempt, and the search for leaks is made just before it shuts down.
#include <mpi.h>

// These are declared here, since the sanitizers' headers are not installed with clang-tidy.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void __lsan_disable();
void __lsan_enable();
void __lsan_do_leak_check();

/// Open MPI's PMIx also leaks after MPI_Init, in a thread of its own.
const char* __lsan_default_suppressions() { return "leak:libpmix.so"; }
}
// NOLINTEND(readability-identifier-naming)

namespace {

/// MPI_Finalize first deletes the attributes of MPI_COMM_SELF, newest first. This one is the oldest, so the
/// search comes after Selvage has freed what it frees there.
void search_at_finalize() {
  const auto search = [](MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*state*/) {
    __lsan_do_leak_check();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, search, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

}  // namespace

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  __lsan_disable();
  const int status = PMPI_Init_thread(argc, argv, required, provided);
  if (status == MPI_SUCCESS) search_at_finalize();
  __lsan_enable();
  return status;
}

int MPI_Init(int* argc, char*** argv) {
  int provided = 0;
  return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}
