// The plane waves that a periodic sheet of dipoles sends into a stack, at one lateral wavevector.
#pragma once

#include "physics/lateral_waves.hpp"
#include "physics/stack.hpp"

namespace aureole {

class SheetWaves {
 public:
  /// `s` stands for z x Q / |Q| where Q is zero.
  SheetWaves(const Stack& stack, double k, const LateralWavevector& q, const Vec3& s);

  /// In a medium.
  CVec3 wavevector(int medium, bool rising) const {
    return {q_.x, q_.y, rising ? normals_[medium] : -normals_[medium]};
  }

  /// Takes the sums of P exp(-i K . r) over a unit of area, for the rising and the falling K of the dipoles' medium.
  void emit(const CVec3& rising, const CVec3& falling);

  /// What the stack makes of that in a medium, at a height: without the waves that come straight from the dipoles.
  SP answer(int medium, bool rising, double z) const;
  /// All that leaves the stack, upwards or downwards, at the last face that it passes.
  SP leaving(bool rising) const;

  CVec3 electric_field(const SP& u, int medium, bool rising) const;
  /// The inverse of that.
  SP amplitudes(const CVec3& field, int medium, bool rising) const;
  /// The power that a wave carries across a unit of area, where a unit field along z in the dipoles' medium has k.
  double flux(const SP& u, int medium) const;

 private:
  /// s x K / k.
  CVec3 p(int medium, bool rising) const { return 1 / k_ * cross(s_, wavevector(medium, rising)); }

  const Stack& stack_;
  double k_;
  LateralWavevector q_;
  CVec3 s_;
  std::vector<Complex> normals_;
  Stack::Waves direct_{};  // as they would be at z = 0
  std::vector<Stack::Waves> waves_;
};

}  // namespace aureole
