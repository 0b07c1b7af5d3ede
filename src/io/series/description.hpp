#pragma once

#include <map>
#include <selvage/io/series.hpp>
#include <string>
#include <vector>

#include "io/file/source.hpp"

namespace selvage::detail::io {

/// What a series holds. It is the same on every rank, and no call of it needs another rank. A call that
/// throws has changed nothing.
class SeriesDescription {
 public:
  static constexpr const char* time_name = "time";

  struct Axis {
    std::string name;
    Index length = -1;  ///< until a variable or its coordinates tell
    std::vector<double> coordinates = {};
  };

  struct Member {
    std::string name;
    CellType type;
    Shape shape;
    std::vector<std::string> dimensions;
  };

  explicit SeriesDescription(const SeriesOptions& options);

  /// Returns its number, which is that of an earlier member of the same name.
  std::size_t add(const std::string& name, CellType type, const Shape& shape, const VariableOptions& options);

  void set_coordinates(const std::string& dimension, const std::vector<double>& coordinates,
                       const std::string& units);
  void set_attribute(const std::string& object, const std::string& name, const std::string& text);

  /// From now on, only the arrays of members may change.
  void fix() { is_fixed_ = true; }

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }

  /// The series' own dimensions, which variables have by default.
  [[nodiscard]] const std::vector<std::string>& mesh() const { return mesh_; }

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }

  /// Null if there is none of that name.
  [[nodiscard]] const Axis* axis(const std::string& name) const;

  /// Its variables are the time, the coordinates, and the members.
  [[nodiscard]] Schema schema() const;

  /// Throws unless the file has the members and the coordinates, and no other variable with that many
  /// `records`.
  void require_match(const Source& file, Index records) const;

 private:
  void require_open(const std::string& change) const;
  void require_new_name(const std::string& name) const;
  [[nodiscard]] const Member* member(const std::string& name) const;

  /// Makes the dimension if it is new. A length of -1 leaves that open.
  Axis& use_axis(const std::string& name, Index length, const std::string& user);

  std::vector<std::string> mesh_;
  std::vector<Axis> axes_;
  std::vector<Member> members_;
  std::map<std::string, std::vector<std::pair<std::string, std::string>>> attributes_;
  bool has_xdmf_;
  bool is_fixed_ = false;
};

/// The times of a series that is to be resumed.
[[nodiscard]] std::vector<double> recorded_times(const Source& file);

}  // namespace selvage::detail::io
