// Lists of spheres: a table, DDSCAT's .targ, or MSTM's centres.
#include "core/number_rows.hpp"
#include "core/text.hpp"
#include "shapes/crystal_domains.hpp"
#include "shapes/sphere_list.hpp"

namespace aureole {
namespace {

constexpr int radius_slot = 3, sphere_domain_slot = 4;

constexpr TableQuantity sphere_quantities[] = {
    {"x", "x xj xc cx x0", 0, Dimension::length},
    {"y", "y yj yc cy y0", 1, Dimension::length},
    {"z", "z zj zc cz z0", 2, Dimension::length},
    {"radius", "radius radii rad r a aj rp sphereradius particleradius", radius_slot, Dimension::length},
    {"diameter", "diameter diameters diam dia d dp spherediameter particlediameter", radius_slot, Dimension::length,
     0.5},
    {.name = "domain",
     .spellings = "domain material materialid mat type comp icomp composition",
     .slot = sphere_domain_slot,
     .is_whole = true},
};

Ball checked_ball(const TextReader& file, const Vec3& centre, double radius, Index domain) {
  const Ball ball{centre, radius, int(std::clamp<Index>(domain, 0, max_domains + 1))};
  if (const auto fault = fault_of(ball))
    file.fail("{}; without a heading, the columns are x y z radius domain", *fault);
  return ball;
}

/// It has five lines of header, the first with its count. Its rows may go on with three materials and three angles.
Shape read_targ(TextReader& file, Args& args) {
  constexpr Index first_material = 4, first_angle = 7;
  std::vector<Ball> balls;
  CrystalDomains crystals;
  std::vector<int> crystal_domains;
  Index width = 0;
  const Index declared = file.next() ? file.integer(0) : 0;
  while (file.next()) {
    if (balls.empty() && file.leading_numbers() < std::max<Index>(4, file.size())) continue;
    if (balls.empty()) width = file.size();
    if (file.size() != width) file.fail("expected {} values as in the rows above, found {}", width, file.size());
    const Index domain = width > first_material ? file.integer(first_material) : 1;
    const auto material = [&](Index axis) {
      const Index number = width > first_material + axis ? file.integer(first_material + axis) : domain;
      if (number < 1 || number > max_domains) file.fail("a material must be from 1 to {}", max_domains);
      return int(number - 1);
    };
    const auto angle = [&](Index i) { return width > first_angle + i ? file.real(first_angle + i) : 0; };
    crystal_domains.push_back(
        crystals.domain_of({material(0), material(1), material(2)}, dielectric_frame(angle(0), angle(1), angle(2))));
    balls.push_back(checked_ball(file, {file.real(0), file.real(1), file.real(2)}, file.real(3), domain));
  }
  if (balls.empty() || declared != std::ssize(balls))
    throw Error("{}: {} spheres are declared, but {} follow", file.path(), declared, balls.size());
  args.note({file.path(), fmt::format("{} spheres in DDSCAT's format", balls.size())});
  if (!crystals.has_anisotropy()) return sphere_aggregate(std::move(balls), file.path());
  for (std::size_t i = 0; i < balls.size(); ++i) balls[i].domain = crystal_domains[i];
  Shape shape = sphere_aggregate(std::move(balls), file.path());
  crystals.describe(shape);
  return shape;
}

/// The least distance between two centres, if it is below `reach`.
double least_distance(std::vector<Ball> balls, double reach) {
  // A skew direction keeps the balls of a layer or a chain apart in the order.
  const auto height = [direction = normalized({1, std::numbers::sqrt2, pi})](const Ball& ball) {
    return dot(ball.centre, direction);
  };
  std::ranges::sort(balls, {}, height);
  for (auto a = balls.begin(); a != balls.end(); ++a) {
    for (auto b = a + 1; b != balls.end() && height(*b) - height(*a) < reach; ++b)
      reach = std::min(reach, length(a->centre - b->centre));
  }
  return reach;
}

std::vector<Ball> read_sphere_table(TextReader& file, Args& args) {
  NumberRows rows(file,
                  {sphere_quantities, 3, {"x y z", "x y z radius", "x y z radius domain"}, "x y z radius domain"});
  std::vector<Ball> balls;
  while (rows.next()) {
    balls.push_back(checked_ball(file, {rows[0], rows[1], rows[2]}, rows.has(radius_slot) ? rows[radius_slot] : 1,
                                 rows.has(sphere_domain_slot) ? rows.integer(sphere_domain_slot) : 1));
  }
  Reading reading = rows.reading();
  if (!rows.has(radius_slot)) {
    constexpr double touching = 2, rounding = 0.02;
    if (std::abs(least_distance(balls, 2 * touching) - touching) > rounding) {
      throw Error(
          "{}: there is no column of radii, and the nearest centres are not 2 apart, as MSTM's spheres of "
          "radius 1 are; give x y z radius",
          file.path());
    }
    reading.summary += "; all radii are 1, as in MSTM";
  }
  args.note(reading);
  return balls;
}

Shape make_sphere_list(Args& args) {
  TextReader file(args.word("filename"));
  const bool is_targ = lower_case(file.path()).ends_with(".targ");
  return is_targ ? read_targ(file, args) : sphere_aggregate(read_sphere_table(file, args), file.path());
}

}  // namespace

extern const ShapeEntry sphere_list{"spheres", "<filename>",
                                    "Spheres listed as x, y, z, radius and perhaps a domain, or in DDSCAT's .targ. "
                                    "They set the size unless it is given. Where they overlap, the smaller wins.",
                                    make_sphere_list};

}  // namespace aureole
