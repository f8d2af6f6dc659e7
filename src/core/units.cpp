#include "core/units.hpp"

#include "core/names.hpp"
#include "core/types.hpp"

namespace aureole {
namespace {

constexpr double speed_of_light = 2.99792458e14;  // um/s

constexpr Unit known_units[] = {
    {"um", "um mum mu mic micron microns micrometer micrometers micrometre micrometres", Dimension::length, 1},
    {"nm", "nm nanometer nanometers nanometre nanometres", Dimension::length, 1e-3},
    {"angstrom", "a aa ang angstrom angstroms angstroem", Dimension::length, 1e-4},
    {"mm", "mm millimeter millimeters millimetre millimetres", Dimension::length, 1e3},
    {"cm", "cm", Dimension::length, 1e4},
    {"m", "m meter meters metre metres", Dimension::length, 1e6},
    {"eV", "ev electronvolt electronvolts", Dimension::energy, 1 / planck_times_c},
    {"meV", "mev", Dimension::energy, 1e-3 / planck_times_c},
    {"keV", "kev", Dimension::energy, 1e3 / planck_times_c},
    {"cm-1", "cmminus1 1cm invcm percm", Dimension::wavenumber, 1e-4},
    {"um-1", "umminus1 1um micronminus1 1micron", Dimension::wavenumber, 1},
    {"Hz", "hz", Dimension::frequency, 1 / speed_of_light},
    {"GHz", "ghz", Dimension::frequency, 1e9 / speed_of_light},
    {"THz", "thz", Dimension::frequency, 1e12 / speed_of_light},
    {"rad/s", "rads radsec radsminus1", Dimension::frequency, 1 / (2 * pi * speed_of_light)},
    {"degrees", "deg degree degrees", Dimension::angle, 1},
    {"radians", "rad radian radians", Dimension::angle, 1 / degree},
};

}  // namespace

const Unit* find_unit(std::string_view text) {
  const std::string key = key_of(words_of(text));
  for (const Unit& unit : known_units) {
    if (is_among(key, unit.spellings)) return &unit;
  }
  return nullptr;
}

}  // namespace aureole
