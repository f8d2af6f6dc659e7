#pragma once

#include <array>

#include "core/args.hpp"
#include "physics/lattice.hpp"

namespace aureole {

enum class PolarizabilityKind { cldr, cm, dgf, fcd, igt_so, lak, lattice, ldr, nloc, nloc_av, rrc };

inline constexpr std::array<Choice<PolarizabilityKind>, 11> polarizability_kinds{{
    {"cldr", PolarizabilityKind::cldr, "Corrected Lattice Dispersion Relation"},
    {"cm", PolarizabilityKind::cm, "Clausius-Mossotti"},
    {"dgf", PolarizabilityKind::dgf, "Digitized Green's Function"},
    {"fcd", PolarizabilityKind::fcd, "Filtered Coupled Dipoles"},
    {"igt_so", PolarizabilityKind::igt_so, "Integration of Green's Tensor [approximation O(kd^2)]"},
    {"lak", PolarizabilityKind::lak, "by Lakhtakia"},
    {"lattice", PolarizabilityKind::lattice, "Self-term of the lattice interaction"},
    {"ldr", PolarizabilityKind::ldr, "Lattice Dispersion Relation"},
    {"nloc", PolarizabilityKind::nloc, "Non-local, by a lattice sum"},
    {"nloc_av", PolarizabilityKind::nloc_av, "Non-local, averaged over the voxel"},
    {"rrc", PolarizabilityKind::rrc, "Radiative Reaction Correction"},
}};

struct PolarizabilityModel {
  PolarizabilityKind kind = PolarizabilityKind::ldr;
  bool average_polarization = false;  ///< For ldr.
  bool average_direction = false;     ///< For ldr: over directions too.
  double gaussian_width = 0;          ///< For nloc and nloc_av.

  bool depends_on_direction() const {
    return (kind == PolarizabilityKind::ldr && !average_direction) || kind == PolarizabilityKind::cldr;
  }
  bool depends_on_polarization() const {
    return kind == PolarizabilityKind::ldr && !average_polarization && !average_direction;
  }
};

/// chi = (m^2 - 1)/(4 pi).
inline Complex susceptibility(Complex m) { return (m * m - 1.0) / (4 * pi); }

/// The diagonal of a voxel's polarizability, alpha = V chi / [1 + (L - M) chi], for refractive indices m along the
/// axes, in a wave with unit direction a and polarization e. Yurkin & Hoekstra, the ADDA manual, Eqs. (22) to (43).
CVec3 polarizability(const PolarizabilityModel& model, const CVec3& m, const Lattice& lattice, const Vec3& a,
                     const Vec3& e);

/// The S of `ldr`, the sum of (a e)^2 over the axes, in the mean over the polarizations e across the direction a.
double mean_direction_term(const Vec3& a);

/// That L - M, for the models of the accurate scheme: there it depends on neither the material nor the light.
Complex lattice_depolarization(const PolarizabilityModel& model, const Lattice& lattice);

/// Whether `cm` and `cldr` are defined for voxels with these sides.
bool has_lattice_sums(const Vec3& sides);

}  // namespace aureole
