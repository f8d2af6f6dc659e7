#include "system/solution.hpp"

#include "system/energy_balance.hpp"
#include "system/reversed_system.hpp"

namespace aureole {
namespace {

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

SolveReport solve_system(const Problem& problem, LinearSystem& system, const SolverPlan& plan, Guess guess, Vector& x,
                         SolverMonitor& monitor) {
  if (!problem.reversal) return solve(system, plan, guess, x, monitor);
  ReversedSystem reversed(system, *problem.reversal);
  return solve(reversed, plan, guess, x, monitor);
}

Solution::Solution(Problem& problem, const Frame& frame, Polarization polarization)
    : problem(problem),
      frame(frame),
      polarization(polarization),
      light(make_source(problem, frame, polarization)),
      solver(problem.plan.solver),
      checks_shares_(solver.stages.size() > 1) {
  add_systems(field_parity(problem.config, problem.particle, frame, polarization));
}

Solution::Solution(Problem& problem, Vector incident, Parity parity, double tolerance)
    : problem(problem),
      frame(problem.plan.frame),
      polarization(Polarization::y),
      light(make_source(problem, std::move(incident))),
      solver(problem.plan.solver) {
  solver.tolerance = tolerance;
  add_systems(parity);
}

Solution::Solution(Problem& problem, const Frame& frame, Polarization polarization, Vector incident)
    : problem(problem),
      frame(frame),
      polarization(polarization),
      light(make_source(problem, std::move(incident))),
      solver(problem.plan.solver) {
  add_systems({});
}

void Solution::add_systems(Parity parity) {
  for (const Damping damping : dampings_of(problem.particle))
    systems_.emplace_back(problem, VoxelPolarizability(problem.plan, frame, polarization, damping), *light, parity);
}

Vector Solution::first_guess(const ScaledSystem& system) const {
  std::vector<Complex> field;
  if (problem.config.solver.initial_field == InitialField::read) {
    field = problem.given_fields.at(std::size_t(polarization));
  } else {
    field = problem.space.read(light->field());
    add_wkb_phase(problem, field);
  }
  return system.weighted(problem.upload(field), [](Complex alpha, Complex volume_chi) {
    return alpha == 0.0 ? 0 : volume_chi / std::sqrt(alpha);
  });
}

SolveReport Solution::solve(SolveHooks& hooks) {
  SolveReport report;
  Vector first = solve_one(systems_.front(), hooks, report);
  Vector second = systems_.size() > 1 ? solve_one(systems_.back(), hooks, report) : Vector{};
  dipoles_ = std::move(first);
  if (second.storage) blend(std::move(second));
  return report;
}

Vector Solution::solve_one(ScaledSystem& system, SolveHooks& hooks, SolveReport& report) {
  const SolverConfig& config = problem.config.solver;
  Vector x = hooks.start(system.response.damping(), system, report);
  Guess guess = Guess::given;
  if (!x.storage && (config.initial_field == InitialField::read || config.initial_field == InitialField::wkb))
    x = first_guess(system);
  if (!x.storage) {
    x = problem.space.make(Precision::fp64);
    // Trying x = b costs a product in full precision, more than it saves the default solver.
    guess = config.initial_field == InitialField::incident                                ? Guess::right_side
            : config.initial_field == InitialField::automatic && config.method != nullptr ? Guess::better_of_both
                                                                                          : Guess::zero;
  }
  const SolveReport own = go_deeper(system, x, solve_system(problem, system, solver, guess, x, hooks), hooks);
  hooks.finished(x, system, own);
  report.absorb(own);
  if (problem.config.wanted.gradient) unknowns_.push_back(problem.space.clone(x));
  return system.dipoles(std::move(x));
}

/// The plan foresees how weak the results are for one isotropic material in a plane wave. Anything else can weaken them
/// further: a substrate, a source near by, or a beam that is dark on its axis.
SolveReport Solution::go_deeper(ScaledSystem& system, Vector& x, SolveReport report, SolverMonitor& monitor) {
  const bool may_cancel = !problem.background->is_uniform() || problem.config.light.beam.kind != BeamKind::plane ||
                          problem.particle.indices.size() > 1 || problem.config.particle.is_anisotropic();
  for (SolverPlan deeper = solver; may_cancel && checks_shares_ && report.converged;) {
    dipoles_ = system.dipoles(problem.space.clone(x));
    deeper.tolerance = tolerance_for_share(weakest_share(*this), problem.config);
    dipoles_ = {};
    if (report.residual < 3 * deeper.tolerance) break;
    monitor.changed_course(fmt::format("a result is weak; going on to a residual of {:.2g}", deeper.tolerance));
    deeper.max_iterations = solver.max_iterations - report.iterations;
    const SolveReport further = solve_system(problem, system, deeper, Guess::given, x, monitor);
    report = {report.iterations + further.iterations, report.products + further.products, further.residual,
              further.residual <= solver.tolerance};
    if (!further.converged) break;
  }
  return report;
}

/// The shares add up to 1, so that the blend is excited by the same light. They bring its two parts as near as can be
/// to the ratio 1 : weight. Unlike fixed shares, that also cancels the dampings in the denominator of a resonance.
void Solution::blend(Vector other) {
  Space& space = problem.space;
  const double weight = reversed_weight(problem.particle);
  const Vector both = space.clone(weight * dipoles_ + other, Precision::fp64);
  const auto sums = space.run(Pass().dotc(both, dipoles_).dotc(both, both));
  const Complex share = sums[1] == 0.0 ? 0 : weight * sums[0] / sums[1];
  space.run(Pass().set(other, share * other).set(dipoles_, (1.0 - share) * dipoles_ + other));
  mismatch_ = systems_.back().weighted(space.clone(other), per_polarizability);
  other = system().weighted(std::move(other), per_polarizability);
  space.run(Pass().set(mismatch_, mismatch_ - other));
}

void Solution::assume(Vector dipoles, const Vector& exciting) {
  dipoles_ = std::move(dipoles);
  const Complex radiated = radiated_share(problem);
  assumed_loss_field_ = problem.space.clone(imaginary_unit * exciting - radiated * dipoles_, Precision::fp64);
}

Vector Solution::field_through(const VoxelPolarizability::Function& per_dipole) const {
  Vector field = system().weighted(problem.space.clone(dipoles_), per_dipole);
  if (mismatch_.storage) problem.space.run(Pass().set(field, field + mismatch_));
  return field;
}

CVec3 Solution::incident_direction() const {
  if (polarization != Polarization::given) return to_complex(frame.polarization(polarization));
  const auto& [x, y] = problem.config.light.jones.value();
  return x * frame.e_x + y * frame.e_y;
}

Vector Solution::exciting_field() const { return field_through(per_polarizability); }

double Solution::dissipation() const { return problem.space.dotc(dipoles_, loss_field()).real(); }

Vector Solution::loss_field() const {
  if (assumed_loss_field_.storage) return problem.space.clone(assumed_loss_field_);
  Vector field = problem.space.make(Precision::fp64);
  system().losses().multiply(dipoles_, field, 1, nullptr);
  if (mismatch_.storage) problem.space.run(Pass().set(field, field + imaginary_unit * mismatch_));
  return field;
}

Vector Solution::internal_field() const {
  // E = P / (V chi), except where there is next to no material: there it is the exciting field.
  const auto is_void = [](Complex volume_chi) { return std::abs(volume_chi) < 1e-9; };
  Space& space = problem.space;
  Vector field = field_through([&](Complex, Complex volume_chi) { return is_void(volume_chi) ? 0 : 1.0 / volume_chi; });
  const std::vector<Sym3> voids =
      system().response.blocks([&](Complex, Complex volume_chi) { return is_void(volume_chi) ? 1 : 0; });
  if (problem.context.ranks.total(double(std::ranges::count_if(voids, [](const Sym3& v) { return v != Sym3{}; }))) == 0)
    return field;
  Vector exciting = light->field();
  problem.convolutions.interaction(Precision::fp64)->apply(dipoles_, exciting, 1, &exciting);
  space.multiply(space.make_tensors(voids, Precision::fp64), exciting, field, 1, &field);
  return field;
}

}  // namespace aureole
