#pragma once

#include "sim/problem.hpp"

namespace aureole {

/// The incident field of one solve.
class Illumination {
 public:
  Illumination(Problem& problem, const Frame& frame, Polarization polarization);

  Illumination(Problem& problem, Vector field)
      : space_(problem.space), timer_(problem.context.timer), stored_(std::move(field)) {}

  /// Plane waves are made anew each time, which is as fast as a copy and holds no memory.
  Vector field() const;

  /// For a dipole source p, p . R . p: its own field as the substrate reflects it.
  Complex self_reflection() const { return self_reflection_; }

 private:
  Vector dipole_field(Problem& problem, const Frame& frame);

  Space& space_;
  PhaseTimer& timer_;
  std::vector<SeparableField> waves_;
  Vector stored_;
  Complex self_reflection_ = 0;
};

}  // namespace aureole
