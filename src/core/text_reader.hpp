#pragma once

#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/types.hpp"

namespace aureole {

/// Reads a text file row by row, however it was saved: any line ends, a byte-order mark, `#` comments, empty rows,
/// quoted cells, and cells separated by blanks, commas, semicolons, bars or `=`. Errors name the file and line.
class TextReader {
 public:
  explicit TextReader(std::string path);

  /// Moves to the next row that has cells. False at the end of the file.
  bool next();

  const std::string& path() const { return path_; }
  Index line_number() const { return line_number_; }
  Index size() const { return Index(cells_.size()); }
  std::string_view cell(Index i) const;
  /// Whether the row opens with this word, in any letter case.
  bool starts_with(std::string_view word) const;
  /// How many cells from the start of the row are numbers.
  Index leading_numbers() const;
  /// Whether the row opens with text and is no row of this many numbers with the first one damaged.
  bool is_title(Index columns) const;
  /// Where each name is, or -1, if this row is a heading with the first `required`. A name is in lower case, and may
  /// list alternatives, as in "r|radius".
  std::optional<std::vector<Index>> places_of(std::span<const std::string_view> names, Index required) const;
  double real(Index i) const;
  Index integer(Index i) const;

  template <class... Values>
  [[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) const {
    throw Error("{}, line {}: {}", path_, line_number_, fmt::format(format, std::forward<Values>(values)...));
  }

 private:
  bool read_line();
  void split();

  std::string path_;
  std::ifstream file_;
  std::string line_;
  std::vector<std::string_view> cells_;
  Index line_number_ = 0;
};

}  // namespace aureole
