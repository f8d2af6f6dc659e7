// The results of one particle of an ensemble, on average.
#pragma once

#include "model/config.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// Sums members with their shares of all particles. A mean may be a member of another.
class EnsembleMean {
 public:
  explicit EnsembleMean(const Config& config) : config_(config) {}

  void add(double share, Dataset member);
  /// Efficiencies refer to the mean cross section of the spheres of equal volume, whose radius eq_rad then is. The
  /// errors are the members', added as if all had one sign.
  Dataset results() const;

 private:
  const Config& config_;
  Dataset sum_;
  double extinction_ = 0;         // it weighs the errors of ratios
  double area_ = 0, volume_ = 0;  // the sums of r^2 and r^3
};

/// Gives each listed number NAME its standard deviation among the members as NAME_scatter, and adds the standard error
/// of the mean to the errors that there are.
void add_scatter(Dataset& mean, std::span<const Dataset> members);

/// Gives the results their differences from `other` as their only errors.
Dataset with_differences(Dataset results, const Dataset& other);

}  // namespace aureole
