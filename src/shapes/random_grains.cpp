// Models of dust: Gaussian random spheres and agglomerated debris.
#include <gsl/gsl_sf_legendre.h>

#include <algorithm>
#include <memory>
#include <ranges>

#include "shapes/bins.hpp"
#include "shapes/compose.hpp"
#include "shapes/probing.hpp"
#include "shapes/random_shape.hpp"

namespace aureole {
namespace {

/// Muinonen's r = exp(s) / sqrt(1 + sigma^2), which has the mean 1 and the deviation sigma. The Gaussian field s has
/// the variance ln(1 + sigma^2), of which the degree l >= 2 holds a share in proportion to l^-nu.
class GaussianSphere {
 public:
  GaussianSphere(double sigma, double nu, int max_degree, Dice& dice)
      : rows_(std::max(180, 12 * max_degree)), phases_(2 * rows_) {
    for (int j = 0; j < 2 * rows_; ++j) phases_[j] = cis(pi * j / rows_);
    const std::vector<Complex> weights = draw_weights(sigma, nu, max_degree, dice);
    std::vector<double> legendre(gsl_sf_legendre_array_n(max_degree));
    for (int row = 0; row <= rows_; ++row) {
      gsl_sf_legendre_array(GSL_SF_LEGENDRE_SCHMIDT, max_degree, std::cos(pi * row / rows_), legendre.data());
      std::vector<Complex> by_order(max_degree + 1);
      for (int l = 2; l <= max_degree; ++l) {
        for (int m = 0; m <= l; ++m) by_order[m] += weights[place(l, m)] * legendre[place(l, m)];
      }
      for (int j = 0; j <= 2 * rows_; ++j) {
        double s = 0;
        for (int m = 0; m <= max_degree; ++m) s += (by_order[m] * phases_[m * j % (2 * rows_)]).real();
        radii_.push_back(std::exp(s) / std::hypot(1, sigma));
      }
    }
    least_ = std::ranges::min(radii_);
    most_ = std::ranges::max(radii_);
  }

  double largest_radius() const { return most_; }

  bool contains(const Vec3& r) const {
    const double distance = length(r);
    if (distance <= least_ || distance > most_) return distance <= least_;
    const double u = std::acos(r.z / distance) / pi * rows_, v = (std::atan2(-r.y, -r.x) / pi + 1) * rows_;
    const int row = std::min(int(u), rows_ - 1), column = std::min(int(v), 2 * rows_ - 1);
    const auto in_row = [&](int i) {
      return radius(i, column) + (v - column) * (radius(i, column + 1) - radius(i, column));
    };
    return distance <= in_row(row) + (u - row) * (in_row(row + 1) - in_row(row));
  }

  double reach(const Vec3& direction) const {
    double most = 0;
    for_nodes([&](double r, const Vec3& way, double) { most = std::max(most, r * dot(way, direction)); });
    return most;
  }

  double volume() const {
    double sum = 0, solid_angle = 0;
    for_nodes([&](double r, const Vec3&, double sine) {
      sum += sine * cube(r);
      solid_angle += sine;
    });
    return 4 * pi / 3 * sum / solid_angle;
  }

 private:
  static std::size_t place(int l, int m) { return gsl_sf_legendre_array_index(l, m); }

  /// Schmidt's functions of one degree have squares that add up to 1.
  static std::vector<Complex> draw_weights(double sigma, double nu, int max_degree, Dice& dice) {
    double total = 0;
    for (int l = 2; l <= max_degree; ++l) total += std::pow(l, -nu);
    std::vector<Complex> weights(place(max_degree, max_degree) + 1);
    for (int l = 2; l <= max_degree; ++l) {
      const double deviation = std::sqrt(std::log1p(square(sigma)) * std::pow(l, -nu) / total);
      for (int m = 0; m <= l; ++m) weights[place(l, m)] = deviation * Complex{dice.normal(), dice.normal()};
    }
    return weights;
  }

  double radius(int row, int column) const { return radii_[row * (2 * rows_ + 1) + column]; }

