#include "core/text_reader.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "core/text.hpp"

namespace aureole {
namespace {

constexpr std::size_t longest_line = 1 << 20;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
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
  line_.clear();
  int c = bytes.sbumpc();
  if (c == end_of_file) return false;
  ++line_number_;
  bool ascii = true;
  for (; c != end_of_file && c != '\n' && c != '\r'; c = bytes.sbumpc()) {
    if (c == 0) fail("this is binary or UTF-16, not plain text; save it as UTF-8");
    if (line_.size() == longest_line) fail("the line is longer than {} bytes", longest_line);
    ascii = ascii && c < 0x80;
    line_.push_back(char(c));
  }
  if (c == '\r' && bytes.sgetc() == '\n') bytes.sbumpc();
  if (!ascii) {
    replace_all(line_, byte_order_mark, "");
    replace_all(line_, no_break_space, " ");
    replace_all(line_, minus_sign, "-");
  }
  return true;
}

void TextReader::split() {
  if (const std::size_t comment = line_.find('#'); comment != std::string::npos) {
    for (const std::string_view error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
      if (line_.compare(comment, error.size(), error) == 0) fail("a cell holds the spreadsheet error {}", error);
    }
    line_.resize(comment);
  }
  // Between semicolons or tabs a comma inside a cell is a decimal mark, so it must not split the cell.
  const bool commas_separate = line_.find_first_of(";\t") == std::string::npos;
  const auto separates = [&](std::size_t at) {
    if (line_[at] != ',' || commas_separate) return is_separator(line_[at]);
    return at == 0 || at + 1 == line_.size() || is_separator(line_[at - 1]) || is_separator(line_[at + 1]);
  };
  for (std::size_t at = 0; at < line_.size(); ++at) {
    const std::size_t start = at;
    for (; at < line_.size() && !separates(at); ++at) {
      if (line_[at] == ',') line_[at] = '.';
    }
    if (at > start) cells_.emplace_back(line_.data() + start, at - start);
  }
}

bool TextReader::next() {
  cells_.clear();
  while (cells_.empty() && read_line()) split();
  return !cells_.empty();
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

bool TextReader::is_title(Index columns) const {
  const Index numbers = std::ranges::count_if(cells_, [](auto word) { return parse_real(word).has_value(); });
  return leading_numbers() == 0 && (numbers < columns - 1 || size() > numbers + 2 || starts_with("Nmat"));
}

std::optional<std::vector<Index>> TextReader::places_of(std::span<const std::string_view> names, Index required) const {
  std::vector<Index> places;
  for (const std::string_view name : names) {
    const auto found = std::ranges::find_if(cells_, [all = fmt::format("|{}|", name)](std::string_view cell) {
      return all.find("|" + lower_case(cell) + "|") != std::string::npos;
    });
    if (found == cells_.end() && std::ssize(places) < required) return std::nullopt;
    places.push_back(found == cells_.end() ? -1 : found - cells_.begin());
  }
  return places;
}

double TextReader::real(Index i) const {
  const auto value = parse_real(cell(i));
  if (!value) fail("{} is not a finite number", in_quotes(cell(i)));
  return *value;
}

Index TextReader::integer(Index i) const {
  const auto value = parse_integer(cell(i));
  if (!value) fail("{} is not a whole number", in_quotes(cell(i)));
  return *value;
}

}  // namespace aureole
