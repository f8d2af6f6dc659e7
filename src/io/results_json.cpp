#include "io/results_json.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/memory.hpp"
#include "io/section.hpp"
#include "io/version.hpp"
#include "model/instruments.hpp"
#include "results/convergence.hpp"

namespace aureole {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

Json json_of(Complex z) { return {z.real(), z.imag()}; }
template <class T>
Json json_of(const Triple<T>& v) {
  return {v.x, v.y, v.z};
}

Json inputs(const Config& config, const Plan& plan) {
  const Particle& particle = plan.particle;
  const bool is_anisotropic = config.particle.is_anisotropic();
  Json indices = Json::array();
  for (const CVec3& m : particle.listed_indices())
    indices.push_back(is_anisotropic ? Json{json_of(m.x), json_of(m.y), json_of(m.z)} : json_of(m.x));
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
    json["substrate"] = {
        {"height", config.light.gap ? plan.substrate.value().depth * particle.scale.side : substrate->depth},
        {"refractive_index", substrate->index ? json_of(*substrate->index) : Json("inf")}};
    for (const auto& [thickness, index] : substrate->films)
      json["substrate"]["layers"].push_back({{"thickness", thickness}, {"refractive_index", json_of(index)}});
    if (substrate->is_buried()) json["substrate"]["top_index"] = substrate->top_index;
  }
  for (int domain = 0; is_anisotropic && domain < std::ssize(particle.listed_indices()); ++domain) {
    Json rows = Json::array();
    for (const CVec3& row : config.particle.permittivity_of(domain).matrix())
      rows.push_back({json_of(row.x), json_of(row.y), json_of(row.z)});
    json["permittivity_tensors"].push_back(rows);
  }
  if (const auto& seed = config.particle.shape.seed) json["seed"] = *seed;
  if (config.particle.shape.name == "scene") json["scene_center"] = json_of(config.particle.shape.centre);
  if (const auto& sizes = config.ensemble.sizes) json["size_distribution"] = sizes->description;
  if (const auto& count = config.ensemble.realizations) json["realizations"] = *count;
  for (const auto& [share, shape] : config.ensemble.mixture)
    json["mixture"].push_back({{"share", share}, {"shape", shape.name}, {"shape_arguments", shape.arguments}});
  if (!particle.derivation.empty()) json["shape_derivation"] = particle.derivation;
  if (const auto& periods = config.particle.periods) {
    json["periods"] = periods->count() == 1 ? Json::array({json_of(periods->first)})
                                            : Json::array({json_of(periods->first), json_of(periods->second)});
  }
  if (const ImageRequest& image = config.wanted.image; image.kind) {
    json["image"] = {{"kind", choice_of(image_kinds, *image.kind).name},
                     {"aperture", image.aperture},
                     {"units", image_units(config)},
                     {"side", images_from_above(config) ? "up" : "down"},
                     {"defocus", image.defocus.empty() ? std::vector{0.0} : image.defocus}};
    if (image.pixel) json["image"]["pixel"] = *image.pixel;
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

/// The decay rates are nested under "decay".
Json entries_of(const Section& section, std::vector<double> Array::* part) {
  Json json = Json::object();
  std::vector<std::string> names = section.names();
  if (section.find("Csca_cone") != nullptr) names.emplace_back("Csca_cone");
  for (const std::string& name : names) {
    const std::vector<double>& numbers = section.find(name)->*part;
    if (numbers.empty()) continue;
    constexpr std::string_view decay = "decay_";
    Json& entry = name.starts_with(decay) ? json["decay"][name.substr(decay.size())] : json[name];
    entry = numbers.size() == 1 ? Json(numbers.front()) : Json(numbers);
  }
  return json;
}

Json section_json(const Dataset& results, const std::string& ending) {
  const Section section(results, ending);
  Json json = entries_of(section, &Array::values);
  for (const char* key : {"Qext.Mie", "Qabs.Mie"}) json.erase(key);
  if (json.contains("decay")) json["decay"].emplace("surface", 1.0);
  if (Json errors = entries_of(section, &Array::errors); !errors.empty()) json["errors"] = std::move(errors);
  json["convergence"] = convergence(solves_of(results, results.contains("status" + ending) ? ending : ""));
  return json;
}

/// Every scalar and vector, under its name in results.nc.
Json quantities_json(const Dataset& results) {
  Json json = Json::object();
  const auto add = [&](const std::string& name, const std::vector<double>& numbers) {
    if (!numbers.empty()) json[name] = numbers.size() == 1 ? Json(numbers.front()) : Json(numbers);
  };
  for (const Array& array : results.arrays) {
    if (!results.is_scalar_or_vector(array)) continue;
    add(array.name, array.values);
    add(array.name + "_error", array.errors);
  }
  return json;
}

Json sweep_json(const Dataset& results) {
  Json json{{"axes", Json::object()}, {"warnings", Json::object()}};
  for (const Axis& axis : results.swept()) json["axes"][axis.name] = axis.values;
  for (std::size_t point = 0; point < results.point_warnings.size(); ++point) {
    if (results.point_warnings[point].empty()) continue;
    // An ordered object would search itself for each new key.
    json["warnings"].get_ref<Json::object_t&>().emplace_back(std::to_string(point), results.point_warnings[point]);
  }
  return json;
}

void add_results(const Simulation& simulation, const Dataset& results, Json& json) {
  json["results"] = Json::object();
  const bool prognosis = simulation.config().prognosis;
  json["convergence"] = convergence(prognosis ? SolveReport{} : solves_of(results));
  if (results.contains("Qext.Mie") && results.swept_axes == 0)
    json["mie"] = {{"Qext", results.value("Qext.Mie")}, {"Qabs", results.value("Qabs.Mie")}};
  if (prognosis) return;
  if (results.swept_axes > 0) {
    json["sweep"] = sweep_json(results);
    return;
  }
  for (const std::string& ending : section_endings(simulation.config(), simulation.plan()))
    json["results"][ending.empty() ? "average" : ending.substr(1)] = section_json(results, ending);
  json["quantities"] = quantities_json(results);
  if (results.contains("average_error")) json["average_error"] = results.value("average_error");
}

}  // namespace

std::string final_status(const Simulation& simulation, const Dataset& results) {
  if (simulation.config().prognosis) return "prognosis";
  return solves_of(results).converged ? "done" : "unconverged";
}

std::string results_json(const Simulation& simulation, const RunRecord& record, const Dataset* results) {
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
  if (!record.resumed_from.empty()) json["resumed_from"] = record.resumed_from;
  if (results != nullptr) {
    add_results(simulation, *results, json);
    json["memory"]["peak_mb"] = peak_memory_bytes() / megabyte;
    json["seconds"]["total"] = context.timer.elapsed();
    for (std::size_t i = 0; i < phase_names.size(); ++i)
      json["seconds"][std::string(phase_names.at(i))] = context.timer.seconds(Phase(i));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string results_json(const RunRecord& record, const Dataset& results) {
  Json json{{"format_version", format_version}, {"program", program_title(false)},
            {"status", record.status},          {"command", record.command},
            {"warnings", record.warnings},      {"files", record.files},
            {"results", Json::object()},        {"convergence", convergence(solves_of(results))}};
  if (results.swept_axes > 0) {
    json["sweep"] = sweep_json(results);
  } else {
    json["results"]["average"] = section_json(results, "");
    json["quantities"] = quantities_json(results);
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::map<std::string, std::string> netcdf_attributes(const RunRecord& record) {
  return {{"source", program_title(false)},
          {"history", fmt::format("{}", fmt::join(record.command, " "))},
          {"comment", "um stands for the unit in which the wavelength was given"},
          {"warnings", fmt::format("{}", fmt::join(record.warnings, "\n"))}};
}

std::vector<std::string> recorded_files(const std::filesystem::path& folder) {
  try {
    return Json::parse(std::ifstream(folder / "results.json")).at("files").get<std::vector<std::string>>();
  } catch (const Json::exception&) {
    return {};
  }
}

}  // namespace aureole
