// Spheres and ellipsoids, plain or layered.
#include "shapes/extrusion.hpp"

namespace aureole {
namespace {

/// Concentric, similar ellipsoids; `ratios` are the inner ones' sizes relative to the outermost, descending.
Shape layered(double b, double c, std::vector<double> ratios) {
  Shape shape{.extent = {1, b, c},
              .volume = pi / 6 * b * c,
              .domains = 1 + int(ratios.size()),
              .symmetry = {.quarter_turn = b == 1},
              .domain_at = [b, c, ratios](Vec3 r) {
                const double diameter2 = 4 * (square(r.x) + square(r.y / b) + square(r.z / c));
                if (diameter2 > 1) return outside;
                return 1 + int(std::ranges::count_if(ratios, [&](double q) { return diameter2 <= q * q; }));
              }};
  ratios.insert(ratios.begin(), 1);
  shape.reach = [b, c](const Vec3& u) { return length(elementwise(u, {1, b, c})) / 2; };
  if (b != 1 || c != 1) return shape;
  shape.sphere_layers = ratios;
  if (shape.domains == 1) shape.domain_at = [](Vec3 r) { return int(dot(r, r) <= 0.25); };
  return as_extrusion(std::move(shape), {.rounding = 0.5});
}

std::vector<double> layer_ratios(Args& args) {
  std::vector<double> ratios;
  do {
    ratios.push_back(args.within("inner diameter", 0, ratios.empty() ? 1 : ratios.back()));
  } while (!args.empty());
  return ratios;
}

Shape make_layered_ellipsoid(Args& args, bool has_layers) {
  const double b = args.positive("y/x"), c = args.positive("z/x");
  return layered(b, c, has_layers ? layer_ratios(args) : std::vector<double>{});
}

Shape make_coated2(Args& args) {
  args.require(args.remaining() == 2, "give two diameters");
  return layered(1, 1, layer_ratios(args));
}

Shape make_coated(Args& args) {
  const double radius = args.within("d_in/d", 0, 1) / 2;
  const Vec3 centre = args.empty() ? Vec3{} : args.vector();
  args.require(length(centre) + radius <= 0.5 + 1e-15, "the inner sphere must lie inside the outer one");
  Shape shape{.volume = pi / 6, .domains = 2, .domain_at = [radius, centre](Vec3 r) {
                if (dot(r, r) > 0.25) return outside;
                return dot(r - centre, r - centre) <= radius * radius ? 2 : 1;
              }};
  shape.symmetry.break_along(centre);
  if (centre == Vec3{}) shape.sphere_layers = {1, 2 * radius};
  return as_extrusion(std::move(shape), {.rounding = 0.5});
}

}  // namespace

extern const ShapeEntry sphere{"sphere", "", "Homogeneous sphere (the default).",
                               [](Args&) { return layered(1, 1, {}); }};
extern const ShapeEntry ellipsoid{"ellipsoid", "<y/x> <z/x>", "Homogeneous ellipsoid with semi-axes x, y and z.",
                                  [](Args& args) { return make_layered_ellipsoid(args, false); }};
extern const ShapeEntry onion{"onion", "<d2/d> [<d3/d> ...]",
                              "Concentric spheres of descending diameters. Domain 1 is the outermost layer.",
                              [](Args& args) { return layered(1, 1, layer_ratios(args)); }};
extern const ShapeEntry onion_ell{"onion_ell", "<y/x> <z/x> <x2/x> [<x3/x> ...]",
                                  "Concentric, similar ellipsoids of descending size. Domain 1 is the outermost layer.",
                                  [](Args& args) { return make_layered_ellipsoid(args, true); }};
extern const ShapeEntry coated2{"coated2", "<d2/d> <d3/d>", "An onion of three domains.", make_coated2};
extern const ShapeEntry coated{"coated", "<d_in/d> [<x/d> <y/d> <z/d>]",
                               "Sphere with a spherical inclusion (domain 2), centred at x, y, z.", make_coated};

}  // namespace aureole
