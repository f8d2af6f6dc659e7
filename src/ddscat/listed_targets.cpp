// Targets that a file lists: sites, spheres or blocks.
#include <algorithm>

#include "core/text.hpp"
#include "ddscat/body.hpp"
#include "ddscat/target_makers.hpp"
#include "shapes/bounds.hpp"
#include "shapes/sphere_list.hpp"

namespace aureole::ddscat {
namespace {

constexpr Index largest_index = 1'000'000'000;

/// A file that cannot be opened is the fault of the line that names it.
FreeFormat open_named(const std::string& path, const FreeFormat& naming) {
  return naming.on_behalf([&] { return FreeFormat(path); });
}

Crystal read_crystal(FreeFormat& file, bool has_angles) {
  const auto material = [&] { return int(file.integer("the number of a material", 1, max_materials)); };
  Crystal crystal{{material(), material(), material()}};
  if (has_angles) crystal.angles = {file.real("the angle THETADF"), file.real("PHIDF"), file.real("BETADF")};
  return crystal;
}

Vec3 read_vector_item(FreeFormat& file, std::string_view what) {
  const Vec3 vector = file.vector(what);
  file.end_item();
  return vector;
}

Target read_sites(FreeFormat file, bool has_angles) {
  Target target{.title = std::string(trimmed(file.line("a title")))};
  const Index count = file.integer("the number of dipoles", 1, largest_index);
  file.end_item();
  const Vec3 first = read_vector_item(file, "the axis a1"), second = read_vector_item(file, "the axis a2");
  target.axes = axes_from(first, second, file);
  constexpr double rounding = 1e-4;
  if (length(read_vector_item(file, "three lattice spacings") - Vec3{1, 1, 1}) > rounding)
    file.fail("the lattice must be cubic, with spacings 1 1 1");
  if (file.has_numbers_on_line(3)) target.offset = read_vector_item(file, "the position of site 0 0 0");  // since 7.0
  file.line("the heading of the columns");

  CrystalNumbers number_of(target);
  const auto index = [&] { return std::int32_t(file.integer("a site's index", -largest_index, largest_index)); };
  for (Index row = 0; row < count; ++row) {
    file.real("the row of another dipole");
    target.sites.push_back({{index(), index(), index()}, number_of(read_crystal(file, has_angles))});
    file.end_item();
  }
  if (file.has_numbers_on_line(7))
    target.notes.push_back(fmt::format(
        "{} lists more dipoles than the {} that it declares, which are all that are used", file.path(), count));
  sort_sites(target);
  if (const Index repeated = count - std::ssize(target.sites); repeated > 0)
    throw Error("{}: {} of its rows repeat a site", file.path(), repeated);
  return target;
}

/// The sites are at whole coordinates. `shift` is added to them to tell whether they are in a sphere.
void add_ball(const Ball& ball, const Vec3& shift, Target& target) {
  const Vec3 centre = ball.centre - shift;
  const auto from = [&](int axis) { return std::int32_t(std::ceil(centre[axis] - ball.radius)); };
  for (std::int32_t x = from(0); x <= centre.x + ball.radius; ++x) {
    for (std::int32_t z = from(2); z <= centre.z + ball.radius; ++z) {
      for (std::int32_t y = from(1); y <= centre.y + ball.radius; ++y) {
        if (square(x - centre.x) + square(y - centre.y) + square(z - centre.z) < square(ball.radius))
          target.sites.push_back({{x, y, z}, ball.domain - 1});
      }
    }
  }
}

/// Scales the balls to this extent along x, and gives their mean centre by volume.
Vec3 scale_balls(std::vector<Ball>& balls, double extent, const FreeFormat& file) {
  Bounds bounds;
  Vec3 moment;
  double volume = 0;
  for (const Ball& ball : balls) {
    for (const double side : {-ball.radius, ball.radius}) bounds.include(ball.centre + side * Vec3{1, 1, 1});
    moment = moment + cube(ball.radius) * ball.centre;
    volume += cube(ball.radius);
  }
  const Vec3 &low = bounds.low(), &high = bounds.high();
  const double scale = extent / (high.x - low.x);
  require_room(scale * (high - low), file);
  if (scale * length(low) > largest_index) file.fail("the spheres lie too far from the origin");
  for (Ball& ball : balls) ball = {scale * ball.centre, scale * ball.radius, ball.domain};
  return scale / volume * moment;
}

enum class SphereAxes { lattice, principal, listed };

Target read_spheres(FreeFormat file, double extent, SphereAxes axes, bool has_crystals) {
  Target target;
  const Index count = file.integer("the number of spheres", 1, largest_index);
  file.end_item();
  const Vec3 shift =
      !has_crystals && file.has_numbers_on_line(3) ? FreeFormat(file).vector("the lattice's offset") : Vec3{};
  if (length(shift) > longest_side) file.fail("the lattice's offset on line 2 is too large");
  file.line("a line of comments");
  if (axes == SphereAxes::listed) {
    const Vec3 first = read_vector_item(file, "the axis a1"), second = read_vector_item(file, "the axis a2");
    target.axes = axes_from(first, second, file);
  }
  for (int comments = axes == SphereAxes::listed ? 1 : 3; comments > 0; --comments) file.line("a line of comments");

  CrystalNumbers number_of(target);
  std::vector<Ball> balls;
  while (std::ssize(balls) < count) {
    balls.push_back({file.vector("the centre of another sphere"), file.positive("its radius")});
    balls.back().domain = 1 + number_of(has_crystals ? read_crystal(file, true) : Crystal{{1, 1, 1}});
    if (const auto fault = fault_of(balls.back())) file.fail("{}", *fault);
    file.end_item();
  }
  target.offset = -scale_balls(balls, extent, file);
  for (const Ball& ball : balls) add_ball(ball, shift, target);
  sort_sites(target);
  if (axes == SphereAxes::principal && !target.sites.empty()) target.axes = principal_axes(target);
  target.title = fmt::format("Cluster of {} spheres", count);
  for (Ball& ball : balls) ball.centre = to_library(ball.centre);
  target.body = [balls = std::move(balls), path = file.path()] { return sphere_aggregate(balls, path); };
  return target;
}

/// The blocks' corners are in units of their side.
Target blocks_at(std::span<const Vec3> corners, double side, bool is_principal, const FreeFormat& file) {
  const auto cells = std::int32_t(nearest(side));
  require_room({double(corners.size()) * cells, double(cells), double(cells)}, file);
  Target target{.title = fmt::format("{} blocks with sides of {}", corners.size(), cells), .crystals = {{{1, 1, 1}}}};
  for (const Vec3& corner : corners) {
    if (length(corner) * cells > longest_side) file.fail("a block lies too far from the origin");
    const auto from = [&](int axis) { return std::int32_t(nearest(corner[axis] * cells)) + 1; };
    for (std::int32_t i = 0; i < cube(cells); ++i)
      target.sites.push_back({{from(0) + i / square(cells), from(1) + i % cells, from(2) + i / cells % cells}, 0});
  }
  if (target.sites.empty()) file.fail("a block must be at least one dipole wide");
  sort_sites(target);
  target.offset = -target.mean_cell();
  if (is_principal) target.axes = principal_axes(target);
  return target;
}

}  // namespace

Target listed_sites(const TargetInput& input, Optics optics) {
  return read_sites(open_named("shape.dat", input.file), optics == Optics::anisotropic);
}

Target listed_cell(const TargetInput& input, Optics optics) {
  input.read_periods();
  return read_sites(open_named(input.file.text("the name of the cell's file"), input.file),
                    optics == Optics::anisotropic);
}

Target listed_spheres(const TargetInput& input, Optics optics) {
  FreeFormat& file = input.file;
  const double extent = read_length(file, "the cluster's extent along x");
  const auto axes = SphereAxes(file.integer("the kind of axes (lattice, principal or listed)", 0, 2));
  return read_spheres(open_named(file.text("the name of the spheres' file"), file), extent, axes,
                      optics == Optics::anisotropic);
}

Target cell_of_spheres(const TargetInput& input) {
  FreeFormat& file = input.file;
  const double extent = read_length(file, "the cluster's extent along x");
  input.read_periods();
  return read_spheres(open_named(file.text("the name of the spheres' file"), file), extent, SphereAxes::lattice, true);
}

Target listed_blocks(const TargetInput& input) {
  FreeFormat file = open_named("blocks.par", input.file);
  const std::string title(trimmed(file.line("a title")));
  const bool is_principal = file.integer("1 for principal axes, or 0", 0, 1) == 1;
  file.end_item();
  const Index count = file.integer("the number of blocks", 1, largest_index);
  file.end_item();
  const double side = read_length(file, "the side of a block");
  file.end_item();
  std::vector<Vec3> corners;
  while (std::ssize(corners) < count) corners.push_back(read_vector_item(file, "the position of another block"));
  Target target = blocks_at(corners, side, is_principal, file);
  target.title = title;
  return target;
}

/// Draine & Weingartner, Astrophys. J. 470, 551 (1996).
Target thirteen_blocks(const TargetInput& input) {
  constexpr std::array<Vec3, 13> corners{{{0, 1, 0},
                                          {1, 1, 0},
                                          {0, 2, 0},
                                          {1, 2, 0},
                                          {0, 1, 1},
                                          {1, 1, 1},
                                          {0, 2, 1},
                                          {1, 2, 1},
                                          {2, 1, 0},
                                          {2, 2, 0},
                                          {0, 0, 1},
                                          {0, 0, 2},
                                          {0, 1, 2}}};
  return blocks_at(corners, read_length(input.file, "the side of a block"), true, input.file);
}

}  // namespace aureole::ddscat
