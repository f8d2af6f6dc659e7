#include "gradients/variants.hpp"

#include "gradients/canvas.hpp"
#include "gradients/surface_motion.hpp"
#include "model/tensor_materials.hpp"
#include "shapes/voxel_numbers.hpp"

namespace aureole {
namespace {

/// Of an input's scale. The differenced sum has no resonances, so its error is about the square of this.
constexpr double relative_step = 1e-4;
/// How far a surface moves each way, in voxels. The difference then spans the spacing of the columns that survey a cut
/// voxel, and so averages over the ripple that they leave.
constexpr double surface_step = 0.1;
constexpr double longest_relative_step = 0.03;

/// Adds to the indices that have these numbers.
Variant with_shifted_indices(const Problem& problem, Range numbers, Complex shift) {
  ParticleConfig particle = problem.config.particle;
  for (Complex& m : std::span(particle.indices).subspan(numbers.begin, numbers.size()))
    m += shift / problem.config.light.host_index;
  Variant variant{Variant::Reach::materials, problem.plan, {}};
  Particle& varied = variant.plan.particle;
  for (int domain = 0; domain < std::ssize(varied.indices); ++domain)
    varied.indices[domain] = particle.indices_of(domain);
  add_tensors(particle, problem.context.threads, varied);
  return variant;
}

using VariantAt = std::function<Variant(double shift)>;

/// A central difference; or where one side is refused or does not continue this problem, one on the other side. That
/// leaves out the problem itself, which may be a special case, as cubic voxels are.
std::vector<Variant> difference_of(const std::string& input, const VariantAt& variant_at, double step) {
  std::vector<Variant> pair;
  std::vector<double> shifts;
  std::string reason;
  const auto try_at = [&](double shift) {
    try {
      pair.push_back(variant_at(shift));
      shifts.push_back(shift);
    } catch (const Error& error) {
      reason = error.what();
    }
  };
  try_at(step);
  try_at(-step);
  if (pair.size() == 1) try_at(2 * shifts.front());
  if (pair.size() < 2) throw Error("-gradient: there is no derivative by {} here: {}", input, reason);
  pair[0].factor = 1 / (shifts[0] - shifts[1]);
  pair[1].factor = -pair[0].factor;
  return pair;
}

void require_continuity(bool holds, std::string_view what) {
  if (!holds) throw Error("{} would change at once", what);
}

void require_like_solves(const Problem& problem, const Variant& variant) {
  require_continuity(dampings_of(variant.plan.particle).size() >= dampings_of(problem.particle).size(),
                     "the damping of a metal's surface");
}

Derivative index_derivative(const Problem& problem, std::string input, Range numbers, Complex direction) {
  const auto variant_at = [&](double shift) {
    Variant variant = with_shifted_indices(problem, numbers, shift * direction);
    require_like_solves(problem, variant);
    return variant;
  };
  std::vector<Variant> variants = difference_of(input, variant_at, relative_step);
  return {std::move(input), "1", std::move(variants)};
}

/// Makes the variants of one parameter.
class ParameterVariants {
 public:
  ParameterVariants(const Problem& problem, std::size_t number, VariantNeeds needs)
      : problem_(problem),
        number_(number),
        parameter_(problem.config.wanted.gradient->parameters.at(number)),
        needs_(needs),
        whole_{alone_, problem.context.threads, problem.context.timer} {}

  std::vector<Variant> difference() {
    if (parameter_.may_move_surface) {
      if (!problem_.particle.discretisation.smooth) {
        refuse_moving_staircase();
      } else if (std::vector<Variant> pair = with_moving_surface(); !pair.empty()) {
        return pair;
      }
    }
    return pair_at(relative_step * parameter_.scale, false);
  }

 private:
  /// On the grid of the problem, and with the choices that its job made for it.
  Config config_at(double shift) const {
    const Config& base = problem_.config;
    Config config = varied_point(base, number_, shift);
    GridRequest& grid = config.particle.grid;
    grid.cells = base.particle.grid.cells;
    grid.jagged = base.particle.grid.jagged;
    if (!base.particle.grid.voxels_per_wavelength) grid.voxels_per_wavelength.reset();
    grid.held = problem_.particle.grid;
    config.discretisation = problem_.particle.discretisation;
    if (const auto& granules = problem_.particle.granules) config.particle.seed = granules->seed;
    if (problem_.plan.plane) config.wanted.theta_steps = problem_.plan.theta_steps;
    config.wanted.gradient = base.wanted.gradient;
    config.solver = base.solver;
    config.hardware = base.hardware;
    return config;
  }