  /// Calls visit(radius, direction, sin theta).
  void for_nodes(auto visit) const {
    for (int row = 0; row <= rows_; ++row) {
      const double sine = phases_[row].imag(), cosine = phases_[row].real();
      for (int j = 0; j < 2 * rows_; ++j)
        visit(radius(row, j), Vec3{sine * phases_[j].real(), sine * phases_[j].imag(), cosine}, sine);
    }
  }

  int rows_;  // steps of theta; phi has twice as many
  std::vector<Complex> phases_;
  std::vector<double> radii_;
  double least_, most_;
};

Shape make_gaussian_sphere(Args& args) {
  const double sigma = args.within("sigma", 0, 1), nu = args.within("nu", 0, 20);
  const int max_degree = args.has_number() ? int(args.integer("l_max", 2, 100)) : 20;
  return random_shape(args, "radius", [=](Dice& dice) {
    const auto body = std::make_shared<const GaussianSphere>(sigma, nu, max_degree, dice);
    const double size = 2 * body->largest_radius();
    return tightened({.volume = body->volume() / cube(size),
                      .own_size = size,
                      .symmetry = Symmetry::none(),
                      .domain_at = [body, size](Vec3 r) { return int(body->contains(size * r)); },
                      .reach = [body, size](const Vec3& u) { return body->reach(u) / size; }});
  });
}

/// Zubko's: each point of a ball of diameter 1 is what the nearest seed is, solid or void.
class Debris {
 public:
  Debris(Index solids, Index voids, Index surface_voids, Dice& dice)
      : solids_(solids), bins_({1, 1, 1}, solids + voids + surface_voids) {
    constexpr double skin = 0.01;  // of the radius, in which the surface's seeds lie
    for (Index i = 0; i < solids + voids + surface_voids; ++i) {
      const double radius = i < solids + voids ? (1 - skin) * std::cbrt(dice.uniform()) : 1 - skin * dice.uniform();
      seeds_.push_back(radius / 2 * dice.direction());
    }
    const Vec3 corner{0.5, 0.5, 0.5};
    bins_.for_cells(-corner, corner, [&](std::vector<int>& list, const Vec3& centre) {
      const auto distance = [&](const Vec3& seed) { return length(seed - centre); };
      const double limit = distance(std::ranges::min(seeds_, {}, distance)) + length(bins_.cell_sides());
      for (int i = 0; i < std::ssize(seeds_); ++i) {
        if (distance(seeds_[i]) <= limit) list.push_back(i);
      }
    });
  }

  int domain_at(const Vec3& r) const {
    if (dot(r, r) > 0.25) return outside;
    return int(std::ranges::min(bins_.at(r), {}, [&](int i) { return dot(r - seeds_[i], r - seeds_[i]); }) < solids_);
  }

 private:
  Index solids_;  // the first seeds
  std::vector<Vec3> seeds_;
  Bins bins_;
};

Shape make_debris(Args& args) {
  constexpr Index most_seeds = 500;
  Index solids = 21, voids = 20, surface_voids = 100;
  if (args.has_number()) {
    solids = args.integer("solid", 1, most_seeds);
    voids = args.integer("void", 0, most_seeds);
    surface_voids = args.integer("surface", 0, most_seeds);
  }
  return random_shape(args, "radius", [=](Dice& dice) {
    Shape ball{.own_size = 2, .symmetry = Symmetry::none()};
    ball.domain_at =
        std::bind_front(&Debris::domain_at, std::make_shared<const Debris>(solids, voids, surface_voids, dice));
    constexpr int lines_across = 24;  // some pieces are small
    ball.landmarks = [bare = ball] { return landmarks_on_lines(bare, lines_across); };
    return tightened(ball);
  });
}

}  // namespace

extern const ShapeEntry gaussian_sphere{
    "gaussian_sphere", "<sigma> <nu> [<l_max>] [radius <mean>]",
    "Gaussian random sphere whose radius has the relative deviation sigma, with a spectrum l^-nu from the degree 2 to "
    "l_max (default 20).",
    make_gaussian_sphere};
extern const ShapeEntry debris{
    "debris", "[<solid> <void> <surface>] [radius <outer>]",
    "Agglomerated debris: the parts of a ball that are nearest to random solid seeds, and not to void ones in it or at "
    "its surface. Default: 21 20 100.",
    make_debris};

}  // namespace aureole
