#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/error.hpp"
#include "core/types.hpp"

namespace aureole::ddscat {

/// Reads a file as Fortran's list-directed input does. An item starts on a new line, passes blank lines, runs on until
/// it has its values, and drops the rest of its last line. A copy looks ahead without moving the original.
///
/// `what` says what is expected, for the message that names the file and the line.
class FreeFormat {
 public:
  explicit FreeFormat(std::string path);

  double real(std::string_view what);
  double positive(std::string_view what);
  /// A whole item. Fortran would read 1,5 as 1; this refuses it.
  double lone_positive(std::string_view what);
  double real_within(std::string_view what, double least, double most);
  Index integer(std::string_view what, Index least, Index most);
  Vec3 vector(std::string_view what);
  /// Written (re,im).
  Complex complex(std::string_view what);
  /// With either kind of quotes, or none.
  std::string text(std::string_view what);
  /// One of these, in any letter case.
  std::string keyword(std::string_view what, std::span<const std::string_view> choices);

  /// Drops the rest of the line.
  void end_item();
  /// An item with any text.
  void pass_heading(std::string_view what);
  /// One line, even a blank one.
  std::string_view line(std::string_view what);

  /// Whether no value is left.
  bool is_at_end() const { return !FreeFormat(*this).move_to_value(); }
  /// The next value, if it is a number.
  std::optional<double> number_ahead() const;
  /// Whether the next values are so many numbers: anywhere, or on the present line.
  bool has_numbers(int count) const;
  bool has_numbers_on_line(int count) const;

  const std::string& path() const { return *path_; }
  std::string_view contents() const { return *text_; }
  /// The file and the line of the last value.
  std::string place() const { return fmt::format("{}, line {}", *path_, value_line_); }

  template <class... Values>
  [[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) const {
    throw Error("{}: {}", place(), fmt::format(format, std::forward<Values>(values)...));
  }

  /// Returns work(). An Error in that also gets this file's line.
  auto on_behalf(auto work) const {
    try {
      return work();
    } catch (const Error& error) {
      fail("{}", error.what());
    }
  }

 private:
  /// False at the end of the file.
  bool move_to_value();
  /// Empty at the end of the file. A number ends at a slash or an equals sign, but a file's name does not.
  std::string_view next_value(bool is_number);
  [[noreturn]] void reject(std::string_view what, std::string_view found) const;

  std::shared_ptr<const std::string> path_, text_;
  std::size_t at_ = 0;
  Index line_ = 1, value_line_ = 1;
  std::string_view value_;  // the last one
  Index repeats_ = 0;       // that it has left, if it was written like 3*8
};

}  // namespace aureole::ddscat
