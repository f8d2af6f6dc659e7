// Rounded bodies and polyhedra. Whether a site on the boundary counts, and where the lattice lies, follow DDSCAT.
#include "ddscat/body.hpp"
#include "ddscat/target_makers.hpp"

namespace aureole::ddscat {
namespace {

constexpr double root3 = std::numbers::sqrt3, root2 = std::numbers::sqrt2;
/// Keeps rounding from losing a site that lies on a boundary which is included.
constexpr double boundary_slack = 1e-9;

bool is_in_ellipsoid(const Vec3& r, const Vec3& lengths) {
  return square(r.x / lengths.x) + square(r.y / lengths.y) + square(r.z / lengths.z) < 0.25;
}

Body centred(const Vec3& lengths, std::function<int(const Vec3&)> crystal_at) {
  return {-0.5 * lengths, 0.5 * lengths, std::move(crystal_at)};
}

/// Ellipsoids along x, this far apart. The first is at the origin.
Body row_of_ellipsoids(const Vec3& lengths, int count, double distance) {
  return {-0.5 * lengths, 0.5 * lengths + Vec3{(count - 1) * distance, 0, 0}, [=](const Vec3& r) {
            const auto number = int(std::clamp<Index>(nearest(r.x / distance), 0, count - 1));
            return is_in_ellipsoid({r.x - number * distance, r.y, r.z}, lengths) ? number + 1 : outside;
          }};
}

/// A vector with these components along the axes, which are the lattice's in some order.
Vec3 along_axes(const Axes& axes, const Vec3& components) {
  const auto unsigned_axis = [&](int i) { return components[i] * elementwise(axes.at(i), axes.at(i)); };
  return unsigned_axis(0) + unsigned_axis(1) + unsigned_axis(2);
}

/// Material 1 is along the target's first axis, and 2 across it.
void make_uniaxial(Target& target) {
  const Vec3 materials = along_axes(target.axes, {1, 2, 2});
  target.crystals = {{{int(materials.x), int(materials.y), int(materials.z)}}};
}

Target cylinder_along(const Axes& axes, double height, double diameter, const FreeFormat& file) {
  const Vec3 lengths = along_axes(axes, {height, diameter, diameter});
  const auto inside = [=](const Vec3& r) {
    return int(std::abs(dot(r, axes[0])) <= height / 2 &&
               square(dot(r, axes[1])) + square(dot(r, axes[2])) <= square(diameter / 2));
  };
  Target target = sampled_about_centroid(centred(lengths, inside), centring(lengths), file);
  target.title = fmt::format("Cylinder of length {:g} and diameter {:g}", height, diameter);
  target.axes = axes;
  return target;
}

}  // namespace

Target ellipsoids(const TargetInput& input, int count, Optics optics) {
  const Vec3 lengths = read_lengths(input.file, "the ellipsoid");
  Target target = sampled_about_centroid(row_of_ellipsoids(lengths, 1, lengths.x), centring(lengths), input.file);
  if (count > 1) {  // the copies touch by their last layers
    const auto layers = double(box_round(target.sites).size.x);
    target = sampled_about_centroid(row_of_ellipsoids(lengths, count, layers), centring(lengths), input.file);
    target.body = shape_maker(row_of_ellipsoids(lengths, count, lengths.x), count);
  }
  if (optics == Optics::anisotropic) {
    for (int i = 0; i < count; ++i) target.crystals[i] = {{3 * i + 1, 3 * i + 2, 3 * i + 3}};
  }
  target.title = fmt::format("{} of {:g} x {:g} x {:g}", count == 1 ? "Ellipsoid" : fmt::format("{} ellipsoids", count),
                             lengths.x, lengths.y, lengths.z);
  return target;
}

Target concentric_ellipsoids(const TargetInput& input) {
  const Vec3 outer = read_lengths(input.file, "the outer ellipsoid"), inner = read_lengths(input.file, "the core");
  const auto crystal_at = [=](const Vec3& r) {
    if (!is_in_ellipsoid(r, outer)) return outside;
    return is_in_ellipsoid(r, inner) ? 1 : 2;
  };
  Target target = sampled_about_centroid(centred(outer, crystal_at), centring(outer), input.file);
  target.title = "Concentric ellipsoids";
  return target;
}

Target ellipsoid_in_prism(const TargetInput& input) {
  const Vec3 inner = read_lengths(input.file, "the ellipsoid"), outer = rounded(read_lengths(input.file, "the prism"));
  const auto crystal_at = [=](const Vec3& r) {
    if (std::abs(r.x) > outer.x / 2 || std::abs(r.y) > outer.y / 2 || std::abs(r.z) > outer.z / 2) return outside;
    return is_in_ellipsoid(r, inner) ? 1 : 2;
  };
  Target target = sampled_about_centroid(centred(outer, crystal_at), centring(outer), input.file);
  target.title = "Ellipsoid in a rectangular prism";
  return target;
}

Target superellipsoid(const TargetInput& input) {
  const Vec3 lengths = read_lengths(input.file, "the superellipsoid");
  const double e = input.file.positive("the east-west exponent"), n = input.file.positive("the north-south exponent");
  const auto inside = [=](const Vec3& r) {
    const auto term = [&](int axis, double exponent) {
      return std::pow(std::abs(2 * r[axis] / lengths[axis]), exponent);
    };
    return int(std::pow(term(0, 2 / e) + term(1, 2 / e), e / n) + term(2, 2 / n) < 1);
  };
  Target target = sampled_about_centroid(centred(lengths, inside), centring(lengths), input.file);
  target.title = fmt::format("Superellipsoid with exponents {:g} and {:g}", e, n);
  target.axes = axes_of_code(2);
  return target;
}

Target onion(const TargetInput& input) {
  FreeFormat& file = input.file;
  const int core = int(file.integer("1 for a core, or 0 for a cavity", 0, 1));
  const double diameter = read_length(file, "the outer diameter");
  const double inner_radius = diameter / 2 * file.real_within("the ratio of the inner radius to the outer", 0, 1);
  const Vec3 lengths{diameter, diameter, diameter};
  const auto part_at = [=](const Vec3& r) {
    if (!is_in_ellipsoid(r, lengths)) return outside;
    return length(r) > inner_radius ? 1 + core : core;
  };
  Target target = sampled(centred(lengths, part_at), centring(lengths), file);
  target.title = fmt::format("Onion of diameter {:g}", diameter);
  // The body keeps the first crystals. Each site of the shell gets another, whose first axis is radial.
  const std::array shell{core + 1, core + 2, core + 2};
  target.crystals.back().materials = std::ssize(target.crystals) > core ? shell : std::array{1, 1, 1};
  target.body_lacks_axes = true;
  if (nearest(diameter) % 2 == 1 && diameter < rounded(diameter))
    target.notes.emplace_back(
        "the onion is whole here; at this diameter DDSCAT 7.3.3 cuts a layer off three of its sides");
  for (Site& site : target.sites) {
    if (site.crystal != core) continue;
    const Vec3 r = to_real(site.indices()) + target.offset;
    site.crystal = std::int32_t(target.crystals.size());
    target.crystals.push_back({shell, {std::acos(r.x / length(r)), std::atan2(r.z, r.y), 0}});
  }
  return target;
}

Target two_spheroids(const TargetInput& input) {
  FreeFormat& file = input.file;
  const double a1 = read_length(file, "the first spheroid's length"), b1 = read_length(file, "its diameter");
  const double a2 = read_length(file, "the second spheroid's length"), b2 = read_length(file, "its diameter");
  const Complex turn = cis(file.real("the angle between their axes") * degree);
  const bool is_principal = file.integer("1 for principal axes, or 0", 0, 1) == 1;
  const auto crystal_at = [=](const Vec3& r) {
    if (r.x < 0) return is_in_ellipsoid({r.x + b1 / 2, r.y, r.z}, {b1, a1, b1}) ? 1 : outside;
    const Complex lateral = Complex{r.y, r.z} * turn;
    return is_in_ellipsoid({r.x - b2 / 2, lateral.real(), lateral.imag()}, {b2, a2, b2}) ? 2 : outside;
  };
  const double y = std::max(a1, std::hypot(a2 * turn.real(), b2 * turn.imag())) / 2;
  const double z = std::max(b1, std::hypot(a2 * turn.imag(), b2 * turn.real())) / 2;
  Target target = sampled({{-b1, -y, -z}, {b2, y, z}, crystal_at}, {0.5, 0, 0}, file);
  target.title = "Two touching spheroids";
  if (is_principal) target.axes = principal_axes(target);
  return target;
}

Target cylinder(const TargetInput& input) {
  FreeFormat& file = input.file;
  const double height = read_length(file, "the cylinder's length"), diameter = read_length(file, "its diameter");
  constexpr std::array codes{1, 4, 5};
  const int code = codes.at(file.integer("its axis (x, y or z)", 1, 3) - 1);
  return cylinder_along(axes_of_code(code), height, diameter, file);
}

Target uniaxial_cylinder(const TargetInput& input) {
  FreeFormat& file = input.file;
  const double height = read_length(file, "the cylinder's length"), diameter = read_length(file, "its diameter");
  Target target = cylinder_along(unturned, height, diameter, file);
  make_uniaxial(target);
  return target;
}

Target capped_cylinder(const TargetInput& input) {
  FreeFormat& file = input.file;
  const double height = read_thickness(file, "the length between the caps"),
               diameter = read_length(file, "the diameter");
  const auto inside = [=](const Vec3& r) {
    return int(square(std::max(std::abs(r.x) - height / 2, 0.0)) + square(r.y) + square(r.z) < square(diameter / 2));
  };
  Target target = sampled_about_centroid(centred({height + diameter, diameter, diameter}, inside),
                                         centring({height, diameter, diameter}), file);
  target.title = fmt::format("Cylinder of length {:g} and diameter {:g}, with caps", height, diameter);
  return target;
}

Target hexagonal_prism(const TargetInput& input, Optics optics) {
  FreeFormat& file = input.file;
  const double height = read_length(file, "the prism's length");
  const double diameter = read_length(file, "the distance between its opposite corners"),
               apothem = diameter * root3 / 4;
  const Axes axes = axes_of_code(file.integer("the code of its axes", 1, 6));
  const auto within = [=](const Vec3& block) {
    return centred(along_axes(axes, block), [=](const Vec3& r) {
      const double u = std::abs(dot(r, axes[1])), v = std::abs(dot(r, axes[2]));
      return int(std::abs(dot(r, axes[0])) <= block.x / 2 && u <= block.y / 2 && v <= block.z / 2 && u <= apothem &&
                 u / 2 + v * root3 / 2 <= apothem + boundary_slack);
    });
  };
  const Vec3 lengths{height, 2 * apothem, diameter};
  Target target = sampled_about_centroid(within(rounded(lengths)), centring(along_axes(axes, lengths)), file);
  target.body = shape_maker(within(lengths), 1);
  target.title = fmt::format("Hexagonal prism of length {:g} and diameter {:g}", height, diameter);
  target.axes = axes;
  if (optics == Optics::anisotropic) make_uniaxial(target);
  return target;
}

Target triangular_prism(const TargetInput& input) {
  FreeFormat& file = input.file;
  const double a = read_length(file, "the side a");
  const double b = a * read_length(file, "b/a"), c = a * read_length(file, "c/a"),
               height = a * read_length(file, "L/a");
  if (2 * std::max({a, b, c}) >= a + b + c) file.fail("the sides {:g}, {:g} and {:g} make no triangle", a, b, c);
  // Side a lies along z at y = top, and the opposite corner `depth` below it.
  const double apex_z = a / 2 - (a * a + b * b - c * c) / (2 * a), depth = std::sqrt(b * b - square(a / 2 - apex_z));
  const double top = std::floor(depth) + 0.5;
  const auto of_length = [=](double along) {
    const auto inside = [=](const Vec3& r) {
      const double t = (top - r.y) / depth;
      return int(std::abs(r.x) <= along / 2 && t >= 0 &&
                 std::abs(r.z - t * apex_z) <= (1 - t) * a / 2 + boundary_slack);
    };
    return Body{{-along / 2, top - depth, std::min(-a / 2, apex_z)}, {along / 2, top, std::max(a / 2, apex_z)}, inside};
  };
  Target target = sampled_about_centroid(of_length(rounded(height)), {centring(height), 0, 0}, file);
  target.body = shape_maker(of_length(height), 1);
  target.title = fmt::format("Triangular prism with sides {:g}, {:g}, {:g}", a, b, c);
  return target;
}

Target tetrahedron(const TargetInput& input) {
  const double edge = read_length(input.file, "the length of an edge");
  const double height = edge * root2 / root3,
               corner = edge / root3;  // the base is at x = 0, with its centre on the axis
  const auto inside = [=](const Vec3& r) {
    const double reach = corner * (1 - r.x / height);
    return int(r.x >= 0 && r.y >= -reach / 2 - boundary_slack && root3 * std::abs(r.z) <= reach - r.y + boundary_slack);
  };
  const Body body{{0, -corner / 2, -edge / 2}, {height, corner, edge / 2}, inside};
  Target target = sampled_about_centroid(body, {0.5, 0.5 - corner / 2, centring(edge)}, input.file);
  target.title = fmt::format("Tetrahedron with edges of {:g}", edge);
  return target;
}

Target octahedron(const TargetInput& input) {
  const double edge = read_length(input.file, "the length of an edge");
  const auto inside = [=](const Vec3& r) {
    return int(std::max(std::abs(r.x), std::abs(r.y)) + std::abs(r.z) / root2 <= edge / 2);
  };
  const Vec3 lengths{edge, edge, root2 * edge};
  Target target = sampled_about_centroid(centred(lengths, inside), centring(lengths), input.file);
  target.title = fmt::format("Octahedron with edges of {:g}", edge);
  return target;
}

}  // namespace aureole::ddscat
