#include "system/source.hpp"

#include "system/beam_source.hpp"
#include "system/electron.hpp"

namespace aureole {

void Source::add_fields(std::span<const Vec3> points, std::span<NearField> fields, Threads& threads) const {
  threads.for_ranges(std::ssize(points), 256, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) fields[i] += at(points[i]);
  });
}

std::vector<std::pair<Polarization, Complex>> parts_of(const Problem& problem, Polarization polarization) {
  if (polarization != Polarization::given) return {{polarization, 1}};
  const auto& [x, y] = problem.config.light.jones.value();
  return {{Polarization::y, y}, {Polarization::x, x}};
}

IncidentWave incident_wave(const Problem& problem, const Frame& frame, Polarization polarization) {
  IncidentWave wave{frame.direction, {}, frame.centre};
  for (const auto& [part, share] : parts_of(problem, polarization))
    wave.polarization = wave.polarization + share * frame.polarization(part);
  return wave;
}

namespace {

class PlaneWaveSource final : public Source {
 public:
  PlaneWaveSource(Problem& problem, const Frame& frame, Polarization polarization) : problem_(problem) {
    const IncidentWave incident = incident_wave(problem, frame, polarization);
    waves_ = problem.background->dressed_wave(incident);
    if (!problem.background->is_uniform())
      elsewhere_.emplace(problem.background->stack(), problem.particle.lattice.k, incident);
    for (const PlaneWave& wave : waves_) factors_.push_back(separated(wave));
  }

  /// It is made anew each time, which is as fast as a copy and holds no memory.
  Vector field() const override { return sum_of(factors_); }

  Vector gradient(int axis) const override {
    std::vector<SeparableField> derivatives;
    derivatives.reserve(waves_.size());
    for (const auto& [amplitude, wavevector] : waves_)
      derivatives.push_back(separated({imaginary_unit * wavevector[axis] * amplitude, wavevector}));
    return sum_of(derivatives);
  }

  NearField at(const Vec3& point) const override {
    const double k = problem_.particle.lattice.k;
    const Stack& stack = problem_.background->stack();
    NearField sum;
    if (const int medium = stack.medium_at(point.z); medium != stack.own()) {
      for (const bool rising : {false, true}) {
        if (elsewhere_.value().has(medium, rising))
          sum += field_of(elsewhere_->wave(medium, rising, point.z), k, {point.x, point.y, 0});
      }
      return sum;
    }
    for (const PlaneWave& wave : waves_) sum += field_of(wave, k, point);
    return sum;
  }

 private:
  SeparableField separated(const PlaneWave& wave) const {
    return separate(wave, problem_.particle.voxels, problem_.particle.lattice.sides);
  }
  Vector sum_of(const std::vector<SeparableField>& waves) const {
    const PhaseTimer::Scope scope(problem_.context.timer, Phase::fields);
    Vector sum = problem_.space.make(Precision::fp64);
    problem_.space.fill(waves, sum);
    return sum;
  }

  Problem& problem_;
  std::vector<PlaneWave> waves_;  // in the particle's medium
  std::optional<DressedWave> elsewhere_;
  std::vector<SeparableField> factors_;
};

using FieldFunction = std::function<CVec3(const Vec3&)>;

/// A field with a formula in the particle's medium. Its derivatives are central differences, good to about 1e-9.
class FormulaSource : public Source {
 public:
  /// `reflected`, if there is one, is added at the voxels.
  FormulaSource(Problem& problem, FieldFunction direct, const FieldFunction& reflected = {})
      : problem_(problem),
        direct_(std::move(direct)),
        step_(std::min(3e-5 / problem.particle.lattice.k, 1e-2)),
        stored_(
            problem.sample([&](Index, const Vec3& r) { return reflected ? direct_(r) + reflected(r) : direct_(r); })) {}

  Vector field() const override { return problem_.space.clone(stored_); }
  Vector gradient(int axis) const override {
    return problem_.sample([&](Index, const Vec3& r) { return derivative(r, axis); });
  }
  NearField at(const Vec3& point) const override {
    if (const Stack& stack = problem_.background->stack(); stack.medium_at(point.z) != stack.own()) return {};
    const CVec3 curl_of_e = curl([&](int axis) { return derivative(point, axis); });
    return {direct_(point), Complex{0, -1 / problem_.particle.lattice.k} * curl_of_e};
  }

 private:
  CVec3 derivative(const Vec3& r, int axis) const {
    Vec3 shift;
    shift[axis] = step_;
    return 0.5 / step_ * (direct_(r + shift) - direct_(r - shift));
  }

