#include "io/material_file.hpp"

#include <filesystem>

#include "core/text.hpp"
#include "io/material_formats.hpp"

namespace aureole {

MaterialFile read_material(const std::string& path, const Unit* unit) {
  TextReader file(path);  // which also names a file that cannot be opened
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".yml" || extension == ".yaml") {
    if (unit != nullptr && unit->name != "um") throw Error("{}: its wavelengths are in um, not {}", path, unit->name);
    return read_material_yaml(path);
  }
  constexpr std::size_t lines_before_key = 8;
  std::vector<TextLine> opening;
  while (opening.size() < lines_before_key && file.next_line()) {
    if (is_ddscat_key(file)) return read_ddscat_table(file, unit);
    opening.push_back(file.line());
  }
  for (; !opening.empty(); opening.pop_back()) file.put_back(opening.back());
  return read_material_table(file, unit == nullptr && extension == ".lnk" ? find_unit("um") : unit);
}

Material parse_material_file(Args& args) {
  const std::string path = args.word("filename");
  const Unit* unit = nullptr;
  if (!args.empty()) {
    // The next word may as well be the next domain's file.
    const std::string& word = args.words()[args.words().size() - args.remaining()];
    if (word.find('.') == std::string::npos && !std::filesystem::is_regular_file(word)) unit = find_unit(word);
    if (unit != nullptr) args.take(word);
  }
  MaterialFile read = read_material(path, unit);
  args.note({path, read.summary});
  return std::move(read.material);
}

}  // namespace aureole
