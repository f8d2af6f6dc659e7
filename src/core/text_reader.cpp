#include "core/text_reader.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "core/text.hpp"

namespace aureole {
namespace {

constexpr std::size_t longest_line = 1 << 20;
constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::string_view minus_sign = "\xE2\x88\x92";

bool is_separator(char c) { return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '=' || c == '"' || c == '|'; }

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at)) text.replace(at, from.size(), to);
}

}  // namespace

TextReader::TextReader(std::string path) : path_(std::move(path)), file_(path_, std::ios::binary) {
  if (!file_) throw Error("cannot open {}: {}", path_, std::strerror(errno));
  if (std::filesystem::is_directory(path_)) throw Error("cannot read {}: it is a folder", path_);
}

bool TextReader::read_line() {
  constexpr int end_of_file = std::char_traits<char>::eof();
  std::streambuf& bytes = *file_.rdbuf();
  std::string& text = line_.text;
  text.clear();
  int c = bytes.sbumpc();
  if (c == end_of_file) return false;
  line_.number = ++lines_read_;
  bool ascii = true;
  for (; c != end_of_file && c != '\n' && c != '\r'; c = bytes.sbumpc()) {
    if (c == 0) fail("this is binary or UTF-16, not plain text; save it as UTF-8");
    if (text.size() == longest_line) fail("the line is longer than {} bytes", longest_line);
    ascii = ascii && c < 0x80;
    text.push_back(char(c));
  }
  if (c == '\r' && bytes.sgetc() == '\n') bytes.sbumpc();
  if (!ascii) {
    replace_all(text, byte_order_mark, "");
    replace_all(text, no_break_space, " ");
    replace_all(text, minus_sign, "-");
  }
  return true;
}

void TextReader::cut_comment() {
  row_ = line_.text;
  comment_ = {};
  const std::string_view text = trimmed(row_);
  if (text.empty()) return;
  // Before other cells, a semicolon ends an empty one.
  const bool by_semicolon = text[0] == ';' && (text.starts_with("; ") || text.find(';', 1) == text.npos);
  if (by_semicolon || text[0] == '%' || text[0] == '!' || text.starts_with("//")) {
    row_ = {};
    comment_ = text.substr(text[0] == '/' ? 2 : 1);
  } else if (const std::size_t mark = row_.find('#'); mark != row_.npos) {
    for (const std::string_view error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
      if (row_.substr(mark).starts_with(error)) fail("a cell holds the spreadsheet error {}", error);
    }
    comment_ = row_.substr(mark + 1);
    row_ = row_.substr(0, mark);
    if (trimmed(row_) == "\"") row_ = {};
  }
}

/// A comma inside a cell is a decimal mark where something else separates the cells: tabs, semicolons, quotes, or
/// blanks with at most one comma between them.
void TextReader::mark_decimals() {
  const std::string_view text = trimmed(row_);
  const auto is_inside = [&](std::size_t at) {
    return at > 0 && at + 1 < text.size() && !is_separator(text[at - 1]) && !is_separator(text[at + 1]);
  };
  bool by_blanks = text.find(' ') != text.npos && text.find('.') == text.npos;
  for (std::size_t at = 0, commas = 0; by_blanks && at < text.size(); ++at) {
    if (text[at] == ' ') commas = 0;
    if (text[at] == ',') by_blanks = is_inside(at) && ++commas == 1;
  }
  const bool everywhere = by_blanks || text.find_first_of(";\t") != text.npos;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') quoted = !quoted;
    if (text[at] != ',' || !(everywhere || quoted) || !is_inside(at)) continue;
    if (with_points_.empty()) with_points_ = line_.text;
    with_points_[text.data() - line_.text.data() + at] = '.';
  }
  if (!with_points_.empty()) row_ = std::string_view(with_points_).substr(0, row_.size());
}

void TextReader::split() {
  for (std::size_t at = 0; at < row_.size(); ++at) {
    const std::size_t start = at;
    while (at < row_.size() && !is_separator(row_[at])) ++at;
    if (at > start) cells_.emplace_back(row_.data() + start, at - start);
  }
}

std::vector<std::string_view> TextReader::cut_at_separator() const {
  const char separator = row_.find('\t') != row_.npos ? '\t' : row_.find(';') != row_.npos ? ';' : ',';
  std::vector<std::string_view> cells;
  bool quoted = false;
  for (std::size_t at = 0, start = 0; at <= row_.size(); ++at) {
    if (at < row_.size() && row_[at] == '"') quoted = !quoted;
    if (at < row_.size() && (quoted || row_[at] != separator)) continue;
    cells.push_back(unquoted(trimmed(row_.substr(start, at - start))));
    start = at + 1;
  }
  return cells;
}

bool TextReader::split_into(Index count) {
  std::vector<std::string_view> cells = cut_at_separator();
  if (std::ssize(cells) != count) return false;
  cells_ = std::move(cells);
  return true;
}

bool TextReader::next_line() {
  cells_.clear();
  with_points_.clear();
  row_ = comment_ = {};
  if (!ahead_.empty()) {
    line_ = std::move(ahead_.back());
    ahead_.pop_back();
  } else if (!read_line()) {
    return false;
  }
  cut_comment();
  if (row_.find(',') != row_.npos) mark_decimals();
  split();
  return true;
}

bool TextReader::next() {
  while (next_line()) {
    if (!cells_.empty()) return true;
  }
  return false;
}

std::vector<std::string> TextReader::peek() {
  std::vector<TextLine> passed{line_};
  while (next_line()) {
    passed.push_back(line_);
    if (!cells_.empty()) break;
  }
  std::vector<std::string> cells(cells_.begin(), cells_.end());
  ahead_.insert(ahead_.end(), passed.rbegin(), passed.rend());
  next_line();
  return cells;
}

std::string_view TextReader::cell(Index i) const {
  if (i >= size()) fail("expected at least {} values, found {}", i + 1, size());
  return cells_[i];
}

bool TextReader::starts_with(std::string_view word) const {
  return size() > 0 && lower_case(cells_[0]) == lower_case(word);
}

Index TextReader::leading_numbers() const {
  return std::ranges::find_if_not(cells_, [](auto word) { return parse_real(word).has_value(); }) - cells_.begin();
}

Index TextReader::numbers() const {
  return std::ranges::count_if(cells_, [](auto word) { return parse_real(word).has_value(); });
}

bool TextReader::is_title(Index columns) const {
  return leading_numbers() == 0 && (numbers() < columns - 1 || size() > numbers() + 2);
}

/// Beside a number with a decimal point, the comma of 1,250 may as well mark thousands.
std::string_view TextReader::number_cell(Index i) const {
  const std::string_view word = cell(i);
  if (with_points_.empty()) return word;
  const auto as_written = [&](std::string_view part) {
    return std::string_view(line_.text).substr(part.data() - with_points_.data(), part.size());
  };
  const auto has_point = [&](std::string_view other) {
    return as_written(other).find('.') != other.npos && parse_real(other);
  };
  if (as_written(word) != word && (!parse_real(word) || std::ranges::any_of(cells_, has_point)))
    fail("the comma in {} is unclear: use one decimal mark, and none for thousands", in_quotes(as_written(word)));
  return word;
}

double TextReader::real(Index i) const {
  const auto value = parse_real(number_cell(i));
  if (!value) fail("{} is not a finite number", in_quotes(cell(i)));
  return *value;
}

Index TextReader::integer(Index i) const {
  const auto value = parse_integer(number_cell(i));
  if (!value) fail("{} is not a whole number", in_quotes(cell(i)));
  return *value;
}

}  // namespace aureole
