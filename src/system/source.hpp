// The light of one solve. Lengths are in voxel sides.
#pragma once

#include "system/problem.hpp"

namespace aureole {

/// A point dipole that is the source.
struct Emitter {
  Vec3 position;
  CVec3 moment;
  Complex self_reflection;  ///< p . R . p, its own field as the background returns it.
};

class Source {
 public:
  virtual ~Source() = default;

  /// The incident field at the voxels, with the background's part.
  virtual Vector field() const = 0;
  /// Its derivative along an axis, for forces.
  virtual Vector gradient(int axis) const = 0;
  /// E and H at a point. For an emitter, the background's answer is left out. Any thread may call this.
  virtual NearField at(const Vec3& point) const = 0;
  /// Adds the same at many points.
  virtual void add_fields(std::span<const Vec3> points, std::span<NearField> fields, Threads& threads) const;
  virtual std::optional<Emitter> emitter() const { return {}; }
};

/// The shares of the Y and X polarizations.
std::vector<std::pair<Polarization, Complex>> parts_of(const Problem& problem, Polarization polarization);
/// The plane wave of this frame.
IncidentWave incident_wave(const Problem& problem, const Frame& frame, Polarization polarization);

/// The configuration's beam, in this frame.
std::unique_ptr<Source> make_source(Problem& problem, const Frame& frame, Polarization polarization);
/// A field that is known at the voxels alone.
std::unique_ptr<Source> make_source(Problem& problem, Vector field);

/// The flux to which cross sections are relative. It is 1, but for light that comes through another medium.
double incident_flux(const Problem& problem);

}  // namespace aureole
