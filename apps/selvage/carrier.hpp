#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/file/output.hpp"
#include "job.hpp"
#include "references.hpp"

namespace selvage::command {

/// Works out what the output holds, on a single rank: the results, and all that says where their cells are
/// and what they mean. That is their dimensions, the coordinates of those, and the *companions*, which are
/// the variables that attributes name. Each is moved as the result that needs it is.
///
/// Results share what they move alike. What they move differently has its own name, with the result's after
/// it.
class Carrier {
 public:
  /// `name` is the source's in `file`. Without a `format`, the source's own decides between netCDF-4 and
  /// HDF5.
  Carrier(io::Source file, const std::string& name, const Job& job, std::optional<io::Format> format);

  [[nodiscard]] io::Format format() const { return format_; }

  /// The results come first.
  [[nodiscard]] const io::Schema& schema() const { return schema_; }

  /// Writes the cells of all variables but the results. `names` are those of the schema's, as the output
  /// spells them.
  void copy_cells(const std::vector<std::string>& names, const io::Output::Finder& find) const;

 private:
  /// A variable of the source's file.
  struct Original {
    std::string name;
    io::Variable variable;
    std::vector<io::Dimension> dimensions;
    std::vector<io::Attribute> attributes;
  };

  /// How an axis of a variable moves.
  struct Move {
    std::string dimension;
    Pick pick;
    bool is_moved_axis = false;  ///< it is the one along which the results differ
  };

  /// The moves of a variable's own axes, and then those of the variables that led to it.
  using Moves = std::vector<Move>;

  [[nodiscard]] const Original& original(const std::string& name);

  void carry_result(std::size_t number, const Original& source, const Result& result, int axis);

  /// Gives a variable of the schema its dimensions and attributes, and carries what those need.
  void describe(std::size_t number, const Original& from, const Moves& moves);

  /// Returns the companion's name in the output, or nothing if there is no telling how it moves.
  std::optional<std::string> carry(const Original& from, const Original& user, const Moves& users_moves);

  [[nodiscard]] std::optional<Moves> moves_of(const Original& from, const Original& user,
                                              const Moves& users_moves) const;

  /// Returns the number of a dimension of the schema.
  int dimension_for(const io::Dimension& dimension, std::size_t axis, const Pick& pick);
  void carry_coordinates(const io::Dimension& dimension, const Original& user, const Move& move, Moves moves);

  /// Returns what a word of an attribute of `user` becomes.
  std::optional<std::string> follow(const std::string& word, Reference kind, const Original& user,
                                    const Moves& moves);

  /// The variable that CF means by `name` in an attribute of `user`: the nearest in its group or one above.
  [[nodiscard]] std::string nearest(const std::string& user, const std::string& name) const;

  /// Takes a name for the variable or the dimension `id`, in `own` names. In the `others`, only what has the
  /// same id may have it too.
  std::string take_name(const std::string& name, const std::string& id,
                        std::map<std::string, std::string>& own,
                        const std::map<std::string, std::string>& others);

  void name_types(hid_t type);

  io::Source file_;
  io::Format format_ = io::Format::hdf5;
  io::Schema schema_;
  std::vector<std::string> external_;  ///< variables that the file says are in other files
  std::map<std::string, Original> originals_;
  std::optional<std::vector<io::Schema::Type>> named_types_;

  // The names of the output, with the source's full name for each.
  std::map<std::string, std::string> variable_names_;
  std::map<std::string, std::string> dimension_names_;

  std::map<std::pair<std::string, Pick>, int> dimensions_;
  std::map<std::pair<std::string, Picks>, std::size_t> variables_;  ///< their numbers in the schema
  std::size_t results_;
  std::set<std::size_t> described_;

  // Of the result in hand.
  std::string suffix_;
  std::set<std::size_t> visited_;

  bool has_moved_companion_ = false;
};

}  // namespace selvage::command
