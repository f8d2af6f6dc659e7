#include "system/beam_source.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "observables/ring_sums.hpp"
#include "physics/beam_spectrum.hpp"

namespace aureole {
namespace {

BeamSpectrum spectrum_of(const Problem& problem) {
  const LightConfig& light = problem.config.light;
  const double m = incident_flux(problem);
  return {light.beam, 2 * pi * m / light.wavelength, m * light.host_index};
}

/// A beam's own axes, with x along this polarization.
struct BeamAxes {
  BeamAxes(const Frame& frame, Polarization part)
      : x(frame.polarization(part)), y(cross(frame.direction, x)), z(frame.direction) {}
  Vec3 own(const Vec3& v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
  CVec3 outer(const CVec3& v) const { return v.x * x + v.y * y + v.z * z; }
  Vec3 x, y, z;
};

std::vector<IncidentRing> bessel_rings(const Problem& problem, const Frame& frame, Polarization polarization,
                                       const Reach& reach) {
  const Beam& beam = problem.config.light.beam;
  const bool is_upright = Symmetry::is_zero(frame.direction.x) && Symmetry::is_zero(frame.direction.y);
  const double sine = std::sin(beam.cone_angle), cosine = std::cos(beam.cone_angle);
  const double radians = problem.particle.lattice.k * incident_flux(problem) * sine *
                         (is_upright ? reach.lateral : std::hypot(reach.lateral, reach.vertical));
  // A tilted cone may cross a critical angle or a resonance, where equal steps converge slowly.
  constexpr int least_steps = 12, tilted_steps = 1024;
  const Index steps = round_up(
      Index(radians + 6 * std::cbrt(radians)) + std::abs(beam.vorticity) + (is_upright ? least_steps : tilted_steps),
      4);
  std::vector<IncidentRing> rings;
  for (Index j = 0; j < steps; ++j) {
    const Complex across = cis(2 * pi * double(j) / double(steps));
    const Vec3 outward = across.real() * frame.e_x + across.imag() * frame.e_y;
    IncidentWave wave{sine * outward + cosine * frame.direction, {}, frame.centre};
    for (const auto& [part, share] : parts_of(problem, polarization)) {
      const BeamAxes axes(frame, part);
      const Complex phase = part == Polarization::y ? cis(pi / 2 * beam.vorticity) : 1;
      const CVec3 own = beam.on_cone(std::atan2(dot(outward, axes.y), dot(outward, axes.x)));
      wave.polarization = wave.polarization + phase * share / double(steps) * axes.outer(own);
    }
    if (!problem.background->is_uniform() && wave.direction.z * frame.direction.z <= 0) continue;
    if (rings.empty() || !is_upright) rings.emplace_back();
    rings.back().push_back(wave);
  }
  return rings;
}

class BeamSource final : public Source {
 public:
  BeamSource(Problem& problem, const Frame& frame, Polarization polarization)
      : problem_(problem), frame_(frame), polarization_(polarization), stored_(at_voxels({})) {}

  Vector field() const override { return problem_.space.clone(stored_); }
  Vector gradient(int axis) const override { return at_voxels(axis); }

  NearField at(const Vec3& point) const override {
    NearField field;
    add_fields({&point, 1}, {&field, 1}, problem_.context.threads);
    return field;
  }

  void add_fields(std::span<const Vec3> points, std::span<NearField> fields, Threads& threads) const override {
    add_fields(points, fields, {}, threads);
  }

 private:
  /// The field, or its derivative along an axis.
  Vector at_voxels(std::optional<int> axis) const {
    const Voxels& voxels = problem_.particle.voxels;
    std::vector<Vec3> points(voxels.count);
    voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) {
      points[i] = voxels.position(cell, problem_.particle.lattice.sides);
    });
    std::vector<NearField> fields(points.size());
    add_fields(points, fields, axis, problem_.context.threads);
    return problem_.sample([&](Index i, const Vec3&) { return fields[i].electric; });
  }

  void add_fields(std::span<const Vec3> points, std::span<NearField> fields, std::optional<int> axis,
                  Threads& threads) const {
    const Stack& stack = problem_.background->stack();
    // All ranks must take the same waves for their voxels, so the whole box counts.
    const Vec3 corner = problem_.particle.voxels.position({}, problem_.particle.lattice.sides);
    Reach reach{std::hypot(corner.x, corner.y), -corner.z};
    std::map<int, std::vector<Index>> by_medium;
    for (Index i = 0; i < std::ssize(points); ++i) {
      const Vec3& r = points[i];
      reach = {std::max(reach.lateral, std::sqrt(r.x * r.x + r.y * r.y)), std::max(reach.vertical, std::abs(r.z))};
      if (const int medium = stack.medium_at(r.z); medium <= stack.last()) by_medium[medium].push_back(i);
    }
    const std::vector<IncidentRing> rings = incident_rings(problem_, frame_, polarization_, reach);
    for (const auto& [medium, numbers] : by_medium) {
      if (medium == stack.own()) {
        add_waves(rings, medium, {false, true}, 0, axis, Columns(points, numbers, 0), fields, threads);
        continue;
      }
      for (const bool rising : {false, true}) {  // each from the face that it leaves, in case it decays quickly
        const double face = stack.media()[medium].origin(rising);
        add_waves(rings, medium, {rising}, face, axis, Columns(points, numbers, -face), fields, threads);
      }
    }
  }