  Problem& problem_;
  FieldFunction direct_;
  double step_;
  Vector stored_;
};

/// A Gaussian or Bessel beam.
FieldFunction beam_field(const Problem& problem, const Frame& frame, Polarization polarization) {
  const double side = problem.particle.scale.side;
  Frame in_user_units = frame;
  in_user_units.centre = side * frame.centre;
  return [&beam = problem.config.light.beam, k = problem.particle.lattice.k / side, side, in_user_units,
          parts = parts_of(problem, polarization)](const Vec3& r) {
    CVec3 sum;
    for (const auto& [part, share] : parts) sum = sum + share * profile_field(beam, k, in_user_units, part, side * r);
    return sum;
  };
}

class DipoleSource final : public FormulaSource {
 public:
  DipoleSource(Problem& problem, const Emitter& emitter)
      : FormulaSource(problem, direct_field(problem, emitter), reflected_field(problem, emitter)),
        problem_(problem),
        emitter_(emitter) {
    if (problem.background->is_uniform()) return;
    const Vec3& place = emitter.position;
    const ReturnedTensor returned =
        problem.background->tensor({{2 * place.z, 1, 1}, {0, 1, 1}, 0}, problem.context.threads);
    emitter_.self_reflection = dot(emitter.moment, returned.field(place, place, emitter.moment));
  }

  Vector gradient(int axis) const override {
    Vector sum = FormulaSource::gradient(axis);
    if (problem_.background->is_uniform()) return sum;
    const ReturnedTensor slope = tensor_derivative(*problem_.background, pairs_with(problem_.particle, emitter_), axis,
                                                   problem_.context.threads);
    const Vector returned =
        problem_.sample([&](Index, const Vec3& r) { return slope.field(r, emitter_.position, emitter_.moment); });
    problem_.space.run(Pass().set(sum, sum + returned));
    return sum;
  }

  std::optional<Emitter> emitter() const override { return emitter_; }

 private:
  static FieldFunction direct_field(const Problem& problem, const Emitter& emitter) {
    // The band-limited tensor would add ripples of the grid's shortest period, which fall off only as 1/r.
    const InteractionModel& own = problem.plan.interaction;
    const InteractionModel model = own.kind == InteractionKind::band_limited ? InteractionModel{} : own;
    return [green = make_interaction(model, problem.particle.lattice), emitter](const Vec3& r) {
      if (length(r - emitter.position) < 1e-9)
        throw Error(
            "-beam dipole: the source is at a voxel's centre or a point of the field; move it with -beam_center");
      return green.at(r - emitter.position) * emitter.moment;
    };
  }

  static PairDomain pairs_with(const Particle& particle, const Emitter& emitter) {
    const Vec3 source = emitter.position, corner = particle.voxels.position({}, particle.lattice.sides);
    const auto heights = [&](double shift) {
      return Heights{corner.z + shift, particle.lattice.sides.z, particle.grid.box.z};
    };
    return {heights(source.z), heights(-source.z),
            std::hypot(std::abs(source.x) - corner.x, std::abs(source.y) - corner.y) + 1e-9};
  }

  static FieldFunction reflected_field(Problem& problem, const Emitter& emitter) {
    if (problem.background->is_uniform()) return {};
    return [emitter,
            returned = problem.background->tensor(pairs_with(problem.particle, emitter), problem.context.threads)](
               const Vec3& r) { return returned.field(r, emitter.position, emitter.moment); };
  }

  Problem& problem_;
  Emitter emitter_;
};

class StoredSource final : public Source {
 public:
  StoredSource(Space& space, Vector field) : space_(space), stored_(std::move(field)) {}

  Vector field() const override { return space_.clone(stored_); }
  Vector gradient(int /*axis*/) const override { throw Error("a field given at the voxels has no known gradient"); }
  NearField at(const Vec3& /*point*/) const override { throw Error("a field given at the voxels is known only there"); }

 private:
  Space& space_;
  Vector stored_;
};

}  // namespace

std::unique_ptr<Source> make_source(Problem& problem, Vector field) {
  return std::make_unique<StoredSource>(problem.space, std::move(field));
}

std::unique_ptr<Source> make_source(Problem& problem, const Frame& frame, Polarization polarization) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  switch (problem.config.light.beam.kind) {
    case BeamKind::condenser:
    case BeamKind::plane: return std::make_unique<PlaneWaveSource>(problem, frame, polarization);
    case BeamKind::read: return make_source(problem, problem.upload(problem.given_beams.at(std::size_t(polarization))));
    case BeamKind::electron: return std::make_unique<FormulaSource>(problem, electron_field(problem, frame));
    case BeamKind::dipole: {
      const CVec3 moment = to_complex(1 / cube(problem.particle.lattice.k) * frame.direction);
      return std::make_unique<DipoleSource>(problem, Emitter{frame.centre, moment, 0});
    }
    case BeamKind::focus: return make_beam_source(problem, frame, polarization);
    default:
      if (!problem.background->is_uniform()) return make_beam_source(problem, frame, polarization);
      return std::make_unique<FormulaSource>(problem, beam_field(problem, frame, polarization));
  }
}

double incident_flux(const Problem& problem) {
  if (const BeamKind kind = problem.config.light.beam.kind; kind == BeamKind::dipole || kind == BeamKind::read)
    return 1;
  return problem.background->index_towards(-problem.plan.frame.direction).real();
}

}  // namespace aureole
