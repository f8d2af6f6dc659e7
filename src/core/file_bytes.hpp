#pragma once

#include <string>

namespace aureole {

/// A whole file. Throws if it cannot be opened, or is empty.
std::string bytes_of(const std::string& path);

}  // namespace aureole
