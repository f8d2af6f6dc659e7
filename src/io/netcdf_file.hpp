// results.nc; its layout is in doc/files.md.
#pragma once

#include <map>
#include <string>

#include "core/module.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// The bytes of the file, with these global attributes. The netCDF part, which is loaded only when used, returns this
/// from its entry point.
using NetcdfEncoder = std::string (*)(const Dataset& results, const std::map<std::string, std::string>& attributes);

inline NetcdfEncoder netcdf_encoder() { return reinterpret_cast<NetcdfEncoder (*)()>(module_entry("netcdf"))(); }

}  // namespace aureole
