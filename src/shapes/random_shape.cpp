#include "shapes/random_shape.hpp"

#include "shapes/compose.hpp"
#include "shapes/probing.hpp"

namespace aureole {

Shape random_shape(Args& args, std::string_view unit_name, std::function<Shape(Dice&)> make) {
  const auto unit = args.take(unit_name) ? std::optional(args.positive(unit_name)) : std::nullopt;
  const auto draw = [unit, make = std::move(make)](std::uint64_t seed) {
    Dice dice(seed);
    Shape shape = placed_in({.own_size = unit}, make(dice));
    shape.volume = volume_of(shape);  // for -eq_rad
    if (!unit) {
      shape.own_size.reset();
      shape.centre = {};
    }
    return shape;
  };
  return {.own_size = unit, .draw = draw};
}

Shape drawn(const Shape& shape, std::uint64_t seed) {
  Shape result = shape.seed == seed ? shape : shape.draw(seed);
  result.name = shape.name;
  result.arguments = shape.arguments;
  result.warnings = shape.warnings;
  result.draw = nullptr;
  result.seed = seed;
  result.derivation = fmt::format("drawn with -seed {}", seed);
  return result;
}

}  // namespace aureole
