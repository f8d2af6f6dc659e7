// The results of one particle of an ensemble, on average. Efficiencies refer to the mean cross section of the spheres
// of equal volume, whose radius eq_rad then is. A mean may be a member of another.
#pragma once

#include "model/config.hpp"
#include "results/dataset.hpp"

namespace aureole {

struct SizeMean {
  Dataset results;
  /// For each size, the tolerance that its part of the sum's error would just meet. They add as squares.
  std::vector<double> doubts;
};

/// Over the configuration's distribution, from the results at these radii, which ascend. The errors are the members',
/// added as if all had one sign, with those of the sum and of the sizes beyond the radii.
SizeMean mean_over_sizes(const Config& config, std::span<const double> radii, std::span<const Dataset> members);

/// Particles of one kind, and their share of all.
struct Population {
  double share;
  std::vector<Dataset> realizations;
};

/// Each listed number NAME gets its standard deviation among the particles as NAME_scatter. The errors gain the
/// standard error of the mean over realizations.
Dataset mean_over_kinds(const Config& config, std::vector<Population> kinds);

/// Adds those of the configuration's ratios that the results lack. The means above leave the expansion to this.
void derive_missing(const Config& config, Dataset& results);

}  // namespace aureole
