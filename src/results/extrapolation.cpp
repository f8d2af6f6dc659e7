#include "results/extrapolation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/types.hpp"
#include "results/constant_fit.hpp"

namespace aureole {
namespace {

// `bench/defaults.py` scores these constants. They were fitted on its sets `tuning` and `classes`.

/// The order of the error: of the wave's part, and of the rest, for which the slowest that was seen is assumed.
constexpr double wave_order = 3.5, static_order = 1;

/// With t the step over the finest one, a number is its limit + a t + b t^2 + scatter t^scatter_order. The scatter is
/// random with an unknown size. In units of that size, a and b are random with any of these sizes, all equally likely.
constexpr double scatter_order = 1.5;
constexpr std::array slope_sizes{3.0, 10.0, 30.0, 100.0};
constexpr std::array curvature_sizes{0.0, 3.0, 30.0};
/// The stated error is so many standard deviations of the limit, with this share of the correction in quadrature.
constexpr double deviations = 2.75, correction_doubt = 0.1;
/// So many of an array's numbers, evenly spread, weigh the models.
constexpr std::size_t max_voters = 256;

using Numbers = std::vector<double>;

/// The fit of the limit, with one size of slope and of curvature.
ConstantFit error_model(const Numbers& t, double slope, double curvature) {
  const std::size_t n = t.size();
  Numbers covariance(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j)
      covariance[i * n + j] = square(slope) * t[i] * t[j] + square(curvature * t[i] * t[j]);
    covariance[i * n + i] += std::pow(t[i], 2 * scatter_order);
  }
  return ConstantFit(std::move(covariance));
}

double largest_magnitude(std::span<const double> numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, std::abs(number));
  return largest;
}

/// One number's distances from its value on the finest grid.
void differences_of(std::span<const Rung> rungs, std::size_t number, Numbers& differences) {
  for (std::size_t i = 0; i < rungs.size(); ++i)
    differences[i] = rungs[i].numbers[number] - rungs.back().numbers[number];
}

/// The probability of each model, in the mean over the numbers.
Numbers weigh_models(const std::vector<ConstantFit>& models, std::span<const Rung> rungs) {
  const std::size_t count = rungs.back().numbers.size(), stride = (count / max_voters) | 1;
  Numbers shares(models.size()), likelihoods(models.size()), y(rungs.size());
  // Numbers that vanish by symmetry hold only the solver's noise, and have no say.
  constexpr double noise_share = 1e-6;
  const double noise = noise_share * largest_magnitude(rungs.back().numbers);
  const auto normalise = [](Numbers& numbers) {
    const double sum = std::reduce(numbers.begin(), numbers.end());
    for (double& number : numbers) number = sum > 0 ? number / sum : 1 / double(numbers.size());
  };
  for (std::size_t number = 0; number < count; number += stride) {
    differences_of(rungs, number, y);
    const double scale = largest_magnitude(y);
    if (!(scale > noise)) continue;
    for (double& value : y) value /= scale;
    for (std::size_t m = 0; m < models.size(); ++m)
      likelihoods[m] = std::exp(models[m].log_likelihood(quadratic_form(models[m].misfit, y)));
    normalise(likelihoods);
    std::ranges::transform(shares, likelihoods, shares.begin(), std::plus{});
  }
  normalise(shares);
  return shares;
}

}  // namespace

Estimate settle(std::span<const Rung> rungs) {
  const Rung& finest = rungs.back();
  Estimate estimate{{finest.numbers.begin(), finest.numbers.end()}, Numbers(finest.numbers.size())};
  // One difference may vanish by chance, so the larger of two is taken.
  const std::span<const Rung> earlier = rungs.first(rungs.size() - 1).last(std::min<std::size_t>(rungs.size() - 1, 2));
  for (const Rung& rung : earlier) {
    const double growth = std::pow(rung.step / finest.step, rung.is_wave_limited ? wave_order : static_order);
    for (std::size_t i = 0; i < estimate.errors.size(); ++i)
      estimate.errors[i] = std::max(estimate.errors[i], std::abs(rung.numbers[i] - finest.numbers[i]) / (growth - 1));
  }
  return estimate;
}

Estimate extrapolate_quadratically(std::span<const Rung> rungs) {
  // Edges converge more slowly, so much of the correction is in doubt. `bench/periodic.py --errors` scores these.
  constexpr double share_of_correction = 0.75, misfits = 2;
  const Rung &coarse = rungs[rungs.size() - 3], &middle = rungs[rungs.size() - 2], &fine = rungs.back();
  Estimate estimate;
  for (std::size_t i = 0; i < fine.numbers.size(); ++i) {
    const double excess = (coarse.numbers[i] - fine.numbers[i]) / (square(coarse.step / fine.step) - 1);
    const double limit = fine.numbers[i] - excess;
    const double misfit = middle.numbers[i] - limit - excess * square(middle.step / fine.step);
    estimate.values.push_back(limit);
    estimate.errors.push_back(share_of_correction * std::abs(excess) + misfits * std::abs(misfit));
  }
  return estimate;
}

Estimate extrapolate(std::span<const Rung> rungs) {
  const std::size_t n = rungs.size();
  Numbers t(n);
  std::ranges::transform(rungs, t.begin(), [&](const Rung& rung) { return rung.step / rungs.back().step; });
  std::vector<ConstantFit> models;
  for (const double slope : slope_sizes) {
    for (const double curvature : curvature_sizes) models.push_back(error_model(t, slope, curvature));
  }
  const Numbers shares = weigh_models(models, rungs);

  // The variance of the mixture is that within each model, and that of the models' limits about their mean.
  Numbers weights(n), variance(n * n);
  for (std::size_t m = 0; m < models.size(); ++m) {
    for (std::size_t i = 0; i < n; ++i) weights[i] += shares[m] * models[m].weights[i];
  }
  for (std::size_t m = 0; m < models.size(); ++m) {
    const ConstantFit& model = models[m];
    for (std::size_t i = 0; i < n * n; ++i) {
      const double within = model.misfit[i] / (double(n - 1) * model.information);
      const double between = (model.weights[i / n] - weights[i / n]) * (model.weights[i % n] - weights[i % n]);
      variance[i] += shares[m] * (within + between);
    }
  }

  Estimate estimate;
  Numbers y(n);
  for (std::size_t number = 0; number < rungs.back().numbers.size(); ++number) {
    differences_of(rungs, number, y);
    const double correction = std::inner_product(y.begin(), y.end(), weights.begin(), 0.0);
    estimate.values.push_back(rungs.back().numbers[number] + correction);
    estimate.errors.push_back(
        std::sqrt(square(deviations) * quadratic_form(variance, y) + square(correction_doubt * correction)));
  }
  return estimate;
}

}  // namespace aureole
