#pragma once

#include <optional>

#include "core/args.hpp"
#include "physics/material.hpp"

namespace aureole {

enum class SpectralUnit { micrometre, nanometre, electronvolt };

inline constexpr std::array<Choice<SpectralUnit>, 3> spectral_units{
    {{"um", SpectralUnit::micrometre}, {"nm", SpectralUnit::nanometre}, {"eV", SpectralUnit::electronvolt}}};

/// Reads refractiveindex.info's YAML and CSV, DDSCAT's tables, .lnk files and plain columns of wavelength, n and k.
/// `unit` is that of the first column, and is needed where neither the format nor a heading gives it.
Material read_material(const std::string& path, std::optional<SpectralUnit> unit);
/// Takes a file's name, and perhaps the unit of its first column.
Material parse_material_file(Args& args);

}  // namespace aureole
