// What the generators of random shapes share.
#pragma once

#include <random>

#include "shapes/shape.hpp"

namespace aureole {

/// A random shape is drawn with this seed unless another is given.
inline constexpr std::uint64_t default_shape_seed = 1;

/// The standard fixes the generator's numbers but not those of its distributions, and a seed must give one shape with
/// every library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : generator_(seed) {}

  /// From 0 up to 1.
  double uniform() { return double(generator_() >> 11) * 0x1p-53; }
  Index below(Index count) { return Index(uniform() * double(count)); }
  /// A point on the unit circle.
  Complex phase() { return cis(2 * pi * uniform()); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * phase().real();
  }
  Vec3 direction() {
    const double z = 2 * uniform() - 1;
    const Complex across = std::sqrt(1 - z * z) * phase();
    return {across.real(), across.imag(), z};
  }

 private:
  std::mt19937_64 generator_;
};

/// Takes the last arguments of a generator, which may be `unit_name` and a length. `make` gives the body in the
/// coordinates of shapes/compose.hpp, with that length as 1. Without the length the body has no size of its own.
Shape random_shape(Args& args, std::string_view unit_name, std::function<Shape(Dice&)> make);

/// For a shape with a `draw`.
Shape drawn(const Shape& shape, std::uint64_t seed);

}  // namespace aureole
