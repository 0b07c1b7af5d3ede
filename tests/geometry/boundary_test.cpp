#include <gtest/gtest.h>

#include <bit>
#include <complex>
#include <limits>
#include <selvage/geometry/boundary.hpp>

#include "support/errors.hpp"

namespace selvage::test {
namespace {

template <class T, class Value>
T constant_as(const Value& value) {
  T cell{};
  Boundary::constant(value).wall(0).value.write("call", detail::cell_type_of<T>(),
                                                reinterpret_cast<std::byte*>(&cell));
  return cell;
}

TEST(Boundary, IsPeriodicOnBothSidesOrNeither) {
  EXPECT_ERROR("only the low side is periodic", Boundary::sides(Boundary::periodic(), Boundary::edge()));
  EXPECT_ERROR("only the high side is periodic", Boundary::sides(Boundary::open(), Boundary::periodic()));
}

TEST(Boundary, OnlyAMirrorIsNegated) {
  EXPECT_ERROR("only a mirror can be negated, not edge", Boundary::edge().negated());
}

TEST(Boundary, AConstantTakesTheCellType) {
  EXPECT_EQ(constant_as<double>(7), 7.0);
  EXPECT_EQ(constant_as<std::int8_t>(-3.0), -3);
  EXPECT_EQ(constant_as<float>(0.1), 0.1F);
  EXPECT_EQ(constant_as<std::complex<float>>(2), std::complex<float>(2, 0));
  EXPECT_EQ(constant_as<std::complex<float>>(std::complex<double>(1, -2)), std::complex<float>(1, -2));
  EXPECT_EQ(constant_as<std::uint64_t>(std::numeric_limits<std::int64_t>::max()),
            (std::uint64_t{1} << 63) - 1);
  EXPECT_TRUE(constant_as<bool>(1));
}

TEST(Boundary, AConstantOfTheCellTypeKeepsItsBits) {
  constexpr std::uint64_t signalling_nan = 0x7FF0000000000123;
  EXPECT_EQ(std::bit_cast<std::uint64_t>(constant_as<double>(std::bit_cast<double>(signalling_nan))),
            signalling_nan);
  const std::array<double, 9> large = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  EXPECT_EQ((constant_as<std::array<double, 9>>(large)), large);
}

TEST(Boundary, AConstantThatACellCannotHoldIsRefused) {
  EXPECT_ERROR("0.5 cannot be held by a cell of type int32", constant_as<int>(0.5));
  EXPECT_ERROR("uint8", constant_as<std::uint8_t>(256));
  EXPECT_ERROR("uint64", constant_as<std::uint64_t>(-1));
  EXPECT_ERROR("int64", constant_as<std::int64_t>(std::numeric_limits<double>::quiet_NaN()));
  EXPECT_ERROR("float32", constant_as<float>(1e300));
  EXPECT_ERROR("1+2i", constant_as<double>(std::complex<double>(1, 2)));
  EXPECT_ERROR("12-byte cell", constant_as<std::array<int, 3>>(1));
  EXPECT_EQ((constant_as<std::array<int, 3>>(0)), (std::array<int, 3>{}));
}

}  // namespace
}  // namespace selvage::test
