#include "results/laboratory.hpp"

#include "results/adjoint.hpp"
#include "results/scattering_integrals.hpp"

namespace aureole {

LaboratoryView::LaboratoryView(const Solution& solution) : solution_(solution) {
  const Frame& frame = solution.frame;
  const Vec3 &azimuth = solution.problem.plan.laboratory.azimuth, across = cross(frame.up, frame.azimuth);
  axes_ = {azimuth.x * frame.azimuth - azimuth.y * across, azimuth.y * frame.azimuth + azimuth.x * across, frame.up};
}

Frame LaboratoryView::light() const {
  Frame frame = solution_.frame;
  for (Vec3* v : {&frame.direction, &frame.e_x, &frame.e_y, &frame.up, &frame.azimuth, &frame.centre})
    *v = components(*v);
  return frame;
}

std::vector<CVec3> LaboratoryView::amplitudes(std::span<const Vec3> directions, bool total) const {
  const FarField& far_field = solution_.problem.far_field;
  std::vector<Vec3> turned;
  turned.reserve(directions.size());
  for (const Vec3& n : directions) turned.push_back(in_particle(n));
  std::vector<CVec3> all = far_field.amplitudes(solution_.dipoles(), turned);
  if (const std::optional<Emitter> emitter = solution_.light->emitter(); total && emitter) {
    const std::vector<CVec3> own = far_field.amplitudes(emitter->position, emitter->moment, turned);
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = all[i] + own[i];
  }
  for (CVec3& amplitude : all) amplitude = components(amplitude);
  return all;
}

std::vector<double> LaboratoryView::intensities(std::span<const Vec3> directions, bool total) const {
  return scattered_intensities(solution_.problem, directions, amplitudes(directions, total));
}

void LaboratoryView::add_intensities(Adjoint& adjoint, SphereNodes nodes, bool total) const {
  std::vector<CVec3> far = amplitudes(nodes.directions, total);
  for (CVec3& amplitude : far) amplitude = in_particle(amplitude);
  for (Vec3& n : nodes.directions) n = in_particle(n);
  adjoint.add_intensities(nodes.directions, far, nodes.weights);
}

Reach LaboratoryView::reach() const {
  const Problem& problem = solution_.problem;
  const Vec3 corner = problem.particle.voxels.position({}, problem.particle.lattice.sides);
  Reach reach{0, 0};
  const auto include = [&](const Vec3& point) {
    const Vec3 r = components(point);
    reach = {std::max(reach.lateral, std::hypot(r.x, r.y)), std::max(reach.vertical, std::abs(r.z))};
  };
  for (const Vec3& signs : {Vec3{1, 1, 1}, {-1, 1, 1}, {1, -1, 1}, {1, 1, -1}}) include(elementwise(signs, corner));
  if (const std::optional<Emitter> emitter = solution_.light->emitter()) include(emitter->position);
  reach.vertical += 2 * problem.background->stack().longest_way();
  return reach;
}

double LaboratoryView::free_power() const {
  const Particle& particle = solution_.problem.particle;
  return 8 * pi / 3 * square(particle.scale.side / particle.lattice.k);
}

}  // namespace aureole
