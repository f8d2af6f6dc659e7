// Many particles, of which a job gives the mean.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// Of the number of particles over the radius of the sphere of equal volume.
struct SizeDistribution {
  struct Bin {
    double radius, share;
  };
  std::string description;  ///< It tells any two apart.
  /// The share of the particles in a unit of ln r, between the least and the greatest radius.
  std::function<double(double)> density = {};
  double least = 0, greatest = 0;
  std::vector<Bin> bins = {};  ///< In place of those.

  static SizeDistribution lognormal(double median, double geometric_deviation);
  /// Hansen's n(r) = r^(1/v - 3) exp(-r / (r_eff v)).
  static SizeDistribution gamma(double effective_radius, double effective_variance);
  /// n(r) = r^-exponent.
  static SizeDistribution power_law(double exponent, double least, double greatest);
  /// The shares may have any sum.
  static SizeDistribution listed(std::vector<Bin> bins);
};

struct Ensemble {
  std::optional<SizeDistribution> sizes;
  std::optional<Index> realizations;  ///< Of a random particle, by consecutive seeds.

  bool is_wanted() const { return sizes || realizations; }
};

}  // namespace aureole
