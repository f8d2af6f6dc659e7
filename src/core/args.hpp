#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/reading.hpp"
#include "core/types.hpp"

namespace aureole {

/// A word that an option accepts, and what it stands for.
template <class Value>
struct Choice {
  std::string_view name;
  Value value;
  std::string_view help = {};
};

/// The arguments of one option, taken in order. Every error names the option and the argument.
class Args {
 public:
  Args(std::string option, std::vector<std::string> words) : option_(std::move(option)), words_(std::move(words)) {}

  Index remaining() const { return Index(words_.size() - next_); }
  bool empty() const { return remaining() == 0; }
  const std::vector<std::string>& words() const { return words_; }

  bool has_number() const;

  std::string word(std::string_view what);
  /// Takes the next word if it is `expected`.
  bool take(std::string_view expected);
  double real(std::string_view what);
  double positive(std::string_view what);
  double non_negative(std::string_view what);
  double within(std::string_view what, double low, double high);
  Index integer(std::string_view what, Index low, Index high);
  Vec3 vector();

  /// The entry of `table` that the next word names. Later errors mention that word.
  template <class Table>
  const auto& entry(const Table& table) {
    std::string names;
    for (const auto& row : table) {
      if (take(row.name)) {
        option_ += " " + std::string(row.name);
        return row;
      }
      names += (names.empty() ? "" : ", ") + std::string(row.name);
    }
    reject_choice(names);
  }

  /// Records how a file among the arguments was read.
  void note(Reading reading) { readings_.push_back(std::move(reading)); }
  const std::vector<Reading>& readings() const { return readings_; }

  void require(bool condition, std::string_view message) const;
  /// Refuses leftover words.
  void finish() const;

 private:
  [[noreturn]] void reject_choice(std::string_view names) const;
  [[noreturn]] void reject_last(std::string_view what, std::string_view expectation) const;

  std::string option_;
  std::vector<std::string> words_;
  std::size_t next_ = 0;
  std::vector<Reading> readings_;
};

/// The row of a table of choices that holds `value`.
template <class Table, class Value>
const auto& choice_of(const Table& table, Value value) {
  for (const auto& row : table) {
    if (row.value == value) return row;
  }
  throw std::logic_error("a value is missing from its table of choices");
}

}  // namespace aureole
