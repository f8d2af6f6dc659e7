#pragma once

#include <string_view>

namespace aureole {

/// The entry point `aureole_<name>` of the optional part `libaureole_<name>.so`, loaded now and for good. Such parts
/// keep their libraries out of every run that does not use them. Throws if the part is absent or cannot load.
void* module_entry(std::string_view name);

}  // namespace aureole
