#include "core/number_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/names.hpp"
#include "core/text.hpp"

namespace aureole {
namespace {

// Bounds on the work that a file of text, given by mistake, can cause.
constexpr std::size_t most_remarks = 100, longest_remark = 1000, most_tries = 10;

Index count_names(std::string_view order) { return std::ranges::count(order, ' ') + 1; }

bool has_number(const Heading& heading) {
  return std::ranges::any_of(heading.columns, [](const Column& column) { return parse_real(column.name).has_value(); });
}

bool is_prose(std::string_view text) {
  return std::ranges::any_of(words_of(text), [](const std::string& word) {
    return is_among(word, "of by the from in on at and for with my");
  });
}

bool opens_with_name(const Heading& heading) {
  return !heading.columns.empty() && heading.columns.front().has_slot() && heading.columns.front().name.size() > 1;
}

/// Whether the names that are understood are not those that reading by position would give.
bool departs_from(const Heading& heading, const Heading& usual) {
  auto expected = usual.columns.begin();
  for (const Column& column : heading.columns) {
    if (!column.has_slot()) continue;
    if (expected == usual.columns.end()) return true;
    const TableQuantity& quantity = *(expected++)->quantity;
    const bool any_kind = quantity.dimension == Dimension::spectral;
    if (any_kind ? column.quantity->slot != quantity.slot : column.quantity != &quantity) return true;
  }
  return false;
}

}  // namespace

NumberRows::NumberRows(TextReader& file, TableKind kind, const Unit* first_unit)
    : file_(file), kind_(std::move(kind)), first_unit_(first_unit) {
  find_first_row();
  if (!has_heading() && !adopt_nearest_heading(most_remarks)) {
    refuse_unclear_heading();
    adopt_usual_order();
  }
  refuse_damaged_rows();
  has_fixed_cells_ = has_heading() && file_.fixed_cells() == width();
  assign_slots();
  assign_units();
}

void NumberRows::find_first_row() {
  const Index narrowest = count_names(kind_.orders.front());
  std::size_t tries = 0;
  while (file_.next_line()) {
    if (is_count_line()) continue;
    if (file_.leading_numbers() >= narrowest) return;
    // Under a heading, a row may open with a label or a gap.
    const bool follows_text = !remarks_.empty() && !remarks_.back().resembles_row;
    if (follows_text && file_.numbers() >= narrowest && ++tries <= most_tries && adopt_nearest_heading(2)) return;
    remember_line();
  }
  for (const Remark& remark : remarks_) {
    if (remark.resembles_row)
      throw Error("{}, line {}: expected numbers for {}", file_.path(), remark.number, kind_.example);
  }
  throw Error("{}: the file has no rows of numbers", file_.path());
}

/// The count of rows stands alone, or in a loose table beside a density.
bool NumberRows::is_count_line() {
  if (declared_rows_ || file_.size() == 0 || file_.size() > (kind_.is_loose ? 2 : 1)) return false;
  if (file_.leading_numbers() < file_.size() || file_.cell(0).find_first_not_of("0123456789") != std::string::npos)
    return false;
  if (file_.size() == 2 && (file_.fixed_cells() > 2 || file_.peek().size() <= 2)) return false;
  declared_rows_ = file_.integer(0);
  count_line_ = file_.line_number();
  return true;
}

void NumberRows::remember_line() {
  const bool is_comment = file_.size() == 0;
  const std::string_view text = is_comment ? file_.comment() : file_.line().text;
  if (trimmed(text).empty()) return;
  const Index numbers = file_.numbers(), words = file_.size() - numbers;
  const bool is_setting = words > 0 && text.find_first_of("=:") != text.npos;
  const Index typical = count_names(kind_.orders[kind_.is_loose ? 1 : 0]);
  const bool resembles_row = !is_comment && !is_setting && (words == 0 || (numbers >= typical - 1 && words <= 2));
  remarks_.push_back({{std::string(text.substr(0, longest_remark)), file_.line_number()}, is_comment, resembles_row});
  if (remarks_.size() > most_remarks) remarks_.pop_front();
}

bool NumberRows::is_understood(const Heading& heading, Index width) const {
  for (int slot = 0; slot < kind_.required; ++slot) {
    const auto gives_it = [&](const Column& column) { return column.has_slot() && column.quantity->slot == slot; };
    if (std::ranges::none_of(heading.columns, gives_it)) return false;
  }
  return std::ssize(heading.columns) == width && heading.known() >= 2;
}

/// Looks at so many of the lines above the row.
bool NumberRows::adopt_nearest_heading(std::size_t lines) {
  const bool may_be_numbered = kind_.is_loose && (file_.cell(0) == "0" || file_.cell(0) == "1");
  for (auto remark = remarks_.rbegin(); remark != remarks_.rend() && lines > 0; ++remark, --lines) {
    if (remark->is_comment && !kind_.comments_may_name) continue;
    for (const Index width : {file_.size(), file_.fixed_cells()}) {
      Heading heading = read_heading(remark->text, width, kind_.quantities);
      if (may_be_numbered && width == file_.size() && is_understood(heading, width - 1)) {
        heading.columns.insert(heading.columns.begin(), read_heading("row", 1, {}).columns.front());
        row_number_ = file_.real(0);
      }
      if (!is_understood(heading, width)) continue;
      heading_line_ = remark->number;
      if (remark->is_comment) refuse_unclear_heading();
      if (width != file_.size()) file_.split_into(width);
      columns_ = std::move(heading.columns);
      return true;
    }
  }
  return false;
}

/// The last two lines of text may be a heading that is not understood, whose table must not be read by position.
void NumberRows::refuse_unclear_heading() const {
  const Index width = file_.size();
  const Heading usual = read_heading(kind_.orders.back(), count_names(kind_.orders.back()), kind_.quantities);
  int distance = 0;
  for (auto remark = remarks_.rbegin(); remark != remarks_.rend() && remark->number > heading_line_; ++remark) {
    if (remark->is_comment && (!kind_.comments_may_name || has_heading())) continue;
    if (remark->resembles_row || is_line_of_units(remark->text)) continue;
    if (++distance > 2) return;
    const Heading heading = read_heading(remark->text, width, kind_.quantities);
    const Index count = std::ssize(heading.columns), known = heading.known();
    if (has_number(heading)) continue;
    if (count != width) {
      if (known >= 2 && 3 * known >= 2 * count && (!remark->is_comment || departs_from(heading, usual)))
        refuse_heading(remark->number, fmt::format("the heading has {} names, but line {} has {} values", count,
                                                   file_.line_number(), width));
      continue;
    }
    const bool is_set_like_rows = heading.is_delimited || (!remark->is_comment && file_.fixed_cells() == 1);
    if (known < 2 && !opens_with_name(heading) && !(distance == 1 && is_set_like_rows && !is_prose(remark->text)))
      continue;
    const auto unknown = std::ranges::find(heading.columns, nullptr, &Column::quantity);
    refuse_heading(remark->number, unknown == heading.columns.end()
                                       ? "the heading lacks a column"
                                       : fmt::format("the column {} is not understood", in_quotes(unknown->name)));
  }
}

void NumberRows::adopt_usual_order() {
  const Index width = file_.size();
  const auto has_point = [](const std::string& cell) { return cell.find('.') != cell.npos; };
  if (std::string_view("0,1,2,3,4").starts_with(file_.line().text) && std::ranges::any_of(file_.peek(), has_point))
    refuse_heading(file_.line_number(), "this may be a row, or the heading that pandas gives columns without names");
  const auto order = std::ranges::find(kind_.orders, width, count_names);
  if (order == kind_.orders.end()) {
    file_.fail("{} values need a heading that names their columns, such as '{}'; 'skip' names one to leave out", width,
               kind_.example);
  }
  std::string names(*order);
  if (kind_.is_loose && names.ends_with(" skip") && (file_.cell(0) == "0" || file_.cell(0) == "1")) {
    names = "row " + names.substr(0, names.rfind(' '));
    row_number_ = file_.real(0);
  }
  columns_ = read_heading(names, width, kind_.quantities).columns;
}

void NumberRows::refuse_damaged_rows() const {
  for (const Remark& remark : remarks_) {
    if (remark.resembles_row && remark.number > heading_line_) {
      throw Error("{}, line {}: {} is not a row of {} finite numbers; if it is a title, put # before it", file_.path(),
                  remark.number, in_quotes(trimmed(remark.text)), width());
    }
  }
}

void NumberRows::assign_slots() {
  slots_.assign(std::ranges::max(kind_.quantities, {}, &TableQuantity::slot).slot + 1, {});
  const auto rank = [&](const Column& column) {
    const bool suits =
        first_unit_ != nullptr ? first_unit_->measures(column.quantity->dimension) : column.unit != nullptr;
    return std::pair(!suits, column.quantity);
  };
  for (Index place = 0; place < width(); ++place) {
    const Column& candidate = columns_[place];
    if (!candidate.has_slot()) continue;
    const int slot = candidate.quantity->slot;
    if (has(slot) && column(slot).quantity == candidate.quantity && column(slot).unit == candidate.unit)
      refuse_heading(heading_line_, fmt::format("two columns give {}", candidate.quantity->name));
    if (!has(slot) || rank(candidate) < rank(column(slot))) slots_[slot].place = place;
  }
  // A column of numbers under an unknown name may be one that is still missing.
  for (Index place = 0; place < width(); ++place) {
    if (columns_[place].quantity != nullptr) continue;
    const std::string_view cell = file_.cell(place);
    for (const TableQuantity& missing : kind_.quantities) {
      if (!has(missing.slot) && (missing.is_whole ? parse_integer(cell).has_value() : parse_real(cell).has_value())) {
        refuse_heading(heading_line_, fmt::format("the column {} is not understood, and may or may not be {}",
                                                  in_quotes(columns_[place].name), missing.name));
      }
    }
  }
}

/// A column without a unit takes the one of its like, or else the one that the text above states.
void NumberRows::assign_units() {
  std::vector<const Unit*> named, stated;
  for (int slot = 0; slot < std::ssize(slots_); ++slot) {
    if (has(slot) && column(slot).unit != nullptr) named.push_back(column(slot).unit);
  }
  for (const Remark& remark : remarks_) {
    if (!remark.is_comment || kind_.comments_may_name)
      std::ranges::copy(stated_units(remark.text, kind_.quantities), std::back_inserter(stated));
  }
  for (int slot = 0; slot < std::ssize(slots_); ++slot) {
    if (!has(slot)) continue;
    Column& own = columns_[slots_[slot].place];
    const TableQuantity& quantity = *own.quantity;
    if (slot == 0 && first_unit_ != nullptr) {
      if (!first_unit_->measures(quantity.dimension))
        throw Error("{}: the column {} cannot be in {}", file_.path(), in_quotes(own.name), first_unit_->name);
      own.unit = first_unit_;
    }
    for (const auto* units : {&named, &stated}) {
      if (own.unit != nullptr) break;
      for (const Unit* unit : *units) {
        if (!unit->measures(quantity.dimension)) continue;
        if (own.unit != nullptr && own.unit != unit) {
          throw Error("{}: both {} and {} are stated; put the unit of {} in a heading, after its name", file_.path(),
                      own.unit->name, unit->name, quantity.name);
        }
        own.unit = unit;
      }
    }
    if (own.unit == nullptr) own.unit = find_unit(quantity.usual_unit);
    double size = 1;
    if (own.unit != nullptr)
      size = own.unit->size / (quantity.dimension == Dimension::angle ? 1 : column(0).unit->size);
    slots_[slot].scale = quantity.scale * size;
    slots_[slot].offset = quantity.offset;
  }
}

/// Takes up a heading in mid-table, and moves to its first row.
bool NumberRows::starts_block() {
  const std::string_view text = file_.size() == 0 ? file_.comment() : file_.line().text;
  if (!kind_.is_loose || file_.numbers() > 0 || text.empty()) return false;
  Heading heading = read_heading(text.substr(0, longest_remark), width(), kind_.quantities);
  if (!is_understood(heading, width())) return false;
  heading_line_ = file_.line_number();
  if (!file_.next()) throw Error("{}, line {}: no rows follow this heading", file_.path(), heading_line_);
  const Unit* unit_above = column(0).unit;
  columns_ = std::move(heading.columns);
  assign_slots();
  Column& first = columns_[slots_[0].place];
  if (first.unit == nullptr && unit_above != nullptr && unit_above->measures(first.quantity->dimension))
    first.unit = unit_above;
  assign_units();
  return true;
}

/// Text, with at most a number in passing, such as a year.
bool NumberRows::is_footer() const {
  if (file_.numbers() == 0) return true;
  return file_.numbers() == 1 && file_.leading_numbers() == 0 && file_.size() > 2 && file_.size() != width();
}

/// Text may end a table, but not interrupt it.
void NumberRows::skip_footer() {
  const TextLine first = file_.line();
  while (file_.next()) {
    if (file_.numbers() >= std::max<Index>(2, width() - 1) && file_.size() <= width() + 1) {
      throw Error("{}, line {}: {} stands among the rows of numbers", file_.path(), first.number,
                  in_quotes(trimmed(first.text)));
    }
  }
}

bool NumberRows::next() {
  bool found = std::exchange(at_unread_row_, false);
  while (!found && file_.next_line()) {
    const bool is_usual_row = file_.size() == width() && file_.cell(0).find_first_of("0123456789+-.") == 0;
    if (!is_usual_row && !starts_block()) {
      if (file_.size() == 0) continue;
      if (is_footer()) {
        skip_footer();
        break;
      }
    }
    found = true;
  }
  if (!found) {
    if (declared_rows_ && *declared_rows_ != rows_)
      throw Error("{}, line {}: {} rows are declared, but {} follow", file_.path(), count_line_, *declared_rows_,
                  rows_);
    return false;
  }
  if (file_.size() != width() && !(has_fixed_cells_ && file_.split_into(width())))
    file_.fail("expected {} values as in the rows above, found {}", width(), file_.size());
  if (row_number_ && file_.real(0) != (*row_number_)++)
    file_.fail("the first column may or may not count the rows; name the columns in a heading");
  ++rows_;
  return true;
}

bool NumberRows::lacks(int slot) const {
  const std::string_view cell = file_.cell(slots_[slot].place);
  return cell.empty() || (cell.size() == 3 && lower_case(cell) == "nan");
}

double NumberRows::operator[](int slot) const {
  const auto& [place, scale, offset] = slots_[slot];
  const double value = scale * file_.real(place) + offset;
  if (!std::isfinite(value)) file_.fail("{} is too large", in_quotes(file_.cell(place)));
  return value;
}

std::string NumberRows::description() const {
  std::vector<std::string> names;
  for (Index place = 0; place < width(); ++place) {
    const Column& own = columns_[place];
    if (!own.has_slot() || slots_[own.quantity->slot].place != place) {
      names.emplace_back("(unused)");
    } else {
      names.push_back(std::string(own.quantity->name) +
                      (own.unit != nullptr ? fmt::format(" in {}", own.unit->name) : ""));
    }
  }
  return fmt::format("{}, by {}", fmt::join(names, ", "),
                     has_heading() ? fmt::format("the heading on line {}", heading_line_) : "position");
}

Reading NumberRows::reading() const {
  const Unit* unit = column(0).unit;
  const bool has_length = unit != nullptr && unit->dimension == Dimension::length;
  return {file_.path(), fmt::format("{} rows of {}", rows_, description()),
          has_length ? std::optional(unit->size) : std::nullopt};
}

void NumberRows::refuse_heading(Index line, const std::string& fault) const {
  throw Error("{}, line {}: {}. Name the columns as in '{}', with 'skip' for any to leave out", file_.path(), line,
              fault, kind_.example);
}

}  // namespace aureole
