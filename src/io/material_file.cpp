#include "io/material_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "core/text.hpp"
#include "core/text_reader.hpp"

namespace aureole {
namespace {

using Points = std::vector<std::pair<double, double>>;

std::vector<double> numbers_in(const YAML::Node& node, const std::string& path) {
  std::istringstream words(node.as<std::string>());
  std::vector<double> numbers;
  for (std::string word; words >> word;) {
    const auto number = parse_real(word);
    if (!number)
      throw Error("{}, block at line {}: {} is not a finite number", path, node.Mark().line + 1, in_quotes(word));
    numbers.push_back(*number);
  }
  return numbers;
}

Material read_yaml(const std::string& path) try {
  Material material{path, {}, Dispersion::constant(0)};
  for (const YAML::Node& block : YAML::LoadFile(path)["DATA"]) {
    const auto type = block["type"].as<std::string>();
    if (type.size() == 9 && type.starts_with("formula ") && type[8] >= '1' && type[8] <= '9') {
      const auto range = numbers_in(block[block["range"] ? "range" : "wavelength_range"], path);
      if (range.size() != 2) throw Error("{}: a formula's wavelength_range needs two numbers", path);
      material.n = Dispersion::formula(type[8] - '0', numbers_in(block["coefficients"], path), range[0], range[1]);
      continue;
    }
    if (type != "tabulated nk" && type != "tabulated n" && type != "tabulated k")
      throw Error("{}: the type {} is not known", path, in_quotes(type));
    const std::string columns = type.substr(type.find(' ') + 1);
    const auto numbers = numbers_in(block["data"], path);
    if (numbers.size() % (columns.size() + 1) != 0)
      throw Error("{}: a row of the table '{}' is incomplete", path, type);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      Points points;
      for (std::size_t at = 0; at < numbers.size(); at += columns.size() + 1)
        points.emplace_back(numbers[at], numbers[at + 1 + column]);
      (columns[column] == 'n' ? material.n : material.k) = Dispersion::table(points, path);
    }
  }
  if (!material.n.at) throw Error("{}: no DATA block gives n", path);
  return material;
} catch (const YAML::Exception& error) {
  throw Error("{}, line {}: not a refractiveindex.info file ({})", path, std::max(0, error.mark.line) + 1,
              in_quotes(error.msg));
}

/// The runs of letters in a text, in lower case. The micro sign and mu count as u.
std::vector<std::string> words_of(std::string_view text) {
  std::string letters;
  for (const char c : lower_case(text)) {
    if (c == '\xB5' || c == '\xBC') letters += 'u';
    if (static_cast<unsigned char>(c) < 0x80) letters += c >= 'a' && c <= 'z' ? c : ' ';
  }
  std::istringstream stream(letters);
  return {std::istream_iterator<std::string>(stream), {}};
}

class TableReader {
 public:
  TableReader(const std::string& path, std::optional<SpectralUnit> unit) : file_(path), given_unit_(unit) {
    if (lower_case(path).ends_with(".lnk")) stated_unit_ = SpectralUnit::micrometre;
  }

  Material read() {
    const bool is_lnk = stated_unit_.has_value();
    while (file_.next()) {
      const bool before_data = n_.empty() && k_.empty();
      if (before_data && !ddscat_ && is_ddscat_key()) {
        read_ddscat_key();
      } else if (file_.is_title(named_columns_ > 0 ? named_columns_ : 3) ||
                 (before_data && file_.leading_numbers() == 1 && file_.size() > 1 &&
                  !parse_real(file_.cell(file_.size() - 1)))) {
        read_heading();
      } else if (before_data && !declared_rows_ && file_.size() == (is_lnk ? 2 : 1)) {
        declared_rows_ = file_.integer(0);
      } else {
        read_row();
      }
    }
    if (declared_rows_ && *declared_rows_ != rows_)
      throw Error("{}: {} rows are declared, but {} follow", file_.path(), *declared_rows_, rows_);
    if (blocks_of_wl_ && !stated_unit_) stated_unit_ = SpectralUnit::micrometre;  // refractiveindex.info's export
    return {file_.path(), in_micrometres(n_), k_.empty() ? Dispersion::constant(0) : in_micrometres(k_)};
  }

 private:
  bool is_ddscat_key() const {
    return file_.leading_numbers() == 5 && file_.size() > 5 && lower_case(file_.cell(5)).starts_with("col");
  }

  void read_ddscat_key() {
    for (Index i = 0; i < 5; ++i) {
      if (file_.integer(i) < (i == 0 ? 1 : 0)) file_.fail("a column's number is out of range");
    }
    ddscat_ = true;
    stated_unit_ = SpectralUnit::micrometre;
    permittivity_ = file_.integer(1) == 0;
    const Index first = permittivity_ ? 3 : 1;
    columns_ = {file_.integer(0) - 1, file_.integer(first) - 1, file_.integer(first + 1) - 1};
    if (columns_.y < 0) file_.fail("no column holds a refractive index or a permittivity");
  }

