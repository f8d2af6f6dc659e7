// Many particles, of which a job gives the mean.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "shapes/shape.hpp"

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

  /// The particles of a formula that lie between two radii, as the whole of a new distribution.
  SizeDistribution cut(double low, double high) const;
  /// The listed bins, or narrow ones that stand for the formula.
  std::vector<Bin> samples() const;
};

struct Ensemble {
  struct Component {
    double share;  ///< Of the number of particles. The shares may have any sum.
    Shape shape;
  };
  std::optional<SizeDistribution> sizes;
  std::optional<Index> realizations;  ///< Of a random particle, by consecutive seeds.
  std::vector<Component> mixture;     ///< In place of the particle's shape.
  /// The variables of a sweep that change the distribution and nothing else, so that their values share all solves.
  std::vector<std::string> weighing_variables;

  bool is_wanted() const { return sizes || realizations || !mixture.empty(); }
};

}  // namespace aureole
