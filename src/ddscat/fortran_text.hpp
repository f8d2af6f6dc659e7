// Numbers in the columns that Fortran's formats give them.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace aureole::ddscat {

/// Fw.d. A number that is too wide loses decimals, where Fortran would print stars.
inline std::string fixed(double value, int width, int decimals) {
  if (std::abs(value) < 0.5 * std::pow(10.0, -decimals)) value = 0;  // never -0.0
  const int excess = int(fmt::formatted_size("{:.{}f}", value, decimals)) - width;
  return fmt::format("{:#{}.{}f}", value, width, std::clamp(decimals - excess, 0, decimals));
}

/// 1PEw.d, whose exponent has room for two digits.
inline std::string scientific(double value, int width, int decimals) {
  constexpr double least = 1e-99;
  return fmt::format("{:{}.{}E}", std::abs(value) < least ? 0 : value, width, decimals);
}

}  // namespace aureole::ddscat
