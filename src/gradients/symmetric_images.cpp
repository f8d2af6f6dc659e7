#include "gradients/symmetric_images.hpp"

#include "shapes/voxel_numbers.hpp"

namespace aureole {

bool has_symmetry(const Problem& problem, SymmetryOperation operation) {
  const Particle& particle = problem.particle;
  if (operation == SymmetryOperation::identity) return true;
  if (operation == SymmetryOperation::mirror_z) return particle.mirrors_z && !problem.plan.substrate;
  return problem.plan.symmetry.quarter_turn && particle.mirrors_x == particle.mirrors_y;
}

Vector image_under(const Problem& problem, SymmetryOperation operation, const Vector& x) {
  if (operation == SymmetryOperation::identity) return problem.space.clone(x);
  const Voxels& voxels = problem.particle.voxels;
  const Int3 last = voxels.box - Int3{1, 1, 1};
  const bool is_mirror = operation == SymmetryOperation::mirror_z;
  const double sense = problem.plan.frame.direction.z > 0 ? 1 : -1;
  const auto source = [&](const Int3& cell) {
    if (is_mirror) return Int3{cell.x, cell.y, last.z - cell.z};
    return sense > 0 ? Int3{last.y - cell.y, cell.x, cell.z} : Int3{cell.y, last.x - cell.x, cell.z};
  };
  VoxelField field = picked(problem.download(x), numbers_among(voxels, voxels, source));
  for (CVec3& v : field) v = is_mirror ? CVec3{v.x, v.y, -v.z} : CVec3{sense * v.y, -sense * v.x, v.z};
  return problem.upload(field);
}

Vector solution_by_symmetry(const Problem& problem, const Vector& incident, std::span<const KnownSolution> known) {
  for (const auto& [source, x, operation] : known) {
    if (!has_symmetry(problem, operation)) continue;
    const Vector image = image_under(problem, operation, source);
    const auto sums = problem.space.run(Pass().dotc(image, incident).dotc(image, image).dotc(incident, incident));
    constexpr double least_overlap = 1 - 1e-6;
    if (std::norm(sums[0]) > least_overlap * sums[1].real() * sums[2].real())
      return problem.space.clone(sums[0] / sums[1] * image_under(problem, operation, x), Precision::fp64);
  }
  return {};
}

}  // namespace aureole
