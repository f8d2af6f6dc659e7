#include "core/number_rows.hpp"

#include <algorithm>
#include <tuple>

namespace aureole {

NumberRows::NumberRows(std::string path, std::vector<std::string_view> names, Index required)
    : file_(std::move(path)), names_(std::move(names)), required_(required) {}

/// Moves to the first row, and learns where the columns are.
void NumberRows::start() {
  Index heading_width = 0;
  for (;;) {
    if (!file_.next()) throw Error("{}: the file has no rows of numbers", file_.path());
    if (!file_.is_title(required_)) break;
    if (const auto places = file_.places_of(names_, required_))
      std::tie(places_, heading_width) = std::pair(*places, file_.size());
  }
  width_ = file_.size();
  if (heading_width == width_) {
    // A last column under a name that is not known may yet be the optional one.
    if (width_ == std::ssize(names_) && places_.back() < 0 && file_.leading_numbers() == width_)
      file_.fail("name the further column {}, or remove it", names_.back().substr(0, names_.back().find('|')));
    return;
  }
  // Without a heading of the rows' own width, such as one with units, the columns are in the usual order.
  std::erase(places_, -1);
  if (!std::ranges::is_sorted(places_)) file_.fail("the heading has {} cells, but this row {}", heading_width, width_);
  places_.clear();
  std::string expected;
  for (Index i = 0; i < std::ssize(names_); ++i) {
    places_.push_back(i < width_ ? i : -1);
    expected += (i == 0          ? ""
                 : i < required_ ? ", "
                                 : " and perhaps ") +
                std::string(names_[i].substr(0, names_[i].find('|')));
  }
  if (width_ < required_ || width_ > std::ssize(names_)) file_.fail("expected {}, found {} values", expected, width_);
}

bool NumberRows::next() {
  if (width_ == 0) {
    start();
    return true;
  }
  if (!file_.next()) return false;
  if (file_.size() != width_) file_.fail("expected {} values as in the rows above, found {}", width_, file_.size());
  return true;
}

}  // namespace aureole