  /// The heights of the targets are from `level`.
  void add_waves(std::span<const IncidentRing> rings, int medium, std::initializer_list<bool> ways, double level,
                 std::optional<int> axis, const Columns& targets, std::span<NearField> fields, Threads& threads) const {
    const Stack& stack = problem_.background->stack();
    const double k = problem_.particle.lattice.k, entering = k * incident_flux(problem_);
    std::vector<std::pair<const IncidentRing*, bool>> present;
    std::size_t most = 1;
    for (const IncidentRing& ring : rings) {
      const DressedWave first(stack, k, ring.front());
      for (const bool rising : ways) {
        if (first.has(medium, rising)) present.emplace_back(&ring, rising);
      }
      most = std::max(most, ring.size());
    }
    const auto make = [&](Index i) {
      const auto& [ring, rising] = present[i];
      const double sine = std::hypot(ring->front().direction.x, ring->front().direction.y);
      RingField field{{entering * sine, 0, {}}, Matrix(std::ssize(*ring), RingField::width)};
      for (Index j = 0; const IncidentWave& incident : *ring) {
        PlaneWave wave = DressedWave(stack, k, incident).wave(medium, rising, level);
        if (axis) wave.amplitude = imaginary_unit * wave.wavevector[*axis] * wave.amplitude;
        const NearField value = field_of(wave, k, {});
        std::copy_n(&value.electric.x, 3, &field.waves(j, 0));
        std::copy_n(&value.magnetic.x, 3, &field.waves(j++, 3));
        field.ring.kz = wave.wavevector.z;
        field.ring.turns.push_back(sine > 0 ? Complex{incident.direction.x, incident.direction.y} / sine : 1);
      }
      return field;
    };
    if (present.empty()) return;
    add_rings({std::ssize(present), Index(most), entering, make}, targets, fields, problem_.far_field.sampling.kernels,
              threads);
  }

  Problem& problem_;
  Frame frame_;
  Polarization polarization_;
  Vector stored_;
};

}  // namespace

std::vector<IncidentRing> incident_rings(const Problem& problem, const Frame& frame, Polarization polarization,
                                         Reach reach, std::optional<double> edge) {
  const BeamKind kind = problem.config.light.beam.kind;
  if (kind == BeamKind::plane || kind == BeamKind::condenser) return {{incident_wave(problem, frame, polarization)}};
  const Stack& stack = problem.background->stack();
  reach.lateral += std::hypot(frame.centre.x, frame.centre.y);
  reach.vertical += std::abs(frame.centre.z) + 2 * stack.longest_way();
  if (kind == BeamKind::bessel) return bessel_rings(problem, frame, polarization, reach);

  const BeamSpectrum spectrum = spectrum_of(problem);
  reach.lateral += spectrum.reach() / problem.particle.scale.side;
  reach.vertical += spectrum.reach() / problem.particle.scale.side * std::hypot(frame.direction.x, frame.direction.y);
  std::vector<double> kinks;
  if (const double sine = edge.value_or(Stack::unbounded) / incident_flux(problem); sine < 1)
    kinks = {std::asin(sine), pi - std::asin(sine)};
  const auto parts = parts_of(problem, polarization);
  std::vector<IncidentRing> rings;
  // The rule's directions lead back to where the light comes from.
  for (const DirectionRing& back :
       direction_rings(stack, problem.particle.lattice.k, {-frame.direction, 0, spectrum.rim()}, reach, kinks)) {
    if (!stack.is_uniform() && back.cosine * frame.direction.z >= 0) continue;
    IncidentRing& ring = rings.emplace_back();
    for (std::size_t j = 0; j < back.turns.size(); ++j) {
      IncidentWave& wave = ring.emplace_back(-back.direction(j), CVec3{}, frame.centre);
      for (const auto& [part, share] : parts) {
        const BeamAxes axes(frame, part);
        wave.polarization =
            wave.polarization + back.weights[j] * share * axes.outer(spectrum.at(axes.own(wave.direction)));
      }
    }
  }
  return rings;
}

std::unique_ptr<Source> make_beam_source(Problem& problem, const Frame& frame, Polarization polarization) {
  return std::make_unique<BeamSource>(problem, frame, polarization);
}

double beam_area(const Problem& problem) {
  const BeamKind kind = problem.config.light.beam.kind;
  return kind == BeamKind::focus || kind == BeamKind::gaussian ? spectrum_of(problem).area() : 1;
}

}  // namespace aureole
