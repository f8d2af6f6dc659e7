#include "results/extrapolation.hpp"

#include "observables/romberg.hpp"

namespace aureole {
namespace {

struct Fit {
  Values limit, scatter;
};

/// The least-squares fit of limit + c step^order, in which a rung's error is taken to go as step^order too.
Fit fit(std::span<const Rung> rungs, double order) {
  const auto term = [&](const Rung& rung) { return std::pow(rung.step / rungs.back().step, order); };
  double s0 = 0, s1 = 0, s2 = 0;
  Values y0(rungs[0].numbers.size()), y1 = y0, squares = y0;
  for (const Rung& rung : rungs) {
    const double t = term(rung), weight = 1 / (t * t);
    s0 += weight;
    s1 += weight * t;
    s2 += weight * t * t;
    y0 += weight * rung.numbers;
    y1 += weight * t * rung.numbers;
  }
  const double determinant = s0 * s2 - s1 * s1;
  const Values limit = (s2 * y0 - s1 * y1) / determinant, slope = (s0 * y1 - s1 * y0) / determinant;
  for (const Rung& rung : rungs) squares += std::pow((rung.numbers - limit) / term(rung) - slope, 2.0);
  return {limit, std::sqrt(squares * (s2 / determinant / double(rungs.size() - 2)))};
}

/// The limit of the least-squares parabola, which follows errors of first and second order that pull opposite ways.
Values parabola_limit(std::span<const Rung> rungs) {
  Sym3 normal{};
  const auto powers = [&](const Rung& rung) {
    return Vec3{rungs.back().step / rung.step, 1, rung.step / rungs.back().step};
  };  // over the step, as its weight
  for (const Rung& rung : rungs) normal = normal + Sym3::dyadic(0, 1, powers(rung));
  Values limit(rungs[0].numbers.size());
  for (const Rung& rung : rungs)
    limit += (inverse(normal) * to_complex(powers(rung))).x.real() * powers(rung).x * rung.numbers;
  return limit;
}

}  // namespace

Estimate extrapolate(std::span<const Rung> rungs, bool smooth) {
  // With a smooth boundary the order goes from 2 at low contrast to 1 at high; a staircase has 1.
  const double order = smooth ? 1.3 : 1, doubt = smooth ? 0.8 : 0.1;
  const auto latest = rungs.last(min_rungs - 1);
  const Fit best = fit(latest, order), earlier = fit(rungs.last(min_rungs).first(min_rungs - 1), order);
  const Values correction = std::abs(best.limit - rungs.back().numbers);
  return {best.limit, best.scatter + std::abs(best.limit - earlier.limit) + doubt * correction +
                          std::abs(best.limit - parabola_limit(rungs.last(std::min(rungs.size(), min_rungs + 2))))};
}

}  // namespace aureole
