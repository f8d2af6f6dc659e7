// The mean of a function over the sphere, and its error, from its values in scattered directions.
//
// The function is taken as random, with differences whose variance grows as a power of the distance. It may also be
// even. Each such model tells the variance of the mean from the values, and the models are weighed by their likelihood.
// So speckle gets the error of plain sampling, and a smooth function a much smaller one.
#pragma once

#include <optional>

#include "observables/spread_directions.hpp"
#include "parallel/threads.hpp"
#include "results/constant_fit.hpp"

namespace aureole {

class KrigedMean {
 public:
  /// For a function with this symmetry. It needs at least four directions.
  KrigedMean(std::span<const Vec3> directions, const Symmetry& symmetry, Threads& threads);

  /// They add up to 1, and are the same for any function.
  const std::vector<double>& weights() const { return weights_; }
  /// The half-width of the interval that holds the true mean in 19 cases of 20.
  double error(std::span<const double> values) const;

 private:
  struct Model {
    ConstantFit fit;
    double variance;  // of the mean by those weights, for a unit factor on the covariance
  };
  std::vector<double> weights_;
  std::vector<std::optional<Model>> models_;
  double deviations_;
};

}  // namespace aureole
