#pragma once

#include <cstdlib>
#include <filesystem>

namespace aureole {

/// Where runs leave what saves later ones time. Empty for a user with no home.
inline std::filesystem::path cache_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME")) return std::filesystem::path(cache) / "aureole";
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::filesystem::path(home) / ".cache" / "aureole" : std::filesystem::path();
}

}  // namespace aureole
