// Images for NumPy, and the table of a scan.
#pragma once

#include "io/result_files.hpp"

namespace aureole {

/// An array of reals under the name of its file, such as Image-Y.npy.
struct NumpyFile {
  std::string name;
  std::vector<Index> shape;
  std::span<const double> values;

  /// In version 1.0 of NumPy's format.
  void write(const TextSink& sink) const;
};

/// Each polarization's image and its errors, of a run that is no sweep.
std::vector<NumpyFile> image_files(const Dataset& results);

/// A row for each place of a scan, at each point of a sweep. None without a scan.
std::optional<Rows> scan_table(const Dataset& results);

}  // namespace aureole
