#include "core/number_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/text.hpp"

namespace aureole {

NumberRows::NumberRows(std::string path, std::vector<std::string_view> names, Index required)
    : file_(std::move(path)), names_(std::move(names)), places_(names_.size()), required_(required) {
  std::iota(places_.begin(), places_.end(), 0);
}

void NumberRows::read_heading() {
  if (file_.size() > std::ssize(names_)) return;
  std::vector<std::string> cells;
  for (Index i = 0; i < file_.size(); ++i) cells.push_back(lower_case(file_.cell(i)));
  if (!std::is_permutation(cells.begin(), cells.end(), names_.begin())) return;
  for (Index i = 0; i < file_.size(); ++i) places_[i] = std::ranges::find(cells, names_[i]) - cells.begin();
}

bool NumberRows::next() {
  while (file_.next()) {
    if (width_ == 0 && file_.leading_numbers() == 0) {
      read_heading();
      continue;
    }
    if (width_ == 0) width_ = std::clamp(file_.size(), required_, std::ssize(names_));
    if (file_.size() != width_)
      file_.fail("expected {}, found {} values", fmt::join(names_.begin(), names_.begin() + width_, ", "),
                 file_.size());
    return true;
  }
  if (width_ == 0) throw Error("{}: the file has no rows of numbers", file_.path());
  return false;
}

}  // namespace aureole
