// The radii at which distributions are solved.
#pragma once

#include "model/sweep_points.hpp"

namespace aureole {

/// The points of a sweep take their radii from one fine scale in ln r, so that they share as many as they can. A place
/// is a number on that scale, or among the listed radii.
class SizeScale {
 public:
  /// Looks at the distribution, the wavelength and the materials of every point, so all parts of a job have one scale.
  explicit SizeScale(const SweepPoints& points);

  double radius(Index place) const;
  /// Those with which a point starts, in about equal steps. They hold all but a tenth of its tolerance.
  std::vector<Index> first_places(Index point) const;
  /// Halfway between two neighbours, unless they are as near as they may be.
  std::optional<Index> place_between(Index point, Index low, Index high) const;
  /// How many times the tolerance a size may be off, as it adds little to the point's mean.
  double leeway(Index point, Index place) const;

 private:
  /// Where the cross sections of one point come from, by rough laws for them.
  struct Weights {
    double least = 0, greatest = 0;
    std::vector<SizeDistribution::Bin> bins = {};  ///< A share is the largest of the laws, each over its own peak.
  };
  static Weights weights_of(const Config& config);
  double place_of(double radius) const;
  Index first_step(Index point) const;

  std::map<Index, Weights> weights_;  // by point
  std::vector<double> listed_;
  double least_ = std::numeric_limits<double>::infinity(), greatest_ = 0;
};

}  // namespace aureole
