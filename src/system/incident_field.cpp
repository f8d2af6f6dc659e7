#include "system/incident_field.hpp"

namespace aureole {
namespace {

/// The shares of the Y and X polarizations.
std::vector<std::pair<Polarization, Complex>> parts_of(const Problem& problem, Polarization polarization) {
  if (polarization != Polarization::given) return {{polarization, 1}};
  const auto& [x, y] = problem.config.light.jones.value();
  return {{Polarization::y, y}, {Polarization::x, x}};
}

}  // namespace

std::vector<PlaneWave> plane_waves(const Problem& problem, const Frame& frame, Polarization polarization, bool below) {
  const double k = problem.particle.lattice.k;
  const auto& substrate = problem.plan.substrate;
  std::vector<PlaneWave> waves;
  for (const auto& [part, share] : parts_of(problem, polarization)) {
    const Vec3 &a = frame.direction, &e = frame.polarization(part);
    std::vector<PlaneWave> unit{{cis(-k * dot(a, frame.centre)) * e, to_complex(k * a)}};
    if (substrate)
      unit = below ? waves_below(*substrate, k, a, e, frame.centre) : waves_above(*substrate, k, a, e, frame.centre);
    for (const PlaneWave& wave : unit) waves.push_back({share * wave.amplitude, wave.wavevector});
  }
  return waves;
}

CVec3 dipole_moment(const Problem& problem, const Frame& frame) {
  return to_complex(1 / cube(problem.particle.lattice.k) * frame.direction);
}

FieldFunction incident_field(const Problem& problem, const Frame& frame, Polarization polarization) {
  const Beam& beam = problem.config.light.beam;
  const Lattice& lattice = problem.particle.lattice;
  if (beam.kind == BeamKind::dipole) {
    return [direct = make_interaction(problem.plan.interaction, lattice), moment = dipole_moment(problem, frame),
            source = frame.centre](const Vec3& r) {
      if (length(r - source) < 1e-9)
        throw Error(
            "-beam dipole: the source is at a voxel's centre or a point of the field; move it with -beam_center");
      return direct.at(r - source) * moment;
    };
  }
  const double side = problem.particle.scale.side;
  Frame in_user_units = frame;
  in_user_units.centre = side * frame.centre;
  return [&beam, k = lattice.k / side, side, in_user_units, parts = parts_of(problem, polarization)](const Vec3& r) {
    CVec3 sum;
    for (const auto& [part, share] : parts) sum = sum + share * profile_field(beam, k, in_user_units, part, side * r);
    return sum;
  };
}

IncidentField::IncidentField(Problem& problem, const Frame& frame, Polarization polarization)
    : space_(problem.space), timer_(problem.context.timer) {
  const PhaseTimer::Scope scope(timer_, Phase::fields);
  const Particle& particle = problem.particle;
  const BeamKind kind = problem.config.light.beam.kind;
  if (kind == BeamKind::plane) {
    for (const PlaneWave& wave : plane_waves(problem, frame, polarization))
      waves_.push_back(separate(wave, particle.voxels, particle.lattice.sides));
  } else if (kind == BeamKind::read) {
    stored_ = problem.upload(problem.given_beams.at(std::size_t(polarization)));
  } else {
    const FieldFunction direct = incident_field(problem, frame, polarization);
    const FieldFunction reflected = problem.plan.substrate ? reflected_dipole(problem, frame) : nullptr;
    stored_ = problem.sample([&](Index, const Vec3& r) { return reflected ? direct(r) + reflected(r) : direct(r); });
  }
}

FieldFunction IncidentField::reflected_dipole(Problem& problem, const Frame& frame) {
  const Particle& particle = problem.particle;
  const Vec3 source = frame.centre, corner = particle.voxels.position({}, particle.lattice.sides);
  const CVec3 moment = dipole_moment(problem, frame);
  const double lift = source.z + 2 * problem.plan.substrate.value().depth;  // adding z gives the sum of the two heights
  const double widest = std::hypot(std::abs(source.x) - corner.x, std::abs(source.y) - corner.y) + 1e-9;
  self_reflection_ =
      dot(moment, reflect(problem.convolutions.reflection(lift + source.z, 1, 0)({0, 0, lift + source.z}), moment));
  return
      [=, reflection = problem.convolutions.reflection(lift + corner.z, particle.grid.box.z, widest)](const Vec3& r) {
        return reflect(reflection({r.x - source.x, r.y - source.y, r.z + lift}), moment);
      };
}

Vector IncidentField::field() const {
  if (waves_.empty()) return space_.clone(stored_);
  const PhaseTimer::Scope scope(timer_, Phase::fields);
  Vector field = space_.make(Precision::fp64);
  space_.fill(waves_, field);
  return field;
}

}  // namespace aureole
