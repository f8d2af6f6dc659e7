#include "shapes/extrusion.hpp"

#include <algorithm>
#include <limits>
#include <memory>

#include "shapes/compose.hpp"

namespace aureole {
namespace {

using Polygon = std::vector<Complex>;

/// Positive if b is to the left of a.
double wedge(Complex a, Complex b) { return a.real() * b.imag() - a.imag() * b.real(); }
double projection(Complex a, Complex b) { return a.real() * b.real() + a.imag() * b.imag(); }

void for_sides(const Polygon& polygon, auto visit) {
  for (Complex from = polygon.back(); const Complex to : polygon) {
    visit(from, to);
    from = to;
  }
}

double signed_area(const Polygon& polygon) {
  double area = 0;
  for_sides(polygon, [&](Complex from, Complex to) { area += wedge(from, to) / 2; });
  return area;
}

/// For one that runs anticlockwise.
bool is_convex(const Polygon& polygon) {
  bool convex = true;
  for_sides(polygon, [&](Complex from, Complex to) {
    const auto is_left = [&](Complex corner) {
      return wedge(to - from, corner - from) >= -1e-9 * std::norm(to - from);
    };
    convex = convex && std::ranges::all_of(polygon, is_left);
  });
  return convex;
}

/// Zero inside.
double distance_to(const Polygon& polygon, Complex point) {
  if (polygon.size() == 1) return std::sqrt(std::norm(point - polygon[0]));
  double nearest = std::numeric_limits<double>::infinity();
  bool is_inside = false;
  for_sides(polygon, [&](Complex from, Complex to) {
    const Complex side = to - from, way = point - from;
    if (side == 0.0) return;
    nearest = std::min(nearest, std::norm(way - std::clamp(projection(way, side) / std::norm(side), 0.0, 1.0) * side));
    if ((from.imag() > point.imag()) != (to.imag() > point.imag()))
      is_inside ^= (wedge(side, way) > 0) == (side.imag() > 0);
  });
  return is_inside ? 0 : std::sqrt(nearest);
}

/// A convex polygon with each side moved inward. It may be empty.
Polygon inset_by(const Polygon& polygon, double depth) {
  Polygon kept = polygon;
  for_sides(polygon, [&](Complex start, Complex end) {
    if (kept.empty() || start == end) return;
    const auto height = [&](Complex point) {
      return wedge(end - start, point - start) / std::abs(end - start) - depth;
    };
    Polygon clipped;
    for_sides(kept, [&](Complex from, Complex to) {
      const double a = height(from), b = height(to);
      if ((a > 0) != (b > 0)) clipped.push_back(from + a / (a - b) * (to - from));
      if (b > 0) clipped.push_back(to);
    });
    kept = std::move(clipped);
  });
  return kept;
}

double extrusion_reach(const Extrusion& body, const Vec3& u) {
  const auto along = [&](Complex corner) { return projection(corner, {u.x, u.y}); };
  return along(std::ranges::max(body.corners, {}, along)) + body.radius * std::hypot(u.x, u.y) +
         body.half_height * std::abs(u.z) + body.rounding;
}

/// Steiner's formula, first in the plane and then in space.
std::optional<double> extrusion_volume(const Extrusion& body) {
  const double r = body.rounding;
  if (r + body.radius > 0 && !is_convex(body.corners)) return std::nullopt;
  double sides = 0;
  for_sides(body.corners, [&](Complex from, Complex to) { sides += std::abs(to - from); });
  const double area = signed_area(body.corners) + sides * body.radius + pi * square(body.radius);
  const double perimeter = sides + 2 * pi * body.radius;
  return 2 * body.half_height * (area + perimeter * r + pi * r * r) + 2 * area * r + pi / 2 * perimeter * r * r +
         4 * pi / 3 * cube(r);
}

std::optional<Shape> extrusion_offset(Extrusion body, double distance) {
  body.rounding += distance;
  if (body.rounding >= 0) return extruded(std::move(body));
  body.half_height += body.rounding;
  body.radius += body.rounding;
  body.rounding = 0;
  if (body.radius < 0 && body.corners.size() > 1) {
    if (!is_convex(body.corners)) return std::nullopt;
    body.corners = inset_by(body.corners, -body.radius);
    body.radius = 0;
  }
  if (body.half_height <= 0 || body.radius < 0 || body.corners.empty()) throw Error("the body is empty");
  return extruded(std::move(body));
}

}  // namespace

Shape as_extrusion(Shape shape, Extrusion extrusion) {
  const auto body = std::make_shared<const Extrusion>(std::move(extrusion));
  shape.reach = [body](const Vec3& u) { return extrusion_reach(*body, u); };
  shape.offset = [body](double distance) { return extrusion_offset(*body, distance); };
  return shape;
}

Shape extruded(Extrusion body) {
  if (signed_area(body.corners) < 0) std::ranges::reverse(body.corners);
  const auto reaches = [&](double sign) {
    return sign * Vec3{extrusion_reach(body, {sign, 0, 0}), extrusion_reach(body, {0, sign, 0}),
                       extrusion_reach(body, {0, 0, sign})};
  };
  Shape shape = boxed(reaches(-1), reaches(1));
  const double size = shape.own_size.value();
  for (Complex& corner : body.corners) corner = (corner - Complex{shape.centre.x, shape.centre.y}) / size;
  body = {std::move(body.corners), body.radius / size, body.half_height / size, body.rounding / size};
  shape.volume = extrusion_volume(body);
  if (body.corners.size() == 1 && body.radius + body.half_height == 0) shape.sphere_layers = {1};
  shape.domain_at = [body](Vec3 r) {
    const double above = std::max(std::abs(r.z) - body.half_height, 0.0);
    const double aside = std::max(distance_to(body.corners, {r.x, r.y}) - body.radius, 0.0);
    return int(square(above) + square(aside) <= square(body.rounding));
  };
  if (body.corners.size() == 1 && body.radius == 0) {  // a sphere or a capsule needs no root
    shape.domain_at = [half_height = body.half_height, limit = square(body.rounding)](Vec3 r) {
      return int(r.x * r.x + r.y * r.y + square(std::max(std::abs(r.z) - half_height, 0.0)) <= limit);
    };
  }
  return as_extrusion(std::move(shape), std::move(body));
}

std::optional<std::string> fault_of_polygon(const std::vector<Complex>& corners) {
  constexpr std::size_t most_corners = 2000;
  if (corners.size() < 3 || corners.size() > most_corners) return fmt::format("give from 3 to {}", most_corners);
  bool crosses = false;
  double perimeter = 0;
  const auto parts = [](Complex from, Complex to, Complex a, Complex b) {
    return wedge(to - from, a - from) * wedge(to - from, b - from) < -1e-18 * square(std::norm(to - from));
  };
  for_sides(corners, [&](Complex a, Complex b) {
    perimeter += std::abs(b - a);
    for_sides(corners, [&](Complex c, Complex d) { crosses = crosses || (parts(a, b, c, d) && parts(c, d, a, b)); });
  });
  if (crosses) return "two sides cross; list the corners in their order round the polygon";
  if (std::abs(signed_area(corners)) <= 1e-9 * square(perimeter)) return "they enclose no area";
  return std::nullopt;
}

std::vector<Complex> rectangle(double width, double depth) {
  const Complex corner{width / 2, depth / 2};
  return {corner, -std::conj(corner), -corner, std::conj(corner)};
}

std::vector<Complex> regular_polygon(Index sides, double circumradius) {
  std::vector<Complex> corners(sides);
  for (Index i = 0; i < sides; ++i) corners[i] = circumradius * cis(pi * double(2 * i + 1) / double(sides));
  return corners;
}

double unit_circumradius(Index sides) {
  const double cosine = std::cos(pi / double(sides));
  return sides % 2 == 1 ? 1 / (1 + cosine) : 1 / (2 * cosine);
}

}  // namespace aureole
