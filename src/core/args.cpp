#include "core/args.hpp"

#include "core/text.hpp"

namespace aureole {

std::string Args::word(std::string_view what) {
  if (empty() || words_[next_].empty()) throw Error("-{}: <{}> is missing", option_, what);
  return words_[next_++];
}

bool Args::has_number() const { return !empty() && parse_real(words_[next_]); }

bool Args::take(std::string_view expected) {
  const bool found = !empty() && words_[next_] == expected;
  if (found) ++next_;
  return found;
}

double Args::real(std::string_view what) {
  const auto value = parse_real(word(what));
  if (!value) reject_last(what, "a finite number, with a decimal point and no unit");
  return *value;
}

double Args::positive(std::string_view what) {
  const double value = real(what);
  if (value <= 0) reject_last(what, "positive");
  return value;
}

double Args::non_negative(std::string_view what) {
  const double value = real(what);
  if (value < 0) reject_last(what, "zero or positive");
  return value;
}

double Args::within(std::string_view what, double low, double high) {
  const double value = real(what);
  if (value < low || value > high) reject_last(what, fmt::format("from {:g} to {:g}", low, high));
  return value;
}

Index Args::integer(std::string_view what, Index low, Index high) {
  const auto value = parse_integer(word(what));
  if (!value || *value < low || *value > high)
    reject_last(what, fmt::format("a whole number from {} to {}", low, high));
  return *value;
}

Vec3 Args::vector() { return {real("x"), real("y"), real("z")}; }

void Args::require(bool condition, std::string_view message) const {
  if (!condition) throw Error("-{}: {}", option_, message);
}

void Args::finish() const {
  if (!empty()) throw Error("-{}: unexpected argument {}", option_, in_quotes(words_[next_]));
}

void Args::reject_choice(std::string_view names) const {
  if (empty()) throw Error("-{}: give one of {}", option_, names);
  throw Error("-{}: {} is not one of {}", option_, in_quotes(words_[next_]), names);
}

void Args::reject_last(std::string_view what, std::string_view expectation) const {
  throw Error("-{}: <{}> must be {}, not {}", option_, what, expectation, in_quotes(words_[next_ - 1]));
}

}  // namespace aureole
