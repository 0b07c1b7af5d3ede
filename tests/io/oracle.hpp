// Files as plain, serial HDF5 and the system see them.
#pragma once

#include <hdf5.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <numeric>
#include <string>
#include <vector>

#include "io/file/hdf5.hpp"

namespace selvage::test {

using detail::io::own;
using Lengths = std::vector<hsize_t>;
using Names = std::vector<std::string>;

inline std::string make_temporary_directory() {
  std::string path = std::filesystem::temp_directory_path() / "selvage-test-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) std::abort();
  return path;
}

inline Names names_in(const std::filesystem::path& directory) {
  Names names;
  for (const auto& entry : std::filesystem::directory_iterator(directory))
    names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

inline std::string bytes_of(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

/// All that this process has read and written so far, by any call.
inline Index bytes_moved() {
  std::ifstream counts("/proc/self/io");
  std::string name;
  Index read = 0;
  Index written = 0;
  counts >> name >> read >> name >> written;
  return read + written;
}

inline std::size_t cells_in(const Lengths& shape) {
  return std::accumulate(shape.begin(), shape.end(), hsize_t{1}, std::multiplies());
}

template <class T = double>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class T = double>
struct Stored {
  Lengths shape;
  std::vector<T> values;
};

inline detail::io::Handle open_plainly(const std::string& path) {
  return own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
}

template <class T = double>
Stored<T> load(const std::string& path, const char* name, hid_t memory_type = H5T_NATIVE_DOUBLE) {
  const auto file = open_plainly(path);
  int axes = 0;
  H5LTget_dataset_ndims(file, name, &axes);
  Stored<T> stored = {Lengths(axes), {}};
  H5LTget_dataset_info(file, name, stored.shape.data(), nullptr, nullptr);
  stored.values.resize(cells_in(stored.shape));
  if (!stored.values.empty())
    detail::io::check(H5LTread_dataset(file, name, memory_type, stored.values.data()));
  return stored;
}

/// Makes a dataset of `type` from values of `memory_type`. With chunks it is compressed, and can grow.
template <class T>
void store(hid_t file, const char* name, hid_t type, const Stored<T>& stored,
           hid_t memory_type = H5T_NATIVE_DOUBLE, const Lengths& chunk = {}) {
  const auto axes = static_cast<int>(stored.shape.size());
  const Lengths limits = chunk.empty() ? stored.shape : Lengths(axes, H5S_UNLIMITED);
  const auto properties = own(H5Pcreate(H5P_DATASET_CREATE));
  if (!chunk.empty()) {
    H5Pset_chunk(properties, axes, chunk.data());
    H5Pset_shuffle(properties);
    H5Pset_deflate(properties, 1);
  }
  const auto space = own(H5Screate_simple(axes, stored.shape.data(), limits.data()));
  const auto dataset = own(H5Dcreate2(file, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT));
  if (!stored.values.empty())
    H5Dwrite(dataset, memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.values.data());
}

inline void store(hid_t file, const char* name, hid_t type, const std::vector<double>& row) {
  store(file, name, type, Stored<>{{row.size()}, row});
}

inline detail::io::Handle pair_type(hid_t part, const char* first, const char* second) {
  auto type = own(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(part)));
  H5Tinsert(type, first, 0, part);
  H5Tinsert(type, second, H5Tget_size(part), part);
  return type;
}

inline detail::io::Handle h5py_bool_type() {
  return own(H5LTtext_to_dtype(R"(H5T_ENUM { H5T_STD_I8LE; "FALSE" 0; "TRUE" 1; })", H5LT_DDL));
}

}  // namespace selvage::test
