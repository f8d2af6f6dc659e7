// Stacks of layers across x. Each has a whole number of sites in its thickness, and the origin is on one of their
// faces.
#include <algorithm>

#include "ddscat/body.hpp"
#include "ddscat/target_makers.hpp"

namespace aureole::ddscat {
namespace {

struct Layer {
  double bottom;        ///< Its top is the bottom of the layer above.
  double width, depth;  ///< Along y and z.
  Vec3 centre = {};
  bool is_disk = false;
  double hole_radius = 0;

  bool holds(const Vec3& r) const {
    const double y = r.y - centre.y, z = r.z - centre.z, radius2 = y * y + z * z;
    if (is_disk) return radius2 < square(width / 2);
    return std::abs(y) <= width / 2 && std::abs(z) <= depth / 2 && (hole_radius == 0 || radius2 > square(hole_radius));
  }
};

/// Layer n is of material n. The lattice is centred for these lengths along y and z.
Target stack_of(std::string title, double top, std::vector<Layer> layers, double width, double depth,
                const FreeFormat& file) {
  Body body{{layers.back().bottom, 0, 0}, {top, 0, 0}, {}};
  for (double above = top; const Layer& layer : layers) {
    if (std::exchange(above, layer.bottom) == layer.bottom) continue;
    body.low.y = std::min(body.low.y, layer.centre.y - layer.width / 2);
    body.low.z = std::min(body.low.z, layer.centre.z - layer.depth / 2);
    body.high.y = std::max(body.high.y, layer.centre.y + layer.width / 2);
    body.high.z = std::max(body.high.z, layer.centre.z + layer.depth / 2);
  }
  body.crystal_at = [top, layers = std::move(layers)](const Vec3& r) {
    if (r.x > top) return outside;
    for (int number = 1; const Layer& layer : layers) {
      if (r.x > layer.bottom) return layer.holds(r) ? number : outside;
      ++number;
    }
    return outside;
  };
  Target target = sampled(body, {0.5, centring(width), centring(depth)}, file);
  target.title = std::move(title);
  return target;
}

std::string title_with_sides(std::string_view name, const Vec3& sides) {
  return fmt::format("{} of {:g} x {:g} x {:g}", name, sides.x, sides.y, sides.z);
}

Vec3 read_block(FreeFormat& file, std::string_view which) {
  const auto along = [&](char axis) {
    return read_thickness(file, fmt::format("the length of the {} block along {}", which, axis));
  };
  return {along('x'), along('y'), along('z')};
}

Target stack_of_three(const Vec3& upper, const Vec3& middle, const Vec3& lower, const FreeFormat& file) {
  return stack_of("Three stacked blocks", rounded(upper.x),
                  {{0, upper.y, upper.z},
                   {-rounded(middle.x), middle.y, middle.z},
                   {-rounded(middle.x + lower.x), lower.y, lower.z}},
                  std::max({upper.y, middle.y, lower.y}), std::max({upper.z, middle.z, lower.z}), file);
}

}  // namespace

Target prism(const TargetInput& input, Optics optics) {
  const Vec3 sides = rounded(read_lengths(input.file, "the prism"));
  Target target = stack_of(title_with_sides("Rectangular prism", sides), 0, {{-sides.x, sides.y, sides.z}}, sides.y,
                           sides.z, input.file);
  if (optics == Optics::anisotropic) target.crystals = {{{1, 2, 3}}};
  return target;
}

Target layered_slab(const TargetInput& input) {
  FreeFormat& file = input.file;
  const Vec3 sides = rounded(read_lengths(file, "the slab"));
  std::vector<Layer> layers;
  double share = 0;
  for (int layer = 1; layer <= 4; ++layer) {
    share += file.real_within(fmt::format("the share of layer {} in the thickness", layer), 0, 1);
    layers.push_back({-std::min(rounded(share * sides.x), sides.x), sides.y, sides.z});
  }
  if (rounded(share * sides.x) != sides.x) file.fail("the shares of the four layers must add up to 1, not {:g}", share);
  Target target = stack_of(title_with_sides("Layered slab", sides), 0, std::move(layers), sides.y, sides.z, file);
  if (target.crystals.size() > 1)
    target.notes.emplace_back("each layer has its own material here; DDSCAT 7.3.3 makes the whole slab of material 1");
  return target;
}

Target slab_with_hole(const TargetInput& input) {
  FreeFormat& file = input.file;
  const double a = read_length(file, "the slab's thickness a");
  const Vec3 sides = rounded({a, a * read_length(file, "b/a"), a * read_length(file, "c/a")});
  const Layer slab{
      .bottom = -sides.x, .width = sides.y, .depth = sides.z, .hole_radius = a * read_thickness(file, "r/a")};
  return stack_of(title_with_sides("Slab with a hole,", sides), 0, {slab}, sides.y, sides.z, file);
}

Target disk_on_slabs(const TargetInput& input, int slabs) {
  FreeFormat& file = input.file;
  const double height = read_thickness(file, "the disk's thickness"), diameter = read_thickness(file, "its diameter");
  std::vector<Layer> layers{{.bottom = 0, .width = diameter, .depth = diameter, .is_disk = true}};
  for (double below = 0; std::ssize(layers) <= slabs;) {
    below += read_thickness(file, "a slab's thickness");
    layers.push_back({-rounded(below), 0, 0});
  }
  const double width = rounded(read_thickness(file, "the slab's length along y"));
  const double depth = rounded(read_thickness(file, "the slab's length along z"));
  for (Layer& slab : std::span(layers).subspan(1)) slab = {slab.bottom, width, depth};
  return stack_of("Disk on a slab", rounded(height), std::move(layers), width, depth, file);
}

Target two_blocks(const TargetInput& input) {
  const Vec3 upper = read_block(input.file, "upper"), lower = read_block(input.file, "lower");
  const auto shift = [&](int axis) { return std::abs(centring(upper[axis]) - centring(lower[axis])); };
  const double top = rounded(upper.x);
  return stack_of("Two stacked blocks", top,
                  {{0, rounded(upper.y), rounded(upper.z)},
                   {top - rounded(upper.x + lower.x), rounded(lower.y), rounded(lower.z), {0, shift(1), shift(2)}}},
                  upper.y, upper.z, input.file);
}

Target three_blocks(const TargetInput& input) {
  FreeFormat& file = input.file;
  const Vec3 upper = read_block(file, "upper"), middle = read_block(file, "middle"), lower = read_block(file, "lower");
  return stack_of_three(upper, middle, lower, file);
}

Target line_on_slabs(const TargetInput& input) {
  FreeFormat& file = input.file;
  const Vec3 line{read_thickness(file, "the line's thickness"), read_thickness(file, "its width"), 1};
  const double upper = read_thickness(file, "the upper slab's thickness");
  const double lower = read_thickness(file, "the lower slab's thickness"), width = read_thickness(file, "their width");
  return stack_of_three(line, {upper, width, 1}, {lower, width, 1}, file);
}

}  // namespace aureole::ddscat
