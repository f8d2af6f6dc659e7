#include "gradients/differentiator.hpp"

#include <numeric>

#include "gradients/sensitivity.hpp"
#include "gradients/surface_motion.hpp"
#include "gradients/symmetric_images.hpp"
#include "observables/lattice_sums.hpp"
#include "results/convergence.hpp"
#include "results/cross_sections.hpp"
#include "shapes/voxel_numbers.hpp"

namespace aureole {
namespace {

constexpr const char *adjoint_ending = "_adjoint", *derivative_meaning = "Derivative of ";

bool any_weighted(std::span<const LinearObjective> objectives, const auto& test) {
  return std::ranges::any_of(objectives, [&](const LinearObjective& each) {
    return std::ranges::any_of(each.weights, [&](const auto& entry) { return test(entry.first); });
  });
}

VariantNeeds needs_of(std::span<const LinearObjective> objectives, const Dataset& results) {
  const auto is_at_points = [&](const std::string& name) {
    const Array* array = results.find(name);
    return array != nullptr && (array->has_axis("point") || array->has_axis("x"));
  };
  return {any_weighted(objectives, is_at_points),
          any_weighted(objectives, [](const std::string& name) { return name.starts_with("Csca"); })};
}

Canvas canvas_for(Problem& problem, std::span<const Derivative> derivatives) {
  const Int3& box = problem.particle.voxels.box;
  std::vector<Canvas::Cells> added;
  std::vector<Run> whole_box;
  if (wants_cell_gradient(problem.config)) {
    constexpr double most_cells_by_pairs = 3e4;
    if (problem.plan.direct_product && cell_count(box) > most_cells_by_pairs)
      throw Error("-gradient: the derivative by m covers the whole box, and this one is nearly empty");
    for (Index row = 0; row < box.y * box.z; ++row)
      whole_box.push_back({0, int(row % box.y), int(row / box.y), int(box.x), 0});
    added.push_back({box, whole_box});
  }
  for (const Derivative& derivative : derivatives) {
    for (const Variant& variant : derivative.variants) {
      const Voxels& voxels = variant.plan.particle.voxels;
      if (variant.moves_surface) added.push_back({voxels.box, voxels.runs});
    }
  }
  return {problem, added};
}

/// X is left unsolved where a quarter turn takes Y to it.
class TurnedStart final : public SolveHooks {
 public:
  explicit TurnedStart(const Solution& y) : y_(y) {}
  Vector start(Damping damping, LinearSystem& /*system*/, SolveReport& /*spent*/) override {
    if (!has_symmetry(y_.problem, SymmetryOperation::quarter_turn)) return {};
    return image_under(y_.problem, SymmetryOperation::quarter_turn, y_.unknowns()[std::size_t(damping)]);
  }

 private:
  const Solution& y_;
};

/// Finds a particle's runs by the cells of a canvas.
class RunOnCanvas {
 public:
  RunOnCanvas(const Particle& particle, const Voxels& canvas)
      : finder_(particle.voxels), shift_(shift_between(canvas.box, particle.voxels.box)) {}
  const Run* operator()(const Int3& cell) { return finder_.run_at(cell + shift_); }

 private:
  VoxelFinder finder_;
  Int3 shift_;
};

MaterialMatrices polarizabilities_of(const VoxelPolarizability& response, Threads& threads) {
  return response.matrices([](Complex alpha, Complex) { return alpha; }, &threads);
}

}  // namespace

/// What is made of a variant before its sum can be taken.
struct Differentiator::Prepared {
  Prepared(const Problem& problem, const Variant& variant, bool gives_scattering) {
    if (variant.reach != Variant::Reach::field_points && !variant.plan.polarizability.depends_on_direction()) {
      for (const Damping damping : dampings_of(problem.particle))
        polarizabilities.push_back(
            polarizabilities_of({variant.plan, variant.plan.frame, Polarization::y, damping}, problem.context.threads));
    }
    if (!variant.config) return;
    surroundings = std::make_unique<DerivedProblem>(problem, *variant.config, on_voxels_of(problem, variant));
    surroundings->problem.gives_by_products = gives_scattering;
    if (variant.reach == Variant::Reach::everything)
      interaction = surroundings->problem.convolutions.interaction(Precision::fp64);
  }

