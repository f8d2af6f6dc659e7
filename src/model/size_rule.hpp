// The sizes at which a distribution is solved: equal steps in ln r, which each level halves.
#pragma once

#include "model/config.hpp"

namespace aureole {

class SizeRule {
 public:
  /// The tails that are left out hold about this share of any cross section.
  static constexpr double omitted_share = 1e-3;

  /// `samples` are plain configurations, whose wavelengths and materials tell which sizes matter.
  SizeRule(SizeDistribution distribution, std::span<const Config> samples);

  /// Levels count from 1. Level 0 has every other size of level 1, and serves only to tell its error.
  int last_level() const { return is_listed() ? 1 : 4; }
  bool is_listed() const { return !distribution_.bins.empty(); }
  /// Their shares are the weights of the rule.
  std::vector<SizeDistribution::Bin> bins(int level) const;
  /// How many times the tolerance a size may be off, as it adds little to the mean.
  double leeway(double radius) const;

 private:
  /// Rough laws for the cross sections, each with the peak of its product with the density.
  struct Law {
    std::function<double(double)> weight;
    double peak;
  };
  void add_law(const std::function<double(double)>& cross_section);

  SizeDistribution distribution_;
  std::vector<Law> laws_;
  double low_ = 0, high_ = 0;  // ln r
};

}  // namespace aureole
