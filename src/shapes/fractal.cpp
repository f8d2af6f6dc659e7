// Tunable aggregation: two clusters are joined with their centres of mass just so far apart that the whole obeys the
// fractal law, as in the method of Filippov, Zurita and Rosner.
#include "shapes/fractal.hpp"

#include <algorithm>
#include <ranges>

#include "shapes/axes.hpp"

namespace aureole {
namespace {

/// Fewer spheres cannot obey every law. They come as near to it as they can.
constexpr Index fewest_lawful = 8;

/// With its centre of mass at the origin.
struct Cluster {
  std::vector<Ball> balls;
  double mass = 0, inertia = 0;  ///< The second is the mass times the squared radius of gyration.
  double log_radii = 0;          ///< Their sum.

  static Cluster of_one(double radius) {
    return {{{{}, radius}}, cube(radius), 0.6 * cube(radius) * square(radius), std::log(radius)};
  }
  double farthest() const {
    return std::ranges::max(balls | std::views::transform([](const Ball& b) { return length(b.centre) + b.radius; }));
  }
};

/// By the law, for so many spheres.
double lawful_gyration(const FractalLaw& law, double count, double log_radii) {
  return std::exp(log_radii / count) * std::pow(count / law.prefactor, 1 / law.dimension);
}

/// A rotation that takes z along this vector, with a random turn about it.
Axes spun_along(const Vec3& v, Dice& dice) {
  return out_of(v == Vec3{} ? axes_along(dice.direction()) : axes_along(v), euler_axes(360 * dice.uniform(), 0, 0));
}

/// A random point at `radius` from the origin and at `distance` from `other`, which must be possible.
Vec3 point_at_distances(double radius, const Vec3& other, double distance, Dice& dice) {
  const double apart = length(other);
  if (apart < 1e-12 * radius || radius == 0) return radius * dice.direction();
  const double along = (square(radius) + square(apart) - square(distance)) / (2 * apart);
  return out_of(spun_along(other, dice), Vec3{std::sqrt(std::max(square(radius) - square(along), 0.0)), 0, along});
}

/// The balls of `guest`, with its centre `distance` from the host's and a random one of them in contact with a random
/// one of the host's. None if those two cannot meet, or if others collide.
std::optional<std::vector<Ball>> try_contact(const Cluster& host, const Cluster& guest, double distance, double overlap,
                                             Dice& dice) {
  const auto contact = [&](const Ball& a, const Ball& b) { return (1 - overlap) * (a.radius + b.radius); };
  const Index count = std::ssize(guest.balls), first = dice.below(count);
  const Ball &anchor = host.balls[dice.below(std::ssize(host.balls))], &link = guest.balls[first];
  const double touch = contact(anchor, link), arm = length(link.centre), out = length(anchor.centre);
  // How far the link may be from the host's centre.
  const double least = std::max(std::abs(distance - arm), std::abs(out - touch));
  const double most = std::min(distance + arm, out + touch);
  if (least > most * (1 + 1e-12)) return std::nullopt;
  const Vec3 place = point_at_distances(std::lerp(least, most, dice.uniform()), anchor.centre, touch, dice);
  const Vec3 centre = point_at_distances(distance, place, arm, dice);
  const Axes from = spun_along(link.centre, dice), to = spun_along(place - centre, dice);
  std::vector<Ball> placed;
  // Balls that are neighbours in the list are near in space, so a collision soon shows.
  for (Index i = 0; i < count; ++i) {
    const Ball& own = guest.balls[(first + i) % count];
    const Ball& ball = placed.emplace_back(centre + out_of(to, into(from, own.centre)), own.radius);
    const auto collides = [&](const Ball& other) {
      return dot(ball.centre - other.centre, ball.centre - other.centre) < (1 - 1e-9) * square(contact(ball, other));
    };
    if (std::ranges::any_of(host.balls, collides)) return std::nullopt;
  }
  std::ranges::rotate(placed, placed.end() - first);
  return placed;
}

/// The smallest clusters cannot obey the law. They come as near as they can, and later joins make up for it.
Cluster merged(Cluster host, const Cluster& guest, const FractalLaw& law, Dice& dice) {
  const auto count = double(host.balls.size() + guest.balls.size());
  const double mass = host.mass + guest.mass, reduced_mass = host.mass * guest.mass / mass;
  const double inertia = mass * square(lawful_gyration(law, count, host.log_radii + guest.log_radii));
  const double span = host.farthest() + guest.farthest();
  double distance = std::sqrt(std::max(inertia - host.inertia - guest.inertia, 0.0) / reduced_mass);
  distance = count == 2 ? (1 - law.overlap) * span : std::clamp(distance, 0.05 * span, span);
  // After many failures the distance is sought on both sides of the right one, further and further away.
  const auto patience = Index(100 * std::sqrt(count));
  constexpr double concession = 1.01;
  for (Index trial = 0;; ++trial) {
    const Index steps = square(trial / patience);
    const double tried = distance * std::pow(concession, double(trial % 2 == 0 ? steps : -steps));
    const auto placed = try_contact(host, guest, tried, law.overlap, dice);
    if (!placed) continue;
    Vec3 shift;
    for (const Ball& ball : *placed) shift = shift + cube(ball.radius) / mass * ball.centre;
    host.balls.append_range(*placed);
    for (Ball& ball : host.balls) ball.centre = ball.centre - shift;
    return {std::move(host.balls), mass, host.inertia + guest.inertia + reduced_mass * square(tried),
            host.log_radii + guest.log_radii};
  }
}

Cluster monomer(const FractalLaw& law, Dice& dice) { return Cluster::of_one(std::pow(law.spread, dice.normal())); }

Cluster from_halves(Index count, const FractalLaw& law, Dice& dice) {
  if (count == 1) return monomer(law, dice);
  Cluster host = from_halves(count - count / 2, law, dice);
  return merged(std::move(host), from_halves(count / 2, law, dice), law, dice);
}

Cluster one_by_one(Index count, const FractalLaw& law, Dice& dice) {
  Cluster cluster = monomer(law, dice);
  for (Index i = 1; i < count; ++i) cluster = merged(std::move(cluster), monomer(law, dice), law, dice);
  return cluster;
}

Shape make_fractal(Args& args) {
  FractalLaw law{args.integer("N", 1, 10'000), args.within("Df", 1, 3), args.within("kf", 0.1, 10)};
  if (args.has_number()) law.spread = args.within("spread", 1, 2);
  if (args.has_number()) law.overlap = args.within("overlap", 0, 0.9);
  // Rg of a ball that the spheres fill as densely as random ones can, and of a straight chain.
  constexpr double densest_packing = 0.64;
  const auto count = double(law.count);
  const double gyration = lawful_gyration(law, count, 0);
  const double least = (1 - law.overlap) * std::sqrt(0.6) * std::cbrt(count / densest_packing);
  const double most = count / std::sqrt(3) * square(law.spread);
  args.require(law.count < fewest_lawful || gyration >= least,
               "Df and kf ask for a denser aggregate than spheres can form");
  args.require(law.count < fewest_lawful || gyration <= most,
               "Df and kf ask for a longer aggregate than a straight chain");
  return random_shape(args, "radius",
                      [law](Dice& dice) { return sphere_aggregate(fractal_aggregate(law, dice), "-shape fractal"); });
}

}  // namespace

std::vector<Ball> fractal_aggregate(const FractalLaw& law, Dice& dice) {
  // Clusters of like size make open aggregates, such as soot. Only single spheres can be packed into dense ones.
  constexpr double densest_from_halves = 2.5, tolerance = 0.01;
  constexpr int tries_from_halves = 6, tries = 8;
  double ratio = 0;
  for (int attempt = law.dimension > densest_from_halves ? tries_from_halves : 0; attempt < tries; ++attempt) {
    Cluster cluster =
        attempt < tries_from_halves ? from_halves(law.count, law, dice) : one_by_one(law.count, law, dice);
    ratio = std::sqrt(cluster.inertia / cluster.mass) / lawful_gyration(law, double(law.count), cluster.log_radii);
    if (std::abs(ratio - 1) < tolerance || law.count < fewest_lawful) return std::move(cluster.balls);
  }
  throw Error(
      "-shape fractal: no aggregate of {} spheres was found that is as {} as Df = {:g} and kf = {:g} ask; the "
      "nearest has kf = {:.2g}",
      law.count, ratio > 1 ? "dense" : "open", law.dimension, law.prefactor,
      law.prefactor / std::pow(ratio, law.dimension));
}

extern const ShapeEntry fractal{
    "fractal", "<N> <Df> <kf> [<spread> [<overlap>]] [radius <a>]",
    "Random aggregate of N = kf (Rg/a)^Df spheres. Their radii are lognormal about a, with this geometric deviation "
    "(default 1), and neighbours' centres are nearer than at contact by the share overlap (default 0).",
    make_fractal};

}  // namespace aureole
