// Homogeneous bodies of revolution about z.
#include "core/number_rows.hpp"
#include "shapes/extrusion.hpp"

namespace aureole {
namespace {

/// `inside` takes the squared distance from the axis, and z.
Shape revolved(double height, std::optional<double> volume, bool mirror_z, const auto& inside) {
  return {
      .extent = {1, 1, height}, .volume = volume, .symmetry = {.mirror_z = mirror_z}, .domain_at = [inside](Vec3 r) {
        return int(inside(r.x * r.x + r.y * r.y, r.z));
      }};
}

Shape make_cylinder(Args& args) {
  const double h = args.positive("h/d");
  Shape shape =
      revolved(h, pi / 4 * h, true, [h](double rho2, double z) { return rho2 <= 0.25 && 2 * std::abs(z) <= h; });
  return as_extrusion(std::move(shape), {.radius = 0.5, .half_height = h / 2});
}

Shape make_capsule(Args& args) {
  const double h = args.non_negative("h/d");
  Shape shape = revolved(1 + h, pi / 4 * h + pi / 6, true, [h](double rho2, double z) {
    return rho2 + square(std::max(std::abs(z) - h / 2, 0.0)) <= 0.25;
  });
  return as_extrusion(std::move(shape), {.half_height = h / 2, .rounding = 0.5});
}

Shape make_plate(Args& args) {
  const double h = args.positive("h/d");
  args.require(h <= 1, "<h/d> must not exceed 1");
  Shape shape = revolved(
      h, pi * h * (6 + 3 * (pi - 4) * h + (10 - 3 * pi) * h * h) / 24, true,
      [h](double rho2, double z) { return square(std::max(std::sqrt(rho2) - (1 - h) / 2, 0.0)) + z * z <= h * h / 4; });
  return as_extrusion(std::move(shape), {.radius = (1 - h) / 2, .rounding = h / 2});
}

/// r^2 + nu r z - (1 - eps) z^2 = a^2, scaled to unit width.
Shape make_egg(Args& args) {
  const double eps = args.within("eps", 0, 1), nu = args.non_negative("nu");
  args.require(nu < eps, "<nu> must be less than <eps>");
  const double t = -nu / (eps + std::sqrt(eps * eps - nu * nu));  // cos(theta) at the widest point
  const double a = std::sqrt((1 + nu * t - (1 - eps) * t * t) / (4 * (1 - t * t)));
  const double top = 1 / std::sqrt(eps + nu), bottom = 1 / std::sqrt(eps - nu);
  const double denominator = nu * nu + 4 - 4 * eps;
  const double in_spheres =
      denominator < 1e-10 ? 1 : ((2 - 2 * eps - nu) * top + (2 - 2 * eps + nu) * bottom) / denominator;
  return revolved(a * (top + bottom), 4 * pi / 3 * cube(a) * in_spheres, nu == 0, [=](double rho2, double z) {
    const double zeta = z - a * (bottom - top) / 2;
    return rho2 + eps * zeta * zeta + nu * zeta * std::sqrt(rho2 + zeta * zeta) <= a * a;
  });
}

/// The maximum on [0, pi] of a smooth function that has at most one peak in any two neighbouring steps.
double maximum(Index steps, auto f) {
  const double step = pi / double(steps);
  double best = f(0);
  for (Index i = 0; i < steps; ++i) {
    double low = double(i) * step, high = low + step;
    while (high - low > 1e-15 * pi) {
      const double third = (high - low) / 3;
      f(low + third) < f(high - third) ? low += third : high -= third;
    }
    best = std::max(best, f(low));
  }
  return best;
}

Shape make_chebyshev(Args& args) {
  const double eps = args.within("eps", -1, 1);
  const Index order = args.integer("n", 1, 1000);
  const auto n = double(order);
  const auto radius = [=](double theta) { return 1 + eps * std::cos(n * theta); };
  const auto peak = [&](auto f) {
    return maximum(8 * (order + 1), [&](double theta) { return radius(theta) * f(theta); });
  };
  const double width = 2 * peak([](double theta) { return std::sin(theta); });
  const double top = peak([](double theta) { return std::cos(theta); });
  const double bottom = -peak([](double theta) { return -std::cos(theta); });
  const bool even = order % 2 == 0;
  const double odd_powers =
      even ? eps * (3 * (1 + eps * eps / 4) / (n * n - 1) + eps * eps / (4 * (9 * n * n - 1))) : 0;
  const double volume =
      4 * pi / (3 * cube(width)) * (1 + 3 * eps * eps * (2 * n * n - 1) / (4 * n * n - 1) - odd_powers);
  return revolved((top - bottom) / width, volume, even, [=](double rho2, double z) {
    const double zeta = z + (top + bottom) / (2 * width);
    return std::sqrt(rho2 + zeta * zeta) <= radius(std::atan2(std::sqrt(rho2), zeta)) / width;
  });
}

/// rho^4 + 2 S rho^2 z^2 + z^4 + P rho^2 + Q z^2 + R = 0.
Shape make_rbc(Args& args) {
  const double h = args.positive("h/d"), b = args.non_negative("b/d"), c = args.within("c/d", 0, 1);
  args.require(b < h && c > 0, "<b/d> must be less than <h/d>, and <c/d> positive");
  const double w = (square(c * c) / (h * h - b * b) - h * h) / 4;
  const double p = b * b * w - 0.25, q = w - b * b / 4, r = -b * b * w / 4, s = -(2 * p + c * c) / (h * h);
  return revolved(h, std::nullopt, true, [=](double rho2, double z) {
    return rho2 * (rho2 + 2 * s * z * z + p) + z * z * (z * z + q) + r <= 0;
  });
}

struct ContourPoint {
  double rho, z;
};

constexpr TableQuantity contour_quantities[] = {{"rho", "rho ro r radius x", 0, Dimension::length},
                                                {"z", "z height", 1, Dimension::length}};

std::vector<ContourPoint> read_contour(const std::string& path, Args& args) {
  TextReader file(path);
  NumberRows rows(file, {contour_quantities, 2, {"rho z"}, "rho z"});
  std::vector<ContourPoint> contour;
  while (rows.next()) {
    if (rows[0] < 0) file.fail("rho must not be negative");
    contour.push_back({rows[0], rows[1]});
  }
  args.note(rows.reading());
  if (contour.size() < 3) throw Error("{}: a contour needs at least three points", path);
  return contour;
}

Shape make_axisymmetric(Args& args) {
  const std::string path = args.word("filename");
  std::vector<ContourPoint> contour = read_contour(path, args);
  const double diameter = 2 * std::ranges::max(contour, {}, &ContourPoint::rho).rho;
  const auto [lowest, highest] = std::ranges::minmax(contour, {}, &ContourPoint::z);
  if (diameter == 0 || lowest.z == highest.z) throw Error("{}: the contour encloses no volume", path);
  const double scale = 1 / diameter, middle = (lowest.z + highest.z) / 2;
  for (ContourPoint& point : contour) point = {point.rho * scale, (point.z - middle) * scale};
  Shape shape = revolved((highest.z - lowest.z) / diameter, std::nullopt, false, [contour](double rho2, double z) {
    // The even-odd rule along a ray up z. This form of the line also rounds as ADDA does, for centres on the contour.
    const double rho = std::sqrt(rho2);
    bool inside = false;
    ContourPoint a = contour.back();
    for (const ContourPoint& b : contour) {
      if ((a.rho > rho) != (b.rho > rho)) {
        const double slope = (b.z - a.z) / (b.rho - a.rho);
        inside ^= slope * rho + (a.z - slope * a.rho) > z;
      }
      a = b;
    }
    return inside;
  });
  shape.own_size = diameter;
  shape.centre = {0, 0, middle};
  return shape;
}

}  // namespace

extern const ShapeEntry cylinder{"cylinder", "<h/d>", "Cylinder of height h and diameter d, along z.", make_cylinder};
extern const ShapeEntry capsule{"capsule", "<h/d>", "Cylinder of height h along z, with a hemisphere on each end.",
                                make_capsule};
extern const ShapeEntry plate{"plate", "<h/d>", "Disc of thickness h and full diameter d, with a rounded rim.",
                              make_plate};
extern const ShapeEntry egg{"egg", "<eps> <nu>", "Egg r^2 + nu r z - (1 - eps) z^2 = a^2, with 0 <= nu < eps <= 1.",
                            make_egg};
extern const ShapeEntry chebyshev{"chebyshev", "<eps> <n>", "Chebyshev particle r = r0 (1 + eps cos(n theta)).",
                                  make_chebyshev};
extern const ShapeEntry rbc{"rbc", "<h/d> <b/d> <c/d>",
                            "Red blood cell of greatest thickness h, reached at diameter c, and least thickness b.",
                            make_rbc};
extern const ShapeEntry axisymmetric{"axisymmetric", "<filename>",
                                     "Body of revolution whose contour the file lists as rho and z; it sets the size.",
                                     make_axisymmetric};

}  // namespace aureole
