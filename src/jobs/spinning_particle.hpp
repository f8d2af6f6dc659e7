#pragma once

#include "jobs/t_matrix.hpp"
#include "observables/scattering_pattern.hpp"
#include "results/aligned_quantities.hpp"

namespace aureole {

/// The mean over a particle's turns about one of its axes, from its T-matrix.
class SpinningParticle {
 public:
  /// Torques are about `pivot`, in voxel sides. Unless the T-matrix `absorbs_by_direction`, absorption is Cext - Csca.
  SpinningParticle(const Problem& problem, const TMatrix& t_matrix, bool absorbs_by_direction, const Vec3& axis,
                   const Vec3& pivot);

  /// That of its results in any Euler angle. An amplitude has twice the T-matrix's, and a power twice that.
  int degree() const { return 4 * t_matrix_.degree(); }
  const ScatteringPatterns& patterns() const { return patterns_; }

  struct View {
    AlignedResponse response;
    Matrix pattern;  ///< Empty unless a Mueller matrix is wanted.
  };
  /// In light at this many radians from the axis, which counts as the vertical. Any thread may ask.
  View view(double zenith) const;

 private:
  std::vector<Frame> frames_at(double zenith) const;
  AlignedResponse response_to(const Frame& frame, const std::array<TMatrix::Scattered, 2>& waves,
                              const BeamSeries& series) const;

  const Problem& problem_;
  const TMatrix& t_matrix_;
  bool absorbs_by_direction_;
  Vec3 axis_, pivot_;
  double area_;  // 1 / k^2, in the user's units
  ScatteringPatterns patterns_;
};

}  // namespace aureole
