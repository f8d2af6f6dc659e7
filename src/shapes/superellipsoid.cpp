// Wriedt, Part. Part. Syst. Charact. 19, 256 (2002).
#include "shapes/shape.hpp"

namespace aureole {
namespace {

/// (u^(2/p) + v^(2/p))^(p/2), with the larger term factored out against underflow.
double blend(double u, double v, double p) {
  const auto [small, large] = std::minmax(u, v);
  return p == 0 || large == 0 ? large : large * std::pow(1 + std::pow(small / large, 2 / p), p / 2);
}

Shape make_superellipsoid(Args& args) {
  const double b = args.positive("b/a"), c = args.positive("c/a");
  const double e = args.non_negative("e"), n = args.non_negative("n");
  const double along_z = n == 0 ? 1 : n * std::beta(n / 2 + 1, n), across = e == 0 ? 4 : e * std::beta(e / 2, e / 2);
  return {.extent = {1, b, c},
          .volume = b * c / 4 * along_z * across,
          .symmetry = {.quarter_turn = b == 1},
          .domain_at = [=](Vec3 r) {
            return int(2 * blend(blend(std::abs(r.x), std::abs(r.y) / b, e), std::abs(r.z) / c, n) <= 1);
          }};
}

}  // namespace

extern const ShapeEntry superellipsoid{"superellipsoid", "<b/a> <c/a> <e> <n>",
                                       "[(x/a)^(2/e) + (y/b)^(2/e)]^(e/n) + (z/c)^(2/n) <= 1.", make_superellipsoid};

}  // namespace aureole
