#include "io/results_json.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/memory.hpp"
#include "io/version.hpp"
#include "results/cross_sections.hpp"

namespace aureole {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

Json json_of(Complex z) { return {z.real(), z.imag()}; }
Json json_of(double value) { return value; }
template <class T>
Json json_of(const Triple<T>& v) {
  return {v.x, v.y, v.z};
}

Json inputs(const Config& config, const Plan& plan) {
  const Particle& particle = plan.particle;
  Json indices = Json::array();
  for (const CVec3& m : particle.listed_indices())
    indices.push_back(config.particle.anisotropic ? Json{json_of(m.x), json_of(m.y), json_of(m.z)} : json_of(m.x));
  const Orientation angles = config.light.orientation.value_or(Orientation{});
  Json json{{"shape", config.particle.shape.name},
            {"shape_arguments", config.particle.shape.arguments},
            {"wavelength", config.light.wavelength},
            {"host_index", config.light.host_index},
            {"refractive_indices", indices},
            {"box", json_of(particle.grid.box)},
            {"voxels", particle.voxels.total},
            {"voxel_sides", json_of(particle.scale.side * particle.lattice.sides)},
            {"size", particle.scale.extent},
            {"equivalent_radius", particle.equivalent_radius()},
            {"beam", config.light.beam.name},
            {"propagation", json_of(plan.laboratory.direction)},
            {"beam_center", json_of(particle.scale.side * plan.laboratory.centre)},
            {"orientation", config.light.average ? Json("average") : Json{angles.alpha, angles.beta, angles.gamma}},
            {"scheme", particle.discretisation.description()},
            {"polarizability", choice_of(polarizability_kinds, plan.polarizability.kind).name},
            {"interaction", choice_of(interaction_kinds, plan.interaction.kind).name},
            {"solver", plan.solver.stages.front().description()},
            {"tolerance", plan.solver.tolerance}};
  if (const auto& substrate = config.light.substrate) {
    json["substrate"] = {{"height", substrate->depth},
                         {"refractive_index", substrate->index ? json_of(*substrate->index) : Json("inf")}};
  }
  if (particle.granules) json["seed"] = particle.granules->seed;
  return json;
}

Json convergence(const SolveReport& report) {
  return {{"converged", report.converged},
          {"residual", report.residual},
          {"iterations", report.iterations},
          {"products", report.products}};
}

Json cross_sections(const CrossSections& sections, double area) {
  Json json;
  const auto with_efficiency = [&](const std::string& name, auto value) {
    json["C" + name] = json_of(value);
    json["Q" + name] = json_of((1 / area) * value);
  };
  with_efficiency("ext", sections.extinction);
  with_efficiency("abs", sections.absorption);
  if (sections.scattering) with_efficiency("sca", *sections.scattering);
  if (sections.scattering_vector) json["Csca.g"] = json_of(*sections.scattering_vector);
  if (sections.asymmetry) json["g"] = json_of(*sections.asymmetry);
  if (sections.pressure) with_efficiency("pr", sections.pressure->incident - sections.pressure->scattered);
  if (const auto& decay = sections.decay) {
    json["decay"] = {{"total", decay->total},
                     {"radiative", decay->total - decay->nonradiative},
                     {"nonradiative", decay->nonradiative},
                     {"surface", decay->surface.value_or(1)}};
  }
  for (const auto& [name, value] : sections.derived) json[name] = value;
  if (sections.scattering_in_cone) json["Csca_cone"] = *sections.scattering_in_cone;
  if (sections.errors) {
    json["errors"] = cross_sections(*sections.errors, area);
    for (const char* key : {"convergence", "Cpr", "Qpr", "decay", "Csca_cone"}) json["errors"].erase(key);
  }
  json["convergence"] = convergence(sections.solve);
  return json;
}

}  // namespace

std::string final_status(const Simulation& simulation, const Result& result) {
  return simulation.config().prognosis ? "prognosis" : result.solves.converged ? "done" : "unconverged";
}

std::string results_json(const Simulation& simulation, const RunRecord& record, const Result* result) {
  const Context& context = simulation.context();
  Json json{{"format_version", format_version},
            {"program", program_title(false)},
            {"status", record.status},
            {"command", record.command},
            {"inputs", inputs(simulation.config(), simulation.plan())},
            {"backend",
             {{"description", simulation.hardware().description},
              {"ranks", context.job.size()},
              {"threads", context.threads.count()}}},
            {"memory", {{"estimate_mb", simulation.memory().total() / megabyte}}},
            {"warnings", record.warnings},
            {"files", record.files}};
  if (result != nullptr) {
    json["results"] = Json::object();
    for (const auto& [name, sections] : result->cross_sections) {
      json["results"][name.empty() ? "average" : name.substr(1)] =
          cross_sections(sections, simulation.plan().particle.geometric_cross_section());
    }
    if (simulation.config().wanted.mie) {
      const MieEfficiencies exact = exact_efficiencies(simulation.config(), simulation.plan().particle);
      json["mie"] = {{"Qext", exact.extinction}, {"Qabs", exact.absorption}};
    }
    if (result->average_error) json["average_error"] = *result->average_error;
    json["convergence"] = convergence(result->solves);
    json["memory"]["peak_mb"] = peak_memory_bytes() / megabyte;
    json["seconds"]["total"] = context.timer.elapsed();
    for (std::size_t i = 0; i < phase_names.size(); ++i)
      json["seconds"][std::string(phase_names.at(i))] = context.timer.seconds(Phase(i));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::vector<std::string> recorded_files(const std::filesystem::path& folder) {
  try {
    return Json::parse(std::ifstream(folder / "results.json")).at("files").get<std::vector<std::string>>();
  } catch (const Json::exception&) {
    return {};
  }
}

}  // namespace aureole
