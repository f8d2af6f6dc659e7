#pragma once

#include <memory>

#include "model/final_shape.hpp"

namespace aureole {

/// The plain configurations of which a sweep consists. They fall into families, whose members differ only in their size
/// and wavelength.
class SweepPoints {
 public:
  /// Tries every point, so that a value which is refused ends the job before it starts.
  explicit SweepPoints(Config whole) : SweepPoints(std::move(whole), {}) {}
  /// Unless there are none, only these points are wanted. Each is refined to its own tolerance, if it has one.
  SweepPoints(Config whole, std::map<Index, std::optional<double>> chosen);

  /// With the sizes and wavelengths.
  const std::vector<SweepVariable>& variables() const { return variables_; }
  /// Its materials and host, unresolved.
  const OpticsConfig& optics() const { return plain_.optics; }
  Index size() const { return size_; }
  /// Those that this job is to solve, ascending.
  const std::vector<Index>& wanted() const { return wanted_; }
  /// Its number if the variables that only change a distribution had one value each. Points of one number share their
  /// particles.
  Index without_weights(Index point) const;
  Index family_of(Index point) const { return point / family_size_; }
  std::vector<double> values_at(Index point) const;

  /// With its dispersion resolved and its shape settled.
  Config at(Index point) const;
  /// The point that has the most wavelengths across the particle: in a family, or in all.
  Index most_demanding(Index family) const { return most_demanding_[family]; }
  Index most_demanding() const { return most_demanding_of_all_; }

 private:
  std::vector<Index> share_of(Sweep::Part part) const;

  Config plain_;
  Sweep own_;
  std::vector<SweepVariable> variables_;
  bool over_sizes_, over_radii_, over_wavelengths_;
  Index size_ = 1, family_size_ = 1, most_demanding_of_all_ = 0;
  std::vector<Index> most_demanding_, wanted_;
  std::map<Index, std::optional<double>> chosen_;
  // A setter may read a file, or build a scene.
  std::shared_ptr<Memo<Index, Config>> families_ = std::make_shared<Memo<Index, Config>>();
  std::shared_ptr<ShapeMemo> shapes_ = std::make_shared<ShapeMemo>();
};

}  // namespace aureole
