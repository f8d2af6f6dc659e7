#include "sim/excitation.hpp"

#include "sim/cross_sections.hpp"

namespace aureole {
namespace {

Complex root(Complex alpha, Complex /*volume_chi*/) { return std::sqrt(alpha); }

/// The parity of a plane wave, and so of all that the solver makes from it, where the particle has a mirror plane.
Parity field_parity(const Problem& problem, const Frame& frame, Polarization polarization) {
  const Config& config = problem.config;
  if (config.particle.symmetry == SymmetryUse::ignore || polarization == Polarization::given ||
      config.light.beam.kind != BeamKind::plane || config.solver.initial_field == InitialField::read)
    return {};
  const Vec3& e = frame.polarization(polarization);
  const auto along = [&](bool mirrors, int axis) {
    if (!mirrors || !Symmetry::is_zero(frame.direction[axis])) return 0;
    return Symmetry::is_zero(e[axis]) ? 1 : Symmetry::is_zero(e[1 - axis]) && Symmetry::is_zero(e.z) ? -1 : 0;
  };
  return {along(problem.particle.mirrors_x, 0), along(problem.particle.mirrors_y, 1)};
}

class ScaledMatrix final : public Operator {
 public:
  ScaledMatrix(const Problem& problem, std::shared_ptr<Convolution> interaction, std::optional<Complex> uniform,
               const Blocks& roots, Parity parity)
      : space_(problem.space),
        cancelled_(problem.cancelled),
        parity_(parity),
        interaction_(std::move(interaction)),
        uniform_(uniform),
        roots_(roots) {}

  void apply(const Vector& x, Vector& y) override {
    if (cancelled_ != nullptr && *cancelled_) throw Cancelled();
    if (uniform_) return interaction_->apply_mirrored(x, y, -*uniform_, &x, parity_);
    space_.multiply(roots_, x, y, 1, nullptr);
    interaction_->apply_mirrored(y, y, 1, nullptr, parity_);
    space_.multiply(roots_, y, y, -1, &x);
  }

 private:
  Space& space_;
  const std::atomic<bool>* cancelled_;
  Parity parity_;
  std::shared_ptr<Convolution> interaction_;
  std::optional<Complex> uniform_;
  const Blocks& roots_;
};

/// One circulant inverse, or the sum of several, each confined to its own domains.
class CirculantInverse final : public Operator {
 public:
  CirculantInverse(Problem& problem, Preconditioner kind, Precision precision, Parity parity)
      : space_(problem.space), parity_(parity) {
    const auto media = reference_media(problem.plan, kind);
    for (std::size_t i = 0; i < media.size(); ++i) {
      parts_.push_back({problem.couplings.circulant(media[i], precision), {}});
      if (media[i].domains.empty()) return;
      std::vector<Sym3> mask;
      const Particle& particle = problem.particle;
      for (std::size_t material = 0; material < particle.indices.size() + particle.cuts.size(); ++material)
        mask.push_back(Sym3::scalar(media[i].domains[particle.domain_of(int(material))] ? 1 : 0));
      parts_.back().mask = space_.make_blocks(mask, precision);
    }
    scratch_ = space_.make(precision);
  }

  void apply(const Vector& x, Vector& y) override {
    if (!scratch_.storage) return parts_.front().inverse->apply_mirrored(x, y, 1, nullptr, parity_);
    const Vector* sum = nullptr;
    for (const auto& [inverse, mask] : parts_) {
      space_.multiply(mask, x, scratch_, 1, nullptr);
      inverse->apply_mirrored(scratch_, scratch_, 1, nullptr, parity_);
      space_.multiply(mask, scratch_, y, 1, sum);
      sum = &y;
    }
  }

 private:
  struct Part {
    std::shared_ptr<Convolution> inverse;
    Blocks mask;
  };
  Space& space_;
  Parity parity_;
  std::vector<Part> parts_;
  Vector scratch_;
};

/// Multiplies a wave along +z by the phase that it gains in the voxels below, and in half of its own.
void add_wkb_phase(const Problem& problem, std::vector<Complex>& field) {
  const Particle& particle = problem.particle;
  const Voxels& voxels = particle.voxels;
  Communicator& ranks = problem.context.ranks;
  std::vector<Complex> below(2 * voxels.box.x * voxels.box.y);  // by column, for the x and y components
  const auto bytes = std::as_writable_bytes(std::span(below));
  const auto link = ranks.size() > 1 ? ranks.transfers() : nullptr;
  if (!ranks.is_root()) link->receive(ranks.rank() - 1, 0, bytes);
  if (link) link->wait();
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int material) {
    for (int c = 0; c < 2; ++c) {
      const Complex own =
          particle.lattice.k * particle.lattice.sides.z * (particle.indices[particle.domain_of(material)][c] - 1.0);
      Complex& path = below[2 * (cell.y * voxels.box.x + cell.x) + c];
      field[3 * i + c] *= cis(path + own / 2.0);
      path += own;
    }
  });
  if (ranks.rank() + 1 < ranks.size()) link->send(ranks.rank() + 1, 0, bytes);
  if (link) link->wait();
}

}  // namespace

