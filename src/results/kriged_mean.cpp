#include "results/kriged_mean.hpp"

#include <gsl/gsl_cdf.h>

#include <algorithm>
#include <ranges>

namespace aureole {
namespace {

struct Roughness {
  double power;   ///< Of the distance. At 0 all values are independent, and near 2 the function is smooth.
  double mirror;  ///< The correlation of opposite directions.
};
constexpr Roughness for_weights{1.5, 0.5};
constexpr std::array<Roughness, 9> roughnesses{
    {{0, 0}, {0.5, 0}, {1, 0}, {1.5, 0}, {1.9, 0}, {0.5, 1}, {1, 1}, {1.5, 1}, {1.9, 1}}};

/// Of the values in these directions, if the function's own mean has a unit variance.
std::vector<double> covariance_of(const Roughness& model, std::span<const Vec3> directions, const Symmetry& symmetry) {
  constexpr double nugget = 1e-6;  // for directions that are all but each other's images
  const double mean_term = std::pow(2, model.power + 1) / (model.power + 2);
  const auto term = [&](const Vec3& chord) {
    return mean_term - (chord == Vec3{} ? 0 : std::pow(dot(chord, chord), model.power / 2));
  };
  const std::size_t n = directions.size();
  std::vector<double> covariance(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    const std::vector<Vec3> images = images_of(directions[i], symmetry);
    for (std::size_t j = 0; j <= i; ++j) {
      double sum = 0;
      for (const Vec3& image : images)
        sum += term(directions[j] - image) + (model.mirror > 0 ? model.mirror * term(directions[j] + image) : 0);
      covariance[i * n + j] = covariance[j * n + i] = 1 + sum / double(images.size()) + (i == j ? nugget : 0);
    }
  }
  return covariance;
}

}  // namespace

KrigedMean::KrigedMean(std::span<const Vec3> directions, const Symmetry& symmetry, Threads& threads)
    : weights_(ConstantFit(covariance_of(for_weights, directions, symmetry)).weights),
      models_(roughnesses.size()),
      deviations_(gsl_cdf_tdist_Pinv(0.975, double(directions.size() - 1))) {
  threads.for_each(std::ssize(models_), [&](Index i) {
    std::vector<double> covariance = covariance_of(roughnesses.at(i), directions, symmetry);
    const double variance = quadratic_form(covariance, weights_) - 1;
    models_[i].emplace(ConstantFit(std::move(covariance)), std::max(variance, 0.0));
  });
}

double KrigedMean::error(std::span<const double> values) const {
  if (std::ranges::all_of(values, [](double value) { return value == 0; })) return 0;
  std::array<double, roughnesses.size()> squares{}, likelihoods{};
  for (std::size_t m = 0; m < models_.size(); ++m) {
    const ConstantFit& fit = models_[m].value().fit;
    squares.at(m) = std::max(quadratic_form(fit.misfit, values), std::numeric_limits<double>::min());
    likelihoods.at(m) = fit.log_likelihood(squares.at(m));
  }
  const double best = std::ranges::max(likelihoods);
  double variance = 0, shares = 0;
  for (const auto& [model, sum, likelihood] : std::views::zip(models_, squares, likelihoods)) {
    const double share = std::exp(likelihood - best);
    variance += share * model.value().variance * sum / double(values.size() - 1);
    shares += share;
  }
  return deviations_ * std::sqrt(variance / shares);
}

}  // namespace aureole
