#include "shapes/sphere_list.hpp"

#include <memory>

#include "shapes/bounds.hpp"

namespace aureole {
namespace {

/// Spheres that touch may overlap by this part of the smaller radius, as their places are rounded.
constexpr double rounding_overlap = 0.01;

double distance(const Ball& a, const Ball& b) { return length(a.centre - b.centre); }

/// The balls that reach into each cell of a coarse grid over the box, smallest first.
class Aggregate {
 public:
  Aggregate(std::vector<Ball> balls, const Vec3& extent)
      : balls_(std::move(balls)),
        extent_(extent),
        side_(std::clamp<Index>(std::lround(4 * std::cbrt(double(balls_.size()))), 1, 128)),
        cells_(cube(side_)) {
    std::ranges::stable_sort(balls_, {}, [](const Ball& ball) { return std::pair(ball.radius, -ball.domain); });
    for (std::size_t i = 0; i < balls_.size(); ++i)
      for_cells(balls_[i], [&](Index cell) { cells_[cell].push_back(int(i)); });
  }

  /// Where balls overlap the smallest wins, and of equal ones the nearest.
  int domain_at(const Vec3& r) const {
    const Ball* best = nullptr;
    const auto distance2 = [&](const Ball& ball) { return dot(r - ball.centre, r - ball.centre); };
    for (const int i : cells_[number(cell_of(r))]) {
      const Ball& ball = balls_[i];
      if (best != nullptr && ball.radius > best->radius) break;
      if (distance2(ball) <= square(ball.radius) && (best == nullptr || distance2(ball) < distance2(*best)))
        best = &ball;
    }
    return best != nullptr ? best->domain : outside;
  }

  /// That of the balls which lie in no other. None if those overlap.
  std::optional<double> volume() const {
    std::vector<bool> is_outer(balls_.size());
    for (int i = 0; i < std::ssize(balls_); ++i) {
      const Ball& ball = balls_[i];
      is_outer[i] = std::ranges::none_of(cells_[number(cell_of(ball.centre))], [&](int host) {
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
      for_cells(ball, [&](Index cell) { overlap = overlap || std::ranges::any_of(cells_[cell], overlaps); });
      if (overlap) return std::nullopt;
      sum += 4 * pi / 3 * cube(ball.radius);
    }
    return sum;
  }

 private:
  Int3 cell_of(const Vec3& r) const {
    Int3 cell;
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = Index(std::clamp((r[axis] / extent_[axis] + 0.5) * double(side_), 0.0, double(side_ - 1)));
    return cell;
  }
  Index number(const Int3& cell) const { return (cell.z * side_ + cell.y) * side_ + cell.x; }

  void for_cells(const Ball& ball, auto visit) const {
    const Int3 low = cell_of(ball.centre - ball.radius * Vec3{1, 1, 1}),
               high = cell_of(ball.centre + ball.radius * Vec3{1, 1, 1});
    for (Index z = low.z; z <= high.z; ++z) {
      for (Index y = low.y; y <= high.y; ++y) {
        for (Index x = low.x; x <= high.x; ++x) visit(number({x, y, z}));
      }
    }
  }

  std::vector<Ball> balls_;
  Vec3 extent_;
  Index side_;
  std::vector<std::vector<int>> cells_;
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
  return shape;
}

}  // namespace aureole
