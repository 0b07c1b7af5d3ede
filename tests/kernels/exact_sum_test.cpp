#include "kernels/reduce/exact_sum.hpp"

#include <gtest/gtest.h>

namespace selvage::test {
namespace {

using detail::reducing::ExactSum;

/// A sum carries between its digits only now and then. These numbers fill their digits, and so need it
/// soonest.
template <class T>
void expect_sums_of_many_terms_exact() {
  constexpr int terms = 1 << 13;
  for (int exponent = -40; exponent < 40; ++exponent) {
    const T term = std::ldexp(std::nextafter(T{2}, T{0}), exponent) * (exponent % 3 == 0 ? -1 : 1);
    ExactSum<T> one;
    one.add(term);
    typename ExactSum<T>::Partial partial = {};
    one.save(partial);
    ExactSum<T> added;
    ExactSum<T> merged;
    ExactSum<T> absorbed;
    for (int i = 0; i < terms; ++i) {
      added.add(term);
      merged.merge(partial);
      absorbed.absorb(one);
    }
    EXPECT_EQ(added.result(), term * terms);
    EXPECT_EQ(merged.result(), term * terms);
    EXPECT_EQ(absorbed.result(), term * terms);
  }
}

TEST(ExactSum, TakesThousandsOfCellsOrOfOtherSums) {
  expect_sums_of_many_terms_exact<float>();
  expect_sums_of_many_terms_exact<double>();
}

}  // namespace
}  // namespace selvage::test