  std::vector<MaterialMatrices> polarizabilities;  ///< By damping, unless they depend on the light.
  std::unique_ptr<DerivedProblem> surroundings;
  std::shared_ptr<Convolution> interaction;
};

/// The adjoint solutions of one orientation.
class Differentiator::Sample {
 public:
  Sample(const Differentiator& owner, std::span<const Solution* const> solutions, const Dataset& measured,
         const std::optional<Orientation>& orientation)
      : owner_(owner), problem_(owner.problem_), canvas_(owner.canvas_), orientation_(orientation) {
    std::set<std::string> taken;
    for (const Solution* solution : solutions) solve_for(*solution, solutions, measured, taken);
    for (const LinearObjective& objective : owner.objectives_) {
      for (const auto& [name, weights] : objective.weights) {
        if (!taken.contains(name) && !needs_no_solution(name))
          throw Error("-gradient: {} has none; doc/gradients.md lists the results that have", name);
      }
    }
  }

  /// For each objective. Empty cells are left to add_empty_cells.
  void add(const Variant& variant, const Prepared& prepared, std::span<double> sums,
           std::span<std::vector<Complex>> by_cell) const {
    for (const Light& light : lights_) {
      if (variant.reach != Variant::Reach::field_points) add_materials(light, variant, prepared, sums, by_cell);
    }
    if (variant.config) add_surroundings(variant, prepared, sums);
  }

  /// There d(alpha) = V dm / 2 pi in every formulation. The particle's own cells have no such term.
  void add_empty_cells(std::span<std::vector<Complex>> by_cell) const {
    const double slope = problem_.particle.lattice.voxel_volume() / (2 * pi * problem_.config.light.host_index);
    const std::vector<Index> numbers = numbers_among(problem_.particle.voxels, canvas_.voxels());
    for (const Light& light : lights_) {
      for (const auto& [objective, sensitivity] : light.sensitivities) {
        for (std::size_t part = 0; part < light.exciting.size(); ++part) {
          for (std::size_t i = 0; i < numbers.size(); ++i) {
            if (numbers[i] == no_voxel)
              by_cell[objective][i] +=
                  slope * std::conj(dot(sensitivity.parts[part].field[i], light.exciting[part][i]));
          }
        }
      }
    }
  }

  SolveReport solves;

 private:
  /// One polarization.
  struct Light {
    Excitation excitation;
    std::vector<VoxelField> exciting = {};                  // by part
    std::map<std::size_t, Sensitivity> sensitivities = {};  // by objective
  };

  void solve_for(const Solution& solution, std::span<const Solution* const> solutions, const Dataset& measured,
                 std::set<std::string>& taken) {
    const Observables observables(problem_.config);
    Light* light = nullptr;
    for (std::size_t number = 0; number < owner_.objectives_.size(); ++number) {
      const LinearObjective& objective = owner_.objectives_[number];
      Adjoint adjoint(solution, solutions, measured, objective.weights, canvas_.wide());
      bool is_weighted = false;
      for (const Observable* observable : observables.list()) {
        if (observable->adjoint != nullptr) observable->adjoint(adjoint);
        if (adjoint.taken.empty()) continue;
        is_weighted = true;
        weighted_[observable] |= std::exchange(adjoint.took_joint, false);
        taken.merge(std::exchange(adjoint.taken, {}));
      }
      if (!is_weighted) continue;
      if (light == nullptr) {
        light = &lights_.emplace_back(Excitation(solution, canvas_));
        for (const Excitation::Part& part : light->excitation.parts)
          light->exciting.push_back(canvas_.wide().download(part.exciting));
      }
      const auto& first = lights_.front().sensitivities;
      const AdjointSolve solve{"adjoint " + objective.name, objective.is_alike_in_sweep,
                               first.contains(number) ? &first.at(number) : nullptr};
      light->sensitivities.emplace(number,
                                   sensitivity_of(std::move(adjoint), light->excitation, canvas_, solve, solves));
    }
  }

  Frame frame_in(const Plan& plan) const {
    return orientation_ ? in_particle_frame(plan.laboratory, *orientation_) : plan.frame;
  }

  /// Adds the real part of the sum of term(i, run, own run) over the canvas, where the runs are the variant's and the
  /// problem's. Cells also keep their terms apart, and whole.
  void add_terms(const Variant& variant, double& sum, Complex* by_cell, const auto& term) const {
    const Voxels& voxels = canvas_.voxels();
    constexpr Index grain = 4096;
    std::vector<double> totals(ceil_div(voxels.count, grain));
    problem_.context.threads.for_ranges(voxels.count, grain, [&](Range part) {
      RunOnCanvas run_at(variant.plan.particle, voxels), own_run_at(problem_.particle, voxels);
      double total = 0;
      voxels.for_each(part, [&](Index i, const Int3& cell, int) {
        const Run* run = run_at(cell);
        const Complex value = term(i, run, variant.moves_surface ? own_run_at(cell) : run);
        total += value.real();
        if (by_cell != nullptr) by_cell[i] += variant.factor * value;
      });
      totals[part.begin / grain] = total;
    });
    sum += variant.factor * problem_.context.ranks.total(std::reduce(totals.begin(), totals.end()));
  }

