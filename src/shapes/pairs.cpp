// Two bodies along z.
#include "shapes/shape.hpp"

namespace aureole {
namespace {

Shape sphere_pair(double distance, std::optional<double> core) {
  return {.extent = {1, 1, 1 + distance},
          .volume = distance >= 1 ? pi / 3 : pi * (2 - distance) * square(1 + distance) / 12,
          .domains = core ? 2 : 1,
          .domain_at =
              [distance, core](Vec3 r) {
                const double diameter2 = 4 * (square(r.x) + square(r.y) + square(std::abs(r.z) - distance / 2));
                if (diameter2 > 1) return outside;
                return core && diameter2 <= square(*core) ? 2 : 1;
              },
          .reach = [distance](const Vec3& u) { return (1 + distance * std::abs(u.z)) / 2; }};
}

Shape make_bicoated(Args& args) {
  const double distance = args.non_negative("R_cc/d");
  return sphere_pair(distance, args.within("d_in/d", 0, 1));
}

Shape make_biellipsoid(Args& args) {
  const Vec3 lower_ratios{1, args.positive("y1/x1"), args.positive("z1/x1")};
  const double widening = args.positive("x2/x1");
  const Vec3 upper_ratios{1, args.positive("y2/x2"), args.positive("z2/x2")};
  const Vec3 lower = 0.5 / std::max(1.0, widening) * lower_ratios, upper = widening * lower.x * upper_ratios;
  return {.extent = {1, 2 * std::max(lower.y, upper.y), 2 * (lower.z + upper.z)},
          .volume = 4 * pi / 3 * (product(lower) + product(upper)),
          .domains = 2,
          .symmetry = {.mirror_z = false, .quarter_turn = lower_ratios.y == 1 && upper_ratios.y == 1},
          .domain_at = [lower, upper](Vec3 r) {
            const bool is_lower = r.z <= lower.z - upper.z;
            const Vec3& axes = is_lower ? lower : upper;
            const double z = is_lower ? r.z + upper.z : r.z - lower.z;
            if (square(r.x / axes.x) + square(r.y / axes.y) + square(z / axes.z) > 1) return outside;
            return is_lower ? 1 : 2;
          }};
}

}  // namespace

extern const ShapeEntry bisphere{"bisphere", "<R_cc/d>",
                                 "Two equal spheres, apart or overlapping, with centres R_cc apart along z.",
                                 [](Args& args) { return sphere_pair(args.non_negative("R_cc/d"), std::nullopt); }};
extern const ShapeEntry bicoated{"bicoated", "<R_cc/d> <d_in/d>", "A bisphere with concentric cores (domain 2).",
                                 make_bicoated};
extern const ShapeEntry biellipsoid{"biellipsoid", "<y1/x1> <z1/x1> <x2/x1> <y2/x2> <z2/x2>",
                                    "Two ellipsoids that touch on the z axis. The lower one is domain 1.",
                                    make_biellipsoid};

}  // namespace aureole
