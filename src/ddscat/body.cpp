#include "ddscat/body.hpp"

namespace aureole::ddscat {

Target sampled(const Body& body, const Vec3& offset, const FreeFormat& file) {
  require_room(body.high - body.low + Vec3{1, 1, 1}, file);
  Triple<std::int32_t> first, last;
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = std::int32_t(std::floor(body.low[axis] - offset[axis]));
    last[axis] = std::int32_t(std::ceil(body.high[axis] - offset[axis]));
  }
  Target target{.offset = offset};
  int crystals = 0;
  for (std::int32_t x = first.x; x <= last.x; ++x) {
    for (std::int32_t z = first.z; z <= last.z; ++z) {
      for (std::int32_t y = first.y; y <= last.y; ++y) {
        const int crystal = body.crystal_at({x + offset.x, y + offset.y, z + offset.z});
        if (crystal != outside) target.sites.push_back({{x, y, z}, crystal - 1});
        crystals = std::max(crystals, crystal);
      }
    }
  }
  if (target.sites.empty()) file.fail("with these parameters the target has no dipoles");
  for (int material = 1; material <= crystals; ++material) target.crystals.push_back({{material, material, material}});
  target.body = shape_maker(body, crystals);
  return target;
}

Target sampled_about_centroid(const Body& body, const Vec3& offset, const FreeFormat& file) {
  Target target = sampled(body, offset, file);
  target.offset = -target.mean_cell();
  return target;
}

std::function<Shape()> shape_maker(Body body, int crystals) {
  return [body = std::move(body), crystals] {
    const Vec3 sides = to_library(body.high - body.low), centre = 0.5 * (body.low + body.high);
    Shape shape{.extent = 1 / sides.x * sides, .own_size = sides.x, .domains = crystals, .symmetry = Symmetry::none()};
    // A part too small for any site has no material of its own, and takes the last one.
    shape.domain_at = [at = body.crystal_at, size = sides.x, centre, crystals](Vec3 r) {
      return std::min(at(centre + size * from_library(r)), crystals);
    };
    return shape;
  };
}

double read_length(FreeFormat& file, std::string_view what) {
  const double length = file.positive(what);
  if (length > longest_side) file.fail("{} is {:g}, above the limit of {}", what, length, longest_side);
  return length;
}

double read_thickness(FreeFormat& file, std::string_view what) { return file.real_within(what, 0, longest_side); }

Vec3 read_lengths(FreeFormat& file, std::string_view of_what) {
  const auto along = [&](char axis) {
    return read_length(file, fmt::format("the length of {} along {}", of_what, axis));
  };
  return {along('x'), along('y'), along('z')};
}

}  // namespace aureole::ddscat
