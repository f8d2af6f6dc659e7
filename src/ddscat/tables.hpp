#pragma once

#include "physics/material.hpp"

namespace aureole::ddscat {

/// A table of optical constants, interpolated as DDSCAT does, and never extrapolated.
Material read_table(const std::string& path);

/// wave.tab or aeff.tab: a title, and then a value on each line.
std::vector<double> read_values(const std::string& path);

}  // namespace aureole::ddscat
