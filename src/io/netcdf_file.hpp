// results.nc; its layout is in doc/files.md.
#pragma once

#include <map>
#include <string>

#include "core/module.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// The bytes of the file, with these global attributes.
using NetcdfEncoder = std::string (*)(const Dataset& results, const std::map<std::string, std::string>& attributes);

/// Results as a run stored them.
struct StoredTable {
  Dataset results;
  std::string name;     ///< For messages.
  std::string command;  ///< That made them.
};

/// The netCDF part, which is loaded only when used, returns this from its entry point.
struct NetcdfPart {
  NetcdfEncoder encode;
  /// For another program's layout: the arrays and attributes alone, with counts as integers.
  std::string (*encode_plainly)(const Dataset& arrays, const std::map<std::string, std::string>& texts,
                                const std::map<std::string, int>& numbers);
  StoredTable (*read)(const std::string& path);
};

inline const NetcdfPart& netcdf_part() { return *reinterpret_cast<const NetcdfPart* (*)()>(module_entry("netcdf"))(); }
inline NetcdfEncoder netcdf_encoder() { return netcdf_part().encode; }

}  // namespace aureole
