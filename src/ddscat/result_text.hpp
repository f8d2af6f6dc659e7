// DDSCAT's text files. Scripts cut them by line and column, so every line keeps the place and the widths of 7.3.3.
#pragma once

#include <filesystem>

#include "ddscat/schedule.hpp"
#include "results/dataset.hpp"

namespace aureole::ddscat {

/// The 26 characters that name the program in every file.
std::string version_stamp();

/// Cross sections over that of the sphere of equal volume, in the mean over the polarizations that were solved for.
struct Efficiencies {
  double extinction, absorption, scattering;
};
Efficiencies efficiencies_of(const Point& point, const Dataset& results);

/// `results` has the arrays of results/polarized_views.hpp: a view's own, or their mean. `directions` is the number of
/// nodes of the integrals over directions.
struct Measured {
  const Point& point;
  const Dataset& results;
  Index directions;
};

std::string sca_text(const Parameters& parameters, const View& view, const Measured& measured);
std::string fml_text(const Parameters& parameters, const View& view, const Measured& measured);
/// The directions of an array differ between views, and are printed for `last`.
std::string avg_text(const Parameters& parameters, const View& last, const Measured& measured);

/// Of qtable, qtable2 and mtable.
using TableTexts = std::array<std::string, 3>;
inline constexpr std::array table_names{"qtable", "qtable2", "mtable"};
TableTexts table_headings(const Parameters& parameters);
TableTexts table_rows(const Parameters& parameters, const Measured& measured);

/// target.out, which has the layout of shape.dat.
void write_target(const Target& target, const std::filesystem::path& path);

}  // namespace aureole::ddscat
