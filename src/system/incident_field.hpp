#pragma once

#include "system/problem.hpp"

namespace aureole {

using FieldFunction = std::function<CVec3(const Vec3&)>;

/// An incident plane wave, with what a substrate makes of it above or below its surface. In lattice units.
std::vector<PlaneWave> plane_waves(const Problem& problem, const Frame& frame, Polarization polarization,
                                   bool below = false);
CVec3 dipole_moment(const Problem& problem, const Frame& frame);

/// The field at any point of a dipole, without its reflection, or of a Gaussian or Bessel beam.
FieldFunction incident_field(const Problem& problem, const Frame& frame, Polarization polarization);

/// For central differences of such a field, which are then good to about 1e-9.
inline double difference_step(double k) { return std::min(3e-5 / k, 1e-2); }

/// The incident field of one solve at the voxels.
class IncidentField {
 public:
  IncidentField(Problem& problem, const Frame& frame, Polarization polarization);
  IncidentField(Problem& problem, Vector field)
      : space_(problem.space), timer_(problem.context.timer), stored_(std::move(field)) {}

  /// Plane waves are made anew each time, which is as fast as a copy and holds no memory.
  Vector field() const;

  /// For a dipole source p, p . R . p: its own field as the substrate reflects it.
  Complex self_reflection() const { return self_reflection_; }

 private:
  FieldFunction reflected_dipole(Problem& problem, const Frame& frame);

  Space& space_;
  PhaseTimer& timer_;
  std::vector<SeparableField> waves_;
  Vector stored_;
  Complex self_reflection_ = 0;
};

}  // namespace aureole
