#include "gradients/sensitivity.hpp"

#include "gradients/symmetric_images.hpp"
#include "results/observable.hpp"
#include "system/energy_balance.hpp"
#include "system/kept_solutions.hpp"
#include "system/warm_start.hpp"

namespace aureole {
namespace {

constexpr Precision full = Precision::fp64;

/// The sums by which Solution::blend finds the second system's share, weight N / D.
struct BlendSums {
  BlendSums(const Excitation& excitation, Space& space)
      : weight(reversed_weight(excitation.solution.problem.particle)),
        both(space.clone(weight * excitation.parts[0].dipoles + excitation.parts[1].dipoles, full)),
        n(space.dotc(both, excitation.parts[0].dipoles)),
        d(std::max(space.norm2(both), std::numeric_limits<double>::min())) {}

  Complex share() const { return weight * n / d; }

  double weight;
  Vector both;  // B = weight P1 + P2
  Complex n;    // B^H P1
  double d;     // B^H B
};

/// The blend's share depends on both solutions. Adds that to their fields h, and returns the derivative by the weight.
double add_change_of_share(const Excitation& excitation, const Vector& h, const Vector& g, std::span<Vector> fields,
                           Space& space) {
  const BlendSums blend(excitation, space);
  const Excitation::Part &first = excitation.parts[0], &second = excitation.parts[1];
  const auto sums = space.run(Pass().dotu(h, second.dipoles).dotu(h, first.dipoles));
  const Complex by_share = sums[0] - sums[1] + space.dotu(g, second.exciting) - space.dotu(g, first.exciting);
  const Complex by_n = by_share * blend.weight / blend.d, by_d = -(by_share * blend.share()).real() / blend.d;
  const Vector by_both =
      space.clone(std::conj(by_n) * conjugate(first.dipoles) + 2.0 * by_d * conjugate(blend.both), full);
  space.run(Pass().set(fields[0], fields[0] + by_n * conjugate(blend.both) + blend.weight * by_both));
  space.run(Pass().set(fields[1], fields[1] + by_both));
  return (by_share * blend.n / blend.d + space.dotu(by_both, first.dipoles)).real();
}

/// h, on the canvas.
Vector adjoint_field(Adjoint& adjoint, const Excitation& excitation, const Canvas& canvas) {
  Problem& wide = canvas.wide();
  Space& space = wide.space;
  const Complex lost = adjoint.dissipation;
  Vector h =
      space.clone(adjoint.incident * excitation.incident + adjoint.conjugate_incident * conjugate(excitation.incident) -
                      imaginary_unit * lost * conjugate(excitation.exciting) -
                      2 * radiated_share(wide) * lost * conjugate(excitation.dipoles),
                  full);
  const auto add = [&](const Vector& more) { space.run(Pass().set(h, h + more)); };
  if (!adjoint.waves.empty()) adjoint.field.resize(canvas.voxels().count);
  add_waves(wide.far_field.sampling, adjoint.waves, adjoint.field);
  if (wide.context.ranks.any(!adjoint.field.empty())) add(wide.upload(adjoint.field));
  if (wide.context.ranks.any(!adjoint.inner.empty())) {
    const Vector inner = wide.upload(adjoint.inner);
    wide.convolutions.direct_interaction()->apply(inner, h, 1, &h);
    Vector own = canvas.narrowed(inner);
    const Problem& problem = adjoint.problem;
    VoxelOperator(problem.space, adjoint.solution.system().response.matrices(own_field_of(problem.plan)), full)
        .multiply_transposed(own, own, 1, nullptr);
    add(canvas.widened(own));
  }
  return h;
}

class StopOnSignal final : public SolverMonitor {
 public:
  explicit StopOnSignal(const Problem& problem) : problem_(problem) {}
  void stepped(Index /*iteration*/, double /*residual*/, const std::function<Vector()>& /*solution*/) override {
    if (problem_.context.ranks.any(problem_.is_signalled())) throw Cancelled();
  }

