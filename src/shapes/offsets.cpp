#include "shapes/offsets.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "shapes/compose.hpp"
#include "shapes/distance_field.hpp"
#include "shapes/probing.hpp"

namespace aureole {
namespace {

/// The bodies that hold all within some distance, up to `farthest`, of one body. Lengths are that body's own.
class Growth {
 public:
  Growth(const Shape& shape, double farthest) : shape_(shape) {
    if (!shape.offset || !shape.offset(farthest))
      distances_ = std::make_shared<const SampledField>(distance_field(shape, farthest));
  }

  Shape by(double distance) const {
    if (!distances_) return shape_.offset(distance).value();
    const Vec3 corner = 0.5 * shape_.extent + distance * Vec3{1, 1, 1};
    Shape grown = reboxed(below_level(distances_, distance), -corner, corner);
    if (shape_.reach) {
      grown.reach = [reach = shape_.reach, distance](const Vec3& u) {
        return (reach(u) + distance) / (1 + 2 * distance);
      };
    }
    return grown;
  }

 private:
  const Shape& shape_;
  std::shared_ptr<const SampledField> distances_;
};

/// In the shape's own lengths.
Shape shrunk_by(const Shape& shape, double depth) {
  if (const std::optional<Shape> simple = shape.offset ? shape.offset(-depth) : std::nullopt) return *simple;
  return tightened(below_level(std::make_shared<const SampledField>(distance_field(shape, 0)), -depth));
}

/// The least distance up to `farthest` for which is_enough(distance) holds.
double least_distance(double farthest, int halvings, auto is_enough) {
  double low = 0, high = farthest;
  for (int i = 0; i < halvings; ++i) (is_enough((low + high) / 2) ? high : low) = (low + high) / 2;
  return (low + high) / 2;
}

}  // namespace

Shape with_coating(const Shape& shape, double thickness) {
  if (thickness == 0)
    return renumbered(shape, std::views::iota(1, shape.domains + 1) | std::ranges::to<std::vector>(),
                      shape.domains + 1);
  const double distance = thickness / shape.own_size.value_or(1);
  const Shape grown = placed_in(shape, Growth(shape, distance).by(distance));
  std::vector<int> numbers(shape.domains + 1);
  std::ranges::iota(numbers, 0);
  numbers.front() = shape.domains + 1;
  Shape result = renumbered(joined({grown, shape}), numbers, shape.domains + 1);
  result.volume = grown.volume;
  result.offset = grown.offset;
  result.sphere_layers = shape.sphere_layers;
  for (double& diameter : result.sphere_layers) diameter /= 1 + 2 * distance;
  if (!result.sphere_layers.empty()) result.sphere_layers.push_back(1);
  return result;
}

double thickness_for_fraction(const Shape& shape, double fraction) {
  const double core = volume_of(shape), size = shape.own_size.value_or(1);
  // No body of a given volume needs a thicker coating than the ball.
  constexpr double allowance = 1.01;
  const double farthest = allowance * std::cbrt(3 * core / (4 * pi)) * (std::cbrt(1 / (1 - fraction)) - 1);
  const Growth growth(shape, farthest);
  const Shape largest = growth.by(farthest);
  if (largest.volume && growth.by(farthest / 64).volume) {
    return size * least_distance(farthest, 48, [&](double distance) {
             const Shape grown = growth.by(distance);
             return volume_of(grown) * cube(grown.own_size.value()) * (1 - fraction) >= core;
           });
  }
  // The points that are still in doubt become fewer with each halving.
  EvenSample sample = even_sample(largest);
  std::vector<Vec3>& doubtful = sample.inner;
  const double point_volume = sample.volume * cube(largest.own_size.value()) / double(doubtful.size());
  for (Vec3& point : doubtful) point = to_common(largest, point);
  std::erase_if(doubtful, [&](const Vec3& point) { return domain_of(shape, point) != outside; });
  double missing = core * fraction / (1 - fraction) / point_volume;
  return size * least_distance(farthest, 14, [&](double distance) {
           const Shape grown = growth.by(distance);
           const auto is_covered = [&](const Vec3& point) { return domain_of(grown, to_own(grown, point)) != outside; };
           const auto bare = std::ranges::partition(doubtful, is_covered).begin();
           const auto covered = double(bare - doubtful.begin());
           if (covered >= missing) {
             doubtful.erase(bare, doubtful.end());
             return true;
           }
           missing -= covered;
           doubtful.erase(doubtful.begin(), bare);
           return false;
         });
}

Shape rounded(const Shape& shape, double radius) {
  // A little is left of a body that is just twice the radius thick.
  constexpr double nearly_all = 1 - 1e-7;
  const double depth = nearly_all * radius / shape.own_size.value_or(1);
  const Shape core = placed_in(shape, shrunk_by(shape, depth));
  const double distance = nearly_all * radius / core.own_size.value();
  Shape outline = placed_in(core, Growth(core, distance).by(distance));
  if (shape.domains > 1 || !outline.volume) return stencilled(shape, outline, Keep::inside);
  outline.domain_axes = shape.domain_axes;
  return outline;
}

}  // namespace aureole
