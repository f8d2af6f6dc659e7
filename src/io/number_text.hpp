// Rows of numbers as printf would write them, but several times faster.
#pragma once

#include <charconv>
#include <string>

#include "io/tables.hpp"

namespace aureole {

/// Appends numbers to a text, with one separator between those of a row.
class RowWriter final : public Cells {
 public:
  explicit RowWriter(std::string& text, char separator = ' ') : text_(text), separator_(separator) {}

  void general(double value) override { append(value, std::chars_format::general, 10); }
  void fixed(double value) override { append(value, std::chars_format::fixed, 2); }
  void scientific(double value, int digits) override {
    append(value, std::chars_format::scientific, digits);
    for (auto c = text_.rbegin() + 1; c != text_.rend() && *c != separator_; ++c) {
      if (*c != 'e') continue;
      *c = 'E';
      break;
    }
  }
  void spelt(double /*value*/, std::string_view text) override { word(text); }
  void word(std::string_view text) { text_.append(text).push_back(separator_); }
  void end_row() override { text_.back() = '\n'; }

 private:
  void append(double value, std::chars_format format, int precision) {
    char digits[336];  // enough for any double in fixed form
    word({digits, std::to_chars(std::begin(digits), std::end(digits), value, format, precision).ptr});
  }

  std::string& text_;
  char separator_;
};

}  // namespace aureole
