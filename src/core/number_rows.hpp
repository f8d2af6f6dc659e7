#pragma once

#include "core/text_reader.hpp"

namespace aureole {

/// Reads equal rows of numbers below any title. A heading that holds just the columns' names may give their order.
class NumberRows {
 public:
  /// The names are in lower case. Columns after the first `required` may be absent.
  NumberRows(std::string path, std::vector<std::string_view> names, Index required);

  /// False at the end of the file, which must have a row.
  bool next();
  /// By the order of the names.
  double operator[](Index column) const { return file_.real(places_.at(column)); }
  const TextReader& file() const { return file_; }

 private:
  void read_heading();

  TextReader file_;
  std::vector<std::string_view> names_;
  std::vector<Index> places_;
  Index required_, width_ = 0;
};

}  // namespace aureole
