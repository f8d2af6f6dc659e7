// What a stack makes of a plane wave that comes from outside it.
#pragma once

#include "physics/stack.hpp"

namespace aureole {

/// The wave arrives from the top medium if its unit direction has a.z < 0, and from the lowest otherwise. Its electric
/// field would be `polarization` at `centre`, if that medium filled all space.
struct IncidentWave {
  Vec3 direction;
  CVec3 polarization;
  Vec3 centre = {};
};

/// Such a wave with all its reflections.
class DressedWave {
 public:
  DressedWave(const Stack& stack, double k, const IncidentWave& wave, EvanescentRoot root = EvanescentRoot::decaying);

  /// The rising or the falling wave of a medium, with its amplitude at (0, 0, z).
  PlaneWave wave(int medium, bool rising, double z = 0) const;
  /// Those that the particle's medium has: one or two.
  std::vector<PlaneWave> at_particle() const;
  /// Whether a medium has that wave. The outer ones may have only the wave that leaves.
  bool has(int medium, bool rising) const;

 private:
  const Stack& stack_;
  double k_;
  bool from_below_;
  Vec3 s_;
  CVec3 lateral_;  // Q
  std::vector<Complex> normals_;
  std::vector<Stack::Waves> waves_;
};

}  // namespace aureole