 private:
  const Problem& problem_;
};

/// Starts from a symmetry, from an earlier job, or from the neighbours in a sweep.
Vector solve_adjoint(const Problem& problem, Problem& transposed, ScaledSystem& system, Vector x,
                     const AdjointSolve& solve, SolveReport& report) {
  const bool is_new = !x.storage, is_one_of_many = problem.config.light.average.has_value();
  KeptSolutions* const kept = is_new && !is_one_of_many ? problem.config.kept.get() : nullptr;
  WarmStart* const history = is_new && solve.is_smooth_in_sweep ? problem.history : nullptr;
  SolverPlan plan = problem.plan.solver;
  for (SolverStage& stage : plan.stages) stage.keeps_to_class = false;
  if (kept != nullptr) x = kept->recall(problem, solve.name, {});
  if (!x.storage && history != nullptr) {
    x = history->guess(solve.name, system, plan, report);
    plan.overshoot = history->overshoot();
  }
  const Guess guess = x.storage ? Guess::given : Guess::zero;
  if (!x.storage) x = problem.space.make(full);
  StopOnSignal monitor(problem);
  const SolveReport own = solve_system(transposed, system, plan, guess, x, monitor);
  if (kept != nullptr) kept->keep(problem, solve.name, {}, x);
  if (history != nullptr) history->keep(solve.name, x, system, problem.plan.solver, own);
  report.absorb(own);
  return x;
}

}  // namespace

VoxelPolarizability::Function own_field_of(const Plan& plan) {
  const Lattice& lattice = plan.particle.lattice;
  const Complex in_void = -lattice_depolarization(plan.polarizability, lattice) / lattice.voxel_volume();
  return [in_void](Complex alpha, Complex volume_chi) {
    return alpha == 0.0 || volume_chi == 0.0 ? in_void : 1.0 / volume_chi - 1.0 / alpha;
  };
}

Excitation::Excitation(const Solution& solution, const Canvas& canvas) : solution(solution) {
  Problem& wide = canvas.wide();
  Space& space = wide.space;
  incident = &space == &solution.problem.space ? solution.light->field()
                                               : make_source(wide, solution.frame, solution.polarization)->field();
  const std::shared_ptr<Convolution> interaction = canvas.interaction();
  for (std::size_t number = 0; const Vector& x : solution.unknowns()) {
    const VoxelOperator& root = solution.system(number++).roots(full);
    Vector own = solution.problem.space.make(full), field = space.make(full);
    root.multiply(x, own, 1, nullptr);
    interaction->apply(canvas.widened(own), field, 1, &incident);
    // P = alpha u to the last digit, so that a faint absorption is not lost in the residual.
    root.multiply(canvas.narrowed(field), own, 1, nullptr);
    root.multiply(own, own, 1, nullptr);
    parts.push_back({canvas.widened(own), std::move(field)});
  }
  if (parts.size() > 1) {
    parts[1].share = BlendSums(*this, space).share();
    parts[0].share = 1.0 - parts[1].share;
  }
  const auto blended = [&](Vector Part::* member) {
    Combination sum;
    for (const Part& part : parts) sum = sum + part.share * (part.*member);
    return space.clone(sum, full);
  };
  dipoles = blended(&Part::dipoles);
  exciting = blended(&Part::exciting);
}

Sensitivity sensitivity_of(Adjoint adjoint, const Excitation& excitation, const Canvas& canvas,
                           const AdjointSolve& solve, SolveReport& report) {
  const Solution& solution = excitation.solution;
  const Problem& problem = solution.problem;
  Problem &transposed = canvas.transposed(), &wide = canvas.wide();
  const Vector h = adjoint_field(adjoint, excitation, canvas);
  const Vector g = wide.space.clone(Complex{0, adjoint.dissipation} * conjugate(excitation.dipoles), full);
  std::vector<Vector> fields;
  fields.reserve(excitation.parts.size());
  for (const Excitation::Part& part : excitation.parts) fields.push_back(wide.space.clone(part.share * h, full));
  Sensitivity result{{}, 0, std::move(adjoint.inner)};
  if (fields.size() > 1) result.by_reversed_weight = add_change_of_share(excitation, h, g, fields, wide.space);

  const Vector light = solution.light->field();
  for (std::size_t number = 0; number < fields.size(); ++number) {
    const Damping damping = solution.system(number).response.damping();
    const VoxelPolarizability response(transposed.plan, solution.frame, solution.polarization, damping);
    Sensitivity::Part& part = result.parts.emplace_back();
    part.incident = canvas.narrowed(fields[number]);
    if (adjoint.dissipation != 0) {  // Q = alpha^T (h + g / alpha^T + G^T Q)
      const Vector own_g = problem.space.clone(excitation.parts[number].share * canvas.narrowed(g), full);
      VoxelOperator(problem.space, response.matrices(per_polarizability, &problem.context.threads), full)
          .multiply(own_g, part.incident, 1, &part.incident);
    }
    const std::unique_ptr<Source> source = make_source(transposed, problem.space.clone(part.incident));
    ScaledSystem system(transposed, response, *source, {});

    std::vector<KnownSolution> known;
    if (solve.of_y != nullptr)
      known.emplace_back(solve.of_y->parts[number].incident, solve.of_y->parts[number].x,
                         SymmetryOperation::quarter_turn);
    for (const SymmetryOperation operation : {SymmetryOperation::identity, SymmetryOperation::mirror_z}) {
      if (&transposed == &problem) known.emplace_back(light, solution.unknowns()[number], operation);
    }
    AdjointSolve own = solve;
    own.name += fmt::format("{} {}", ending_of(solution.polarization), number);
    part.x = problem.space.norm2(part.incident) == 0
                 ? problem.space.clone(part.incident)
                 : solve_adjoint(problem, transposed, system, solution_by_symmetry(problem, part.incident, known), own,
                                 report);
    part.dipoles = system.dipoles(problem.space.clone(part.x));
    wide.convolutions.interaction(full)->apply(canvas.widened(part.dipoles), fields[number], 1, &fields[number]);
    part.field = wide.download(fields[number]);
  }
  return result;
}

}  // namespace aureole
