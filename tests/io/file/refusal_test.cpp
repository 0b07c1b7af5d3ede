#include "io/fixture.hpp"

namespace selvage::test {
namespace {

class Refusal : public InDirectory {
 protected:
  [[nodiscard]] Array<double> read_x() const { return read<double>(world, path, "x"); }

  void write_bytes(const std::string& bytes) const {
    on_first_rank([&] { std::ofstream(path, std::ios::binary) << bytes; });
  }
};

TEST_F(Refusal, SaysWhatAFileIsInstead) {
  EXPECT_ERROR("there is no file \"" + path, read_x());
  EXPECT_ERROR("there is no file", File(world, path, File::update));
  EXPECT_ERROR("is a directory", File(world, directory));
  write_bytes("");
  EXPECT_ERROR("is empty", read_x());
  write_bytes("CDF\x01 and so on");
  EXPECT_ERROR("classic netCDF", read_x());
  EXPECT_ERROR("classic netCDF", File(world, path, File::update));
  write_bytes("x,y\n1,2\n");
  EXPECT_ERROR("is not an HDF5", read_x());
  prepare_x();
  on_first_rank([&] { std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1); });
  EXPECT_ERROR("is truncated", read_x());
  EXPECT_THAT(listing(), ElementsAre("a.h5"));
}

TEST_F(Refusal, OfAMissingDatasetListsThoseThatExist) {
  File file(world, path, File::create);
  file.write("a", ramp({2}));
  file.write("g/b", ramp({2}));
  EXPECT_ERROR("has no dataset \"g/c/d\"; its datasets are /a, /g/b", file.read<double>("g/c/d"));
  EXPECT_ERROR("has no dataset \"a/b\"", file.read<double>("a/b"));
  EXPECT_ERROR("is a group, not a dataset", file.shape("g"));
  EXPECT_ERROR("has no dataset", file.remove("c"));
}

TEST_F(Refusal, NamesWhatNoArrayCanHold) {
  prepare([](hid_t file) {
    store(file, "seven", H5T_IEEE_F64LE, Stored<>{Lengths(7, 1), {0}});
    store(file, "ragged", own(H5Tvlen_create(H5T_NATIVE_INT)), Stored<>{{2}, {}});
    store(file, "cell", H5T_STD_REF_OBJ, Stored<>{{2}, {}});
    store(file, "vast", H5T_IEEE_F64LE, Stored<>{{1 << 25, 1 << 25}, {}}, H5T_NATIVE_DOUBLE, {8, 8});
  });
  const File file(world, path);
  EXPECT_ERROR("has 7 axes", file.read<double>("seven"));
  EXPECT_ERROR("variable length", file.read<int>("ragged"));
  EXPECT_ERROR("holds references", file.read<int>("cell"));
  EXPECT_ERROR("on one node", file.read<double>("vast"));
}

TEST_F(Refusal, OfADamagedChunkOnOneRankReachesAll) {
  prepare([](hid_t file) {
    store(file, "x", H5T_IEEE_F64LE, Stored<>{{50}, counting(50)}, H5T_NATIVE_DOUBLE, {5});
    const hsize_t last = 45;
    H5Dwrite_chunk(own(H5Dopen2(file, "x", H5P_DEFAULT)), H5P_DEFAULT, 0, &last, 8, "not gzip");
  });
  const std::string text = error_of([&] { std::ignore = read_x(); });
  EXPECT_THAT(text, testing::HasSubstr("may be damaged"));
  EXPECT_EQ(text, detail::broadcast_text(world, 0, text));
}

TEST_F(Refusal, OfAWriteLeavesTheFileFitToCommit) {
  prepare_x();
  File file(world, path, File::update);
  EXPECT_ERROR("has the shape 3, but the array is 4", file.write("x", ramp({4})));
  EXPECT_ERROR("has the shape 3, but the array is 4", file.read("x", ramp({4})));
  EXPECT_ERROR("holds float64, but the array holds int32", file.write("x", Array<int>(Grid(world, {3}))));
  EXPECT_ERROR("is not a group", file.write("x/y", ramp({4})));
  EXPECT_ERROR("names no dataset", file.write("", ramp({4})));
  EXPECT_ERROR("handle is empty", file.write("y", Array<int>()));
  file.commit();
  EXPECT_EQ(load(path, "x").values, counting(3));
}

TEST_F(Refusal, KeepsAnUpdateFromChangingAnotherFileThroughALink) {
  prepare_x();
  const std::string before = bytes_of(path);
  path = directory / "b.h5";
  prepare([](hid_t file) { H5Lcreate_external("a.h5", "/", file, "other", H5P_DEFAULT, H5P_DEFAULT); });
  File file(world, path, File::update);
  EXPECT_ERROR("lies in another file", file.write("other/x", ramp({3}, 9)));
  EXPECT_ERROR("lies in another file", file.append("other/new", 1));
  EXPECT_ERROR("lies in another file", file.write_attribute("other", "n", 1));
  EXPECT_ERROR("lies in another file", file.remove("other/x"));
  file.remove("other");
  file.commit();
  EXPECT_EQ(bytes_of(directory / "a.h5"), before);
}

TEST_F(Refusal, OfAPathThatCannotBeWrittenComesAtOnce) {
  EXPECT_ERROR("there is no directory", File(world, directory / "missing/a.h5", File::replace));
  EXPECT_ERROR("it is a directory", File(world, directory, File::replace));
  EXPECT_ERROR("is empty", File(world, "", File::create));
  on_first_rank([&] { std::filesystem::create_symlink(path, path); });
  EXPECT_ERROR("symbolic links", File(world, path, File::replace));
}

TEST_F(Refusal, OfAChangeToAReadOnlyFileNamesTheMode) {
  prepare_x();
  File file(world, path, File::read_only);
  EXPECT_ERROR("File::write: \"" + path + "\" is open read_only", file.write("y", ramp({2})));
  EXPECT_ERROR("read_only", file.commit());
}

TEST_F(Refusal, OfRanksThatDisagreeDoesNotHang) {
  if (size_of() == 1) GTEST_SKIP() << "one rank agrees with itself";
  EXPECT_ERROR("ranks 0 and 1 disagree", File(world, path + std::to_string(rank_in()), File::create));
  File file(world, path, File::create);
  EXPECT_ERROR("ranks 0 and 1 disagree", file.write(rank_in() == 0 ? "a" : "b", ramp({4})));
  EXPECT_ERROR("other ranks", file.write("a", ramp_on(Grid(MPI_COMM_SELF, {4}))));
}

TEST_F(Refusal, NeverReachesTheApplicationsErrorPrinterWhichIsRestored) {
  H5E_auto2_t usual = nullptr;
  void* usual_data = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &usual, &usual_data);
  int calls = 0;
  H5Eset_auto2(H5E_DEFAULT, [](hid_t /*stack*/, void* count) { return ++*static_cast<int*>(count); }, &calls);
  write_bytes("not HDF5");
  EXPECT_ERROR("is not an HDF5", read_x());
  EXPECT_EQ(calls, 0);
  H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  EXPECT_EQ(calls, 1);
  H5Eset_auto2(H5E_DEFAULT, usual, usual_data);
}

}  // namespace
}  // namespace selvage::test
