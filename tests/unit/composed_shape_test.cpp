#include "fixture.hpp"
#include "shapes/axes.hpp"
#include "shapes/compose.hpp"
#include "shapes/fractal.hpp"
#include "shapes/offsets.hpp"
#include "shapes/probing.hpp"
#include "shapes/scene.hpp"

namespace aureole {
namespace {

Shape shape_of_words(const std::vector<std::string>& words, std::uint64_t seed = 1) {
  Args args("shape", words);
  const Shape shape = make_shape(args);
  return shape.draw ? drawn(shape, seed) : shape;
}

Shape scene_of_bodies(const std::string& bodies) { return scene_from_text("bodies: [" + bodies + "]"); }

/// As points find it, in the user's units.
double counted_volume(const Shape& shape) { return even_sample(shape).volume * cube(shape.own_size.value_or(1)); }

/// It knows only its domains, so everything must be found from those.
Shape without_formulas(Shape shape) {
  shape.reach = nullptr;
  shape.offset = nullptr;
  return shape;
}

/// How far a ray in the user's units goes before it leaves the body, which it must do once.
double way_out(const Shape& shape, const Vec3& start, const Vec3& direction, double farthest) {
  double low = 0, high = farthest;
  for (int i = 0; i < 24; ++i) {
    const double middle = (low + high) / 2;
    (domain_of(shape, to_own(shape, start + middle * direction)) != outside ? low : high) = middle;
  }
  return low;
}

TEST(TurnedShapes, FindTheirBoxWithoutAFormula) {
  Dice dice(3);
  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{{"box", "0.6", "1.7"},
                                                                                     {"ellipsoid", "0.3", "2"},
                                                                                     {"cylinder", "0.1"},
                                                                                     {"prism", "5", "2"},
                                                                                     {"bisphere", "2"}}) {
    for (int trial = 0; trial < 5; ++trial) {
      const Axes axes = euler_axes(360 * dice.uniform(), 180 * dice.uniform(), 360 * dice.uniform());
      const Shape exact = turned(shape_of_words(words), axes),
                  found = turned(without_formulas(shape_of_words(words)), axes);
      EXPECT_LT(length(*exact.own_size * exact.extent - *found.own_size * found.extent), 5e-3) << words[0];
      EXPECT_NEAR(even_sample(exact).volume / *exact.volume, 1, 3e-3) << words[0];
    }
  }
}

TEST(Scenes, HaveTheSymmetriesOfTheirBodies) {
  const auto planes = [](const std::string& bodies) {
    const Symmetry s = scene_of_bodies(bodies).symmetry;
    return std::string(s.mirror_x ? "x" : "") + (s.mirror_y ? "y" : "") + (s.mirror_z ? "z" : "") +
           (s.quarter_turn ? "4" : "");
  };
  const std::string ball = "{sphere: {radius: 1}, material: 2, at: ";
  EXPECT_EQ(planes(ball + "[0, 0, 5]}, " + ball + "[0, 0, 8]}"), "xyz4");
  EXPECT_EQ(planes(ball + "[0, 0, 0]}, {sphere: {radius: 1}, material: 3, at: [3, 0, 0]}"), "yz");
  EXPECT_EQ(planes(ball + "[0, 0, 0]}, {sphere: {radius: 0.001}, material: 3, at: [0.2, 0.3, 0]}"), "z");
  EXPECT_EQ(planes("{cylinder: {length: 3, radius: 1}, rotate: [30, 90, 17]}"), "z");
  EXPECT_EQ(planes("{box: {sides: [2, 2, 1]}, subtract: {sphere: {radius: 0.7}, at: [0, 0, 0.5]}}"), "xy4");
  EXPECT_EQ(planes("{ellipsoid: {radii: [1, 1, 2]}, coat: {thickness: 0.2, domain: 2}}"), "xyz4");
}

TEST(Scenes, HaveTheVolumesOfGeometry) {
  const std::string ball = "sphere: {radius: 1}", other = "{sphere: {radius: 1}, at: [0.6, 0, 0.8]}";
  const double lens = 5 * pi / 12, whole = 4 * pi / 3;
  for (const auto& [bodies, volume] : std::vector<std::pair<std::string, double>>{
           {fmt::format("{{{}}}, {}", ball, other), 2 * whole - lens},
           {fmt::format("{{{}, subtract: {}}}", ball, other), whole - lens},
           {fmt::format("{{{}, intersect: {}, scale: 2}}", ball, other), 8 * lens},
           {"{polygon: {corners: [[0, 0], [0, 2], [1, 2], [1, 1], [2, 1], [2, 0]], length: 2}, axis: [1, 2, 3]}", 6},
           {"{box: {sides: [3, 3, 3]}, round: 1}", 1 + 6 + 3 * pi + whole},
           {"{cylinder: {length: 5, radius: 1}, round: 1}", 3 * pi + whole}}) {
    const Shape shape = scene_of_bodies(bodies);
    EXPECT_NEAR(counted_volume(shape) / volume, 1, 2e-3) << bodies;
    EXPECT_NEAR(volume_of(shape) * cube(*shape.own_size) / volume, 1, 2e-3) << bodies;
  }
}

TEST(Offsets, FromSampledDistancesFollowTheExactOnes) {
  const Shape exact = shape_of_words({"prism", "3", "0.7"}), blind = without_formulas(exact);
  Dice dice(5);
  for (const auto& [one, other] :
       {std::pair{with_coating(exact, 0.1), with_coating(blind, 0.1)}, {rounded(exact, 0.1), rounded(blind, 0.1)}}) {
    EXPECT_NEAR(counted_volume(other) / counted_volume(one), 1, 0.01);
    for (int ray = 0; ray < 500; ++ray) {
      const Vec3 way = dice.direction();
      EXPECT_NEAR(way_out(other, {}, way, 2), way_out(one, {}, way, 2), 0.015);
    }
  }
}

TEST(Coatings, HaveTheirShareOfTheVolume) {
  for (const std::vector<std::string>& words :
       std::vector<std::vector<std::string>>{{"box", "0.5", "2"}, {"fractal", "40", "1.8", "1.3"}, {"debris"}}) {
    const Shape core = shape_of_words(words), coated = with_coating(core, thickness_for_fraction(core, 0.6));
    const std::vector<Vec3> points = even_sample(coated).inner;
    const auto in_coating = std::ranges::count_if(points, [&](const Vec3& r) { return domain_of(coated, r) == 2; });
    EXPECT_NEAR(double(in_coating) / double(points.size()), 0.6, 4e-3) << words[0];
  }
}

double radius_of_gyration(const std::vector<Ball>& balls) {
  double mass = 0, second_moment = 0;
  Vec3 moment;
  for (const auto& [centre, radius, domain] : balls) {
    mass += cube(radius);
    moment = moment + cube(radius) * centre;
    second_moment += cube(radius) * (dot(centre, centre) + 0.6 * square(radius));
  }
  return std::sqrt(second_moment / mass - dot(moment, moment) / square(mass));
}

TEST(FractalAggregates, ObeyTheirLawAndHangTogether) {
  for (const FractalLaw& law :
       {FractalLaw{200, 1.8, 1.3}, {37, 1.4, 1.6}, {300, 2.2, 1.0, 1.25, 0.2}, {150, 2.8, 0.8}}) {
    Dice dice(law.count);
    const std::vector<Ball> balls = fractal_aggregate(law, dice);
    ASSERT_EQ(std::ssize(balls), law.count);
    const auto count = double(law.count);
    double mean = 0, variance = 0;
    for (const Ball& ball : balls) mean += std::log(ball.radius) / count;
    for (const Ball& ball : balls) variance += square(std::log(ball.radius) - mean) / count;
    EXPECT_NEAR(std::sqrt(variance), std::log(law.spread), 0.15 * std::log(law.spread) + 1e-12);
    EXPECT_NEAR(radius_of_gyration(balls) / std::exp(mean) / std::pow(count / law.prefactor, 1 / law.dimension), 1,
                0.01);
    std::vector<std::size_t> reached{0};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const Ball& ball = balls[reached[next]];
      for (std::size_t i = 0; i < balls.size(); ++i) {
        const double apart =
            length(ball.centre - balls[i].centre) / ((1 - law.overlap) * (ball.radius + balls[i].radius));
        ASSERT_TRUE(i == reached[next] || apart > 1 - 1e-6);
        if (apart < 1 + 1e-6 && !std::ranges::contains(reached, i)) reached.push_back(i);
      }
    }
    EXPECT_EQ(reached.size(), balls.size());
  }
}

