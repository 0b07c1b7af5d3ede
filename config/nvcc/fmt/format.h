// With a Kokkos for CUDA, the build puts this folder before fmt's own.
//
// fmt turns off constexpr and 128-bit integers when it sees nvcc, which has both. Versions 9 and 12.2 then do
// not compile, and the types of any version differ from those in the files that the host's compiler builds.
// So fmt is not told of nvcc. A file includes this header before any other of fmt's.
#pragma once
#pragma GCC system_header

#pragma push_macro("__NVCC__")
#undef __NVCC__
#include_next <fmt/format.h>
#pragma pop_macro("__NVCC__")
