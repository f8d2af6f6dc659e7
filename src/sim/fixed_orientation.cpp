#include "sim/fixed_orientation.hpp"

#include "observables/forces.hpp"
#include "sim/angular_tables.hpp"
#include "sim/cross_sections.hpp"
#include "sim/modal_response.hpp"

namespace aureole {
namespace {

void report_vector(Problem& problem, const Vector& x, double scale, VoxelQuantity quantity, Polarization polarization,
                   Observer& observer) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::output);
  std::vector<Complex> values = problem.space.read(x);
  for (Complex& value : values) value *= scale;
  observer.voxel_values(quantity, polarization, {reinterpret_cast<const double*>(values.data()), 2 * values.size()});
}

void add_forces(Problem& problem, const Excitation& solved, CrossSections& sections, Observer& observer) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const WantedResults& wanted = problem.config.wanted;
  const Frame& frame = solved.frame;
  Forces forces = radiation_forces(
      problem.space, [&](const ConvolutionSpec& spec) { return problem.couplings.make(spec); },
      problem.particle.lattice, solved.dipoles(), solved.light.field(), frame.direction, wanted.forces);
  const double area = square(problem.particle.scale.side);
  const auto in_beam_basis = [&](const Vec3& f) {
    return 8 * pi * area * Vec3{dot(f, frame.e_x), dot(f, frame.e_y), dot(f, frame.direction)};
  };
  sections.pressure = {in_beam_basis(forces.incident), -in_beam_basis(forces.scattered)};
  if (!wanted.forces) return;
  const PhaseTimer::Scope output(problem.context.timer, Phase::output);
  for (Vec3& force : forces.by_voxel) force = area * force;
  observer.voxel_values(VoxelQuantity::forces, solved.polarization,
                        {reinterpret_cast<const double*>(forces.by_voxel.data()), 3 * forces.by_voxel.size()});
}

/// Passes a solve's progress on, and saves its solution, with those before it, when the journal asks.
class Recorder final : public SolverMonitor {
 public:
  Recorder(Problem& problem, Observer& observer, Journal& journal)
      : problem_(problem), observer_(observer), journal_(journal) {
    // A checkpoint is replaced as the run goes on, so all that it holds is read now.
    const Voxels& voxels = problem.particle.voxels;
    for (const Polarization polarization : problem.plan.polarizations) {
      std::vector<double> numbers =
          journal.recall(name(polarization), {6 * voxels.first, 6 * (voxels.first + voxels.count)});
      if (problem.context.ranks.total(double(numbers.size())) > 0) solutions_[polarization] = std::move(numbers);
    }
  }

  SolveReport solve(Excitation& excitation) {
    current_ = excitation.polarization;
    Vector start;
    if (auto saved = solutions_.extract(current_))
      start = problem_.upload({reinterpret_cast<const Complex*>(saved.mapped().data()), saved.mapped().size() / 2});
    const bool last = current_ == problem_.plan.polarizations.back();
    return excitation.solve(*this, std::move(start), [&](const Vector& x) {
      // Without a planned checkpoint only a signal can ask for one, and a short solve is quicker to repeat than to
      // keep.
      constexpr double long_run = 2;
      const bool worth_keeping = journal_.is_planned() ||
                                 problem_.context.ranks.total(problem_.context.timer.elapsed() > long_run ? 1 : 0) > 0;
      if (last ? journal_.wants_last() : worth_keeping) keep(x);
      if (last && journal_.wants_last()) save(true);
    });
  }

  void started(Guess chosen, double residual) override { observer_.started(chosen, residual); }
  void changed_course(const std::string& reason) override { observer_.changed_course(reason); }
  void stepped(Index iteration, double residual, const std::function<Vector()>& solution) override {
    observer_.stepped(iteration, residual, solution);
    if (!journal_.is_due()) return;
    keep(solution());
    save(false);
    solutions_.erase(current_);
  }

 private:
  static std::string name(Polarization polarization) { return "x" + suffix(polarization); }

  void keep(const Vector& x) {
    const std::vector<Complex> values = problem_.space.read(x);
    const auto* numbers = reinterpret_cast<const double*>(values.data());
    solutions_[current_].assign(numbers, numbers + 2 * values.size());
  }

  void save(bool last) {
    std::vector<Journal::Entry> entries;
    for (const auto& [polarization, numbers] : solutions_) entries.push_back({name(polarization), numbers});
    journal_.save(entries, last);
  }

  Problem& problem_;
  Observer& observer_;
  Journal& journal_;
  Polarization current_ = Polarization::y;
  std::map<Polarization, std::vector<double>> solutions_;
};

}  // namespace

Result run_fixed_orientation(Problem& problem, Observer& observer, Journal& journal) {
  Recorder recorder(problem, observer, journal);
  const WantedResults& wanted = problem.config.wanted;
  const double volume = cube(problem.particle.scale.side);
  Result result;
  AngularTables tables(problem);
  for (const Polarization polarization : problem.plan.polarizations) {
    Excitation excitation(problem, problem.plan.frame, polarization);
    std::vector<CVec3> polarizabilities = excitation.response.by_domain();
    for (CVec3& alpha : polarizabilities) alpha = volume * alpha;
    observer.solving(polarization, polarizabilities);
    if (wanted.incident_field)
      report_vector(problem, excitation.light.field(), 1, VoxelQuantity::incident_field, polarization, observer);
    const SolveReport report = recorder.solve(excitation);
    observer.solved(report);
    result.solves.absorb(report);

    CrossSections sections = basic_cross_sections(problem, excitation);
    sections.solve = report;
    if (wanted.needs_sphere())
      std::ranges::move(integrate_scattering(problem, excitation, sections), std::back_inserter(result.quadratures));
    if (wanted.pressure || wanted.forces) add_forces(problem, excitation, sections, observer);
    if (wanted.derived) {
      const CVec3 backward =
          problem.far_field.amplitudes(excitation.dipoles(), std::array{-excitation.frame.direction}).front();
      add_derived_quantities(
          problem, 4 * pi * square(problem.particle.scale.side / problem.far_field.k) * norm2(backward), sections);
    }
    result.cross_sections.push_back({suffix(polarization), sections});
    observer.cross_sections(result.cross_sections.back());
    if (wanted.internal_field)
      report_vector(problem, excitation.internal_field(), 1, VoxelQuantity::internal_field, polarization, observer);
    if (wanted.dipoles)
      report_vector(problem, excitation.dipoles(), volume, VoxelQuantity::dipoles, polarization, observer);
    tables.observe(excitation);
  }
  result.tables = tables.finish();
  if (wanted.t_matrix) {
    const ModeSet modes(problem);
    const ModalResponse modal(problem, modes, false, observer, journal);
    result.t_matrix = modal.t_matrix();
    result.solves.absorb(modal.solves());
  }
  return result;
}

}  // namespace aureole
