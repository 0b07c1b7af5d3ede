// All of a new file but its cells.
#pragma once

#include <string>
#include <vector>

#include "io/file/attributes.hpp"

namespace selvage::detail::io {

enum class Format { hdf5, netcdf4, classic, offset64, cdf5 };

/// The contents of a file that has only its root group.
struct Schema {
  struct Dimension {
    std::string name;
    Index length = 0;  ///< 0 if it is that of a series
  };

  struct Variable {
    std::string name;
    Handle type;
    Extents shape;
    std::vector<int> dimensions = {};  ///< one for each axis; in plain HDF5 there may be none
    std::vector<Attribute> attributes = {};
    bool is_series = false;  ///< its first axis can grow
  };

  /// The name of a compound, an enum or the like.
  struct Type {
    std::string name;
    Handle type;
  };

  /// About the most room that it takes in a file, without its cells and with them.
  [[nodiscard]] double header_bytes() const;
  [[nodiscard]] double bytes() const;

  std::vector<Dimension> dimensions = {};
  std::vector<Type> types = {};
  std::vector<Variable> variables = {};
  std::vector<Attribute> attributes = {};
};

/// Makes the schema's contents in an empty HDF5 file. Its dimensions become dimension scales, which netCDF
/// readers understand. HDF5 has one set of names, so a dimension gets a number after its name if a variable
/// that is not its coordinate has that too.
void write_hdf5_schema(hid_t file, const Schema& schema);

/// The name under which the type of such cells is kept in a file, or "" if netCDF needs none. netCDF shows a
/// compound, an enum or an opaque type only if the file names it.
[[nodiscard]] std::string type_name_for(CellType type);

/// Gives the file that name, unless it has it.
void name_type(hid_t file, CellType type);

}  // namespace selvage::detail::io
