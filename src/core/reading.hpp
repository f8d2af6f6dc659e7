#pragma once

#include <optional>
#include <string>

namespace aureole {

/// How an input file was understood.
struct Reading {
  std::string path;
  std::string summary;                     ///< For the log, such as "49 rows of wavelength (nm), n, k".
  std::optional<double> length_unit = {};  ///< In um, if the file states one.
};

}  // namespace aureole