TEST(FractalAggregates, HaveTheirDimensionWithin) {
  Dice dice(1);
  const std::vector<Ball> balls = fractal_aggregate({3000, 1.8, 1.3}, dice);
  double near = 0, far = 0;
  for (const Ball& a : balls) {
    for (const Ball& b : balls) {
      const double distance2 = dot(a.centre - b.centre, a.centre - b.centre);
      near += distance2 < square(8) ? 1 : 0;
      far += distance2 < square(32) ? 1 : 0;
    }
  }
  EXPECT_NEAR(std::log(far / near) / std::log(4), 1.8, 0.12);
}

TEST(GaussianSpheres, HaveTheirMeanDeviationAndCorrelation) {
  constexpr double sigma = 0.25, nu = 3, angle = 0.5;
  constexpr int bodies = 60, rays = 200, max_degree = 8;
  const double beta2 = std::log1p(square(sigma));
  double mean = 0, mean_square = 0, covariance = 0;
  Dice dice(2);
  for (int seed = 0; seed < bodies; ++seed) {
    const Shape shape = shape_of_words({"gaussian_sphere", "0.25", "3", "8", "radius", "1"}, seed);
    for (int ray = 0; ray < rays; ++ray) {
      const Axes frame = axes_along(dice.direction());
      const double r = way_out(shape, {}, frame[2], 5);
      const double beside = way_out(shape, {}, out_of(frame, Vec3{std::sin(angle), 0, std::cos(angle)}), 5);
      mean += r / (bodies * rays);
      mean_square += r * r / (bodies * rays);
      covariance += (std::log(r) + beta2 / 2) * (std::log(beside) + beta2 / 2) / (bodies * rays);
    }
  }
  double correlation = 0, total = 0;
  for (unsigned l = 2; l <= max_degree; ++l) {
    correlation += std::pow(l, -nu) * std::legendre(l, std::cos(angle));
    total += std::pow(l, -nu);
  }
  const double deviation = std::sqrt(mean_square - square(mean));
  EXPECT_NEAR(mean, 1, 0.01);
  EXPECT_NEAR(deviation, sigma, 0.02);
  EXPECT_NEAR(covariance / std::log1p(square(deviation)), correlation / total, 0.06);
}

