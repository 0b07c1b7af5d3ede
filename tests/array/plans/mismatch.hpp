#pragma once

#include <gtest/gtest.h>

#include <iomanip>
#include <selvage/array/array.hpp>
#include <sstream>
#include <string>

#include "array/plans/array_meanings.hpp"

namespace selvage::test {

/// How this rank's cells differ from the expected ones, or "" if their bits are equal. Not collective.
template <class T>
std::string mismatch(const Array<T>& array, const Dense<T>& expected) {
  if (Ints(array.shape()) != expected.shape) return "the shape is " + testing::PrintToString(array.shape());
  const Box own = array.grid().owned();
  std::ostringstream text;
  Index wrong = 0;
  array.read_on_host([&](const std::byte* bytes) {
    const auto* cell = reinterpret_cast<const T*>(bytes);
    for (Ints index : indices_of(own.shape())) {
      for (int a = 0; a < own.axes(); ++a) index[a] += own.lo[a];
      if (!same_cell(*cell, expected.at(index)) && ++wrong <= 4) {
        text << std::setprecision(17) << "cell " << Point(index) << " is " << +*cell << ", not "
             << +expected.at(index) << "; ";
      }
      ++cell;
    }
  });
  if (wrong > 0) text << wrong << " wrong in the shard " << own << " of " << array.shape();
  return text.str();
}

}  // namespace selvage::test
