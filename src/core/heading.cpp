#include "core/heading.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "core/text.hpp"

namespace aureole {
namespace {

using Words = std::span<const std::string>;

constexpr TableQuantity unused_column{
    "unused",
    "skip unused id index idx i no num number row unnamed0 name label note notes comment particle particleid sphere "
    "sphereid monomer mass volume vx vy vz error err dn dk nerr kerr reflectance reflectivity transmittance "
    "temperature",
    no_slot};

const TableQuantity* find_quantity(Words words, std::span<const TableQuantity> quantities) {
  const std::string key = key_of(words);
  const auto found =
      std::ranges::find_if(quantities, [&](const TableQuantity& q) { return is_among(key, q.spellings); });
  if (found != quantities.end()) return &*found;
  return is_among(key, unused_column.spellings) ? &unused_column : nullptr;
}

/// A name is a quantity, then perhaps a unit. A unit alone, as in "nm n k", names a spectral column.
Column understand(const std::string& name, std::span<const TableQuantity> quantities) {
  const std::vector<std::string> words = words_of(name);
  if (const TableQuantity* quantity = find_quantity(words, quantities)) return {name, quantity};
  const auto spectral = std::ranges::find(quantities, Dimension::spectral, &TableQuantity::dimension);
  for (std::size_t cut = 0; cut < words.size(); ++cut) {
    const std::string rest = key_of(Words(words).subspan(cut));
    const Unit* unit = find_unit(rest);
    if (unit == nullptr) continue;
    const TableQuantity* quantity = find_quantity(Words(words).first(cut), quantities);
    if (cut == 0 && rest.size() > 1 && spectral != quantities.end()) quantity = &*spectral;
    if (quantity != nullptr && (quantity->slot == no_slot || unit->measures(quantity->dimension)))
      return {name, quantity, unit};
  }
  return {name};
}

/// Separators inside brackets or quotes do not count.
std::vector<std::string> split_names(std::string_view line, std::string_view separator) {
  std::vector<std::string> names(1);
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = separator.front() == ' ' && line[at] == '\t' ? ' ' : line[at];
    if (c == '"' && (quoted || trimmed(names.back()).empty())) quoted = !quoted;
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') depth = std::max(0, depth - 1);
    if (depth == 0 && !quoted && c == separator.front() && line.substr(at + 1).starts_with(separator.substr(1))) {
      names.emplace_back();
    } else {
      names.back() += c;
    }
  }
  for (std::string& name : names) name = std::string(unquoted(trimmed(name)));
  return names;
}

/// Between blanks a name may have several words: takes the longest runs that are understood.
std::vector<Column> join_words(Words tokens, std::span<const TableQuantity> quantities) {
  constexpr std::size_t longest_name = 7;
  std::vector<Column> columns;
  while (!tokens.empty()) {
    Column best = understand(tokens.front(), quantities);
    std::size_t taken = 1;
    std::string name = tokens.front();
    for (std::size_t i = 1; i < std::min(tokens.size(), longest_name); ++i) {
      name += " " + tokens[i];
      const Column longer = understand(name, quantities);
      const bool is_letter_unit = longer.unit != nullptr && tokens[i].size() == 1;  // as in "x y z a"
      if (longer.quantity == nullptr || is_letter_unit) continue;
      best = longer;
      taken = i + 1;
    }
    columns.push_back(best);
    tokens = tokens.subspan(taken);
  }
  return columns;
}

/// Appends each way to read the text as names.
void list_readings(std::string_view text, Index width, std::span<const TableQuantity> quantities,
                   std::vector<Heading>& readings) {
  for (const std::string_view separator : {"\t", ";", ",", "|", "  ", " "}) {
    const bool by_blanks = separator.front() == ' ';
    const std::vector<std::string> cells = split_names(text, separator);
    std::vector<std::string> names;
    for (const std::string& cell : cells) {
      if (cell.empty()) continue;
      const bool continues = by_blanks && !names.empty() && (cell.front() == '(' || cell.front() == '[');
      (continues ? names.back().append(" ") : names.emplace_back()) += cell;
    }
    Heading heading{{}, separator != " " && names.size() > 1};
    // pandas and R leave the column of row numbers without a name.
    if (!by_blanks && cells.front().empty() && std::ssize(names) + 1 == width)
      heading.columns.push_back({"row number", &unused_column});
    for (const std::string& name : names) heading.columns.push_back(understand(name, quantities));
    readings.push_back(heading);
    if (separator != " ") continue;

    std::vector<Column> joined = join_words(names, quantities);
    readings.push_back({joined});
    // A sentence may lead up to the names, as in "The columns are x y z diameter".
    joined.erase(joined.begin(), std::ranges::find_if(joined, &Column::has_slot));
    if (std::ssize(joined) == width && std::ranges::all_of(joined, &Column::has_slot)) readings.push_back({joined});
  }
}

}  // namespace

Index Heading::known() const { return std::ranges::count_if(columns, &Column::has_slot); }

Heading read_heading(std::string_view line, Index width, std::span<const TableQuantity> quantities) {
  std::vector<Heading> readings;
  list_readings(line, width, quantities, readings);
  if (const std::size_t comment = line.find('#'); comment != std::string_view::npos)
    list_readings(line.substr(0, comment), width, quantities, readings);
  if (const std::size_t label = line.find_last_of(":="); label != std::string_view::npos)
    list_readings(line.substr(label + 1), width, quantities, readings);
  const Index most_known = std::ranges::max(readings, {}, &Heading::known).known();
  return std::ranges::max(readings, {}, [&](const Heading& heading) {
    // A split that has the right count by chance must not hide one that makes sense.
    const bool fits = std::ssize(heading.columns) == width && 2 * heading.known() >= most_known;
    return std::pair(fits, heading.known());
  });
}

bool is_line_of_units(std::string_view line) {
  const auto is_unit = [](const std::string& word) {
    return find_unit(word) != nullptr || is_among(word, "1 minus s u au none unitless");
  };
  return std::ranges::all_of(words_of(line), is_unit);
}

std::vector<const Unit*> stated_units(std::string_view line, std::span<const TableQuantity> quantities) {
  constexpr std::size_t longest_unit = 3;  // words, as in "cm minus 1"
  std::vector<std::string> words = words_of(line);
  std::erase_if(words, [](const std::string& word) { return is_among(word, "in is are of given"); });
  const bool only_units = is_line_of_units(line);
  std::vector<const Unit*> units;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (!only_units) {
      if (at == 0) continue;
      const TableQuantity* before = find_quantity(Words(words).subspan(at - 1, 1), quantities);
      const bool is_measured = before != nullptr && before->dimension != Dimension::none;
      if (!is_measured && !is_among(words[at - 1], "unit units vs versus angles lengths coordinates wavelengths"))
        continue;
    }
    for (std::size_t count = std::min(longest_unit, words.size() - at); count > 0; --count) {
      const std::string key = key_of(Words(words).subspan(at, count));
      const bool is_clear = key.size() > 1 || words.size() == 1;  // "a" and "m" are other things too
      if (const Unit* unit = find_unit(key); unit != nullptr && is_clear) {
        units.push_back(unit);
        at += count - 1;
        break;
      }
    }
  }
  return units;
}

}  // namespace aureole