TEST(Debris, FillsItsShareOfTheBall) {
  constexpr int bodies = 20;
  double packing = 0;
  for (int seed = 0; seed < bodies; ++seed) {
    const Shape shape = shape_of_words({"debris", "radius", "1"}, seed);
    packing += *shape.volume * cube(*shape.own_size) / (4 * pi / 3) / bodies;
  }
  EXPECT_NEAR(packing, 0.289, 0.02);  // 300 bodies by SciPy's k-d tree give that, and a deviation of 0.03
}

TEST(RoughPrisms, HaveTheirDeviationAndCorrelationLength) {
  constexpr double sigma = 0.01, correlation_length = 0.04;
  constexpr int rays = 20'000;
  const Shape shape = shape_of_words({"rough_prism", "4", "3", "0.01", "0.04", "width", "1"});
  Dice dice(4);
  double mean = 0, variance = 0, covariance = 0;
  for (int ray = 0; ray < rays; ++ray) {
    const Axes face = euler_axes(90 * (ray % 4), 0, 0);
    const Vec3 start = out_of(face, Vec3{0, 0.8 * (dice.uniform() - 0.5), 2.6 * (dice.uniform() - 0.5)});
    const double height = way_out(shape, start, face[0], 1) - 0.5;
    mean += height / rays;
    variance += square(height) / rays;
    covariance += height * (way_out(shape, start + Vec3{0, 0, correlation_length}, face[0], 1) - 0.5) / rays;
  }
  EXPECT_NEAR(mean, 0, 0.08 * sigma);
  EXPECT_NEAR(std::sqrt(variance), sigma, 0.05 * sigma);
  EXPECT_NEAR(covariance / variance, std::exp(-1), 0.04);
}

TEST(Rosettes, OfSixBulletsHaveThreeStraightAxes) {
  const Shape shape = shape_of_words({"rosette", "6", "5", "0", "width", "1"});
  std::vector<Vec3> ends;  // the sums of the points near each bullet's end
  for (const Vec3& own : even_sample(shape).inner) {
    const Vec3 point = to_common(shape, own);
    if (length(point) < 4) continue;
    const auto end = std::ranges::find_if(ends, [&](const Vec3& sum) { return dot(normalized(sum), point) > 3; });
    Vec3& sum = end == ends.end() ? ends.emplace_back() : *end;
    sum = sum + point;
  }
  ASSERT_EQ(ends.size(), 6U);
  for (const Vec3& a : ends) {
    for (const Vec3& b : ends) EXPECT_NEAR(std::remainder(dot(normalized(a), normalized(b)), 1), 0, 0.01);
    EXPECT_NEAR(way_out(shape, {}, normalized(a), 10), 5, 0.01);
  }
  const double tip = std::sqrt(3) / 4 / std::tan(28 * degree), base = 3 * std::sqrt(3) / 8;
  EXPECT_NEAR(counted_volume(shape) / (6 * base * (5 - 0.75 * tip + tip / 3)), 1, 0.01);
}

}  // namespace
}  // namespace aureole
