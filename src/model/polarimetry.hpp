// A measurement with plane waves of chosen polarizations: the particle is seen in listed orientations, called views, by
// detectors in listed directions. jobs/polarimetry.hpp carries it out.
#pragma once

#include <functional>

#include "model/config.hpp"

namespace aureole {

/// Unit vectors are in the particle's frame. A parallel vector is the wave's direction times the perpendicular one.
struct Detector {
  Vec3 direction;
  Vec3 perpendicular, incident_perpendicular;  ///< The bases of the Stokes vectors.
  Complex gain = 1;                            ///< Turns one cell's amplitude into that of an array.
  bool is_in_beam = false;                     ///< Whether its Mueller matrix includes the incident wave.
};

/// The views that differ only by a turn about the beam, and so share their solves. Euler angles in degrees.
struct Incidence {
  struct Turn {
    double alpha, weight;
  };
  double beta, gamma;
  std::vector<Turn> turns;  ///< Only one, if the polarizability depends on the polarization.
};

struct Polarimetry {
  std::array<Complex, 2> jones{1, 0};  ///< The first polarization e, by its X and Y parts, of unit norm.
  int polarizations = 2;               ///< The second is a x conj(e), for the direction a.
  std::vector<Incidence> incidences;
  /// For the laboratory's axes in one view, and the wavenumber times the voxel's side.
  std::function<std::vector<Detector>(const Frame&, double k)> detectors;
  Vec3 origin;                 ///< Of phases, in voxel sides from the centre of the box.
  std::optional<Vec3> pivot;   ///< Likewise. Torques are given about it.
  bool keeps_views = false;    ///< Whether each view's results are kept beside their weighted sum,
  bool keeps_dipoles = false;  ///< and its dipole moments too.
  std::string identity;        ///< Differs whenever anything above does.
};

/// The first polarization in a view, from its X and Y parts, and the second.
inline std::array<CVec3, 2> polarization_states(const std::array<Complex, 2>& jones, const Frame& view) {
  const auto& [x, y] = jones;
  return {x * view.e_x + y * view.e_y, std::conj(x) * view.e_y - std::conj(y) * view.e_x};
}

/// The direction of a polarization's real part, or of its imaginary part if it has no other.
inline Vec3 real_polarization(const CVec3& e) {
  constexpr double rounding = 1e-9;
  const Vec3 real{e.x.real(), e.y.real(), e.z.real()}, imaginary{e.x.imag(), e.y.imag(), e.z.imag()};
  return normalized(length(real) > rounding ? real : imaginary);
}

/// Also gives the configuration the orientations from which a run is planned.
inline void ask_for(Polarimetry polarimetry, Config& config) {
  const auto orientation = [](const Incidence& incidence) { return Orientation{0, incidence.beta, incidence.gamma}; };
  const std::vector<Incidence>& incidences = polarimetry.incidences;
  config.light.orientation.reset();
  config.light.average.reset();
  if (incidences.size() == 1) {
    config.light.orientation = orientation(incidences.front());
  } else {
    auto& listed = config.light.average.emplace(OrientationRule{}).listed;
    for (const Incidence& each : incidences) listed.push_back({orientation(each), 1 / double(incidences.size())});
  }
  config.wanted.mueller = false;
  config.wanted.polarimetry = std::make_shared<const Polarimetry>(std::move(polarimetry));
}

}  // namespace aureole
