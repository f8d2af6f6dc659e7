// Models of ice: prisms with rough faces, and rosettes of bullets.
#include <algorithm>
#include <memory>
#include <ranges>

#include "shapes/axes.hpp"
#include "shapes/compose.hpp"
#include "shapes/extrusion.hpp"
#include "shapes/probing.hpp"
#include "shapes/random_shape.hpp"

namespace aureole {
namespace {

/// Gaussian heights over a rectangle round the origin, with the deviation 1 and the correlation exp(-d^2 / l^2): white
/// noise under the kernel exp(-2 d^2 / l^2).
class Relief {
 public:
  static constexpr double steps_per_length = 8;

  Relief(double width, double depth, double correlation_length, Dice& dice)
      : step_(correlation_length / steps_per_length),
        columns_(Index(width / step_) + 3),
        rows_(Index(depth / step_) + 3) {
    constexpr Index half = 14;
    std::array<double, 2 * half + 1> kernel{};
    double power = 0;
    for (Index i = -half; i <= half; ++i)
      power += square(kernel[half + i] = std::exp(-2 * square(double(i) / steps_per_length)));
    const Index stride = columns_ + 2 * half;
    std::vector<double> noise(stride * (rows_ + 2 * half));
    for (double& value : noise) value = dice.normal() / power;
    for (const Index jump : {Index{1}, stride}) {  // in place, since each sum looks only ahead
      for (Index i = 0; i + 2 * half * jump < std::ssize(noise); ++i) {
        double sum = 0;
        for (Index tap = 0; tap <= 2 * half; ++tap) sum += kernel[tap] * noise[i + tap * jump];
        noise[i] = sum;
      }
    }
    for (Index row = 0; row < rows_; ++row) heights_.append_range(std::span(noise).subspan(row * stride, columns_));
    highest_ = std::ranges::max(heights_ | std::views::transform([](double h) { return std::abs(h); }));
  }

  /// Up or down.
  double highest() const { return highest_; }

  double at(double x, double y) const {
    const auto place = [&](double along, Index count) {
      return std::clamp(along / step_ + double(count - 1) / 2, 0.0, double(count - 1) - 1e-9);
    };
    const double u = place(x, columns_), v = place(y, rows_);
    const auto in_row = [&](const double* h) { return h[0] + (u - std::floor(u)) * (h[1] - h[0]); };
    const double* const first = &heights_[Index(v) * columns_ + Index(u)];
    return in_row(first) + (v - std::floor(v)) * (in_row(first + columns_) - in_row(first));
  }

