#include "system/warm_start.hpp"

#include <algorithm>

namespace aureole {
namespace {

constexpr Index max_polynomial_points = 7;

/// Beyond a polynomial's points, each solution that is kept costs about three iterations of every later solve.
Index worth_keeping(Index iterations) { return iterations / 12; }

}  // namespace

void WarmStart::keep(const std::string& solve, Vector x, Index iterations) {
  Track& track = tracks_[solve];
  track.points.push_front({position_, std::move(x)});
  track.iterations = iterations;
  const Index depth = std::min(capacity_, std::max(max_polynomial_points, worth_keeping(iterations)));
  if (std::ssize(track.points) > depth) track.points.resize(std::max(depth, std::ssize(track.points) - 2));
}

Vector WarmStart::guess(const std::string& solve, LinearSystem& system, SolveReport& report) const {
  const auto track = tracks_.find(solve);
  if (track == tracks_.end()) return {};
  const auto& [points, iterations] = track->second;
  if (worth_keeping(iterations) < max_polynomial_points) return extrapolated(points, system.space());
  report.products += std::ssize(points);
  return of_least_residual(points, system);
}

/// By a polynomial, of the degree that would have extrapolated the latest solution best.
Vector WarmStart::extrapolated(const std::deque<Point>& points, Space& space) const {
  const auto predict = [&](Range used, double position) {
    Vector sum = space.clone({}, Precision::fp64);
    for (Index i = used.begin; i < used.end; ++i) {
      double weight = 1;  // Lagrange's
      for (Index j = used.begin; j < used.end; ++j)
        weight *= j == i ? 1 : (position - points[j].position) / (points[i].position - points[j].position);
      space.run(Pass().set(sum, sum + weight * points[i].x));
    }
    return sum;
  };
  const Index known = std::min(std::ssize(points), max_polynomial_points);
  std::vector<double> misses;
  for (Index end = 2; end <= known; ++end) {
    Vector miss = predict({1, end}, points.front().position);
    misses.push_back(space.run(Pass().set(miss, miss - points.front().x).dotc(miss, miss))[0].real());
  }
  const Index best = std::ranges::min_element(misses) - misses.begin() + 1;
  return predict({0, best + 1 == known ? known : best}, position_);
}

/// By modified Gram-Schmidt on the products of the solutions.
Vector WarmStart::of_least_residual(const std::deque<Point>& points, LinearSystem& system) {
  Space& space = system.space();
  const auto matrix = system.matrix(Precision::fp64);
  std::vector<Vector> basis;
  std::vector<std::vector<Complex>> recipes;  // each vector of the basis is A times this combination of the solutions
  std::vector<Complex> weights(points.size());
  Vector residual = system.right_side();
  for (std::size_t j = 0; j < points.size(); ++j) {
    Vector q = space.make(Precision::fp64);
    matrix->apply(points[j].x, q);
    const double whole = space.norm2(q);
    std::vector<Complex> recipe(points.size());
    recipe[j] = 1;
    for (std::size_t i = 0; i < basis.size(); ++i) {
      const Complex overlap = space.dotc(basis[i], q);
      space.run(Pass().set(q, q - overlap * basis[i]));
      for (std::size_t n = 0; n < j; ++n) recipe[n] -= overlap * recipes[i][n];
    }
    const double rest = space.norm2(q);
    if (!(rest > 1e-18 * whole)) continue;
    const Complex share = space.run(Pass().set(q, 1 / std::sqrt(rest) * q).dotc(q, residual))[0];
    space.run(Pass().set(residual, residual - share * q));
    for (std::size_t n = 0; n <= j; ++n) weights[n] += share * (recipe[n] /= std::sqrt(rest));
    basis.push_back(std::move(q));
    recipes.push_back(std::move(recipe));
  }
  Vector x = space.clone({}, Precision::fp64);
  for (std::size_t n = 0; n < points.size(); ++n) space.run(Pass().set(x, x + weights[n] * points[n].x));
  return x;
}

}  // namespace aureole
