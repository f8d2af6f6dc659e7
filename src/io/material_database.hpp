// A local copy of refractiveindex.info's database.
#pragma once

#include <optional>
#include <string>

namespace aureole {

/// The folder in AUREOLE_MATERIALS, or else ~/.refractiveindex.info-database if there is one.
std::optional<std::string> material_database();

/// The file of a page, which is named as shelf/book/page, or as book/page on the main shelf. None if there is no such
/// book. If the book lacks the page, the error lists those that it has.
std::optional<std::string> find_database_page(const std::string& database, const std::string& name);

}  // namespace aureole
