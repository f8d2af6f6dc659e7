#include "model/gradient_request.hpp"

#include <set>

#include "core/text.hpp"
#include "model/dispersion.hpp"
#include "model/sweep_points.hpp"

namespace aureole {

class VariedJobs {
 public:
  VariedJobs(Config job, std::vector<Parameter> parameters)
      : job_(std::move(job)), parameters_(std::move(parameters)) {}

  Config at(Index point, std::size_t parameter, double shift) {
    const auto shifted = [&] {
      Config job = job_;
      parameters_.at(parameter).shift(job, shift);
      if (job.is_sweep() != job_.is_sweep()) throw Error("the job is a sweep on one side only");
      return job;
    };
    if (!job_.is_sweep()) {
      ShapeMemo memo;
      return settle_shape(resolve_dispersion(shifted()), memo);
    }
    const auto points = sweeps_.get({parameter, shift}, [&] { return std::make_shared<const SweepPoints>(shifted()); });
    if (point >= points->size()) throw Error("the sweep loses points");
    return points->at(point);
  }

 private:
  Config job_;
  std::vector<Parameter> parameters_;
  Memo<std::pair<std::size_t, double>, std::shared_ptr<const SweepPoints>> sweeps_;
};

namespace {

/// The setters of a sweep parse their options anew, so a change of the job must come after them.
std::function<void(Config&, double)> at_each_point(std::function<void(Config&, double)> shift) {
  return [shift = std::move(shift)](Config& job, double amount) {
    if (job.sweep.setters.empty()) return shift(job, amount);
    job.sweep.setters.emplace_back([shift, amount](Config& point, std::span<const double>) { shift(point, amount); });
  };
}

/// The least magnitude that is not zero.
double scale_of(std::span<const double> values) {
  double least = 0;
  for (const double value : values) {
    if (value != 0 && (least == 0 || std::abs(value) < least)) least = std::abs(value);
  }
  return least > 0 ? least : 1;
}

void add_to_all(std::vector<double>& values, double amount) {
  for (double& value : values) value += amount;
}

bool has_size(const Config& config) {
  const GridRequest& grid = config.particle.grid;
  return grid.size || grid.equivalent_radius || config.particle.shape.own_size || !config.optics.sizes.empty();
}

Parameter wavelength_parameter(const Config& job) {
  if (!has_size(job)) throw Error("-gradient: the derivative by the wavelength needs -size or -eq_rad");
  if (job.optics.wavelengths.empty()) {
    const auto shift = [](Config& point, double amount) { point.light.wavelength += amount; };
    return {"wavelength", "um", job.light.wavelength, at_each_point(shift), false};
  }
  const auto shift = [](Config& whole, double amount) { add_to_all(whole.optics.wavelengths, amount); };
  return {"wavelength", "um", scale_of(job.optics.wavelengths), shift, false};
}

Parameter size_parameter_of(const Config& job, const std::string& name) {
  const ParticleConfig& particle = job.particle;
  const bool is_radius = name == "eq_rad", is_swept = !job.optics.sizes.empty();
  const auto member = is_radius ? &GridRequest::equivalent_radius : &GridRequest::size;
  const bool has_radius = is_swept ? job.optics.sizes_are_radii : particle.grid.equivalent_radius.has_value();
  if (!has_size(job) || is_radius != has_radius)
    throw Error("-gradient: the derivative by {0} needs -{0}{1}", name, has_radius ? "; this run has eq_rad" : "");
  // Neither of these scales with the particle.
  const bool moves = particle.periods || particle.coating || particle.granules;
  if (is_swept) {
    const auto shift = [](Config& whole, double amount) { add_to_all(whole.optics.sizes, amount); };
    return {name, "um", scale_of(job.optics.sizes), shift, moves};
  }
  const auto size_of = [member](const Config& config) {
    return (config.particle.grid.*member).value_or(config.particle.shape.own_size.value_or(0));
  };
  const auto shift = [=](Config& point, double amount) { point.particle.grid.*member = size_of(point) + amount; };
  return {name, "um", size_of(job), at_each_point(shift), moves};
}

Shape with_shifted_argument(const Shape& shape, std::size_t place, double amount) {
  std::vector<std::string> words{shape.name};
  words.append_range(shape.arguments);
  words.at(place + 1) = fmt::format("{}", parse_real(words[place + 1]).value() + amount);
  Args args("shape", std::move(words));
  return make_shape(args);
}

/// Whole numbers, such as a prism's sides, are left out.
std::vector<Parameter> shape_parameters(const Shape& shape) {
  std::vector<Parameter> parameters;
  for (std::size_t place = 0; place < shape.arguments.size(); ++place) {
    const std::optional<double> value = parse_real(shape.arguments[place]);
    if (!value) continue;
    const double scale = scale_of({&*value, 1});
    const auto may_move = [&](double amount) {
      try {
        with_shifted_argument(shape, place, amount);
        return true;
      } catch (const Error&) {
        return false;
      }
    };
    constexpr double trial = 1.1e-6;
    if (!may_move(trial * scale) && !may_move(-trial * scale)) continue;
    const auto shift = [place](Config& point, double amount) {
      point.particle.shape = with_shifted_argument(point.particle.shape, place, amount);
    };
    parameters.push_back({fmt::format("shape{}", place + 1), "1", scale, at_each_point(shift)});
  }
  if (parameters.empty()) throw Error("-gradient: the shape {} has no arguments that can vary", shape.name);
  return parameters;
}

Parameter variable_parameter(const Config& job, const std::string& name) {
  const auto variable = std::ranges::find(job.sweep.variables, name, &SweepVariable::name);
  if (variable == job.sweep.variables.end()) {
    throw Error("-gradient: {} is none of m, materials, size, eq_rad, wavelength and shape, nor a variable of -sweep",
                in_quotes(name));
  }
  const auto shift = [number = variable - job.sweep.variables.begin()](Config& whole, double amount) {
    add_to_all(whole.sweep.variables[number].values, amount);
  };
  return {name, variable->units, scale_of(variable->values), shift};
}

void refuse_with_gradient(std::initializer_list<std::pair<bool, std::string_view>> conflicts) {
  for (const auto& [present, other] : conflicts) {
    if (present) throw Error("-gradient cannot be used with {}", other);
  }
}

}  // namespace

Config with_parameters(Config job) {
  if (!job.wanted.gradient) return job;
  refuse_with_gradient({{job.ensemble.is_wanted(), "a mean over sizes or realizations; sweep over them, and weigh"}});
  auto request = std::make_shared<GradientRequest>(*job.wanted.gradient);
  if (std::set(request->inputs.begin(), request->inputs.end()).size() < request->inputs.size())
    throw Error("-gradient: an input is named twice");
  for (const std::string& name : request->inputs) {
    std::vector<Parameter>& parameters = request->parameters;
    if (name == "m" || name == "materials") continue;
    if (std::ranges::contains(job.sweep.variables, name, &SweepVariable::name)) {
      parameters.push_back(variable_parameter(job, name));
    } else if (name == "shape") {
      parameters.append_range(shape_parameters(job.particle.shape));
    } else if (name == "size" || name == "eq_rad") {
      parameters.push_back(size_parameter_of(job, name));
    } else {
      parameters.push_back(name == "wavelength" ? wavelength_parameter(job) : variable_parameter(job, name));
    }
  }
  request->jobs = std::make_shared<VariedJobs>(job, request->parameters);
  job.wanted.gradient = std::move(request);
  return job;
}

void check_gradient(const Config& point) {
  const GradientRequest& request = *point.wanted.gradient;
  const ParticleConfig& particle = point.particle;
  const BeamKind beam = point.light.beam.kind;
  refuse_with_gradient(
      {{beam == BeamKind::electron, "an electron, whose path moves to the voxels' corners"},
       {beam == BeamKind::read, "-beam read, whose field is known at the present voxels alone"},
       {beam == BeamKind::condenser || !point.light.scan.points.empty(), "a condenser or -scan; sweep the light"},
       {point.is_aligned(), "-orient horizontal or spin; -orient list takes any orientations"},
       {particle.symmetry == SymmetryUse::enforce, "-sym enf, which a change of the particle would break"},
       {point.formulation.scattering == ScatteringFormula::finite_voxel, "-scat fin"}});
  if (!has_size(point) && !particle.grid.voxels_per_wavelength)
    throw Error("-gradient needs -size, -eq_rad or -dpl, as the size otherwise follows from the refractive index");
  if (request.names("m") && point.refinement) throw Error("-gradient: the derivative by m needs one grid; give -grid");
  if (request.names("m") && particle.shape.was_cells)
    throw Error("-gradient: these cells are given a smooth surface; the derivative by m needs -boundary staircase");
  if (!request.names("materials")) return;
  if (!particle.principal_axes.empty())
    throw Error("-gradient: a tensor has no one index; make its elements variables of -sweep, and name those");
  constexpr std::size_t most_indices = 64;
  if (particle.used_indices().size() > most_indices)
    throw Error("-gradient: there are over {} materials; the derivative by m gives all at once", most_indices);
}

Config varied_point(const Config& point, std::size_t parameter, double shift) {
  Config varied = point.wanted.gradient->jobs->at(point.sweep_point, parameter, shift);
  if (has_size(point) && !has_size(varied)) throw Error("with -refine it needs -size or -eq_rad");
  return varied;
}

}  // namespace aureole
