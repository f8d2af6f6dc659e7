// Files that other programs read; see doc/clouds.md.
#pragma once

#include "model/config.hpp"
#include "results/dataset.hpp"

namespace aureole {

struct ExportFormat {
  std::string_view name, usage, help;  ///< With a usage, a positive number may follow the name.
  std::string_view stem, extension;    ///< Of its file. Several files have _1, _2 and so on between those.
  /// Asks the job for what the format needs, or refuses it.
  void (*prepare)(Config&);
  /// The bytes of each file. The results may be those of a stored table.
  std::vector<std::string> (*write)(const Dataset& results, std::optional<double> number);
  const ExportFormat* companion = nullptr;  ///< Whose files are written beside its own.

  /// Whether it gives its files such names.
  bool has_written(std::string_view file) const;
};

std::span<const ExportFormat> export_formats();

struct Export {
  const ExportFormat* format;
  std::optional<double> number = {};

  /// Each file's name and bytes.
  std::vector<std::pair<std::string, std::string>> files(const Dataset& results) const;
};

/// The points of a sweep, or the one point of another job, as a file for radiative transfer has them: by size and then
/// by wavelength, both ascending.
using Sheet = std::vector<std::vector<Index>>;

/// A sheet for each combination of the variables that are left. Without `by_size` each size has a sheet of its own.
/// Throws if a point has no results.
std::vector<Sheet> sheets_of(const Dataset& results, bool by_size);

/// That of a distribution, or else the radius of the sphere of equal volume.
double effective_radius(const Dataset& point);

}  // namespace aureole
