// A material as the arguments of an option: a number, a name, a file, a page of the database, or a mixture.
#include <filesystem>
#include <utility>

#include "core/text.hpp"
#include "io/material_database.hpp"
#include "io/material_file.hpp"
#include "physics/mixing.hpp"
#include "physics/named_materials.hpp"

namespace aureole {
namespace {

constexpr double largest_index = 1e6;

/// The word this many after the next one, or nothing.
std::string word_ahead(const Args& args, Index count = 0) {
  return count < args.remaining() ? args.words()[args.words().size() - args.remaining() + count] : "";
}

/// Such as 1.5+0.1i.
std::optional<Complex> parse_complex(std::string_view word) {
  if (!word.ends_with('i') && !word.ends_with('j')) return std::nullopt;
  word.remove_suffix(1);
  for (std::size_t sign = word.find_first_of("+-", 1); sign != word.npos; sign = word.find_first_of("+-", sign + 1)) {
    const auto real = parse_real(word.substr(0, sign)), imaginary = parse_real(word.substr(sign));
    if (real && imaginary) return Complex{*real, *imaginary};
  }
  return std::nullopt;
}

bool is_damaged_number(std::string_view word) {
  const std::string unsigned_word = lower_case(word.substr(word.starts_with('-') || word.starts_with('+') ? 1 : 0));
  return unsigned_word == "nan" || unsigned_word == "inf" || word.find_first_not_of("0123456789+-.,eE") == word.npos;
}

Material parse_named(Args& args, const NamedMaterial& named) {
  args.word("material");
  Material material = named.material;
  if (const std::string unit = word_ahead(args, 1); args.has_number() && (unit == "K" || unit == "C")) {
    args.require(named.at_temperature != nullptr, "only water and ice take a temperature");
    material = named.at_temperature(args.real("temperature") + (unit == "C" ? 273.15 : 0));
    args.take(unit);
  }
  if (!material.source.empty()) args.note({material.source, "built in, after " + named.origin});
  return material;
}

Material parse_mixture(Args& args, MixingRule rule) {
  const Material first = parse_material(args), second = parse_material(args);
  return mixture(rule, first, second, args.within("fraction", 0, 1));
}

/// None if the word is no page's name.
std::optional<Material> parse_page(Args& args, const std::string& word) {
  const std::optional<std::string> database = material_database();
  if (!database || !word.contains('/') || word.starts_with('/') || word.starts_with('.')) return std::nullopt;
  const std::optional<std::string> path = find_database_page(*database, word);
  if (!path) return std::nullopt;
  MaterialFile read = read_material(*path, nullptr);
  read.material.source = args.word("material");
  args.note({*path, read.summary});
  return read.material;
}

}  // namespace

Material parse_material(Args& args) {
  if (args.has_number()) return Material::constant(args.positive("index"));
  const std::string word = word_ahead(args);
  if (word.empty()) args.word("material");  // which refuses
  if (std::error_code ignored; std::filesystem::is_regular_file(word, ignored)) return parse_material_file(args);
  if (args.take("maxwell_garnett")) return parse_mixture(args, MixingRule::maxwell_garnett);
  if (args.take("bruggeman")) return parse_mixture(args, MixingRule::bruggeman);
  if (const auto index = parse_complex(word)) {
    args.require(std::abs(*index) <= largest_index, "the refractive index must be at most 1e6");
    args.word("index");
    return Material::constant(*index);
  }
  if (const auto named = find_material(word)) return parse_named(args, *named);
  if (const auto page = parse_page(args, word)) return *page;
  if (std::error_code ignored; std::filesystem::exists(word, ignored)) return parse_material_file(args);  // a pipe
  if (is_damaged_number(word)) args.real("real part");  // which refuses
  const std::string_view hint = !word.contains('/') || material_database()
                                    ? "'aureole -h materials' lists the names"
                                    : "for a page of refractiveindex.info, set AUREOLE_MATERIALS to its database";
  args.require(false, fmt::format("cannot open {}, and it is neither a number nor a material's name; {}",
                                  word.size() < 200 && word.contains('.') ? word : in_quotes(word), hint));
  std::unreachable();
}

std::vector<Material> parse_materials(Args& args) {
  std::vector<Material> materials;
  do {
    Index numbers = 0;
    while (parse_real(word_ahead(args, numbers))) ++numbers;
    args.require(numbers <= 1 || numbers % 2 == 0,
                 "numbers that follow each other are real and imaginary parts, and one of those is missing");
    if (numbers <= 1) materials.push_back(parse_material(args));
    for (Index i = 0; i < numbers / 2; ++i) {
      const double real = args.within("real part", -largest_index, largest_index);
      materials.push_back(Material::constant({real, args.within("imaginary part", -largest_index, largest_index)}));
    }
  } while (!args.empty());
  return materials;
}

}  // namespace aureole
