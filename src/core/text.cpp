#include "core/text.hpp"

#include <cctype>
#include <charconv>

namespace aureole {
namespace {

template <class Number>
std::optional<Number> parse_whole_word(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number value{};
  const auto [end, status] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (status != std::errc{} || end != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace

std::optional<double> parse_real(std::string_view word) {
  auto value = parse_whole_word<double>(word);
  if (const std::size_t exponent = value ? word.npos : word.find_first_of("dD"); exponent != word.npos)
    value = parse_whole_word<double>(std::string(word).replace(exponent, 1, "e"));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<Index> parse_integer(std::string_view word) {
  if (const auto value = parse_whole_word<Index>(word)) return value;
  const auto real = parse_real(word);
  if (!real || *real != std::trunc(*real) || std::abs(*real) > 0x1p53) return std::nullopt;
  return Index(*real);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = char(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return quoted ? trimmed(text.substr(1, text.size() - 2)) : text;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string result(text.substr(0, longest));
  for (char& c : result) c = std::iscntrl(static_cast<unsigned char>(c)) ? '?' : c;
  return "'" + result + (text.size() > longest ? "...'" : "'");
}

}  // namespace aureole
