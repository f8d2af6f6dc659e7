#include "observables/direct_field.hpp"

#include "core/memory.hpp"
#include "physics/green.hpp"

namespace aureole {
namespace {

constexpr double near_margin = 8;          // voxels, beyond which a sum over point dipoles is as good
constexpr double wide_margin = 2000;       // beyond which the lattice is never extended
constexpr double cell_cost_in_pairs = 10;  // of the two convolutions, set-up included
constexpr double bytes_per_cell = 600;

/// The voxels' direct field: on the lattice near the particle, or wherever that is cheaper, and else as a plain sum.
class DirectField {
 public:
  DirectField(const DirectFieldSetting& setting, std::span<const Source> sources, std::span<const Vec3> points,
              Threads& threads)
      : setting_(setting), sources_(sources), middle_(0.5 * to_real(setting_.box - Int3{1, 1, 1})) {
    if (setting.is_sparse) return;
    std::optional<Region> near, wide;
    double distant = 0;
    for (const Vec3& r : points) {
      const Vec3 point = in_cells(r);
      const double gap = gap_to_box(point);
      const auto include = [&](std::optional<Region>& region) {
        region = Region::around(point).joined(region.value_or(Region::around(point)));
      };
      if (gap < near_margin) include(near);
      if (gap < wide_margin) include(wide);
      if (gap >= near_margin) ++distant;
    }
    const auto cells = [&](const Region& region) { return cell_count(region.joined({{}, setting_.box}).size()); };
    const double room = memory_limit(1).bytes / bytes_per_cell;
    const bool widens =
        wide && cell_cost_in_pairs * cells(*wide) < distant * double(sources.size()) && cells(*wide) < room / 2;
    const std::optional<Region>& region = widens ? wide : near;
    if (!region) return;
    if (cells(*region) > room) throw OutOfMemory("-near_field: there is too little memory to extend the lattice");
    margin_ = widens ? wide_margin : near_margin;
    on_lattice_.emplace(sources, setting.box, *region, setting.method, threads);
  }

  NearField at(const Vec3& r) const {
    const Vec3 point = in_cells(r);
    if (on_lattice_ && gap_to_box(point) < margin_) return on_lattice_->at(point);
    const double k = setting_.method.lattice.k;
    NearField sum;
    for (const Source& source : sources_) {
      const Vec3 offset = elementwise(point - to_real(source.cell), setting_.method.lattice.sides);
      const auto f = spherical_wave_derivatives<3>(k, length(offset));
      sum += {point_factors(f, k, 0).at(offset) * source.dipole, Complex{0, -k} * f[1] * cross(offset, source.dipole)};
    }
    return sum;
  }

 private:
  Vec3 in_cells(const Vec3& r) const {
    const Vec3& sides = setting_.method.lattice.sides;
    return middle_ + Vec3{r.x / sides.x, r.y / sides.y, r.z / sides.z};
  }
  double gap_to_box(const Vec3& point) const {
    const Vec3 offset = point - middle_;
    return std::max({std::abs(offset.x) - middle_.x, std::abs(offset.y) - middle_.y, std::abs(offset.z) - middle_.z});
  }

  const DirectFieldSetting& setting_;
  std::span<const Source> sources_;
  Vec3 middle_;
  double margin_ = 0;
  std::optional<LatticeField> on_lattice_;
};

}  // namespace

void add_direct_field(const DirectFieldSetting& setting, std::span<const Source> sources, std::span<const Vec3> points,
                      std::span<NearField> fields, Threads& threads) {
  const DirectField direct(setting, sources, points, threads);
  threads.for_ranges(std::ssize(points), 16, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      if (points[i].z < setting.floor) continue;
      fields[i] = direct.at(points[i]) += fields[i];
    }
  });
}

}  // namespace aureole
