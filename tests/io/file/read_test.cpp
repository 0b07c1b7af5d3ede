#include <cfenv>
#include <cmath>
#include <complex>

#include "io/fixture.hpp"

namespace selvage::test {
namespace {

using testing::IsNan;

class Read : public InDirectory {
 protected:
  template <class T>
  std::vector<T> values_of(const std::string& name, const ReadOptions& options = {}) const {
    return gather(read<T>(world, path, name, options));
  }
};

TEST_F(Read, AnyShapeChunkingAndByteOrderFillsAnyGrid) {
  std::mt19937 random(12);
  for (int trial = 0; trial < cases(25); ++trial) {
    const RandomThresholds drawn(trial);
    const Lengths shape = random_shape(random);
    Lengths chunk(trial % 3 == 0 ? 0 : shape.size());
    for (hsize_t& length : chunk) length = 1 + random() % 4;
    const Stored<> stored = {shape, counting(cells_in(shape), -7.0)};
    prepare([&](hid_t file) {
      store(file, "x", trial % 2 == 0 ? H5T_STD_I32BE : H5T_IEEE_F64LE, stored, H5T_NATIVE_DOUBLE, chunk);
    });
    EXPECT_EQ(gather(read<double>(random_grid(random, shape), path, "x")), stored.values)
        << "trial " << trial;
  }
}

TEST_F(Read, GridOptionsCutTheNewArray) {
  prepare([](hid_t file) { store(file, "x", H5T_IEEE_F64LE, Stored<>{{20, 3}, counting(60)}); });
  const auto x = read<double>(world, path, "x", {.grid = {.ranks = {1, 0}}});
  EXPECT_EQ(x.grid().ranks(), Shape(1, size_of()));
  EXPECT_EQ(gather(x), counting(60));
}

TEST_F(Read, WideningIsAllowed) {
  prepare([](hid_t file) {
    store(file, "i16", H5T_STD_I16BE, {-32768, 32767});
    store(file, "u8", H5T_STD_U8LE, {0, 255});
    store(file, "f32", H5T_IEEE_F32BE, {0.5, -3});
  });
  EXPECT_THAT(values_of<float>("i16"), ElementsAre(-32768, 32767));
  EXPECT_THAT(values_of<std::int64_t>("i16"), ElementsAre(-32768, 32767));
  EXPECT_THAT(values_of<std::int16_t>("u8"), ElementsAre(0, 255));
  EXPECT_THAT(values_of<double>("f32"), ElementsAre(0.5, -3));
  EXPECT_THAT(values_of<std::complex<double>>("f32"), ElementsAre(0.5, -3.0));
}

TEST_F(Read, ATypeThatCouldLoseAnythingIsRefused) {
  prepare([](hid_t file) {
    store(file, "f64", H5T_IEEE_F64LE, {1});
    store(file, "i32", H5T_STD_I32LE, {1});
    store(file, "i64", H5T_STD_I64LE, {1});
    store(file, "u8", H5T_STD_U8LE, {1});
    store(file, "c", pair_type(H5T_IEEE_F64LE, "r", "i"), Stored<>{{1}, {}});
  });
  EXPECT_ERROR("holds float64, which float32 cannot hold without loss; read it as float64",
               values_of<float>("f64"));
  EXPECT_ERROR("without loss", values_of<std::int64_t>("f64"));
  EXPECT_ERROR("read it as int32", values_of<float>("i32"));
  EXPECT_ERROR("without loss", values_of<std::uint64_t>("i32"));
  EXPECT_ERROR("without loss", values_of<double>("i64"));
  EXPECT_ERROR("without loss", values_of<std::int8_t>("u8"));
  EXPECT_ERROR("without loss", values_of<bool>("u8"));
  EXPECT_ERROR("read it as complex128", values_of<double>("c"));
  EXPECT_ERROR("without loss", values_of<std::complex<float>>("c"));
}

TEST_F(Read, ComplexPartsAreFoundByNameInAnyOrderOfBytes) {
  prepare([](hid_t file) {
    const auto put = [&](const char* name, hid_t part, const char* first, const char* second) {
      store(file, name, pair_type(part, first, second), Stored<>{{2}, {1, 2, 3, 4}},
            pair_type(H5T_NATIVE_DOUBLE, first, second));
    };
    put("h5py", H5T_IEEE_F32BE, "r", "i");
    put("matlab", H5T_IEEE_F64LE, "real", "imag");
    put("integers", H5T_STD_I16LE, "real", "imag");
    put("swapped", H5T_IEEE_F64LE, "i", "r");
    put("point", H5T_IEEE_F64LE, "x", "y");
  });
  using Complex = std::complex<double>;
  for (const char* name : {"h5py", "matlab", "integers"}) {
    EXPECT_THAT(values_of<Complex>(name), ElementsAre(Complex(1, 2), Complex(3, 4))) << name;
  }
  EXPECT_THAT(values_of<Complex>("swapped"), ElementsAre(Complex(2, 1), Complex(4, 3)));
  EXPECT_EQ(values_of<Kokkos::complex<float>>("h5py")[1].imag(), 4);
  EXPECT_ERROR("read it as a struct of 16 bytes", values_of<Complex>("point"));
}

TEST_F(Read, BoolsComeFromH5pysEnumAndMatlabsLogical) {
  prepare([](hid_t file) {
    store(file, "h5py", h5py_bool_type(), Stored<char>{{3}, {1, 0, 1}}, h5py_bool_type());
    store(file, "matlab", H5T_STD_U8LE, {0, 1, 7});
    H5LTset_attribute_string(file, "matlab", "MATLAB_class", "logical");
  });
  EXPECT_THAT(values_of<bool>("h5py"), ElementsAre(true, false, true));
  EXPECT_THAT(values_of<double>("h5py"), ElementsAre(1, 0, 1));
  EXPECT_THAT(values_of<bool>("matlab"), ElementsAre(false, true, true));
}

TEST_F(Read, HalfPrecisionWidensToFloat) {
  prepare([](hid_t file) {
    const auto half = own(H5Tcopy(H5T_IEEE_F32LE));
    H5Tset_fields(half, 15, 10, 5, 0, 10);
    H5Tset_size(half, 2);
    H5Tset_ebias(half, 15);
    store(file, "x", half, Stored<std::uint16_t>{{3}, {0x3C00, 0xC100, 0x7BFF}}, half);
  });
  EXPECT_THAT(values_of<float>("x"), ElementsAre(1, -2.5, 65504));
}

TEST_F(Read, UnpackingScalesAndMarksMissingCells) {
  prepare([](hid_t file) {
    store(file, "x", H5T_STD_I16BE, {-32767, -2, 0, 4, 99, 101});
    const double scale = 0.5;
    const double offset = 270;
    const std::array<short, 3> marks = {-32767, 99, 100};
    H5LTset_attribute_double(file, "x", "scale_factor", &scale, 1);
    H5LTset_attribute_double(file, "x", "add_offset", &offset, 1);
    H5LTset_attribute_short(file, "x", "_FillValue", &marks[0], 1);
    H5LTset_attribute_short(file, "x", "missing_value", &marks[1], 1);
    H5LTset_attribute_short(file, "x", "valid_max", &marks[2], 1);
  });
  EXPECT_THAT(values_of<float>("x", {.unpack = true}), ElementsAre(IsNan(), 269, 270, 272, IsNan(), IsNan()));
  EXPECT_THAT(values_of<float>("x"), ElementsAre(-32767, -2, 0, 4, 99, 101));
  EXPECT_ERROR("as float or double", values_of<int>("x", {.unpack = true}));
}

TEST_F(Read, UnpackingHonoursUnsignedBytes) {
  prepare([](hid_t file) {
    store(file, "x", H5T_STD_I8LE, {-128, -2, -1, 5});
    const char fill = -1;
    H5LTset_attribute_string(file, "x", "_Unsigned", "true");
    H5LTset_attribute_char(file, "x", "_FillValue", &fill, 1);
  });
  EXPECT_THAT(values_of<double>("x", {.unpack = true}), ElementsAre(128, 254, IsNan(), 5));
}

TEST_F(Read, UnpackingTakesIntegersForUnsignedIfOnlyThoseFillTheValidRange) {
  prepare([](hid_t file) {
    for (const char* name : {"wide", "wrapped", "signed"}) store(file, name, H5T_STD_I8LE, {-128, -1, 5});
    H5LTset_attribute_short(file, "wide", "valid_range", std::array<short, 2>{0, 255}.data(), 2);
    H5LTset_attribute_char(file, "wrapped", "valid_range", std::array<char, 2>{0, -2}.data(), 2);
    H5LTset_attribute_short(file, "signed", "valid_range", std::array<short, 2>{0, 127}.data(), 2);
  });
  EXPECT_THAT(values_of<double>("wide", {.unpack = true}), ElementsAre(128, 255, 5));
  EXPECT_THAT(values_of<double>("wrapped", {.unpack = true}), ElementsAre(128, IsNan(), 5));
  EXPECT_THAT(values_of<double>("signed", {.unpack = true}), ElementsAre(IsNan(), IsNan(), 5));
}

TEST_F(Read, UnpackingRoundsLongIntegersOnlyOnceItHasComparedThem) {
  constexpr long long fill = (1LL << 60) + 1;
  prepare([&](hid_t file) {
    store(file, "x", H5T_STD_I64LE, Stored<long long>{{3}, {fill, fill - 1, -3}}, H5T_NATIVE_LLONG);
    H5LTset_attribute_long_long(file, "x", "_FillValue", &fill, 1);
  });
  EXPECT_THAT(values_of<double>("x", {.unpack = true}), ElementsAre(IsNan(), 0x1p60, -3));
  EXPECT_ERROR("read it as float64", values_of<float>("x", {.unpack = true}));
}

TEST_F(Read, NoNanSetsOffAFloatingPointTrap) {
  using Limits = std::numeric_limits<float>;
  prepare([](hid_t file) {
    const Stored<float> stored = {{3}, {Limits::quiet_NaN(), Limits::signaling_NaN(), 1}};
    store(file, "x", H5T_NATIVE_FLOAT, stored, H5T_NATIVE_FLOAT);
    H5LTset_attribute_float(file, "x", "_FillValue", &stored.values[1], 1);
  });
  const Array<double> x(Grid(world, {3}));
  std::feclearexcept(FE_ALL_EXCEPT);
  const bool can_trap = ::feenableexcept(FE_INVALID) >= 0;
  File(world, path).read("x", x, {.unpack = true});
  EXPECT_EQ(std::fetestexcept(FE_INVALID), 0);
  EXPECT_EQ(::fedisableexcept(FE_INVALID), can_trap ? FE_INVALID : 0);
  EXPECT_THAT(gather(x), ElementsAre(IsNan(), IsNan(), 1));
}

TEST_F(Read, AnEmptyMatlabArrayHasItsShapeAndClass) {
  prepare([](hid_t file) {
    const unsigned char yes = 1;
    store(file, "x", H5T_STD_U64LE, {0, 3});
    H5LTset_attribute_string(file, "x", "MATLAB_class", "int16");
    H5LTset_attribute_uchar(file, "x", "MATLAB_empty", &yes, 1);
  });
  EXPECT_EQ(File(world, path).cell_type("x"), "int16");
  EXPECT_EQ(read<float>(world, path, "x").shape(), Shape(3, 0));
}

#if H5_VERSION_GE(2, 0, 0)
TEST_F(Read, Hdf5sOwnComplexTypeIsComplex) {
  using Complex = std::complex<double>;
  const std::vector<Complex> values = {{1, 2}, {3, -4}};
  prepare([&](hid_t file) {
    store(file, "x", H5T_COMPLEX_IEEE_F32BE, Stored<Complex>{{2}, values}, H5T_NATIVE_DOUBLE_COMPLEX);
  });
  EXPECT_EQ(values_of<Complex>("x"), values);
  EXPECT_ERROR("read it as complex64", values_of<double>("x"));
  File file(world, path, File::update);
  file.write("x", scatter(Grid(world, {2}), std::vector<std::complex<float>>{{5, 6}, {7, 8}}));
  file.commit();
  EXPECT_THAT(load<Complex>(path, "x", H5T_NATIVE_DOUBLE_COMPLEX).values,
              ElementsAre(Complex(5, 6), Complex(7, 8)));
}
#endif

TEST_F(Read, UnpackingTakesMarksOfAnotherTypeAsTheyWereMeant) {
  prepare([](hid_t file) {
    const double missing = -999.9;
    store(file, "single", H5T_IEEE_F32LE, {missing, 1});
    H5LTset_attribute_double(file, "single", "missing_value", &missing, 1);
    store(file, "packed", H5T_STD_I16LE, {-60, 0, 60});
    const std::array<float, 3> numbers = {200, 100, 250};
    H5LTset_attribute_float(file, "packed", "add_offset", &numbers[0], 1);
    H5LTset_attribute_float(file, "packed", "valid_range", &numbers[1], 2);
  });
  EXPECT_THAT(values_of<double>("single", {.unpack = true}), ElementsAre(IsNan(), 1));
  EXPECT_THAT(values_of<double>("packed", {.unpack = true}), ElementsAre(140, 200, IsNan()));
}

TEST_F(Read, LinksAreFollowedAndListedEvenInACircle) {
  prepare([](hid_t file) {
    store(file, "x", H5T_IEEE_F64LE, {0, 1, 2});
    H5Lcreate_external("b.h5", "/", file, "back", H5P_DEFAULT, H5P_DEFAULT);
  });
  path = directory / "b.h5";
  prepare([](hid_t file) {
    H5Lcreate_external("a.h5", "/", file, "other", H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_soft("/other/x", file, "soft", H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_external("gone.h5", "/x", file, "broken", H5P_DEFAULT, H5P_DEFAULT);
  });
  EXPECT_EQ(values_of<double>("soft"), counting(3));
  EXPECT_THAT(File(world, path).datasets(), ElementsAre("/other/x", "/soft"));
  EXPECT_ERROR("is a link to \"gone.h5:/x\", which cannot be opened", values_of<double>("broken"));
}

TEST_F(Read, AnOpenFileStaysTheSameWhenItIsReplaced) {
  prepare_x();
  const File before(world, path);
  File after(world, path, File::replace);
  after.write("x", ramp({3}, 10));
  after.commit();
  EXPECT_EQ(gather(before.read<double>("x")), counting(3));
  EXPECT_EQ(values_of<double>("x"), counting(3, 10.0));
}

}  // namespace
}  // namespace selvage::test
