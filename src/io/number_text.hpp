// Rows of numbers as printf would write them, but several times faster.
#pragma once

#include <charconv>
#include <string>

namespace aureole {

/// Appends numbers to a text, with one space between those of a row.
class RowWriter {
 public:
  explicit RowWriter(std::string& text) : text_(text) {}

  void general(double value) { append(value, std::chars_format::general, 10); }  ///< %.10g
  void fixed(double value) { append(value, std::chars_format::fixed, 2); }       ///< %.2f
  /// %.10E by default.
  void scientific(double value, int digits = 10) {
    append(value, std::chars_format::scientific, digits);
    for (auto c = text_.rbegin() + 1; c != text_.rend() && *c != ' '; ++c) {
      if (*c != 'e') continue;
      *c = 'E';
      break;
    }
  }
  void word(std::string_view text) { text_.append(text).push_back(' '); }
  void end_row() { text_.back() = '\n'; }

 private:
  void append(double value, std::chars_format format, int precision) {
    char digits[336];  // enough for any double in fixed form
    word({digits, std::to_chars(std::begin(digits), std::end(digits), value, format, precision).ptr});
  }

  std::string& text_;
};

}  // namespace aureole
