#include "shapes/sphere_list.hpp"

#include <memory>

#include "shapes/bins.hpp"
#include "shapes/bounds.hpp"
#include "shapes/probing.hpp"

namespace aureole {
namespace {

/// Spheres that touch may overlap by this part of the smaller radius, as their places are rounded.
constexpr double rounding_overlap = 0.01;

double distance(const Ball& a, const Ball& b) { return length(a.centre - b.centre); }

/// The balls that reach into each cell of a coarse grid over the box, smallest first.
class Aggregate {
 public:
  Aggregate(std::vector<Ball> balls, const Vec3& extent) : balls_(std::move(balls)), bins_(extent, balls_.size()) {
    std::ranges::stable_sort(balls_, {}, [](const Ball& ball) { return std::pair(ball.radius, -ball.domain); });
    for (std::size_t i = 0; i < balls_.size(); ++i) bins_.add(int(i), corner(balls_[i], -1), corner(balls_[i], 1));
  }

  /// Where balls overlap the smallest wins, and of equal ones the nearest.
  int domain_at(const Vec3& r) const {
    const Ball* best = nullptr;
    const auto distance2 = [&](const Ball& ball) { return dot(r - ball.centre, r - ball.centre); };
    for (const int i : bins_.at(r)) {
      const Ball& ball = balls_[i];
      if (best != nullptr && ball.radius > best->radius) break;
      if (distance2(ball) <= square(ball.radius) && (best == nullptr || distance2(ball) < distance2(*best)))
        best = &ball;
    }
    return best != nullptr ? best->domain : outside;
  }

  /// Quicker, where all balls are of the first domain.
  int presence_at(const Vec3& r) const {
    const auto holds = [&](int i) {
      return dot(r - balls_[i].centre, r - balls_[i].centre) <= square(balls_[i].radius);
    };
    return int(std::ranges::any_of(bins_.at(r), holds));
  }

  /// That of the balls which lie in no other. None if those overlap.
  std::optional<double> volume() const {
    std::vector<bool> is_outer(balls_.size());
    for (int i = 0; i < std::ssize(balls_); ++i) {
      const Ball& ball = balls_[i];
      is_outer[i] = std::ranges::none_of(bins_.at(ball.centre), [&](int host) {
        return host > i && distance(ball, balls_[host]) + (1 - rounding_overlap) * ball.radius <= balls_[host].radius;
      });
    }
    double sum = 0;
    for (int i = 0; i < std::ssize(balls_); ++i) {
      if (!is_outer[i]) continue;
      const Ball& ball = balls_[i];
      const auto overlaps = [&](int larger) {
        return larger > i && is_outer[larger] &&
               distance(ball, balls_[larger]) < balls_[larger].radius + (1 - rounding_overlap) * ball.radius;
      };
      bool overlap = false;
      bins_.for_cells(corner(ball, -1), corner(ball, 1), [&](const std::vector<int>& list, const Vec3&) {
        overlap = overlap || std::ranges::any_of(list, overlaps);
      });
      if (overlap) return std::nullopt;
      sum += 4 * pi / 3 * cube(ball.radius);
    }
    return sum;
  }

  double reach(const Vec3& direction) const {
    const auto along = [&](const Ball& ball) { return dot(ball.centre, direction) + ball.radius; };
    return along(std::ranges::max(balls_, {}, along));
  }

  std::vector<Vec3> landmarks() const {
    const Vec3 slant = normalized({1, 2, 3});
    std::vector<Vec3> points;
    for (const Ball& ball : balls_) {
      for (const double side : {-landmark_margin, landmark_margin}) {
        for (const Vec3& way : {slant, -slant}) points.push_back(ball.centre + (ball.radius + side) * way);
      }
    }
    return points;
  }

  std::optional<Shape> grown(double distance) const {
    if (distance < 0) return std::nullopt;
    std::vector<Ball> larger = balls_;
    for (Ball& ball : larger) ball = {ball.centre, ball.radius + distance};
    return sphere_aggregate(std::move(larger), "the coating");
  }

 private:
  static Vec3 corner(const Ball& ball, double side) { return ball.centre + side * ball.radius * Vec3{1, 1, 1}; }

  std::vector<Ball> balls_;
  Bins bins_;
};

}  // namespace

std::optional<std::string> fault_of(const Ball& ball) {
  if (ball.domain < 1 || ball.domain > max_domains) return fmt::format("the domain must be from 1 to {}", max_domains);
  if (!(ball.radius > 1e-100)) return "the radius must be positive";
  if (!(length(ball.centre) + ball.radius < 1e100)) return "all lengths must be finite, and moderate";
  return std::nullopt;
}

Shape sphere_aggregate(std::vector<Ball> balls, const std::string& source) {
  Bounds bounds;
  for (const Ball& ball : balls) {
    if (const auto fault = fault_of(ball)) throw Error("{}, sphere {}: {}", source, &ball - balls.data() + 1, *fault);
    for (const double side : {-ball.radius, ball.radius}) bounds.include(ball.centre + side * Vec3{1, 1, 1});
  }
  Shape shape = bounds.shape(source);
  shape.name = "spheres";
  for (Ball& ball : balls) ball = {bounds.normalised(ball.centre), ball.radius / shape.own_size.value(), ball.domain};
  shape.domains = std::ranges::max(balls, {}, &Ball::domain).domain;
  const auto aggregate = std::make_shared<const Aggregate>(std::move(balls), shape.extent);
  shape.volume = aggregate->volume();
  shape.domain_at = [aggregate](Vec3 r) { return aggregate->domain_at(r); };
  if (shape.domains == 1) shape.domain_at = [aggregate](Vec3 r) { return aggregate->presence_at(r); };
  shape.reach = std::bind_front(&Aggregate::reach, aggregate);
  shape.landmarks = std::bind_front(&Aggregate::landmarks, aggregate);
  shape.offset = std::bind_front(&Aggregate::grown, aggregate);
  return shape;
}

}  // namespace aureole
