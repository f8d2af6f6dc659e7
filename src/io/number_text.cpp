#include "io/number_text.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <numbers>
#include <optional>

namespace aureole {
namespace {

/// The first significant digits of a number as an integer, and the power of ten of the first.
struct LeadingDigits {
  std::int64_t value;
  int exponent;
};

double power_of_ten(int exponent) {
  constexpr int largest = 120;
  static const auto powers = [] {
    std::array<double, 2 * largest + 1> all{};
    for (int i = 0; i < std::ssize(all); ++i) all[i] = std::pow(10.0, i - largest);
    return all;
  }();
  return powers[exponent + largest];
}

/// By one product, in a fifth of the time of exact arithmetic. None where its rounding could decide the last digit, or
/// the exponent would have three digits.
std::optional<LeadingDigits> leading_digits(double value, int count) {
  constexpr int most_digits = 12;
  constexpr double rounding = 1e-3;  // of the product, in units of the last of those
  const double size = std::abs(value);
  if (count > most_digits || !(size > 1e-98 && size < 1e98)) return {};
  int exponent = int(std::floor(std::ilogb(size) * std::numbers::ln2 / std::numbers::ln10));  // or one too low
  if (size * power_of_ten(count - 1 - exponent) >= power_of_ten(count) - 0.5 + rounding) ++exponent;
  const double scaled = size * power_of_ten(count - 1 - exponent);
  const auto whole = std::int64_t(scaled);
  const double rest = scaled - double(whole);
  if (std::abs(rest - 0.5) <= 2 * rounding) return {};
  return LeadingDigits{whole + (rest > 0.5 ? 1 : 0), exponent};
}

/// A number's text, as it is put together.
class Spelling {
 public:
  explicit Spelling(double value) {
    if (value < 0) put('-');
  }

  void put(char letter) { letters_[size_++] = letter; }
  /// With a decimal point after so many of its digits.
  void put(std::int64_t digits, int before_point) {
    char* const start = &letters_[size_];
    size_ = std::to_chars(start + 1, letters_.data() + letters_.size(), digits).ptr - letters_.data();
    for (int i = 0; i < before_point; ++i) start[i] = start[i + 1];
    start[before_point] = '.';
  }
  void put_small(std::int64_t digits, int zeros) {
    put('0');
    put('.');
    for (int i = 0; i < zeros; ++i) put('0');
    size_ = std::to_chars(&letters_[size_], letters_.data() + letters_.size(), digits).ptr - letters_.data();
  }
  void put_exponent(char letter, int exponent) {
    put(letter);
    put(exponent < 0 ? '-' : '+');
    put(char('0' + std::abs(exponent) / 10));
    put(char('0' + std::abs(exponent) % 10));
  }
  void drop_final_zeros() {
    while (letters_[size_ - 1] == '0') --size_;
    if (letters_[size_ - 1] == '.') --size_;
  }

  std::string_view text() const { return {letters_.data(), size_}; }

 private:
  std::array<char, 32> letters_{};
  std::size_t size_ = 0;
};

}  // namespace

void RowWriter::general(double value) {
  constexpr int digits = 10, least_plain_exponent = -4;
  if (value == 0 && !std::signbit(value)) return word("0");
  const std::optional<LeadingDigits> leading = leading_digits(value, digits);
  if (!leading) return word(fmt::format("{:.{}g}", value, digits));
  const int exponent = leading->exponent;
  const bool is_plain = exponent >= least_plain_exponent && exponent < digits;
  Spelling spelling(value);
  if (is_plain && exponent < 0) {
    spelling.put_small(leading->value, -exponent - 1);
  } else {
    spelling.put(leading->value, is_plain ? exponent + 1 : 1);
  }
  spelling.drop_final_zeros();
  if (!is_plain) spelling.put_exponent('e', exponent);
  word(spelling.text());
}

void RowWriter::fixed(double value) {
  char digits[336];  // enough for any double
  word({digits, std::to_chars(std::begin(digits), std::end(digits), value, std::chars_format::fixed, 2).ptr});
}

void RowWriter::scientific(double value, int digits) {
  const std::optional<LeadingDigits> leading = leading_digits(value, digits + 1);
  if (!leading || digits == 0)
    return word(std::isfinite(value) ? fmt::format("{:.{}E}", value, digits) : fmt::format("{}", value));
  Spelling spelling(value);
  spelling.put(leading->value, 1);
  spelling.put_exponent('E', leading->exponent);
  word(spelling.text());
}

}  // namespace aureole
