#pragma once

#include <string_view>

namespace aureole {

/// Whether libraries that are loaded later may bind to a part and to what it links. If they do, a Python package that
/// brings its own HDF5 calls the wrong one.
enum class Symbols { local, global };

bool has_module(std::string_view name);

/// The entry point `aureole_<name>` of the optional part `libaureole_<name>.so`, loaded now and for good. Such parts
/// keep their libraries out of every run that does not use them. Throws if the part is absent or cannot load.
void* module_entry(std::string_view name, Symbols symbols = Symbols::local);

}  // namespace aureole
