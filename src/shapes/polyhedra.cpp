// Bodies with flat faces.
#include "shapes/extrusion.hpp"

namespace aureole {
namespace {

bool in_box(const Vec3& r, const Vec3& sides) {
  return 2 * std::abs(r.x) <= sides.x && 2 * std::abs(r.y) <= sides.y && 2 * std::abs(r.z) <= sides.z;
}

Shape make_box(Args& args) {
  const Vec3 sides = args.empty() ? Vec3{1, 1, 1} : Vec3{1, args.positive("y/x"), args.positive("z/x")};
  Shape shape{.extent = sides,
              .volume = product(sides),
              .symmetry = {.quarter_turn = sides.y == 1},
              .domain_at = [sides](Vec3 r) { return int(in_box(r, sides)); }};
  return as_extrusion(std::move(shape), {.corners = rectangle(1, sides.y), .half_height = sides.z / 2});
}

Shape make_spherebox(Args& args) {
  const double radius = args.within("d_sph/Dx", 0, 1) / 2;
  Shape shape{.volume = 1, .domains = 2, .domain_at = [radius](Vec3 r) {
                return dot(r, r) <= radius * radius ? 2 : int(in_box(r, {1, 1, 1}));
              }};
  return as_extrusion(std::move(shape), {.corners = rectangle(1, 1), .half_height = 0.5});
}

Shape make_prism(Args& args) {
  const Index n = args.integer("n", 3, 1000);
  const double height = args.positive("h/Dx");
  const double half_angle = pi / double(n);
  const double outer = unit_circumradius(n), inner = std::cos(half_angle) * outer;  // radii of the polygon
  const double width = n % 2 == 1 ? 2 * outer * std::cos(half_angle / 2) : n % 4 == 2 ? 2 * outer : 1;
  std::vector<Complex> normals(n);
  for (Index j = 0; j < n; ++j) normals[j] = cis(2 * half_angle * double(j));
  Shape shape{.extent = {1, width, height},
              .volume = height * double(n) * inner * outer * std::sin(half_angle),
              .symmetry = {.mirror_x = n % 2 == 0, .quarter_turn = n % 4 == 0},
              .domain_at = [height, inner, normals](Vec3 r) {
                const auto behind = [&](Complex u) { return (r.x - 0.5 + inner) * u.real() + r.y * u.imag() <= inner; };
                return int(2 * std::abs(r.z) <= height && std::ranges::all_of(normals, behind));
              }};
  std::vector<Complex> corners = regular_polygon(n, outer);
  for (Complex& corner : corners) corner += 0.5 - inner;
  return as_extrusion(std::move(shape), {.corners = corners, .half_height = height / 2});
}

}  // namespace

extern const ShapeEntry box{"box", "[<y/x> <z/x>]", "Homogeneous cube, or box with edges x, y and z.", make_box};
extern const ShapeEntry spherebox{"spherebox", "<d_sph/Dx>", "Cube with a sphere (domain 2) at its centre.",
                                  make_spherebox};
extern const ShapeEntry prism{"prism", "<n> <h/Dx>",
                              "Regular prism with n sides and height h along z. One side faces +x.", make_prism};

}  // namespace aureole
