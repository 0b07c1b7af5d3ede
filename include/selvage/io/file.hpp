#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <selvage/array/array.hpp>
#include <selvage/io/any_file.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace selvage {

namespace detail {

template <class T>
concept Arithmetical = std::is_arithmetic_v<T> || Complex<T>;

template <class T>
concept Text = std::is_convertible_v<const T&, std::string_view>;

}  // namespace detail

/// An HDF5 or netCDF file, open on all ranks of a communicator. The ranks share its reading and writing.
///
/// Every call is collective, and throws the same Error on every rank. Whatever the mode, the file at the path
/// is untouched until `commit`. See AnyFile for the calls that need no cell type.
class File : public detail::AnyFile {
 public:
  using AnyFile::AnyFile;
  using AnyFile::append;
  using AnyFile::read;

  /// The dataset as a new array.
  template <class T>
  [[nodiscard]] Array<T> read(const std::string& name, const ReadOptions& options = {}) const {
    return Array<T>(read_new(name, detail::cell_type_of<T>(), detail::TypedStorage<T>::allocate, options));
  }

  /// Adds rank 0's number, such as the time, to a series with no other axis.
  template <detail::Arithmetical T>
  void append(const std::string& name, const T& value) {
    append(name, scatter(Grid(comm(), Shape()), std::vector<T>{value}));
  }

  /// Sets an attribute of a dataset or a group, "/" being the file itself, to rank 0's value: a string, a
  /// number, or a container of either.
  template <class T>
  void write_attribute(const std::string& object, const std::string& name, const T& value) {
    if constexpr (detail::Text<T>) {
      write_texts(object, name, Count::one, {std::string(std::string_view(value))});
    } else if constexpr (detail::Arithmetical<T>) {
      write_items<T>(object, name, Count::one, &value, &value + 1);
    } else {
      using Item = std::iter_value_t<decltype(std::begin(value))>;
      write_items<Item>(object, name, Count::list, std::begin(value), std::end(value));
    }
  }

  template <class T>
  void write_attribute(const std::string& object, const std::string& name, std::initializer_list<T> values) {
    write_items<T>(object, name, Count::list, values.begin(), values.end());
  }

  /// An attribute as a `std::string`, a number, or a `std::vector` of either. A list of one is also a single
  /// value. A number that `T` cannot hold exactly is an error.
  template <class T>
  [[nodiscard]] T read_attribute(const std::string& object, const std::string& name) const {
    if constexpr (std::is_same_v<T, std::string> || detail::Arithmetical<T>) {
      return read_items<T>(object, name, Count::one).front();
    } else {
      return read_items<typename T::value_type>(object, name, Count::list);
    }
  }

 private:
  template <class Item, class Iterator>
  void write_items(const std::string& object, const std::string& name, Count count, Iterator at,
                   Iterator end) {
    static_assert(detail::Text<Item> || detail::Arithmetical<Item>,
                  "selvage::File::write_attribute: an attribute holds strings or numbers");
    if constexpr (detail::Text<Item>) {
      write_texts(object, name, count, std::vector<std::string>(at, end));
    } else {
      std::vector<std::byte> numbers;
      for (; at != end; ++at) {
        const Item number = *at;
        std::copy_n(reinterpret_cast<const std::byte*>(&number), sizeof(Item), std::back_inserter(numbers));
      }
      write_numbers(object, name, count, detail::cell_type_of<Item>(), numbers);
    }
  }

  template <class Item>
  [[nodiscard]] std::vector<Item> read_items(const std::string& object, const std::string& name,
                                             Count count) const {
    static_assert(std::is_same_v<Item, std::string> || detail::Arithmetical<Item>,
                  "selvage::File::read_attribute: an attribute is read as std::string or as numbers");
    if constexpr (std::is_same_v<Item, std::string>) {
      return read_texts(object, name, count);
    } else {
      const std::vector<std::byte> numbers = read_numbers(object, name, count, detail::cell_type_of<Item>());
      std::vector<Item> items;
      for (std::size_t at = 0; at < numbers.size(); at += sizeof(Item)) {
        Item number{};
        std::copy_n(&numbers[at], sizeof(Item), reinterpret_cast<std::byte*>(&number));
        items.push_back(number);
      }
      return items;
    }
  }
};

/// Collective. A dataset of the file at `path`, as a new array.
template <class T>
[[nodiscard]] Array<T> read(MPI_Comm comm, const std::filesystem::path& path, const std::string& name,
                            const ReadOptions& options = {}) {
  return File(comm, path).read<T>(name, options);
}

/// Collective. The same on a given grid, which has the dataset's shape.
template <class T>
[[nodiscard]] Array<T> read(const Grid& grid, const std::filesystem::path& path, const std::string& name,
                            const ReadOptions& options = {}) {
  auto x = Array<T>::uninitialized(grid);
  File(grid.comm(), path).read(name, x, options);
  return x;
}

}  // namespace selvage
