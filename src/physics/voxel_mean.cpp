#include "physics/voxel_mean.hpp"

#include <algorithm>

#include "physics/green.hpp"

namespace aureole {
namespace {

constexpr int highest_order = 24;
// ADDA's coarsest rule is about this good whatever tolerance it is given, and its users count on that.
constexpr double loosest_tolerance = 1e-5;

/// D^n of the factors of G's singular terms, (3U - I)/R^3 + k^2 (I + U)/(2R) with U = R R^T/R^2; D = (1/R) d/dR.
Radial singular_factors(double k, double distance, int n) {
  const auto power = [&](int exponent) {  // D^n R^-exponent
    double value = 1 / distance;
    for (int i = 1; i < exponent; ++i) value /= distance;
    for (int i = 0; i < n; ++i) value *= -(exponent + 2 * i) / square(distance);
    return value;
  };
  return {k * k / 2 * power(1) - power(3), 3 * power(5) + k * k / 2 * power(3)};
}

/// An antiderivative in x, y and z of the singular terms.
Sym3 singular_antiderivative(double k, const Vec3& corner) {
  const double distance = length(corner);
  Vec3 angle, logarithm, arsinh;
  for (int mu = 0; mu < 3; ++mu) {
    const double along = corner[mu], u = corner[(mu + 1) % 3], v = corner[(mu + 2) % 3];
    const double across = std::max(std::hypot(u, v), 1e-100);  // on an edge's line the infinite parts cancel
    angle[mu] = along == 0 ? 0 : std::atan(u * v / (along * distance));
    arsinh[mu] = std::asinh(along / across);
    logarithm[mu] = u * v * arsinh[mu];  // ln(along + distance), less a term that the sum over corners removes
  }
  Sym3 result;
  for (int mu = 0; mu < 3; ++mu) {
    double second = 2 * logarithm[mu];
    for (const int nu : {(mu + 1) % 3, (mu + 2) % 3}) second += logarithm[nu] - square(corner[nu]) * angle[nu];
    result[mu] = k * k / 2 * second - angle[mu];
    const double across2 = square(corner[(mu + 1) % 3]) + square(corner[(mu + 2) % 3]);
    result[3 + mu] = arsinh[mu] - k * k / 4 * (corner[mu] * distance + across2 * arsinh[mu]);
  }
  return result;
}

Sym3 singular_mean(const Lattice& lattice, const Vec3& r) {
  Sym3 sum{};
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3 signs{corner & 1 ? 1.0 : -1.0, corner & 2 ? 1.0 : -1.0, corner & 4 ? 1.0 : -1.0};
    sum = sum + scaled(singular_antiderivative(lattice.k, r + 0.5 * elementwise(signs, lattice.sides)), product(signs));
  }
  return scaled(sum, 1 / lattice.voxel_volume());
}

/// (1/24) sum of d_mu^2 times the second derivative along mu, of the tensor whose factors(n) are given.
Sym3 curvature_term(const Vec3& sides, const Vec3& r, auto factors) {
  const Vec3 w = (1.0 / 24) * elementwise(sides, sides);
  const double trace = w.x + w.y + w.z, moment = dot(w, elementwise(r, r));
  const Radial value = factors(0), first = factors(1), second = factors(2);
  Sym3 result = Sym3::dyadic(trace * first.a + moment * second.a, trace * first.b + moment * second.b, r);
  for (int mu = 0; mu < 3; ++mu) {
    const int u = (mu + 1) % 3, v = (mu + 2) % 3;
    result[mu] += w[mu] * (4 * square(r[mu]) * first.b + 2.0 * value.b);
    result[3 + mu] += 2 * (w[u] + w[v]) * r[u] * r[v] * first.b;
  }
  return result;
}

Radial operator-(const Radial& x, const Radial& y) { return {x.a - y.a, x.b - y.b}; }

}  // namespace

Sym3 second_order_voxel_mean(const Lattice& lattice, const Vec3& r) {
  const double k = lattice.k, distance = length(r);
  const auto f = spherical_wave_derivatives<5>(k, distance);
  const auto whole = [&](int n) { return point_factors(f, k, n); };
  if (k * distance > 5) return whole(0).at(r) + curvature_term(lattice.sides, r, whole);
  const auto regular = [&](int n) { return whole(n) - singular_factors(k, distance, n); };
  const Sym3 mean = singular_mean(lattice, r) + regular(0).at(r);
  return distance > 0.2 ? mean + curvature_term(lattice.sides, r, regular) : mean;
}

VoxelMean::VoxelMean(const Lattice& lattice, double tolerance)
    : lattice_(lattice),
      digits_(-std::log(std::clamp(tolerance, 1e-15, loosest_tolerance) / 3)),
      rules_(highest_order + 1) {
  for (int order = 1; order <= highest_order; ++order) rules_[order] = gauss_rule(order);
  for (int axis = 0; axis < 3; ++axis) {
    // Gauss's error for exp(ikx) is (kd)^(2n) (n!)^4 / [(2n + 1) ((2n)!)^3].
    const auto log_error = [&](double n) {
      return 2 * n * std::log(lattice.k * lattice.sides[axis]) + 4 * std::lgamma(n + 1) - 3 * std::lgamma(2 * n + 1) -
             std::log(2 * n + 1);
    };
    Index& order = wave_order_[axis] = 1;
    while (order < highest_order && log_error(double(order)) > -digits_) ++order;
  }
}

Sym3 VoxelMean::operator()(const Vec3& r) const {
  const double k = lattice_.k;
  const Vec3& sides = lattice_.sides;
  const bool near = length(r) < 4;
  const auto gap = [&](int axis) { return std::max(std::abs(r[axis]) - sides[axis] / 2, 0.0); };
  const auto rule = [&](int axis) -> const std::vector<Node>& {
    // The error falls as rho^-2n, where rho names the Bernstein ellipse through the nearest singularity.
    const double half = sides[axis] / 2, across = std::hypot(gap((axis + 1) % 3), gap((axis + 2) % 3));
    const double major = (std::hypot(r[axis] - half, across) + std::hypot(r[axis] + half, across)) / (2 * half);
    const double order = std::ceil((digits_ + (near ? 0 : 4)) / (2 * std::acosh(std::max(major, 1.001))));
    return rules_[Index(std::clamp(order, double(wave_order_[axis]), double(highest_order)))];
  };
  const auto &along_x = rule(0), &along_y = rule(1);
  Sym3 sum = near ? singular_mean(lattice_, r) : Sym3{};
  for (const Node& z : rule(2)) {
    for (const Node& y : along_y) {
      for (const Node& x : along_x) {
        const Vec3 point = r + elementwise({x.point, y.point, z.point}, sides);
        const double distance = length(point), weight = x.weight * y.weight * z.weight;
        const Radial g =
            near ? point_tensor(k, distance) - singular_factors(k, distance, 0) : point_tensor(k, distance);
        sum = sum + Sym3::dyadic(weight * g.a, weight * g.b, point);
      }
    }
  }
  return sum;
}

}  // namespace aureole