  Variant variant_at(double shift, bool moves_surface) const {
    Config config = config_at(shift);
    const Plan& base = problem_.plan;
    const Grid grid = choose_grid(config);
    require_continuity(
        moves_surface ? have_one_centre(grid.box, base.particle.grid.box) : grid.box == base.particle.grid.box,
        "the grid");
    require_continuity(grid.slices == base.particle.grid.slices, "the grid");
    require_continuity(config.particle.domains() == problem_.config.particle.domains(), "the number of domains");
    Plan plan = make_plan(config, moves_surface ? make_particle(config, grid, whole_, nullptr)
                                                : make_particle(config, grid, problem_.context, &base.particle));
    require_continuity(
        plan.cell.has_value() == base.cell.has_value() && plan.substrate.has_value() == base.substrate.has_value(),
        "the surroundings");
    require_continuity(dot(plan.frame.e_x, base.frame.e_x) > 0.99, "the directions of the polarizations");
    require_continuity(
        !needs_.scattering || make_background(config, plan)->is_lossless() == problem_.background->is_lossless(),
        "the share of the scattered light that stays in the layers");
    Variant variant{Variant::Reach::everything, std::move(plan), std::move(config), 0, moves_surface};
    require_like_solves(problem_, variant);
    return variant;
  }

  std::vector<Variant> pair_at(double step, bool moves_surface) const {
    return difference_of(parameter_.name, [&](double shift) { return variant_at(shift, moves_surface); }, step);
  }

  /// As if the input were a length of the particle.
  double first_surface_step() const {
    const Int3& box = problem_.particle.grid.box;
    return parameter_.scale *
           std::min(2 * surface_step / double(std::max({box.x, box.y, box.z})), longest_relative_step);
  }

  /// Whether the longest step moves the surface, even by less than a staircase would show.
  bool moves_surface() const {
    std::vector<Particle> particles;
    for (const double shift : {0.0, longest_relative_step, -longest_relative_step, relative_step, -relative_step}) {
      try {
        Config config = config_at(shift * parameter_.scale);
        if (!config.particle.shape.cells && !config.particle.granules) {
          config.discretisation = {.lattice = true, .smooth = true};
          config.particle.grid.jagged = 1;
          config.particle.grid.held->halo = {};
        }
        particles.push_back(make_particle(config, choose_grid(config), whole_, nullptr));
      } catch (const Error&) {
        continue;  // another shift will tell
      }
      if (particles.size() == 2) return surface_motion(particles[0], particles[1]) > 0;
    }
    return true;
  }

  void refuse_moving_staircase() const {
    if (!moves_surface()) return;
    throw Error(
        "-gradient: {} moves the surface, and a staircase has no derivative; it needs a named shape, and -boundary "
        "smooth",
        parameter_.name);
  }

  /// None if the surface stays where it is.
  std::vector<Variant> with_moving_surface() const {
    const double longest = longest_relative_step * parameter_.scale;
    double step = first_surface_step();
    for (int trial = 0; trial < 4; ++trial) {
      std::vector<Variant> pair = pair_at(step, true);
      const double motion =
          surface_motion(pair[0].plan.particle, pair[1].plan.particle) * std::abs(pair[0].factor) * step;
      // Voxels that stretch with the shape keep their shares, but their normals turn.
      if (motion == 0 && pair[0].plan.particle.cuts != pair[1].plan.particle.cuts) return pair;
      if (motion == 0 && (step == longest || !moves_surface())) return {};
      constexpr double leeway = 3;
      if (motion < leeway * surface_step && (motion > surface_step / leeway || step == longest)) return pair;
      // Whole octaves, so that the points of a sweep share their varied jobs.
      step = motion == 0 ? longest : std::min(longest, step * std::exp2(std::round(std::log2(surface_step / motion))));
    }
    throw Error("-gradient: the shape jumps with {}, so there is no derivative", parameter_.name);
  }

