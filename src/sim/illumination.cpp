#include "sim/illumination.hpp"

namespace aureole {

Illumination::Illumination(Problem& problem, const Frame& frame, Polarization polarization)
    : space_(problem.space), timer_(problem.context.timer) {
  const PhaseTimer::Scope scope(timer_, Phase::fields);
  const Particle& particle = problem.particle;
  const Beam& beam = problem.config.light.beam;
  const double k = particle.lattice.k;
  if (beam.kind == BeamKind::plane) {
    const Vec3 &a = frame.direction, &e = frame.polarization(polarization);
    const auto& substrate = problem.plan.substrate;
    const std::vector<PlaneWave> waves =
        substrate ? waves_above(*substrate, k, a, e, frame.centre)
                  : std::vector<PlaneWave>{{cis(-k * dot(a, frame.centre)) * e, to_complex(k * a)}};
    for (const PlaneWave& wave : waves) waves_.push_back(separate(wave, particle.voxels, particle.lattice.sides));
  } else if (beam.kind == BeamKind::read) {
    stored_ = problem.upload(problem.given_beams.at(std::size_t(polarization)));
  } else if (beam.kind == BeamKind::dipole) {
    stored_ = dipole_field(problem, frame);
  } else {
    const double side = particle.scale.side;
    Frame in_user_units = frame;
    in_user_units.centre = side * frame.centre;
    stored_ = problem.sample(
        [&](Index, const Vec3& r) { return profile_field(beam, k / side, in_user_units, polarization, side * r); });
  }
}

Vector Illumination::dipole_field(Problem& problem, const Frame& frame) {
  const Particle& particle = problem.particle;
  const Vec3& source = frame.centre;
  const CVec3 moment = to_complex(1 / cube(particle.lattice.k) * frame.direction);
  const Interaction direct = make_interaction(problem.plan.interaction, particle.lattice);
  Reflection reflection;
  double source_height = 0;  // plus the surface's depth, so that adding z gives the sum of heights
  if (const auto& substrate = problem.plan.substrate) {
    source_height = source.z + 2 * substrate->depth;
    const Vec3 corner = particle.voxels.position({}, particle.lattice.sides);
    const double widest = std::hypot(std::abs(source.x) - corner.x, std::abs(source.y) - corner.y) + 1e-9;
    reflection = problem.couplings.reflection(source_height + corner.z, particle.grid.box.z, widest);
    const double own = source_height + source.z;
    self_reflection_ = dot(moment, reflect(problem.couplings.reflection(own, 1, 0)({0, 0, own}), moment));
  }
  return problem.sample([&](Index, const Vec3& r) {
    const Vec3 offset = r - source;
    if (length(offset) < 1e-9)
      throw Error("-beam dipole: the source is at the centre of a voxel; move it with -beam_center");
    const CVec3 field = direct.at(offset) * moment;
    return reflection ? field + reflect(reflection({offset.x, offset.y, r.z + source_height}), moment) : field;
  });
}

Vector Illumination::field() const {
  if (waves_.empty()) return space_.clone(stored_);
  const PhaseTimer::Scope scope(timer_, Phase::fields);
  Vector field = space_.make(Precision::full);
  space_.fill(waves_, field);
  return field;
}

}  // namespace aureole
