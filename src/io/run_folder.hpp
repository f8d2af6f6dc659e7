#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace aureole {

/// Makes `<prefix><number>_<rest>` in the working folder, with the next free number from the file ExpCount.
std::filesystem::path make_numbered_folder(const std::string& prefix, const std::string& rest);

/// Makes the folder and its parents, or readies an existing one for a new run. Results listed in `replaceable` are
/// removed; any others are moved into a subfolder. Returns a warning, if one is due.
std::string make_named_folder(const std::filesystem::path& folder, const std::vector<std::string>& replaceable);

}  // namespace aureole
