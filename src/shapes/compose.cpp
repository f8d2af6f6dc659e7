#include "shapes/compose.hpp"

#include <memory>

#include "shapes/axes.hpp"
#include "shapes/probing.hpp"

namespace aureole {
namespace {

using SharedShape = std::shared_ptr<const Shape>;  // a Config is often copied

/// The same body, in its own lengths.
SharedShape at_unit_size(Shape shape) {
  shape.own_size = 1;
  shape.centre = {};
  return std::make_shared<const Shape>(std::move(shape));
}

/// For a body in its own lengths that cannot turn itself.
Shape seen_turned(const SharedShape& body, const Axes& axes) {
  const Axes back{into(axes, unturned[0]), into(axes, unturned[1]), into(axes, unturned[2])};
  const auto [low, high] = keeps_lattice(axes)
                               ? std::pair{-0.5 * out_of(axes, body->extent), 0.5 * out_of(axes, body->extent)}
                               : limits_along(*body, back);
  Shape shape = boxed(low, high);
  const double size = shape.own_size.value();
  const Vec3 centre = shape.centre;
  shape.domains = body->domains;
  shape.volume = body->volume.transform([&](double volume) { return volume / cube(size); });
  shape.domain_at = [=](Vec3 r) { return domain_of(*body, into(axes, centre + size * r)); };
  if (body->reach) shape.reach = [=](const Vec3& u) { return (body->reach(into(axes, u)) - dot(centre, u)) / size; };
  shape.landmarks = [=] {
    std::vector<Vec3> points = landmarks_of(*body);
    for (Vec3& point : points) point = 1 / size * (out_of(axes, point) - centre);
    return points;
  };
  if (!body->offset) return shape;
  shape.offset = [=](double distance) {
    const Shape frame{.own_size = 1 / size, .centre = -1 / size * centre};
    return body->offset(distance * size).transform([&](const Shape& own) {
      return placed_in(frame, turned(own, axes));
    });
  };
  return shape;
}

}  // namespace

Shape boxed(const Vec3& low, const Vec3& high) {
  constexpr double rounding = 1e-8;  // of a search for a body's limits
  const Vec3 sides{std::abs(high.x - low.x), std::abs(high.y - low.y), std::abs(high.z - low.z)};
  const auto ratio = [&](double side) { return std::abs(side / sides.x - 1) < rounding ? 1 : side / sides.x; };
  return {.extent = {1, ratio(sides.y), ratio(sides.z)},
          .own_size = sides.x,
          .symmetry = Symmetry::none(),
          .centre = 0.5 * (low + high)};
}

Shape placed_in(const Shape& whole, Shape part) {
  part.centre = to_common(whole, part.centre);
  part.own_size = whole.own_size.value_or(1) * part.own_size.value_or(1);
  return part;
}

Shape turned(const Shape& shape, const Axes& axes) {
  if (axes == unturned) return shape;
  const Shape frame{.own_size = shape.own_size, .centre = out_of(axes, shape.centre)};
  Shape result = placed_in(frame, shape.turn ? shape.turn(axes) : seen_turned(at_unit_size(shape), axes));
  result.sphere_layers = shape.sphere_layers;
  result.domain_axes = shape.domain_axes;
  result.domain_axes.resize(shape.domains, unturned);
  for (Axes& own : result.domain_axes) own = out_of(axes, own);
  return result;
}

}  // namespace aureole
