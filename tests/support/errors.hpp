#pragma once

#include <gmock/gmock.h>

#include <selvage/geometry/error.hpp>
#include <string>

namespace selvage::test {

/// The text of the Error that `body` throws, or "no error".
template <class Body>
std::string error_of(const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace selvage::test

/// Expects the statement to throw a selvage::Error whose text contains `text`.
#define EXPECT_ERROR(text, ...) \
  EXPECT_THAT(::selvage::test::error_of([&] { static_cast<void>(__VA_ARGS__); }), ::testing::HasSubstr(text))
