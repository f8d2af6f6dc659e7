// The PLY format: a header that declares elements and their properties, then the values, as text or in binary.
// assimp 5.2 never returns from a header that is cut short, and invents the rest of a body that is.
#include <bit>
#include <cstring>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "shapes/triangles.hpp"

namespace aureole {
namespace {

template <class Value>
double from_bytes(const char* bytes) {
  Value value;
  std::memcpy(&value, bytes, sizeof value);
  return double(value);
}

struct PlyType {
  std::string_view name, other_name;
  std::size_t size;
  double (*decode)(const char*);
};

constexpr PlyType ply_types[] = {
    {"char", "int8", 1, from_bytes<std::int8_t>},    {"uchar", "uint8", 1, from_bytes<std::uint8_t>},
    {"short", "int16", 2, from_bytes<std::int16_t>}, {"ushort", "uint16", 2, from_bytes<std::uint16_t>},
    {"int", "int32", 4, from_bytes<std::int32_t>},   {"uint", "uint32", 4, from_bytes<std::uint32_t>},
    {"float", "float32", 4, from_bytes<float>},      {"double", "float64", 8, from_bytes<double>}};

class PlyReader {
 public:
  PlyReader(const std::string& path, std::string_view bytes) : path_(path), rest_(bytes) {}

  std::vector<Corner> read() {
    for (const Element& element : read_header()) {
      for (Index i = 0; i < element.count && !element.properties.empty(); ++i) read_record(element);
    }
    return std::move(corners_);
  }

 private:
  struct Property {
    std::string name;
    const PlyType* type = nullptr;
    const PlyType* count_type = nullptr;  ///< For a list.
  };
  struct Element {
    std::string name;
    Index count = 0;
    std::vector<Property> properties;
  };

  const PlyType* type_named(const std::string& name) const {
    for (const PlyType& type : ply_types) {
      if (name == type.name || name == type.other_name) return &type;
    }
    throw Error("{}: {} is not a type of PLY's", path_, in_quotes(name));
  }

  std::vector<Element> read_header() {
    if (!rest_.starts_with("ply")) throw Error("{}: a PLY file starts with 'ply'", path_);
    const std::size_t end = rest_.find('\n', rest_.find("\nend_header") + 1);
    if (rest_.find("\nend_header") == rest_.npos || end == rest_.npos) throw Error("{}: the file is cut short", path_);
    std::istringstream header{std::string(rest_.substr(0, end))};
    rest_.remove_prefix(end + 1);
    std::vector<Element> elements;
    for (std::string line; std::getline(header, line);) {
      std::istringstream words(line);
      const auto next = [&words] {
        std::string word;
        words >> word;
        return word;
      };
      const std::string keyword = next();
      if (keyword == "format") format_ = next();
      if (keyword == "element") elements.push_back({next(), parse_integer(next()).value_or(0), {}});
      if (keyword != "property" || elements.empty()) continue;
      Property& property = elements.back().properties.emplace_back();
      const std::string type = next();
      if (type == "list") property.count_type = type_named(next());
      property.type = type_named(type == "list" ? next() : type);
      property.name = next();
    }
    if (format_ != "ascii" && format_ != "binary_little_endian" && format_ != "binary_big_endian")
      throw Error("{}: {} is not a format of PLY's", path_, in_quotes(format_));
    is_text_ = format_ == "ascii";
    swaps_bytes_ = (format_ == "binary_big_endian") != (std::endian::native == std::endian::big);
    return elements;
  }

  /// NaN for a word that is no number, which matters only where the value is used.
  double take(const PlyType& type) {
    constexpr std::string_view blanks = " \t\r\n";
    if (is_text_) rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks), rest_.size()));
    if (rest_.size() < (is_text_ ? 1 : type.size)) throw Error("{}: the file is cut short", path_);
    const std::string_view cell = rest_.substr(0, is_text_ ? rest_.find_first_of(blanks) : type.size);
    rest_.remove_prefix(cell.size());
    if (is_text_) return parse_real(cell).value_or(std::nan(""));
    std::array<char, sizeof(double)> bytes{};
    std::ranges::copy(cell, bytes.begin());
    if (swaps_bytes_) std::reverse(bytes.begin(), bytes.begin() + Index(type.size));
    return type.decode(bytes.data());
  }

  void read_record(const Element& element) {
    Corner vertex{};
    for (const Property& property : element.properties) {
      if (property.count_type == nullptr) {
        const double value = take(*property.type);
        const std::size_t axis = std::string_view("xyz").find(property.name);
        if (property.name.size() == 1 && axis != std::string_view::npos) vertex.at(axis) = float(value);
        continue;
      }
      const bool is_polygon = element.name == "face" && property.name.starts_with("vertex_ind");
      const double count = take(*property.count_type);
      polygon_.clear();
      for (Index i = 0; double(i) < count; ++i) {
        const double index = take(*property.type);
        if (!is_polygon) continue;
        if (!(index >= 0 && index < double(vertices_.size()))) throw Error("{}: there is no vertex {}", path_, index);
        polygon_.push_back(vertices_[std::size_t(index)]);
      }
      append_polygon(corners_, polygon_);
    }
    if (element.name == "vertex") vertices_.push_back(vertex);
  }

  const std::string& path_;
  std::string_view rest_;
  std::string format_;
  bool is_text_ = false, swaps_bytes_ = false;
  std::vector<Corner> vertices_, polygon_, corners_;
};

}  // namespace

std::vector<Corner> read_ply(const std::string& path, std::string_view bytes) { return PlyReader(path, bytes).read(); }

}  // namespace aureole
