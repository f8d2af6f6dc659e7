#include "core/names.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace aureole {
namespace {

using Respelling = std::pair<std::string_view, std::string_view>;

/// The single bytes at the end are Latin-1.
constexpr Respelling symbols[] = {
    {"µ", "u"},         {"μ", "u"},      {"λ", " lambda "}, {"ε", " eps "},   {"ϵ", " eps "},  {"κ", " kappa "},
    {"α", " alpha "},   {"β", " beta "}, {"γ", " gamma "},  {"δ", " delta "}, {"ρ", " rho "},  {"ν", " nu "},
    {"ω", " omega "},   {"°", " deg "},  {"ö", "o"},        {"\u00C5", "a"},  {"\u212B", "a"}, {"₁", "1"},
    {"₂", "2"},         {"¹", "1"},      {"⁻", "-"},        {"–", "-"},       {"″", " im "},   {"′′", " im "},
    {"''", " im "},     {"\"", " im "},  {"′", " re "},     {"'", " re "},    {"\xB5m", "um"}, {"(\xC5)", " a "},
    {"(\xB0)", " deg "}};

constexpr Respelling synonyms[] = {{"re", "real"},
                                   {"im", "imag img imaginary"},
                                   {"eps", "epsilon varepsilon permittivity"},
                                   {"index", "indices indx"},
                                   {"refractive", "refraction refr ref"}};

constexpr std::string_view fillers =
    "of the in and part vacuum vac photon relative constant function euler angle position pos coordinate coord centre "
    "center";

std::string spelled_out(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto opens_text = [&](const Respelling& s) { return text.starts_with(s.first); };
    const bool is_plain = text[0] == ' ' || (text[0] >= '0' && text[0] <= 'z');
    const auto* symbol = is_plain ? std::end(symbols) : std::ranges::find_if(symbols, opens_text);
    const bool is_symbol = symbol != std::end(symbols);
    result += is_symbol ? symbol->second : text.substr(0, 1);
    text.remove_prefix(is_symbol ? symbol->first.size() : 1);
  }
  return lower_case(result);
}

/// Letters of other alphabets count too, so that a name with one is not taken for the name without it.
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

std::vector<std::string> words_of(std::string_view text) {
  const std::string plain = spelled_out(text);
  std::vector<std::string> words;
  for (auto at = plain.begin(); at != plain.end();) {
    if (is_letter(*at) || is_digit(*at)) {
      const auto end = std::find_if_not(at, plain.end(), is_letter(*at) ? is_letter : is_digit);
      words.emplace_back(at, end);
      at = end;
      continue;
    }
    // A dash is a sign before a number or at the start of a name, and otherwise a hyphen.
    const bool is_dash = *at++ == '-';
    const auto after = std::find_if(at, plain.end(), [&](char c) { return !is_dash || c != ' '; });
    if (is_dash && after != plain.end() && (is_digit(*after) || (words.empty() && is_letter(*at))))
      words.emplace_back("minus");
  }
  for (std::string& word : words) {
    for (const auto& [usual, others] : synonyms) {
      if (is_among(word, others)) word = usual;
    }
  }
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i] == "dielectric" && is_among(words[i + 1], "constant constants function eps")) words[i] = "eps";
  }
  return words;
}

std::string key_of(std::span<const std::string> words) {
  std::string key;
  for (const std::string& word : words) {
    if (!is_among(word, fillers)) key.insert(word == "re" || word == "im" ? 0 : key.size(), word);
  }
  return key;
}

bool is_among(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (std::size_t at = list.find(word); at != list.npos; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

}  // namespace aureole
