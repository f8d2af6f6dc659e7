#pragma once

#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/types.hpp"

namespace aureole {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

struct TextLine {
  std::string text;
  Index number = 0;
};

/// Reads a text file row by row, however it was saved: any line ends, a byte-order mark, comments, empty rows, quoted
/// cells, and cells separated by blanks, commas, semicolons, bars or `=`. Errors name the file and line.
class TextReader {
 public:
  explicit TextReader(std::string path);
  TextReader(const TextReader&) = delete;  // the cells point into it
  TextReader& operator=(const TextReader&) = delete;

  /// Moves to the next row that has cells. False at the end of the file.
  bool next();
  /// The same, but stops at comments and empty lines too.
  bool next_line();
  /// Makes this the next line again.
  void put_back(TextLine line) { ahead_.push_back(std::move(line)); }
  /// The cells of the next row, without moving to it.
  std::vector<std::string> peek();
  /// Splits the row at its tabs, semicolons or commas alone, and keeps empty cells, if that gives this many.
  bool split_into(Index count);
  /// How many cells that gives.
  Index fixed_cells() const { return std::ssize(cut_at_separator()); }

  const std::string& path() const { return path_; }
  const TextLine& line() const { return line_; }
  Index line_number() const { return line_.number; }
  /// What follows a `#`, or a `%`, `!`, `//` or `;` that opens the line.
  std::string_view comment() const { return comment_; }
  Index size() const { return Index(cells_.size()); }
  std::string_view cell(Index i) const;
  /// Whether the row opens with this word, in any letter case.
  bool starts_with(std::string_view word) const;
  /// How many cells are numbers: from the start of the row, and in all.
  Index leading_numbers() const;
  Index numbers() const;
  /// Whether the row opens with text and is no row of this many numbers with the first one damaged.
  bool is_title(Index columns) const;
  double real(Index i) const;
  Index integer(Index i) const;

  template <class... Values>
  [[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) const {
    throw Error("{}, line {}: {}", path_, line_.number, fmt::format(format, std::forward<Values>(values)...));
  }

 private:
  bool read_line();
  void cut_comment();
  void mark_decimals();
  void split();
  std::vector<std::string_view> cut_at_separator() const;
  std::string_view number_cell(Index i) const;

  std::string path_;
  std::ifstream file_;
  Index lines_read_ = 0;
  std::vector<TextLine> ahead_;  // the last is next
  TextLine line_;
  std::string with_points_;  // the line, if its decimal commas had to be replaced
  std::string_view row_, comment_;
  std::vector<std::string_view> cells_;
};

}  // namespace aureole
