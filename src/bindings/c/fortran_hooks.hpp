// What the Fortran module needs beside selvage.h. None of it is public.
#pragma once

#include <selvage/selvage.h>

namespace selvage::detail::bindings {

/// The type of a Fortran logical that is wider than a byte is this plus its size. It is stored as an integer.
inline constexpr selvage_type logical_types = 1 << 20;

}  // namespace selvage::detail::bindings

/// Makes this thread's next call one from Fortran, whose messages have the name `call` and count from 1.
/// Unless `complaint` is empty, that call fails with it, as if it had found the mistake itself.
extern "C" void selvage_fortran_enter(const char* call, std::size_t call_length, const char* complaint,
                                      std::size_t complaint_length) noexcept;