 private:
  double step_;
  Index columns_, rows_;
  std::vector<double> heights_;
  double highest_;
};

struct RoughFace {
  Axes axes;        ///< The third is its normal.
  double distance;  ///< From the prism's centre.
  Relief relief;
};

/// In units of the smooth prism's extent along x.
Shape rough_prism_body(Index sides, double height, double sigma, double correlation_length, Dice& dice) {
  const double half_angle = pi / double(sides), cosine = std::cos(half_angle);
  const double outer = unit_circumradius(sides), margin = 6 * sigma;
  const auto faces = std::make_shared<std::vector<RoughFace>>();
  for (Index i = 0; i < sides; ++i) {
    faces->emplace_back(euler_axes(360 * double(i) / double(sides), 90, 0), cosine * outer,
                        Relief(height + margin, 2 * outer * std::sin(half_angle) + margin, correlation_length, dice));
  }
  for (const double beta : {0, 180}) {
    faces->emplace_back(euler_axes(0, beta, 0), height / 2,
                        Relief(2 * outer + margin, 2 * outer + margin, correlation_length, dice));
  }
  const double highest =
      sigma *
      std::ranges::max(*faces | std::views::transform([](const RoughFace& face) { return face.relief.highest(); }));
  const Vec3 corner{outer + highest / cosine, outer + highest / cosine, height / 2 + highest};
  Shape shape = boxed(-corner, corner);
  shape.domain_at = [faces, sigma, size = 2 * corner.x](Vec3 r) {
    return int(std::ranges::all_of(*faces, [&](const RoughFace& face) {
      const double rise = size * dot(r, face.axes[2]) - face.distance;
      if (rise < -sigma * face.relief.highest()) return true;
      return rise <= sigma * face.relief.at(size * dot(r, face.axes[0]), size * dot(r, face.axes[1]));
    }));
  };
  constexpr int lines_across = 24;  // to find the highest of many peaks
  shape.landmarks = [bare = shape] { return landmarks_on_lines(bare, lines_across); };
  return tightened(shape);
}

Shape make_rough_prism(Args& args) {
  const Index sides = args.integer("n", 3, 100);
  const double height = args.within("h/Dx", 0.01, 100), sigma = args.within("sigma/Dx", 0, 0.1);
  const double correlation_length = args.has_number() ? args.within("l/Dx", 0.005, 10) : 0.1;
  constexpr double most_patches = 3e5;
  args.require(4 * (height + 1) / square(correlation_length) < most_patches, "<l/Dx> is too small for so long a prism");
  args.require(6 * sigma <= height, "<sigma/Dx> must not exceed a sixth of <h/Dx>");
  return random_shape(args, "width",
                      [=](Dice& dice) { return rough_prism_body(sides, height, sigma, correlation_length, dice); });
}

/// The tip of a bullet of width 1, from corner to corner. Its faces are those of ice, at 28 degrees to the axis.
const double bullet_apothem = std::sqrt(3) / 4, bullet_tip = bullet_apothem / std::tan(28 * degree);

/// A hexagonal column along z. Its tip reaches a little past the origin, so that the bullets of a rosette are fused.
Shape bullet(double length) {
  const double apex = -bullet_tip / 4;
  const std::vector<Complex> normals = regular_polygon(6, 1) |
                                       std::views::transform([](Complex corner) { return corner * cis(pi / 6); }) |
                                       std::ranges::to<std::vector>();
  std::vector<Vec3> corners{{0, 0, apex}};
  for (const Complex corner : regular_polygon(6, 0.5)) {
    for (const double z : {std::min(apex + bullet_tip, length), length})
      corners.push_back({corner.real(), corner.imag(), z});
  }
  const Shape frame = boxed({-bullet_apothem, -0.5, apex}, {bullet_apothem, 0.5, length});
  for (Vec3& corner : corners) corner = to_own(frame, corner);
  Shape shape = frame;
  shape.domain_at = [=, size = frame.own_size.value(), middle = frame.centre.z](Vec3 r) {
    const double z = middle + size * r.z, limit = bullet_apothem / size * std::min((z - apex) / bullet_tip, 1.0);
    return int(z <= length &&
               std::ranges::all_of(normals, [&](Complex n) { return r.x * n.real() + r.y * n.imag() <= limit; }));
  };
  shape.reach = [corners](const Vec3& u) {
    return std::ranges::max(corners | std::views::transform([&](const Vec3& corner) { return dot(corner, u); }));
  };
  return shape;
}

/// As far apart as charges on a sphere would be.
std::vector<Vec3> even_directions(Index count, Dice& dice) {
  constexpr int steps = 1000;
  std::vector<Vec3> directions(count);
  for (Vec3& direction : directions) direction = dice.direction();
  for (int step = 0; step < steps; ++step) {
    for (Vec3& own : directions) {
      Vec3 push;
      for (const Vec3& other : directions) {
        if (&other != &own) push = push + 1 / cube(length(own - other)) * (own - other);
      }
      own = normalized(own + 2 / double(count) * push);
    }
  }
  return directions;
}

Shape make_rosette(Args& args) {
  const Index count = args.integer("n", 1, 30);
  const double length = args.within("L/W", 1, 100),
               disorder = args.has_number() ? args.within("disorder", 0, 0.5) : 0.1;
  return random_shape(args, "width", [=](Dice& dice) {
    std::vector<Shape> bullets;
    for (const Vec3& direction : even_directions(count, dice)) {
      const Vec3 tilted = normalized(Vec3{disorder * dice.normal(), disorder * dice.normal(), 1});
      const Axes twist = euler_axes(360 * dice.uniform(), 0, 0);
      const Axes axes = out_of(axes_along(out_of(axes_along(direction), tilted)), twist);
      bullets.push_back(turned(bullet(std::max(length * std::exp(disorder * dice.normal()), bullet_tip)), axes));
    }
    Shape shape = renumbered(joined(bullets), std::vector(count, 1), 1);
    shape.domain_axes.clear();
    return shape;
  });
}

}  // namespace

extern const ShapeEntry rough_prism{
    "rough_prism", "<n> <h/Dx> <sigma/Dx> [<l/Dx>] [width <Dx>]",
    "A prism whose faces have random Gaussian heights of deviation sigma and correlation length l (default 0.1).",
    make_rough_prism};
extern const ShapeEntry rosette{
    "rosette", "<n> <L/W> [<disorder>] [width <W>]",
    "Rosette of n hexagonal bullets of length L and width W, spread evenly. Their tilts, in radians, and the "
    "logarithms of their lengths have the deviation disorder (default 0.1).",
    make_rosette};

}  // namespace aureole
