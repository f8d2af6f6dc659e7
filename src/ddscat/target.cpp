#include "ddscat/target.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/memory.hpp"
#include "core/principal_axes.hpp"
#include "ddscat/target_makers.hpp"

namespace aureole::ddscat {
namespace {

enum class Repeats { never, in_spacings, in_radii, along_y_and_filling_z };

struct TargetEntry {
  std::string_view keyword;
  Target (*make)(const TargetInput&);
  Repeats repeats = Repeats::never;
};

template <auto make, auto... arguments>
Target with(const TargetInput& input) {
  return make(input, arguments...);
}

using enum Optics;

constexpr TargetEntry all_targets[] = {
    {"ANIELLIPS", with<ellipsoids, 1, anisotropic>},
    {"ANIFRMFIL", with<listed_sites, anisotropic>},
    {"ANIRCTNGL", with<prism, anisotropic>},
    {"ANI_ELL_2", with<ellipsoids, 2, anisotropic>},
    {"ANI_ELL_3", with<ellipsoids, 3, anisotropic>},
    {"CONELLIPS", concentric_ellipsoids},
    {"CYLINDER1", cylinder},
    {"CYLNDRCAP", capped_cylinder},
    {"DSKRCTNGL", with<disk_on_slabs, 1>},
    {"DW1996TAR", thirteen_blocks},
    {"ELLIPSOID", with<ellipsoids, 1, isotropic>},
    {"ELLIPSO_2", with<ellipsoids, 2, isotropic>},
    {"ELLIPSO_3", with<ellipsoids, 3, isotropic>},
    {"EL_IN_RCT", ellipsoid_in_prism},
    {"FROM_FILE", with<listed_sites, isotropic>},
    {"HEX_PRISM", with<hexagonal_prism, isotropic>},
    {"LAYRDSLAB", layered_slab},
    {"MLTBLOCKS", listed_blocks},
    {"OCTHEDRON", octahedron},
    {"ONIONSHEL", onion},
    {"RCTGLBLK2", two_blocks},
    {"RCTGLBLK3", three_blocks},
    {"RCTGLPRSM", with<prism, isotropic>},
    {"SLAB_HOLE", slab_with_hole},
    {"SPHERES_N", with<listed_spheres, isotropic>},
    {"SPHROID_2", two_spheroids},
    {"SPH_ANI_N", with<listed_spheres, anisotropic>},
    {"SUPELLIPS", superellipsoid},
    {"TETRAHDRN", tetrahedron},
    {"TRNGLPRSM", triangular_prism},
    {"UNIAXICYL", uniaxial_cylinder},
    {"UNIAXIHEX", with<hexagonal_prism, anisotropic>},
    {"ANIFILPBC", with<listed_cell, anisotropic>, Repeats::in_spacings},
    {"BISLINPBC", line_on_slabs, Repeats::along_y_and_filling_z},
    {"CYLNDRPBC", cylinder, Repeats::in_spacings},
    {"DSKBLYPBC", with<disk_on_slabs, 2>, Repeats::in_spacings},
    {"DSKRCTPBC", with<disk_on_slabs, 1>, Repeats::in_spacings},
    {"ELLIPSPBC", with<ellipsoids, 1, isotropic>, Repeats::in_spacings},
    {"FRMFILPBC", with<listed_cell, isotropic>, Repeats::in_spacings},
    {"HEXGONPBC", with<hexagonal_prism, isotropic>, Repeats::in_spacings},
    {"HEXUNIPBC", with<hexagonal_prism, anisotropic>, Repeats::in_spacings},
    {"LYRSLBPBC", layered_slab, Repeats::in_spacings},
    {"RCTGL_PBC", with<prism, isotropic>, Repeats::in_spacings},
    {"RECRECPBC", two_blocks, Repeats::in_spacings},
    {"SLBHOLPBC", slab_with_hole, Repeats::in_spacings},
    {"SPHRN_PBC", cell_of_spheres, Repeats::in_radii},
    {"TRILYRPBC", three_blocks, Repeats::in_spacings},
};

const TargetEntry& read_entry(FreeFormat& file) {
  const auto keywords = all_targets | std::views::transform(&TargetEntry::keyword) | std::ranges::to<std::vector>();
  const std::string keyword = file.keyword("the target's keyword", keywords);
  file.end_item();
  return *std::ranges::find(all_targets, keyword, &TargetEntry::keyword);
}

/// Of an axis, the sign that makes this component positive, or else the first one that is not zero.
Vec3 with_positive(Vec3 axis, int component) {
  constexpr double rounding = 1e-9;
  for (int i = 0; i < 3; ++i) axis[i] = std::abs(axis[i]) < rounding ? 0 : axis[i];
  for (const int i : {component, 0, 1, 2}) {
    if (axis[i] != 0) return std::copysign(1, axis[i]) * axis;
  }
  std::unreachable();
}

}  // namespace

Vec3 Target::mean_cell() const {
  Int3 sum;
  for (const Site& site : sites) sum = sum + site.indices();
  const auto count = double(sites.size());
  return {double(sum.x) / count, double(sum.y) / count, double(sum.z) / count};
}

SiteBox box_round(std::span<const Site> sites) {
  Int3 low = sites.front().indices(), high = low;
  for (const auto& [cell, crystal] : sites) {
    low = {std::min<Index>(low.x, cell.x), std::min<Index>(low.y, cell.y), std::min<Index>(low.z, cell.z)};
    high = {std::max<Index>(high.x, cell.x), std::max<Index>(high.y, cell.y), std::max<Index>(high.z, cell.z)};
  }
  return {low, high - low + Int3{1, 1, 1}};
}

Target read_target(FreeFormat& file) {
  const TargetEntry& entry = read_entry(file);
  Vec3 periods;
  std::optional<Axes> axes;
  bool has_read_periods = entry.repeats == Repeats::never;
  const auto read_periods = [&] {
    if (std::exchange(has_read_periods, true)) return;
    constexpr double longest = longest_side;
    periods.y = file.real_within("the period along y", 0, longest);
    periods.z =
        entry.repeats == Repeats::along_y_and_filling_z ? 1 : file.real_within("the period along z", 0, longest);
    if (file.has_numbers_on_line(1))
      axes = axes_of_code(file.integer("the code of the target's axes", 1, 6));  // since 7.3
  };
  Target target = entry.make({file, read_periods});
  read_periods();
  if (target.sites.empty()) file.fail("with these parameters the target has no dipoles");
  target.box = box_round(target.sites);
  require_room(to_real(target.box.size), file);
  file.end_item();
  target.keyword = entry.keyword;
  target.periods = entry.repeats == Repeats::in_radii ? 1 / target.spacing_over_radius() * periods : periods;
  target.axes = axes.value_or(target.axes);
  return target;
}

std::int32_t CrystalNumbers::operator()(const Crystal& crystal) {
  const auto [entry, is_new] = numbers_.try_emplace(crystal, std::int32_t(target_.crystals.size()));
  if (is_new) target_.crystals.push_back(crystal);
  return entry->second;
}

Axes axes_from(const Vec3& first, const Vec3& second, const FreeFormat& file) {
  constexpr double least_sine = 1e-6;
  if (!(length(cross(first, second)) > least_sine * length(first) * length(second)))
    file.fail("the target's axes a1 and a2 must be neither zero nor parallel");
  const Vec3 third = normalized(cross(first, second));
  return {normalized(first), normalized(cross(third, first)), third};
}

Axes axes_of_code(Index code) {
  constexpr std::array<std::array<int, 2>, 6> pairs{{{0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}}};
  const Vec3 &first = unturned.at(pairs.at(code - 1)[0]), &second = unturned.at(pairs.at(code - 1)[1]);
  return {first, second, cross(first, second)};
}

/// The largest moment of inertia is about the axis along which the sites spread least.
Axes principal_axes(const Target& target) {
  const Vec3 mean = target.mean_cell();
  std::array<double, 9> spread{};
  for (const Site& site : target.sites) {
    const Vec3 r = to_real(site.indices()) - mean;
    for (int i = 0; i < 9; ++i) spread[i] += r[i / 3] * r[i % 3];
  }
  const PrincipalAxes principal(spread);
  const auto axis = [&](int j) { return with_positive(principal.axes[j], j); };
  return {axis(0), axis(1), cross(axis(0), axis(1))};
}

void require_room(const Vec3& sides, const FreeFormat& file, double bytes_per_cell) {
  constexpr double max_cells = 2e9, small_box = 1e6;
  if (product(sides) < small_box) return;  // asking for the limit takes longer than such a target
  const double most_cells = std::min(max_cells, memory_limit(1).bytes / bytes_per_cell);
  if (!(product(sides) <= most_cells) || std::max({sides.x, sides.y, sides.z}) > longest_side)
    file.fail("a box of {:.0f} x {:.0f} x {:.0f} sites is too large for the memory", sides.x, sides.y, sides.z);
}

void sort_sites(Target& target) {
  const auto order = [](const Site& site) { return std::tuple(site.cell.x, site.cell.z, site.cell.y); };
  std::ranges::reverse(target.sites);
  std::ranges::stable_sort(target.sites, {}, order);
  const auto repeated = std::ranges::unique(target.sites, {}, &Site::cell);
  target.sites.erase(repeated.begin(), repeated.end());
}

}  // namespace aureole::ddscat
