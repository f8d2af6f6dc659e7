#include "gradients/surface_motion.hpp"

#include "shapes/voxel_numbers.hpp"

namespace aureole {
namespace {

CutVoxel::Shares shares_in(const Particle& particle, const Run* run) {
  const Index domains = std::ssize(particle.indices);
  if (run != nullptr && run->material >= domains) return particle.cuts[run->material - domains].shares;
  CutVoxel::Shares whole{};
  whole.front() = {run == nullptr ? outside : run->material + 1, 1};
  return whole;
}

/// The part of a voxel that goes to other domains.
double part_lost(const CutVoxel::Shares& from, const CutVoxel::Shares& to) {
  double lost = 0;
  for (const auto& [domain, fraction] : from) {
    double kept = 0;
    for (const CutVoxel::Share& share : to) kept += share.domain == domain ? share.fraction : 0;
    if (fraction != 0) lost += std::max(0.0, fraction - kept);
  }
  return lost;
}

}  // namespace

double surface_motion(const Particle& a, const Particle& b) {
  if (!have_one_centre(a.voxels.box, b.voxels.box)) return 1;
  double sum = 0, squares = 0;
  for (const auto& [from, to] : {std::pair{&a, &b}, {&b, &a}}) {
    VoxelFinder finder(to->voxels);
    const Int3 shift = shift_between(from->voxels.box, to->voxels.box);
    for (const Run& run : from->voxels.runs) {
      const CutVoxel::Shares own = shares_in(*from, &run);
      for (Index x = run.x; x < run.x + run.length; ++x) {
        const double change = part_lost(own, shares_in(*to, finder.run_at(Int3{x, run.y, run.z} + shift)));
        sum += change;
        squares += square(change);
      }
    }
  }
  return sum > 0 ? squares / sum : 0;
}

Mat3 matrix_of(const MaterialMatrices& matrices, Index material) {
  const auto& [xx, yy, zz, yz, xz, xy] = static_cast<const std::array<Complex, 6>&>(matrices.symmetric[material]);
  const CVec3 skew = matrices.skew.empty() ? CVec3{} : matrices.skew[material];
  return {{{{xx, xy + skew.z, xz + skew.y}, {xy - skew.z, yy, yz + skew.x}, {xz - skew.y, yz - skew.x, zz}}}};
}

VoxelState::VoxelState(const Particle& particle, const MaterialMatrices& polarizabilities, const Run* run) {
  if (run == nullptr) return;
  polarizability = matrix_of(polarizabilities, run->material);
  if (const Index number = run->material - std::ssize(particle.indices); number >= 0) cut = &particle.cuts[number];
}

CVec3 field_of_moved_surface(const VoxelState& before, const VoxelState& after, const CVec3& exciting,
                             Complex depolarization, double volume) {
  const CutVoxel* cut = before.cut != nullptr ? before.cut : after.cut;
  if (cut == nullptr) return {};
  // The field of a sheet of like voxels, for each unit of their dipole moment.
  Mat3 sheet = Mat3::scalar(depolarization / volume);
  const Facing& facing = cut->facing;
  const std::array<Vec3, 3> axes = facing.is_smooth() ? std::array<Vec3, 3>{facing.normal()} : facing.axes();
  for (int i = 0; i < (facing.is_smooth() ? 1 : 3); ++i)
    sheet = sheet - Mat3::outer(to_complex(4 * pi / volume * facing.weights()[i] * axes[i]), to_complex(axes[i]));
  const CVec3 first_order = (after.polarizability - before.polarizability) * exciting;
  return sheet * (inverse(Mat3::scalar(1) - after.polarizability * sheet) * first_order);
}

}  // namespace aureole