  const Problem& problem_;
  std::size_t number_;
  const Parameter& parameter_;
  VariantNeeds needs_;
  Communicator alone_;
  Context whole_;
};

/// The field at a point is interpolated between cells, by rules that change from cell to cell. So the points keep their
/// places among the cells in the pair, and two more variants move them alone, by too little to meet such a change.
void move_points_apart(const Problem& problem, std::vector<Variant>& variants) {
  constexpr double step = 1e-5, off_any_border = 2 * step;  // in cells
  constexpr double longest_held_way = 0.25;  // beyond it, the wave's phase would err by more than the change of rule
  const auto cell_sides = [](const Plan& plan) { return plan.particle.scale.side * plan.particle.lattice.sides; };
  const auto in_cells = [&](const Config& config, const Plan& plan) {
    std::vector<Vec3> places = config.wanted.near_field.points;
    const Vec3 sides = cell_sides(plan);
    for (Vec3& r : places) r = {r.x / sides.x, r.y / sides.y, r.z / sides.z};
    return places;
  };
  const std::vector<Vec3> places = in_cells(problem.config, problem.plan);
  std::vector<Vec3> speeds(places.size());
  // The layers' field is not interpolated, and a held point could cross into another of them.
  const Stack& stack = problem.background->stack();
  std::vector<bool> is_held(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double z = places[i].z * problem.particle.lattice.sides.z;
    is_held[i] = stack.floor() + 2 * longest_held_way < z && z < stack.ceiling() - 2 * longest_held_way;
  }
  for (const Variant& variant : variants) {
    const std::vector<Vec3> own = in_cells(variant.config.value(), variant.plan);
    if (own.size() != places.size()) throw Error("-gradient: the number of points of the near field changes here");
    for (std::size_t i = 0; i < own.size(); ++i) {
      speeds[i] = speeds[i] + variant.factor * (own[i] - places[i]);
      if (length(own[i] - places[i]) > longest_held_way) is_held[i] = false;
    }
  }
  for (std::size_t i = 0; i < places.size(); ++i) speeds[i] = is_held[i] ? speeds[i] : Vec3{};
  const auto place_points = [&](Variant& variant, double time) {
    std::vector<Vec3>& points = variant.config->wanted.near_field.points;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (is_held[i])
        points[i] =
            elementwise(places[i] + off_any_border * Vec3{1, 1, 1} + time * speeds[i], cell_sides(variant.plan));
    }
  };
  for (Variant& variant : variants) place_points(variant, 0);
  const double fastest = length(std::ranges::max(speeds, {}, length));
  if (fastest == 0) return;
  for (const double time : {step / fastest, -step / fastest})
    place_points(variants.emplace_back(Variant::Reach::field_points, problem.plan, problem.config, 0.5 / time), time);
}

}  // namespace

std::vector<Derivative> derivatives_of(const Problem& problem, VariantNeeds needs) {
  const GradientRequest& request = *problem.config.wanted.gradient;
  std::vector<Derivative> derivatives;
  for (std::size_t number = 0; const Parameter& parameter : request.parameters) {
    std::vector<Variant> variants = ParameterVariants(problem, number++, needs).difference();
    if (needs.fields_at_points) move_points_apart(problem, variants);
    // It sets the precision of near fields and of integrals over directions, whose noise a difference magnifies.
    constexpr double fine_tolerance = 1e-7;
    for (Variant& variant : variants)
      variant.config->solver.tolerance = std::min(variant.config->solver.tolerance, fine_tolerance);
    derivatives.push_back({parameter.name, parameter.units, std::move(variants)});
  }
  const Index indices = std::ssize(problem.config.particle.used_indices());
  for (Index i = 0; i < indices && request.names("materials"); ++i) {
    derivatives.push_back(index_derivative(problem, fmt::format("n{}", i + 1), {i, i + 1}, 1));
    derivatives.push_back(index_derivative(problem, fmt::format("k{}", i + 1), {i, i + 1}, imaginary_unit));
  }
  if (!request.names("m")) return derivatives;
  const bool is_analytic = !problem.particle.discretisation.smooth;
  derivatives.emplace_back(index_derivative(problem, "m", {0, indices}, 1)).of_cells = is_analytic ? 0 : 1;
  if (!is_analytic)
    derivatives.emplace_back(index_derivative(problem, "m", {0, indices}, imaginary_unit)).of_cells = imaginary_unit;
  return derivatives;
}

Plan on_voxels_of(const Problem& problem, const Variant& variant) {
  const Plan& base = problem.plan;
  const Particle& varied = variant.plan.particle;
  Plan plan = without_solver(variant.plan);
  plan.particle = base.particle;
  plan.particle.grid.sides = varied.grid.sides;
  plan.particle.scale = varied.scale;
  plan.particle.lattice = varied.lattice;
  plan.particle.indices = varied.indices;
  plan.particle.filled = varied.filled;
  plan.direct_product = base.direct_product;
  plan.theta_rows = base.theta_rows;
  plan.polarizations = {Polarization::y, Polarization::x};
  return plan;
}

}  // namespace aureole