Excitation::Excitation(Problem& problem, const Frame& frame, Polarization polarization)
    : frame(frame),
      polarization(polarization),
      response(problem.plan, frame, polarization),
      light(problem, frame, polarization),
      parity(field_parity(problem, frame, polarization)),
      solver(problem.plan.solver),
      problem_(problem),
      checks_shares_(solver.tactics.size() > 1) {}

Excitation::Excitation(Problem& problem, Vector incident, Parity parity, double tolerance)
    : frame(problem.plan.frame),
      polarization(Polarization::y),
      response(problem.plan, frame, polarization),
      light(problem, std::move(incident)),
      parity(parity),
      solver(problem.plan.solver),
      problem_(problem) {
  solver.tolerance = tolerance;
}

Vector Excitation::weighted(Vector x, const Response::Function& f) const {
  problem_.space.multiply(problem_.space.make_blocks(response.blocks(f), Precision::full), x, x, 1, nullptr);
  return x;
}

Vector Excitation::right_side() {
  Vector b = light.field();
  problem_.space.multiply(roots(Precision::full), b, b, 1, nullptr);
  return b;
}

const Blocks& Excitation::roots(Precision precision) {
  Blocks& blocks = roots_.at(std::size_t(precision));
  if (!blocks.storage) blocks = problem_.space.make_blocks(response.blocks(root), precision);
  return blocks;
}

std::unique_ptr<Operator> Excitation::matrix(Precision precision) {
  return std::make_unique<ScaledMatrix>(problem_, problem_.couplings.interaction(precision), response.uniform(),
                                        roots(precision), parity);
}

std::unique_ptr<Operator> Excitation::preconditioner(Preconditioner kind, Precision precision) {
  return std::make_unique<CirculantInverse>(problem_, kind, precision, parity);
}

Vector Excitation::first_guess() const {
  std::vector<Complex> field;
  if (problem_.config.solver.initial_field == InitialField::read) {
    field = problem_.given_fields.at(std::size_t(polarization));
  } else {
    field = problem_.space.read(light.field());
    add_wkb_phase(problem_, field);
  }
  return weighted(problem_.upload(field),
                  [](Complex alpha, Complex volume_chi) { return alpha == 0.0 ? 0 : volume_chi / std::sqrt(alpha); });
}

SolveReport Excitation::solve(SolverMonitor& monitor, Vector start, const std::function<void(const Vector&)>& keep) {
  const SolverConfig& config = problem_.config.solver;
  Guess guess = problem_.history != nullptr ? Guess::foretold : Guess::given;
  if (!start.storage && (config.initial_field == InitialField::read || config.initial_field == InitialField::wkb))
    start = first_guess();
  if (!start.storage) {
    start = problem_.space.make(Precision::full);
    // Trying x = b costs a product in full precision, more than it saves the default solver.
    guess = config.initial_field == InitialField::incident                                ? Guess::right_side
            : config.initial_field == InitialField::automatic && config.method != nullptr ? Guess::better_of_both
                                                                                          : Guess::zero;
  }
  SolveReport report = aureole::solve(*this, solver, guess, start, monitor);
  // A substrate, a source near by or a second material can weaken a result in ways that the plan did not foresee.
  const bool may_cancel = problem_.plan.substrate || problem_.config.light.beam.kind == BeamKind::dipole ||
                          problem_.particle.indices.size() > 1;
  for (SolverPlan deeper = solver; may_cancel && checks_shares_ && report.converged;) {
    dipoles_ = weighted(problem_.space.clone(start), root);
    deeper.tolerance = tolerance_for_share(weakest_share(problem_, *this), config.tolerance);
    dipoles_ = {};
    if (report.residual < 3 * deeper.tolerance) break;
    monitor.changed_course(fmt::format("a result is weak; going on to a residual of {:.2g}", deeper.tolerance));
    deeper.most_iterations = solver.most_iterations - report.iterations;
    const SolveReport further = aureole::solve(*this, deeper, Guess::given, start, monitor);
    report = {report.iterations + further.iterations, report.products + further.products, further.residual,
              further.residual <= solver.tolerance};
    if (!further.converged) break;
  }
  if (keep) keep(start);
  dipoles_ = weighted(std::move(start), root);
  return report;
}

Vector Excitation::internal_field() {
  // E = P / (V chi), except where there is next to no material: there it is the exciting field.
  const auto is_void = [](Complex volume_chi) { return std::abs(volume_chi) < 1e-9; };
  Space& space = problem_.space;
  Vector field = weighted(space.clone(dipoles_),
                          [&](Complex, Complex volume_chi) { return is_void(volume_chi) ? 0 : 1.0 / volume_chi; });
  const std::vector<Sym3> voids =
      response.blocks([&](Complex, Complex volume_chi) { return is_void(volume_chi) ? 1 : 0; });
  if (problem_.context.ranks.total(double(std::ranges::count_if(voids, [](const Sym3& v) { return v != Sym3{}; }))) ==
      0)
    return field;
  Vector exciting = light.field();
  problem_.couplings.interaction(Precision::full)->apply(dipoles_, exciting, 1, &exciting);
  space.multiply(space.make_blocks(voids, Precision::full), exciting, field, 1, &field);
  return field;
}

}  // namespace aureole
