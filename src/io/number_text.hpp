// Rows of numbers as printf would write them, but several times faster.
#pragma once

#include <string>

#include "io/tables.hpp"

namespace aureole {

/// Appends numbers to a text, with one separator between those of a row.
class RowWriter final : public Cells {
 public:
  explicit RowWriter(std::string& text, char separator = ' ') : text_(text), separator_(separator) {}

  void general(double value) override;
  void fixed(double value) override;
  void scientific(double value, int digits) override;
  void spelt(double /*value*/, std::string_view text) override { word(text); }
  void word(std::string_view text) { text_.append(text).push_back(separator_); }
  void end_row() override { text_.back() = '\n'; }

 private:
  std::string& text_;
  char separator_;
};

}  // namespace aureole