  /// Re v . alpha u, and what else depends on the materials.
  void add_materials(const Light& light, const Variant& variant, const Prepared& prepared, std::span<double> sums,
                     std::span<std::vector<Complex>> by_cell) const {
    const Plan& plan = variant.plan;
    const auto response = [&](std::size_t part) {
      return VoxelPolarizability(plan, frame_in(plan), light.excitation.solution.polarization, Damping(part));
    };
    const auto cells_of = [&](std::size_t objective) { return by_cell.empty() ? nullptr : by_cell[objective].data(); };
    const auto add_products = [&](std::size_t objective, const VoxelField& left, const MaterialMatrices& matrices,
                                  const VoxelField& right) {
      add_terms(variant, sums[objective], cells_of(objective), [&](Index i, const Run* run, const Run*) {
        return run == nullptr ? 0 : dot(left[i], matrix_of(matrices, run->material) * right[i]);
      });
    };
    const Complex depolarization =
        variant.moves_surface ? lattice_depolarization(plan.polarizability, plan.particle.lattice) : 0;
    for (std::size_t part = 0; const VoxelField& u : light.exciting) {
      const bool is_prepared = !prepared.polarizabilities.empty();
      const MaterialMatrices own =
          is_prepared ? MaterialMatrices{} : polarizabilities_of(response(part), problem_.context.threads);
      const MaterialMatrices& alpha = is_prepared ? prepared.polarizabilities[part] : own;
      for (const auto& [objective, sensitivity] : light.sensitivities) {
        const VoxelField& v = sensitivity.parts[part].field;
        if (!variant.moves_surface) {
          add_products(objective, v, alpha, u);
          continue;
        }
        add_terms(variant, sums[objective], nullptr, [&](Index i, const Run* run, const Run* own_run) {
          const VoxelState before(problem_.particle, owner_.polarizabilities_[part], own_run),
              after(plan.particle, alpha, run);
          const CVec3 field =
              u[i] + field_of_moved_surface(before, after, u[i], depolarization, plan.particle.lattice.voxel_volume());
          return dot(v[i], (after.polarizability - before.polarizability) * field);
        });
      }
      ++part;
    }
    for (const auto& [objective, sensitivity] : light.sensitivities) {
      sums[objective] += variant.factor * sensitivity.by_reversed_weight * reversed_weight(plan.particle);
      if (variant.config || !problem_.context.ranks.any(!sensitivity.inner.empty())) continue;
      add_products(objective, sensitivity.inner, response(0).matrices(own_field_of(plan)),
                   canvas_.wide().download(light.excitation.dipoles));
    }
  }

  /// Re Q . (E + G P), and the objectives themselves at fixed P and u.
  void add_surroundings(const Variant& variant, const Prepared& prepared, std::span<double> sums) const {
    Problem& varied = prepared.surroundings->problem;
    const Frame frame = frame_in(varied.plan);
    const LightConfig& config = varied.config.light;
    Dataset results = size_dataset(config.wavelength * config.host_index, varied.particle.equivalent_radius());
    const Observables observables(varied.config);
    for (const Light& light : lights_) {
      const Excitation& excitation = light.excitation;
      Solution solution(varied, frame, excitation.solution.polarization);
      for (std::size_t part = 0; prepared.interaction && part < excitation.parts.size(); ++part) {
        Vector field = solution.light->field();
        prepared.interaction->apply(canvas_.narrowed(excitation.parts[part].dipoles), field, 1, &field);
        for (const auto& [objective, sensitivity] : light.sensitivities)
          sums[objective] += variant.factor * varied.space.dotu(sensitivity.parts[part].dipoles, field).real();
      }
      solution.assume(canvas_.narrowed(excitation.dipoles), canvas_.narrowed(excitation.exciting));
      for (const Observable* observable : observables.list()) {
        if (weighted_.contains(observable))
          results.merge(observable->measure(solution), ending_of(solution.polarization));
      }
    }
    for (const auto& [observable, is_joint] : weighted_) {
      if (is_joint) observable->join(varied, frame, results);
    }
    for (std::size_t objective = 0; objective < sums.size(); ++objective)
      sums[objective] += variant.factor * weighted_sum(owner_.objectives_[objective].weights, results);
  }

