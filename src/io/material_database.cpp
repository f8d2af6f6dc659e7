#include "io/material_database.hpp"

#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/error.hpp"
#include "core/text.hpp"

namespace aureole {
namespace {

/// The folder that has the catalogue, which may be one below the one that was named.
std::filesystem::path catalogue_in(const std::filesystem::path& database) {
  for (const std::filesystem::path& folder : {database, database / "database"}) {
    for (const char* name : {"catalog-nk.yml", "library.yml"}) {
      if (std::filesystem::is_regular_file(folder / name)) return folder / name;
    }
  }
  throw Error("{} is no copy of refractiveindex.info's database: it has no catalog-nk.yml", database.string());
}

std::optional<YAML::Node> catalogue_entry(const YAML::Node& list, const char* kind, const std::string& name) {
  for (const YAML::Node& entry : list) {
    if (entry[kind] && lower_case(entry[kind].as<std::string>()) == lower_case(name)) return entry;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> material_database() {
  if (const char* named = std::getenv("AUREOLE_MATERIALS"); named != nullptr && *named != '\0') return named;
  const char* home = std::getenv("HOME");
  const auto usual = std::filesystem::path(home != nullptr ? home : "") / ".refractiveindex.info-database";
  return std::filesystem::is_directory(usual) ? std::optional(usual.string()) : std::nullopt;
}

std::optional<std::string> find_database_page(const std::string& database, const std::string& name) try {
  const std::filesystem::path catalogue = catalogue_in(database), folder = catalogue.parent_path();
  const std::filesystem::path data = folder / (std::filesystem::is_directory(folder / "data-nk") ? "data-nk" : "data");
  const std::filesystem::path path = std::ranges::count(name, '/') == 1 ? "main/" + name : name;
  const std::string page = path.filename();
  // Most files are named as their pages are, which saves reading the catalogue.
  for (const auto& file : {data / path.parent_path() / "nk" / (page + ".yml"), data / (path.string() + ".yml")}) {
    if (std::filesystem::is_regular_file(file)) return file.string();
  }
  const auto shelf = catalogue_entry(YAML::LoadFile(catalogue), "SHELF", path.parent_path().parent_path());
  const auto book = shelf ? catalogue_entry((*shelf)["content"], "BOOK", path.parent_path().filename()) : std::nullopt;
  if (!book) return std::nullopt;
  if (const auto found = catalogue_entry((*book)["content"], "PAGE", page))
    return (data / (*found)["data"].as<std::string>()).string();
  std::vector<std::string> pages;
  for (const YAML::Node& entry : (*book)["content"]) {
    if (entry["PAGE"]) pages.push_back(entry["PAGE"].as<std::string>());
  }
  throw Error("the book {} has no page {}; it has {}", path.parent_path().string(), in_quotes(page),
              fmt::join(pages, ", "));
} catch (const YAML::Exception& error) {
  throw Error("{}: its catalogue cannot be read, at line {} ({})", database, std::max(0, error.mark.line) + 1,
              in_quotes(error.msg));
}

}  // namespace aureole
