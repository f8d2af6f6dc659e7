#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/args.hpp"
#include "physics/frame.hpp"

namespace aureole {

enum class BeamKind { plane, gaussian, bessel, dipole, read, focus, condenser, electron };

/// The directions about an axis whose n sin(theta) lies between two numerical apertures.
struct Aperture {
  double least = 0, greatest = 0;
};

/// The light that enters an objective.
struct Pupil {
  enum Kind { linear, circular, radial, azimuthal } polarization = linear;
  double filling = 0;  ///< The waist of a Gaussian beam there, over the pupil's radius. Zero for even light.
};

struct Electron {
  double energy = 0;       ///< Kinetic, in keV.
  double aperture = 0.01;  ///< The half-angle that the spectrometer accepts, in radians.

  /// Over that of light in vacuum.
  double speed() const;
  /// Across the path, the most that it may hand over and still be accepted, in 1/um.
  double widest_wavenumber() const;
};

struct Beam {
  std::string name = "plane";
  BeamKind kind = BeamKind::plane;
  /// The field of a Gaussian or Bessel beam polarized along x and travelling along z, at a point in the user's units.
  std::function<CVec3(double k, const Vec3& r)> profile = {};
  int vorticity = 0;                    ///< The order of a Bessel beam.
  std::optional<Vec3> centre = {};      ///< If it was given among the beam's own arguments.
  std::vector<std::string> files = {};  ///< For `read`: the Y polarization, then X.
  double waist = 0;                     ///< Of a Gaussian beam.
  double cone_angle = 0;                ///< Of a Bessel beam, in radians.
  /// A Bessel beam is the mean over the azimuth of plane waves on its cone, with these amplitudes.
  std::function<CVec3(double azimuth)> on_cone = {};
  Aperture aperture = {};  ///< Of a focus or a condenser.
  Pupil pupil = {};
  int rings = 0;  ///< Of a condenser's directions. Zero leaves them to the program.
  Electron electron = {};
};

struct BeamEntry {
  std::string_view name, usage, help;
  Beam (*make)(Args&);
};

std::span<const BeamEntry> all_beams();

/// The beam that the arguments name and describe, such as {"barton5", "2"}.
Beam make_beam(Args& args);

/// A beam's profile turned into the frame, for one polarization.
CVec3 profile_field(const Beam& beam, double k, const Frame& frame, Polarization polarization, const Vec3& r);

}  // namespace aureole