  const Differentiator& owner_;
  const Problem& problem_;
  const Canvas& canvas_;
  std::optional<Orientation> orientation_;
  std::deque<Light> lights_;
  std::map<const Observable*, bool> weighted_;  // and whether by an array of both polarizations
};

Differentiator::Differentiator(Problem& problem, std::vector<LinearObjective> objectives, const Dataset& results)
    : problem_(problem),
      objectives_(std::move(objectives)),
      needs_(needs_of(objectives_, results)),
      derivatives_(derivatives_of(problem, needs_)),
      canvas_(canvas_for(problem, derivatives_)) {
  const auto moves_surface = [](const Derivative& each) { return each.variants.front().moves_surface; };
  for (const Damping damping : dampings_of(problem.particle)) {
    if (std::ranges::none_of(derivatives_, moves_surface)) break;
    polarizabilities_.push_back(
        polarizabilities_of({problem.plan, problem.plan.frame, Polarization::y, damping}, problem.context.threads));
  }
  if (!problem.config.light.average) return;
  for (const Derivative& derivative : derivatives_) {
    for (const Variant& variant : derivative.variants)
      prepared_[&variant] = std::make_shared<Prepared>(problem, variant, needs_.scattering);
  }
}

Differentiator::~Differentiator() = default;

Dataset Differentiator::gradients(const std::deque<Solution>& solved, const Dataset& measured,
                                  const std::optional<Orientation>& orientation) const {
  std::vector<const Solution*> solutions;
  solutions.reserve(solved.size());
  for (const Solution& solution : solved) solutions.push_back(&solution);
  const auto has_x = [](const std::string& name) {
    return !name.ends_with("_Y") && !name.ends_with("_P") && !needs_no_solution(name);
  };
  std::optional<Solution> turned;
  SolveReport solves;
  if (!std::ranges::contains(problem_.plan.polarizations, Polarization::x) && any_weighted(objectives_, has_x)) {
    TurnedStart start(solved.front());
    solves = turned.emplace(problem_, solved.front().frame, Polarization::x).solve(start);
    solutions.insert(solutions.begin() + 1, &*turned);
  }
  const Sample sample(*this, solutions, measured, orientation);
  solves.absorb(sample.solves);

  Dataset results;
  const auto quantity = [&](std::size_t number, const Derivative& derivative) {
    const LinearObjective& objective = objectives_[number];
    const bool is_plain = objective.units.empty() || derivative.units.empty() || derivative.units == "1";
    return Quantity{fmt::format("d{}_d{}", objective.name, derivative.input),
                    is_plain ? objective.units : fmt::format("{}/{}", objective.units, derivative.units),
                    fmt::format("{}{} by {}", derivative_meaning, objective.name, derivative.input)};
  };
  const Voxels& voxels = canvas_.voxels();
  const auto fields_of_cells = [&] { return std::vector(objectives_.size(), std::vector<Complex>(voxels.count)); };
  std::vector<std::vector<Complex>> by_index;
  for (const Derivative& derivative : derivatives_) {
    std::vector<double> sums(objectives_.size());
    auto by_cell = derivative.of_cells ? fields_of_cells() : std::vector<std::vector<Complex>>{};
    for (const Variant& variant : derivative.variants) {
      const auto kept = prepared_.find(&variant);
      sample.add(
          variant,
          kept != prepared_.end() ? *kept->second : *std::make_shared<Prepared>(problem_, variant, needs_.scattering),
          sums, by_cell);
    }
    if (!derivative.of_cells) {
      for (std::size_t number = 0; number < sums.size(); ++number)
        results.set(quantity(number, derivative), sums[number]);
      continue;
    }
    if (by_index.empty()) sample.add_empty_cells(by_index = fields_of_cells());
    for (std::size_t number = 0; number < sums.size(); ++number) {
      for (Index i = 0; const Complex term : by_cell[number])
        by_index[number][i++] += derivative.of_cells == 0.0 ? std::conj(term) : *derivative.of_cells * term.real();
    }
  }
  const Int3& box = problem_.particle.voxels.box;
  for (std::size_t number = 0; number < by_index.size(); ++number) {
    const Region cells{shift_between(box, voxels.box), shift_between(box, voxels.box) + box};
    std::vector<Complex> values(Index(cell_count(box)));
    voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) {
      if (cells.contains(cell)) values[cells.number(cell)] = by_index[number][i];
    });
    problem_.context.ranks.sum(values);
    results.set(quantity(number, derivatives_.back()),
                {Axis::counting("cell_z", box.z), Axis::counting("cell_y", box.y), Axis::counting("cell_x", box.x)},
                values);
  }
  results.merge(to_dataset(solves), adjoint_ending);
  return results;
}

bool is_of_gradient(const Array& array) {
  return array.meaning.starts_with(derivative_meaning) || array.name.ends_with(adjoint_ending);
}

void add_gradients(Dataset& results, Dataset gradients) {
  const SolveReport solves = solves_of(gradients, adjoint_ending);
  results.merge(std::move(gradients));
  add_solves(results, {0, 0, solves.residual, solves.converged});
  if (!solves.converged) results.warn("an adjoint solve did not converge, so the gradient is not accurate");
}

}  // namespace aureole
