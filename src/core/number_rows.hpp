#pragma once

#include "core/text_reader.hpp"

namespace aureole {

/// Reads equal rows of numbers below any title. A heading that names the columns may reorder them and add others.
class NumberRows {
 public:
  /// The names are as for TextReader::places_of. Columns after the first `required` may be absent.
  NumberRows(std::string path, std::vector<std::string_view> names, Index required);

  /// False at the end of the file, which must have a row.
  bool next();
  /// Columns go by the order of the names.
  bool has(Index column) const { return places_.at(column) >= 0; }
  double operator[](Index column) const { return file_.real(places_.at(column)); }
  Index integer(Index column) const { return file_.integer(places_.at(column)); }
  const TextReader& file() const { return file_; }

 private:
  void start();

  TextReader file_;
  std::vector<std::string_view> names_;
  std::vector<Index> places_;
  Index required_, width_ = 0;
};

}  // namespace aureole
