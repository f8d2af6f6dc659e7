// The one reader of tables: rows of numbers, below any title, whose columns a heading names or their count implies.
#pragma once

#include <deque>

#include "core/heading.hpp"
#include "core/reading.hpp"
#include "core/text_reader.hpp"

namespace aureole {

struct TableKind {
  std::span<const TableQuantity> quantities;
  int required;  ///< How many of the first slots every table has.
  /// The names of the columns where there is no heading, for each width, from the narrowest.
  std::vector<std::string_view> orders;
  std::string_view example;  ///< A heading to suggest.
  bool comments_may_name = true;
  /// For tables from many programs: they may number their rows, lack values, and go on under another heading.
  bool is_loose = false;
};

class NumberRows {
 public:
  /// A line above the rows.
  struct Remark : TextLine {
    bool is_comment = false;
    bool resembles_row = false;
  };

  /// Reads up to the first row. `first_unit`, if not null, overrides the unit of slot 0.
  NumberRows(TextReader& file, TableKind kind, const Unit* first_unit = nullptr);

  /// Moves to the next row, at first to the first. False at the end of the table.
  bool next();

  bool has(int slot) const { return slots_[slot].place >= 0; }
  const Column& column(int slot) const { return columns_.at(slots_[slot].place); }
  /// Whether the cell is empty or NaN.
  bool lacks(int slot) const;
  /// Angles are in degrees, and lengths in the unit of the first slot.
  double operator[](int slot) const;
  Index integer(int slot) const { return file_.integer(slots_[slot].place); }

  bool has_heading() const { return heading_line_ > 0; }
  Index heading_line() const { return heading_line_; }
  Index width() const { return std::ssize(columns_); }
  const std::deque<Remark>& remarks() const { return remarks_; }
  /// The columns that are used, for the log.
  std::string description() const;
  /// Of the rows so far.
  Reading reading() const;

 private:
  struct Slot {
    Index place = -1;
    double scale = 1, offset = 0;
  };

  void find_first_row();
  bool is_count_line();
  void remember_line();
  bool is_understood(const Heading& heading, Index width) const;
  bool adopt_nearest_heading(std::size_t lines);
  void refuse_unclear_heading() const;
  void adopt_usual_order();
  void refuse_damaged_rows() const;
  void assign_slots();
  void assign_units();
  bool starts_block();
  bool is_footer() const;
  void skip_footer();
  [[noreturn]] void refuse_heading(Index line, const std::string& fault) const;

  TextReader& file_;
  TableKind kind_;
  const Unit* first_unit_;
  std::deque<Remark> remarks_;
  std::vector<Column> columns_;
  std::vector<Slot> slots_;
  Index heading_line_ = 0, count_line_ = 0, rows_ = 0;
  std::optional<Index> declared_rows_;
  std::optional<double> row_number_;  ///< Expected in a first column that has no name.
  bool has_fixed_cells_ = false;      ///< Cells go by one separator, so they may be empty or hold blanks.
  bool at_unread_row_ = true;
};

}  // namespace aureole