  void read_heading() {
    if (ddscat_) {
      if (rows_ > 0) file_.fail("{} is not a finite number", in_quotes(file_.cell(0)));
      return;
    }
    std::vector<std::string> names;
    for (Index i = 0; i < file_.size(); ++i) {
      for (const std::string& word : words_of(file_.cell(i))) {
        const bool micro = word == "um" || word.starts_with("micro");
        if (micro || word == "nm" || word == "ev") {
          stated_unit_ = micro          ? SpectralUnit::micrometre
                         : word == "nm" ? SpectralUnit::nanometre
                                        : SpectralUnit::electronvolt;
        } else {
          names.push_back(word);
        }
      }
    }
    const auto place = [&](auto is_name) {
      const auto found = std::ranges::find_if(names, is_name);
      return found == names.end() ? -1 : found - names.begin();
    };
    const Index n = place([](auto&name) { return name == "n"; }), k = place([](auto&name) { return name == "k"; });
    const Index x = place([](auto& name) {
      return name == "wl" || name.starts_with("wave") || name.starts_with("lam") || name == "energy";
    });
    if (place([](auto& name) { return name.starts_with("eps") || name.starts_with("permitt"); }) >= 0 && n < 0) {
      file_.fail("the columns seem to hold a permittivity; give n and k, or a DDSCAT table");
    }
    if (n < 0 && k < 0 && rows_ > 0) file_.fail("{} is not a finite number", in_quotes(file_.cell(0)));
    if (x < 0 || (n < 0 && k < 0)) return;  // a title
    blocks_of_wl_ = names.size() == 2 && names[0] == "wl";
    named_columns_ = std::ssize(names);
    columns_ = {x, n, k};
    width_ = 0;
  }

  void read_row() {
    if (width_ == 0) {
      width_ = file_.size();
      // An unnamed first column that starts at 0 or 1 in a row of four numbers may count the rows.
      const bool unnamed = named_columns_ == 0 ? width_ > 3 : width_ == named_columns_ + 1;
      counts_rows_ = !ddscat_ && unnamed && (file_.real(0) == 0 || file_.real(0) == 1) && file_.cell(0).size() == 1;
      if (!ddscat_ && named_columns_ == 0 && width_ == 2) columns_.z = -1;
      if (!ddscat_ && named_columns_ == 0 && width_ > 4)
        file_.fail("name the {} columns in a heading, such as: wavelength_nm n k", width_);
      next_count_ = file_.real(0);
    }
    if (file_.size() != width_) file_.fail("expected {} values as in the rows above, found {}", width_, file_.size());
    if (counts_rows_ && file_.real(0) != next_count_++)
      file_.fail("the first column may or may not count the rows; name the columns in a heading");
    const auto value = [&](Index column) { return column < 0 ? 0 : file_.real(column + (counts_rows_ ? 1 : 0)); };
    const double x = value(columns_.x);
    Complex index{value(columns_.y), value(columns_.z)};
    ++rows_;
    if (x == 0 && index == 0.0) return;  // a dummy row
    if (x <= 0) file_.fail("the wavelength or energy must be positive");
    if (permittivity_) index = std::sqrt(index);
    if (columns_.y >= 0) n_.emplace_back(x, index.real());
    if (columns_.z >= 0 || permittivity_) k_.emplace_back(x, index.imag());
  }

  Dispersion in_micrometres(Points points) const {
    const auto unit = given_unit_ ? given_unit_ : stated_unit_;
    if (!unit && !points.empty())
      throw Error("{}: the unit of the first column is not stated; put um, nm or eV after the file's name",
                  file_.path());
    constexpr double planck_times_c = 1.239841984;  // eV um
    for (auto& [x, value] : points)
      x = unit == SpectralUnit::nanometre ? x / 1000 : unit == SpectralUnit::electronvolt ? planck_times_c / x : x;
    return Dispersion::table(std::move(points), file_.path());
  }

  TextReader file_;
  std::optional<SpectralUnit> given_unit_, stated_unit_;
  std::optional<Index> declared_rows_;
  Int3 columns_{0, 1, 2};  // of the wavelength and the real and imaginary parts; -1 for none
  Index named_columns_ = 0, width_ = 0, rows_ = 0;
  double next_count_ = 0;
  bool ddscat_ = false, permittivity_ = false, blocks_of_wl_ = false, counts_rows_ = false;
  Points n_, k_;
};

}  // namespace

Material read_material(const std::string& path, std::optional<SpectralUnit> unit) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  TableReader table(path, unit);  // which also names a file that cannot be opened
  return extension == ".yml" || extension == ".yaml" ? read_yaml(path) : table.read();
}

Material parse_material_file(Args& args) {
  const std::string path = args.word("filename");
  for (const auto& unit : spectral_units) {
    if (args.take(unit.name)) return read_material(path, unit.value);
  }
  return read_material(path, std::nullopt);
}

}  // namespace aureole
