#include "ddscat/free_format.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/text.hpp"
#include "core/text_reader.hpp"

namespace aureole::ddscat {
namespace {

void replace_all(std::string& text, std::string_view from, char to) {
  std::size_t kept = text.find(from);
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size();) {
    const bool matches = std::string_view(text).substr(at).starts_with(from);
    text[kept++] = matches ? to : text[at];
    at += matches ? from.size() : 1;
  }
  text.resize(kept);
}

/// With plain line ends, blanks and quotes: text that is copied from a manual has typographic ones.
std::string plain_text_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read {}: {}", path, std::strerror(errno));
  if (std::filesystem::is_directory(path)) throw Error("cannot read {}: it is a folder", path);
  std::ostringstream stream;
  stream << file.rdbuf();
  std::string text = std::move(stream).str();
  if (text.contains('\0')) throw Error("{} is binary or UTF-16; save it as plain text", path);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  replace_all(text, "\r\n", '\n');
  replace_all(text, "\r", '\n');
  replace_all(text, "\u00A0", ' ');
  for (const char* quote : {"\u2018", "\u2019"}) replace_all(text, quote, '\'');
  return text;
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_separator(char c) { return c == ' ' || c == '\n' || c == '\t' || c == ','; }

}  // namespace

FreeFormat::FreeFormat(std::string path)
    : path_(std::make_shared<const std::string>(std::move(path))),
      text_(std::make_shared<const std::string>(plain_text_of(*path_))) {}

bool FreeFormat::move_to_value() {
  const std::string_view text = *text_;
  for (; at_ < text.size() && is_separator(text[at_]); ++at_) {
    if (text[at_] == '\n') ++line_;
  }
  value_line_ = line_;
  return at_ < text.size();
}

std::string_view FreeFormat::next_value(bool is_number) {
  if (repeats_ > 0) {
    --repeats_;
    return value_;
  }
  if (!move_to_value()) return value_ = {};
  std::string_view rest = contents().substr(at_);
  const std::size_t star = is_number ? std::ranges::find_if_not(rest, is_digit) - rest.begin() : 0;
  if (star > 0 && star + 1 < rest.size() && rest[star] == '*' && !is_separator(rest[star + 1])) {
    repeats_ = parse_integer(rest.substr(0, star)).value_or(1) - 1;
    rest.remove_prefix(star + 1);
    at_ += star + 1;
  }
  std::size_t size = 1;
  if (rest[0] == '\'' || rest[0] == '"' || rest[0] == '(') {
    const char closing = rest[0] == '(' ? ')' : rest[0];
    while (size < rest.size() && rest[size] != closing && rest[size] != '\n') ++size;
    if (size < rest.size() && rest[size] == closing) ++size;
  } else {
    const auto ends_value = [&](char c) {
      return is_separator(c) || (is_number && (c == '/' || c == '=' || c == '!'));
    };
    while (size < rest.size() && !ends_value(rest[size])) ++size;
  }
  at_ += size;
  return value_ = rest.substr(0, size);
}

void FreeFormat::reject(std::string_view what, std::string_view found) const {
  if (found.empty()) fail("expected {}, but the file ends", what);
  fail("expected {}, found {}", what, in_quotes(unquoted(found)));
}

double FreeFormat::real(std::string_view what) {
  const auto value = parse_real(unquoted(next_value(true)));
  if (!value) reject(what, value_);
  return *value;
}

double FreeFormat::positive(std::string_view what) {
  const auto value = parse_real(unquoted(next_value(true)));
  if (!value || *value <= 0) reject(fmt::format("{}, a positive number", what), value_);
  return *value;
}

double FreeFormat::lone_positive(std::string_view what) {
  FreeFormat ahead = *this;
  const bool has_point = ahead.next_value(true).contains('.');
  const std::string_view after = contents().substr(ahead.at_);
  if (!has_point && after.size() > 1 && after[0] == ',' && is_digit(after[1]))
    ahead.fail("expected {}, found a number with a comma; write it with a decimal point", what);
  const double value = positive(what);
  end_item();
  return value;
}

double FreeFormat::real_within(std::string_view what, double least, double most) {
  const auto value = parse_real(unquoted(next_value(true)));
  if (!value || *value < least || *value > most)
    reject(fmt::format("{}, a number from {:g} to {:g}", what, least, most), value_);
  return *value;
}

Index FreeFormat::integer(std::string_view what, Index least, Index most) {
  const auto value = parse_integer(unquoted(next_value(true)));
  if (!value || *value < least || *value > most)
    reject(fmt::format("{}, a whole number from {} to {}", what, least, most), value_);
  return *value;
}

Vec3 FreeFormat::vector(std::string_view what) { return {real(what), real(what), real(what)}; }

Complex FreeFormat::complex(std::string_view what) {
  const std::string_view word = next_value(true);
  const std::size_t comma = word.find(',');
  if (word.starts_with('(') && word.ends_with(')') && comma != std::string_view::npos) {
    const auto real = parse_real(trimmed(word.substr(1, comma - 1)));
    const auto imaginary = parse_real(trimmed(word.substr(comma + 1, word.size() - comma - 2)));
    if (real && imaginary) return {*real, *imaginary};
  }
  reject(fmt::format("{}, written as (re,im)", what), word);
}

std::string FreeFormat::text(std::string_view what) {
  const std::string_view word = unquoted(next_value(false));
  if (word.empty() || word.starts_with('\'') || word.starts_with('"')) reject(what, value_);
  return std::string(word);
}

std::string FreeFormat::keyword(std::string_view what, std::span<const std::string_view> choices) {
  const std::string word = lower_case(unquoted(next_value(true)));
  const auto found = std::ranges::find(choices, word, lower_case);
  if (found == choices.end()) reject(fmt::format("{} ({})", what, fmt::join(choices, ", ")), value_);
  return std::string(*found);
}

void FreeFormat::end_item() {
  const std::size_t end = text_->find('\n', at_);
  at_ = end == std::string::npos ? text_->size() : end + 1;
  if (end != std::string::npos) ++line_;
  repeats_ = 0;
}

void FreeFormat::pass_heading(std::string_view what) {
  if (!move_to_value()) reject(fmt::format("the heading before {}", what), "");
  end_item();
}

std::string_view FreeFormat::line(std::string_view what) {
  value_line_ = line_;
  const std::string_view rest = std::string_view(*text_).substr(at_);
  if (rest.empty()) reject(what, "");
  end_item();
  return rest.substr(0, rest.find('\n'));
}

std::optional<double> FreeFormat::number_ahead() const { return parse_real(FreeFormat(*this).next_value(true)); }

bool FreeFormat::has_numbers(int count) const {
  FreeFormat ahead = *this;
  while (count > 0 && parse_real(ahead.next_value(true))) --count;
  return count == 0;
}

bool FreeFormat::has_numbers_on_line(int count) const {
  FreeFormat ahead = *this;
  while (count > 0 && parse_real(ahead.next_value(true)) && ahead.line_ == line_) --count;
  return count == 0;
}

}  // namespace aureole::ddscat
